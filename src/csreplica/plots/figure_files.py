"""A phase diagram on disk: its data as netCDF, and its picture as PNG and PDF."""

import os
from pathlib import Path
from typing import Any

import matplotlib as mpl
import xarray as xr

from csreplica import limits
from csreplica.plots.phase import phase_panels
from csreplica.plots.style import STYLE
from csreplica.sweeps.storage import differences, load_result, save_result


class FigureFiles:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.data, self.png, self.pdf = (folder / f"{name}.{end}" for end in ("nc", "png", "pdf"))

    def prepare(self, settings: dict[str, Any], *, overwrite: bool) -> None:
        """Before any work, refuse a run that could not be saved or would destroy another."""
        limits.check("values of gamma for one figure", len(settings["gamma"]), limits.PANELS)
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise ValueError(f"--out must be a folder that can be written to, got {self.folder}")
        present = [path for path in (self.data, self.png, self.pdf) if path.exists()]
        if overwrite or not present:
            return
        advice = "choose another --out, or pass --overwrite"
        try:
            result = load_result(self.data)
        except (OSError, ValueError):
            raise ValueError(f"{present[0]} is not from a run that we can read; {advice}") from None
        stored = result.attrs | {str(name): axis.values for name, axis in result.coords.items()}
        if settings.get("trials", 0) > stored.get("trials", 0):
            stored["trials"] = settings["trials"]  # more trials extend the result
        if changed := differences(stored, settings):
            raise ValueError(f"{self.data} has other settings ({'; '.join(changed)}); {advice}")

    def write(self, result: xr.Dataset) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        save_result(result, self.data)
        with mpl.rc_context(STYLE):
            figure = phase_panels(result)
            for path in (self.png, self.pdf):
                figure.savefig(path, dpi=200)

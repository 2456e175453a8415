"""Results as netCDF files that carry their settings, versions and format version."""

import platform
import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import xarray as xr

# For annotations: xarray loads only when a result is made.
Dataset: TypeAlias = "xr.Dataset"
DataArray: TypeAlias = "xr.DataArray"

FORMAT_VERSION = 1
RECORDED_PACKAGES = ("csreplica", "numpy", "scipy", "numba", "cvxpy", "xarray")


def provenance() -> dict[str, int | str]:
    """The attributes that every result carries."""
    versions = {f"{name}_version": version(name) for name in RECORDED_PACKAGES}
    return dict(format_version=FORMAT_VERSION, python_version=platform.python_version(), **versions)


def with_matrix_on_gamma(result: Dataset) -> Dataset:
    """Note on the axis `gamma` what sets the matrix's bias, so that each variable carries it."""
    if "ensemble" in result.attrs and "gamma" in result.coords:
        result["gamma"].attrs.update(ensemble=result.attrs["ensemble"], n=result.attrs["n"])
    return result


def save_result(result: Dataset, path: str | Path) -> None:
    """Write a compressed netCDF file. If writing fails, what was at `path` is still there."""
    path = Path(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".csreplica-") as folder:
        draft = Path(folder) / path.name
        encoding = {name: {"zlib": True, "complevel": 1} for name in result.data_vars}
        result.to_netcdf(draft, engine="h5netcdf", encoding=encoding)
        draft.replace(path)


def load_result(path: str | Path) -> Dataset:
    """Read a file that `save_result` wrote."""
    import xarray as xr

    result = xr.load_dataset(path, engine="h5netcdf")
    if "csreplica_version" not in result.attrs:
        raise ValueError(f"{path} is not a csreplica result")
    if (found := result.attrs.get("format_version")) != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {found}, and this csreplica reads up to {FORMAT_VERSION}"
        )
    return with_matrix_on_gamma(result)


def differences(stored: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    """Each setting that has another value in `stored`, in words."""

    def brief(value: Any) -> str:
        return np.array2string(np.asarray(value), threshold=6, edgeitems=2, separator=", ")

    return [
        f"{name} is {brief(stored.get(name))} there and {brief(value)} here"
        for name, value in settings.items()
        if not np.array_equal(stored.get(name, []), value)
    ]

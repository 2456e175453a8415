"""Phase diagrams laid out like paper 1's Figures 1 and 2."""

import math
from collections.abc import Callable, Sequence
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from csreplica import limits
from csreplica.arguments import Array
from csreplica.l1 import critical_alpha
from csreplica.model.ensembles import checked_ensemble
from csreplica.plots.style import BOUNDARY_COLOUR, DIFFERENCE_COLOURS, ERROR_COLOURS, REAL_FONTS
from csreplica.sweeps.storage import with_matrix_on_gamma

PANELS_PER_ROW = 3


class PrintableFigure(Figure):
    """Saves with TrueType fonts. Matplotlib reads that setting on saving, not on drawing."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages embeds its fonts later, by the caller's setting, and the two must agree.
        with mpl.rc_context({} if isinstance(fname, PdfPages) else REAL_FONTS):
            super().savefig(fname, **options)


def cell_edges(centres: Array) -> Array:
    """Edges half-way between sorted centres; a lone centre gets a cell of width 1."""
    if centres.size == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    middles = (centres[1:] + centres[:-1]) / 2
    return np.hstack([2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]])


def new_panels(count: int) -> list[Any]:
    columns = min(count, PANELS_PER_ROW)
    rows = math.ceil(count / columns)
    figure = PrintableFigure((2.75 * columns + 1.3, 3.05 * rows + 0.45), layout="constrained")
    return [figure.add_subplot(rows, columns, 1 + place, box_aspect=1) for place in range(count)]


def phase_panels(
    values: xr.DataArray | xr.Dataset,
    label: str = "mean squared error",
    *,
    limit: float | None = None,
    added_bias: float | None = None,
    axes: Any = None,
    cmap: Any = None,
    xlabel: str = r"fraction of ones $\rho$",
    ylabel: str = r"compression ratio $\alpha = M/N$",
    titles: Sequence[str] | None = None,
    boundary: Callable[[Array, float], Array] | None = None,
) -> Any:
    """One panel for each gamma: rho across, alpha up, `values` in colour, the boundary in red.

    It draws in your rcParams, and returns the Matplotlib figure.

    Parameters
    ----------
    values
        Over rho and alpha, at one gamma or several. A `trial` dimension is averaged. Of a whole
        result, the `mse` is drawn.
    label, xlabel, ylabel, titles
        The colour bar's label, the axes' labels, and one title for each panel.
    limit
        For differences: a diverging scale from -limit to limit. By default it runs from 0 to 1.
    added_bias
        Added to each gamma for the boundary. By default it is the bias that the result's own
        ensemble has by itself, as a pooling matrix does.
    axes, cmap
        Your own axes, one for each gamma, and your own colour map.
    boundary
        A function of (rho, gamma) to draw in place of Eq. (27), for another program.
    """
    if isinstance(values, xr.Dataset):
        values = with_matrix_on_gamma(values.copy())["mse"]
    if "gamma" not in values.coords or set(values.dims) - {"gamma", "trial"} != {"rho", "alpha"}:
        raise ValueError(f"values must be over rho and alpha and keep its gamma, got {values.dims}")
    if added_bias is None:
        matrix = values["gamma"].attrs
        added_bias = checked_ensemble(matrix.get("ensemble", "gaussian")).bias(matrix.get("n", 0))
    gammas = np.atleast_1d(values["gamma"]) + added_bias
    limits.check("values of gamma for one figure", gammas.size, limits.PANELS)
    if titles is None:
        letters = [f"({letter}) " for letter in ascii_lowercase] if gammas.size > 1 else [""]
        titles = [rf"{letters[i]}$\gamma = {gamma:.4g}$" for i, gamma in enumerate(gammas)]
    titles = [titles] if isinstance(titles, str) else titles
    panels = new_panels(gammas.size) if axes is None else list(np.ravel(axes))
    if not len(panels) == len(titles) == gammas.size:
        raise ValueError(
            f"axes and titles must have one entry for each of {gammas.size} gammas, "
            f"got {len(panels)} and {len(titles)}"
        )
    if cmap is None and limit is not None:
        cmap = DIFFERENCE_COLOURS
    elif cmap is None and mpl.rcParams["image.cmap"] == mpl.rcParamsDefault["image.cmap"]:
        cmap = ERROR_COLOURS

    values = values.mean("trial") if "trial" in values.dims else values
    values = values.sortby(["rho", "alpha"]).transpose(..., "alpha", "rho")
    edges = cell_edges(values["rho"].values), cell_edges(values["alpha"].values)
    images, rho = values.values.reshape(gammas.size, *values.shape[-2:]), np.linspace(0, 1, 401)
    for panel, image, gamma, title in zip(panels, images, gammas, titles, strict=True):
        clim = (0, 1) if limit is None else (-limit, limit)
        mesh = panel.pcolormesh(*edges, image, cmap=cmap, clim=clim, rasterized=True)
        panel.set(title=title, xlabel=xlabel, xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])
        line = panel.plot(rho, (boundary or critical_alpha)(rho, gamma), ":", color=BOUNDARY_COLOUR)
        line[0].set_linewidth(4 / 3 * mpl.rcParams["lines.linewidth"])
    for panel in panels[:: PANELS_PER_ROW if axes is None else 1]:
        panel.set_ylabel(ylabel)

    figure, name = (
        panels[0].figure,
        r"phase boundary $\alpha_c$" + ("" if boundary else ", Eq. (27)"),
    )
    extend = "both" if limit is not None and float(abs(values).max()) > limit else "neither"
    figure.colorbar(mesh, ax=panels, label=label, extend=extend, shrink=0.85)
    if axes is None:  # in the caller's figure, the caller places any legend
        figure.legend(line, [name], loc="outside lower center")
    line[0].set_label(name)
    return figure

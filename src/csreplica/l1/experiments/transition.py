"""Where a measured success rate passes a level, with an error bar."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import scipy

from csreplica import arguments
from csreplica.arguments import Array

if TYPE_CHECKING:
    import xarray as xr

RESAMPLES = 200


def crossing(rate: Array, position: Array, level: float) -> float:
    """Where the nearest rising curve to `rate` passes `level`; the window's end if it does not."""
    rising = scipy.optimize.isotonic_regression(rate).x
    # The slight tilt gives the middle of a stretch on which the curve equals the level.
    return float(np.interp(level, rising + 1e-9 * np.linspace(-1, 1, rate.size), position))


def transition_point(
    recovered: xr.DataArray, along: str = "alpha", level: float = 0.5
) -> xr.Dataset:
    """The point of the axis `along` at which the fraction `level` of the trials is recovered.

    Whole trials are resampled for the error, so it allows for cells that share their instances.
    It does not cover the grid's spacing, which should be finer than the transition.

    Parameters
    ----------
    recovered
        From `simulate`, `simulate_amp` or `simulate_reweighted`, with two trials or more.

    Returns
    -------
    xarray.Dataset
        Over the other dimensions: the `point`, its standard `error`, and the `resampled` points.
        Every cell uses the same resamples, so their differences give the error of a difference.

    Raises
    ------
    ValueError
        If a success rate does not pass `level` inside the window.
    """
    import xarray as xr

    level = arguments.single("level", arguments.between("level", level, 0, 1))
    arguments.one_of("along", along, [str(name) for name in recovered.dims if name != "trial"])
    trials = arguments.integer("the number of trials", recovered.sizes.get("trial", 0), 2)
    recovered = recovered.sortby(along).astype(float)
    position = recovered[along].values

    def crossings(rate: xr.DataArray) -> xr.DataArray:
        settings = {"position": position, "level": level}
        found: xr.DataArray = xr.apply_ufunc(
            crossing, rate, kwargs=settings, input_core_dims=[[along]], vectorize=True
        )
        return found

    point = crossings(recovered.mean("trial"))
    if ((point <= position[0]) | (point >= position[-1])).any():
        raise ValueError(
            f"every success rate must pass {level:g} for {along} between {position[0]:g} and "
            f"{position[-1]:g}; widen the window or add trials"
        )
    drawn = np.random.default_rng(0).multinomial(trials, np.full(trials, 1 / trials), RESAMPLES)
    weights = xr.DataArray(drawn, dims=("resample", "trial"))
    resampled = crossings(xr.dot(recovered, weights, dim="trial") / trials)
    error = resampled.std("resample", ddof=1)
    return xr.Dataset({"point": point, "error": error, "resampled": resampled})

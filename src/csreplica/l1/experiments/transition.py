"""Where a measured success rate passes a level, with an error bar."""

from functools import partial

import numpy as np
import scipy

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.sweeps.storage import DataArray, Dataset

RESAMPLES = 200


def crossing(rate: Array, position: Array, level: float) -> float:
    """Where the nearest rising curve to `rate` passes `level`; -inf or inf if it never does."""
    order = np.argsort(position)
    rising = scipy.optimize.isotonic_regression(rate[order]).x
    if not rising[0] < level < rising[-1]:
        return -np.inf if level <= rising[0] else np.inf
    # The slight tilt gives the middle of a stretch on which the curve equals the level.
    return float(np.interp(level, rising + 1e-9 * np.linspace(-1, 1, rate.size), position[order]))


def crossings(rate: DataArray, position: Array, along: str, level: float = 0.5) -> DataArray:
    """The same for every curve that runs `along` one axis."""
    import xarray as xr

    one = partial(crossing, position=position, level=level)
    found: DataArray = xr.apply_ufunc(one, rate, input_core_dims=[[along]], vectorize=True)
    return found


def transition_point(recovered: DataArray, along: str = "alpha", level: float = 0.5) -> Dataset:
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

    level = arguments.number("level", level, 0, 1)
    arguments.one_of("along", along, [str(name) for name in recovered.dims if name != "trial"])
    trials = arguments.integer("the number of trials", recovered.sizes.get("trial", 0), 2)
    recovered, position = recovered.astype(float), recovered[along].values
    low, high = position.min(), position.max()
    point = crossings(recovered.mean("trial"), position, along, level)
    if np.isinf(point).any():
        raise ValueError(
            f"every success rate must pass {level:g} for {along} between {low:g} and "
            f"{high:g}; widen the window or add trials"
        )
    drawn = np.random.default_rng(0).multinomial(trials, np.full(trials, 1 / trials), RESAMPLES)
    weights = xr.DataArray(drawn, dims=("resample", "trial"))
    rates = xr.dot(recovered, weights, dim="trial") / trials
    resampled = crossings(rates, position, along, level).clip(low, high)
    error = resampled.std("resample", ddof=1)
    return xr.Dataset({"point": point, "error": error, "resampled": resampled})

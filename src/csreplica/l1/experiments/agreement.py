"""How a simulation compares with the theory, and with an exact result at finite N."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from csreplica import arguments
from csreplica.arguments import Array, Broadcast
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.l1.theory.saddle import saddle_point
from csreplica.model.ensembles import checked_ensemble

if TYPE_CHECKING:
    import xarray as xr


def wendel_probability(n: int, measurements: ArrayLike) -> Broadcast:
    """The probability that a 0/1 signal is the only point of the box with its measurements.

    By Wendel's theorem it is P(Binomial(N - 1, 1/2) <= M - 1) at gamma = 0, exactly, at any N.
    It is the probability of recovery when rho = 1, and a lower bound on it otherwise.
    """
    n = arguments.integer("n", n, 1, 2**31 - 1)
    counts = arguments.real_array(
        "measurements", measurements, "a whole number from 1", lambda v: (v >= 1) & (v == v.round())
    )
    return arguments.shaped(np.asarray(bdtr(np.minimum(counts, n) - 1, n - 1, 0.5)), counts.shape)


def half_way(success_rate: Array, alpha: Array) -> float:
    """The alpha at which the rate first reaches 1/2, interpolated; NaN if it never does."""
    order = np.argsort(alpha)
    rate, alpha = np.append(0, success_rate[order]), np.append(0, alpha[order])
    above = int(np.argmax(rate >= 0.5))
    if above == 0:
        return np.nan
    return float(np.interp(0.5, rate[above - 1 : above + 1], alpha[above - 1 : above + 1]))


def compare_with_theory(simulation: xr.Dataset) -> xr.Dataset:
    """Average the trials of `simulate`, and set the theory at each cell's own M/N beside them.

    Returns
    -------
    xarray.Dataset
        Over (gamma, rho, alpha): `mse`, its `standard_error`, `success_rate`, `theory`, `residual`
        (mse - theory) and `depth` (how far M/N lies below the boundary). Over (gamma, rho):
        `critical_alpha`, and the measured `transition`, where half of the trials are recovered.
    """
    import xarray as xr

    ratio = simulation["measurements"] / simulation.attrs["n"]
    rho, gamma, trials = simulation["rho"], simulation["gamma"], simulation.sizes["trial"]
    ensemble = checked_ensemble(simulation.attrs["ensemble"])
    gamma = gamma.copy(data=ensemble.bias(simulation.attrs["n"], gamma.values))
    mse, rate = simulation["mse"].mean("trial"), simulation["recovered"].mean("trial")
    variance = ((simulation["mse"] - mse) ** 2).sum("trial") / (trials - 1 or np.nan)
    theory = xr.apply_ufunc(lambda *point: saddle_point(*point).mse, ratio, rho, gamma)
    boundary = xr.apply_ufunc(critical_alpha, rho, gamma)
    transition = xr.apply_ufunc(
        half_way, rate, ratio, input_core_dims=[["alpha"], ["alpha"]], vectorize=True
    )
    return (
        xr.Dataset(
            {
                "mse": mse,
                "standard_error": (variance / trials) ** 0.5,
                "success_rate": rate,
                "theory": theory,
                "residual": mse - theory,
                "depth": boundary - ratio,
                "critical_alpha": boundary,
                "transition": transition,
            }
        )
        .drop_attrs()
        .transpose("gamma", "rho", "alpha")
    )

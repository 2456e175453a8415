"""How a simulation compares with the theory."""

import numpy as np

from csreplica.l1.experiments.transition import crossings
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.l1.theory.saddle import saddle_point
from csreplica.model.ensembles import checked_ensemble
from csreplica.sweeps.storage import Dataset, with_matrix_on_gamma


def compare_with_theory(simulation: Dataset) -> Dataset:
    """Average the trials of `simulate`, and set the theory at each cell's own M/N beside them.

    Returns
    -------
    xarray.Dataset
        Over (gamma, rho, alpha): `mse`, its `standard_error`, `success_rate`, `theory`, `residual`
        (mse - theory) and `depth` (how far M/N lies below the boundary). Over (gamma, rho):
        `critical_alpha`, and the measured `transition`, where half of the trials are recovered.
        That is `transition_point`'s estimate, or NaN where the rate does not pass 1/2 on the grid.
    """
    import xarray as xr

    n = simulation.attrs["n"]
    ratio = simulation["measurements"] / n
    rho, gamma, trials = simulation["rho"], simulation["gamma"], simulation.sizes["trial"]
    ensemble = checked_ensemble(simulation.attrs["ensemble"])
    gamma = gamma.copy(data=ensemble.bias(n, gamma.values))
    mse, rate = simulation["mse"].mean("trial"), simulation["recovered"].mean("trial")
    variance = ((simulation["mse"] - mse) ** 2).sum("trial") / (trials - 1 or np.nan)
    theory = xr.apply_ufunc(lambda *point: saddle_point(*point).mse, ratio, rho, gamma)
    boundary = xr.apply_ufunc(critical_alpha, rho, gamma)
    transition = crossings(rate, ratio.values, "alpha")
    variables = {
        "mse": mse,
        "standard_error": (variance / trials) ** 0.5,
        "success_rate": rate,
        "theory": theory,
        "residual": mse - theory,
        "depth": boundary - ratio,
        "critical_alpha": boundary,
        "transition": transition.where(np.isfinite(transition)),
    }
    result = xr.Dataset(variables).drop_attrs().transpose("gamma", "rho", "alpha")
    return with_matrix_on_gamma(result.assign_attrs(n=n, ensemble=ensemble.name))

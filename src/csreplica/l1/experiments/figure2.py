"""The experiment of Figure 2: Eq. (3) on random instances over a grid."""

from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments
from csreplica.arguments import Indices
from csreplica.l1.algorithms.rounding import RECOVERED
from csreplica.l1.experiments.nested_rows import Route, recovered_cells, solve_nested
from csreplica.l1.instances import Draws
from csreplica.model.ensembles import checked_ensemble
from csreplica.model.instances import check_matrix_size
from csreplica.model.parameters import checked_grid, checked_length, measurement_counts
from csreplica.solvers.box_lp import SOLVERS
from csreplica.sweeps.runner import Axes, Sweep, with_trials
from csreplica.sweeps.storage import Dataset

# Checkpoints store these bytes: a change here is a new checkpoint format.
CELL = np.dtype([("mse", "<f8"), ("recovered", "?"), ("objective", "<f8"), ("route", "i1")])
DESCRIPTIONS = {
    "mse": "squared distance from the signal, per entry",
    "recovered": f"the only minimiser is within {RECOVERED:g} of the signal in every entry",
    "objective": "L1 norm of the minimiser, per entry",
    "route": "how the answer was reached",
}


def column(
    solver: str, draws: Draws, counts: Indices, gamma: float, rho: float, trial: int
) -> NDArray[Any]:
    """The cells of one trial at every count of measurements."""
    cells = np.empty(counts.size, CELL)
    for part in [slice(None)] if draws.nested else [slice(i, i + 1) for i in range(counts.size)]:
        experiment, found = draws.experiment(gamma, rho, trial, counts[part][-1]), cells[part]
        x, found["route"] = solve_nested(experiment, counts[part], solver)
        found["mse"] = np.vecdot(x - experiment.x0, x - experiment.x0) / draws.n
        found["recovered"] = recovered_cells(experiment, counts[part], x, solver)
        found["objective"] = x.mean(axis=1)
    return cells


def column_sweep(task: Any, draws: Draws, axes: Axes, cell: np.dtype[Any], **more: Any) -> Sweep:
    """A sweep whose task takes one signal through all the different M that alpha gives."""
    settings = dict(n=draws.n, seed=arguments.integer("seed", draws.seed, 0), **more)
    measurements = measurement_counts(draws.n, axes["alpha"])
    check_matrix_size(int(measurements.max()), draws.n)
    counts, count_of_alpha = np.unique(measurements, return_inverse=True)
    task, split = partial(task, draws, counts), ["gamma", "rho", "trial"]
    coords = {"measurements": ("alpha", measurements)}
    return Sweep(task, axes, split, cell, settings, {"alpha": count_of_alpha}, coords)


def described(result: Dataset, descriptions: dict[str, str], routes: type[IntEnum]) -> Dataset:
    """With each variable's meaning, and the number of cells that took each route."""
    for name, description in descriptions.items():
        result[name].attrs["long_name"] = description
    result["route"].attrs["flag_values"] = np.array(list(routes), dtype=np.int8)
    result["route"].attrs["flag_meanings"] = " ".join(route.name.lower() for route in routes)
    for route in routes:
        result.attrs[f"cells_{route.name.lower()}"] = int((result["route"].values == route).sum())
    return result


def simulate(
    *,
    n: int,
    alpha: ArrayLike,
    rho: ArrayLike,
    gamma: ArrayLike,
    trials: int,
    seed: int = 0,
    solver: str = "auto",
    workers: int | None = None,
    progress: bool = False,
    ensemble: str = "gaussian",
    nested: bool = True,
    checkpoint: str | Path | None = None,
    overwrite: bool = False,
    client: Any = None,
) -> Dataset:
    """Solve Eq. (3) on `trials` random instances at every point of a grid.

    The instance at a cell is ``draw_instance(n, alpha, rho, gamma, seed=seed, trial=trial)``.
    So the rows are nested: within a trial, a larger alpha adds rows to the same instance.
    Different trials, rhos and gammas are independent.

    Parameters
    ----------
    n
        The signal's length N.
    alpha, rho, gamma
        The grid's axes, in any order of values.
    trials
        Instances per cell.
    seed
        With `n` and a cell's own coordinates, it fixes the cell's instance.
    solver
        "auto" warm-starts each column and stops once the rest follows by proof.
        "cvxpy" solves every cell on its own, which is over a thousand times slower.
    workers
        Processes to use; by default, one for each core.
    progress
        Show progress on standard error: a bar, or a few lines where there is no terminal.
    ensemble
        The distribution of the matrix's entries, as in `draw_instance`.
    nested
        If false, every cell gets instances of its own, and none follows by proof.
    checkpoint
        A file in which finished work is saved as it goes. The same call resumes from it, and so
        does one with more trials.
    overwrite
        Empty a checkpoint that has other settings, instead of refusing it.
    client
        A Dask client, or a scheduler's address, to run on in place of this machine's cores.

    Returns
    -------
    xarray.Dataset
        `mse`, `recovered`, `objective` and `route` over (gamma, rho, alpha, trial). The attributes
        hold the settings, the versions and the number of cells that took each route.
    """
    axes = with_trials(checked_grid(alpha, rho, gamma), trials)
    arguments.one_of("solver", solver, SOLVERS)
    draws = Draws(checked_length(n), seed, checked_ensemble(ensemble, axes["gamma"]), bool(nested))
    settings = dict(solver=solver, ensemble=draws.ensemble.name, nested=int(draws.nested))
    sweep = column_sweep(partial(column, solver), draws, axes, CELL, **settings)
    return described(
        sweep.run(workers, progress, checkpoint, overwrite, client), DESCRIPTIONS, Route
    )

"""The experiment of Figure 2: Eq. (3) on random instances over a grid."""

from __future__ import annotations

import json
import math
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments
from csreplica.arguments import Indices
from csreplica.l1.experiments.nested_rows import RECOVERED, Route, recovered_cells, solve_nested
from csreplica.l1.instances import MAX_ENTRIES, Experiment, measurement_counts
from csreplica.model.ensembles import Ensemble, checked_ensemble
from csreplica.model.parameters import checked_grid
from csreplica.solvers.box_lp import SOLVERS
from csreplica.sweeps.checkpoint import Checkpoint, open_checkpoint
from csreplica.sweeps.storage import provenance
from csreplica.sweeps.workers import as_finished, worker_count

if TYPE_CHECKING:
    import xarray as xr

MAX_PROGRAMS = 100_000_000  # 1.8 GB of results
# Checkpoints store these bytes: a change here is a new checkpoint format.
CELL = np.dtype([("mse", "<f8"), ("recovered", "?"), ("objective", "<f8"), ("route", "i1")])
DESCRIPTIONS = {
    "mse": "squared distance from the signal, per entry",
    "recovered": f"the only minimiser is within {RECOVERED:g} of the signal in every entry",
    "objective": "L1 norm of the minimiser, per entry",
    "route": "how the answer was reached",
}


Task: TypeAlias = tuple[float, float, int]  # gamma, rho, trial


@dataclass(frozen=True)
class Column:
    """Computes the cells of one task. It holds only settings, so no matrix goes to a worker."""

    n: int
    counts: Indices
    seed: int
    solver: str
    ensemble: Ensemble
    nested: bool

    def __call__(self, task: Task) -> NDArray[Any]:
        groups = [self.counts] if self.nested else np.split(self.counts, self.counts.size)
        return np.concatenate([self.one_signal(task, counts) for counts in groups], dtype=CELL)

    def one_signal(self, task: Task, counts: Indices) -> NDArray[Any]:
        gamma, rho, trial = task
        experiment = Experiment(
            self.n, rho, gamma, self.seed, trial, int(counts[-1]), self.ensemble, self.nested
        )
        x, route = solve_nested(experiment, counts, self.solver)
        error = x - experiment.x0
        cells = np.empty(counts.size, dtype=CELL)
        cells["mse"] = np.vecdot(error, error) / self.n
        cells["recovered"] = recovered_cells(experiment, counts, x, self.solver)
        cells["objective"] = x.mean(axis=1)
        cells["route"] = route
        return cells


def run_columns(
    column: Column, tasks: list[Task], saved: Checkpoint | None, **how: Any
) -> NDArray[Any]:
    """Every task's cells: from the checkpoint if they are there, else computed and added to it."""
    cells, missing = np.empty((len(tasks), column.counts.size), dtype=CELL), []
    for index, task in enumerate(tasks):
        if saved and (stored := saved.get(json.dumps(task))):
            cells[index] = np.frombuffer(stored, dtype=CELL)
        else:
            missing.append(index)
    for place, solved in as_finished(column, [tasks[index] for index in missing], **how):
        cells[missing[place]] = solved
        if saved:
            saved.add(json.dumps(tasks[missing[place]]), solved.tobytes())
    return cells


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
) -> xr.Dataset:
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
        Show a progress bar on standard error.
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
    import xarray as xr

    n = arguments.integer("n", n, 1, MAX_ENTRIES)
    grid = checked_grid(alpha, rho, gamma)
    trials, seed = arguments.integer("trials", trials, 1), arguments.integer("seed", seed, 0)
    arguments.one_of("solver", solver, SOLVERS)
    shape = (*(values.size for values in grid.values()), trials)
    if math.prod(shape) > MAX_PROGRAMS:
        raise ValueError(
            f"gamma, rho, alpha and trials give {math.prod(shape):,} linear programs; "
            f"the limit is {MAX_PROGRAMS:,}"
        )
    measurements = measurement_counts(n, grid["alpha"])
    counts, count_of_alpha = np.unique(measurements, return_inverse=True)

    entries, workers = checked_ensemble(ensemble, grid["gamma"]), worker_count(workers)
    settings = dict(n=n, seed=seed, solver=solver, ensemble=entries.name, nested=int(bool(nested)))
    axes = {name: values.tolist() for name, values in grid.items()}

    tasks = list(product(axes["gamma"], axes["rho"], range(trials)))
    column = Column(n, counts, seed, solver, entries, bool(nested))
    with (
        nullcontext()
        if checkpoint is None
        else open_checkpoint(checkpoint, settings | axes, overwrite=overwrite)
    ) as saved:
        cells = run_columns(column, tasks, saved, workers=workers, client=client, progress=progress)
    cells = cells.reshape(*shape[:2], trials, -1).swapaxes(2, 3)[:, :, count_of_alpha]

    result = xr.Dataset(
        {
            name: ((*grid, "trial"), cells[name].copy(), {"long_name": description})
            for name, description in DESCRIPTIONS.items()
        },
        coords={**grid, "trial": np.arange(trials), "measurements": ("alpha", measurements)},
        attrs={**settings, "trials": trials, **provenance()},
    )
    result["route"].attrs["flag_values"] = np.array(list(Route), dtype=np.int8)
    result["route"].attrs["flag_meanings"] = " ".join(route.name.lower() for route in Route)
    for route in Route:
        result.attrs[f"cells_{route.name.lower()}"] = int((cells["route"] == route).sum())
    return result

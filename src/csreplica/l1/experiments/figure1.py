"""The theory over a grid: the data of Figure 1."""

from __future__ import annotations

import math
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.l1.theory.convex_program import convex_optimum
from csreplica.l1.theory.saddle import saddle_point
from csreplica.model.parameters import checked_grid
from csreplica.solvers.box_lp import SOLVERS
from csreplica.sweeps.storage import provenance
from csreplica.sweeps.workers import run_tasks, worker_count

if TYPE_CHECKING:
    import xarray as xr

MAX_CELLS = 10_000_000


def unit_grid(step: float = 0.01) -> Array:
    """step, 2 step, ... up to 1: the values of alpha and rho in the paper's figures."""
    step = arguments.single("step", arguments.between("step", step, 1e-4, 1))
    return np.round(np.arange(1, int(1 / step + 1e-9) + 1) * step, 12)


def _convex_cell(cell: tuple[float, float, float]) -> tuple[float, float]:
    gamma, rho, alpha = cell
    optimum = convex_optimum(alpha, rho, gamma)
    return optimum.mse, optimum.free_energy


def phase_diagram(
    *,
    alpha: ArrayLike,
    rho: ArrayLike,
    gamma: ArrayLike,
    solver: str = "auto",
    workers: int | None = None,
    progress: bool = False,
) -> xr.Dataset:
    """The predicted error and free energy at every point of a grid.

    Parameters
    ----------
    alpha, rho, gamma
        The grid's axes.
    solver
        "auto" uses `saddle_point`; "cvxpy" solves `convex_optimum` at every cell.
    workers, progress
        As in `simulate`. They matter only for "cvxpy": "auto" is one vectorised call.

    Returns
    -------
    xarray.Dataset
        `mse` and `free_energy` over (gamma, rho, alpha), and `critical_alpha` over (gamma, rho).
    """
    import xarray as xr

    grid = checked_grid(alpha, rho, gamma)
    arguments.one_of("solver", solver, SOLVERS)
    workers = worker_count(workers)
    shape = tuple(values.size for values in grid.values())
    if math.prod(shape) > MAX_CELLS:
        raise ValueError(
            f"gamma, rho and alpha give {math.prod(shape):,} cells; the limit is {MAX_CELLS:,}"
        )
    gammas, rhos, alphas = np.ix_(*grid.values())
    if solver == "auto":
        solution = saddle_point(alphas, rhos, gammas)
        mse, free_energy = solution.mse, solution.free_energy
    else:
        cells = list(product(*grid.values()))
        solved = list(run_tasks(_convex_cell, cells, workers=workers, progress=progress))
        mse, free_energy = np.transpose(solved).reshape(2, *shape)
    return xr.Dataset(
        {
            "mse": (tuple(grid), mse, {"long_name": "mean squared error, Eq. (28)"}),
            "free_energy": (tuple(grid), free_energy, {"long_name": "free energy, Eq. (18)"}),
            "critical_alpha": (("gamma", "rho"), critical_alpha(rhos, gammas)[..., 0]),
        },
        coords=grid,
        attrs={"solver": solver, **provenance()},
    )

"""The theory over a grid: the data of Figure 1."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.l1.theory.convex_program import convex_optimum
from csreplica.l1.theory.saddle import saddle_point
from csreplica.model.parameters import checked_grid
from csreplica.solvers.box_lp import SOLVERS
from csreplica.sweeps.runner import Sweep
from csreplica.sweeps.storage import Dataset

CELL = np.dtype([("mse", "<f8"), ("free_energy", "<f8")])


def unit_grid(step: float = 0.01) -> Array:
    """step, 2 step, ... up to 1: the values of alpha and rho in the paper's figures."""
    step = arguments.number("step", step, 1e-4, 1)
    return np.round(np.arange(1, int(1 / step + 1e-9) + 1) * step, 12)


def predicted(theory: Callable[..., Any], gamma: Any, rho: Any, alpha: Any) -> NDArray[Any]:
    solution = theory(alpha, rho, gamma)
    return np.asarray(np.rec.fromarrays([solution.mse, solution.free_energy], dtype=CELL))


def phase_diagram(
    *,
    alpha: ArrayLike,
    rho: ArrayLike,
    gamma: ArrayLike,
    solver: str = "auto",
    workers: int | None = None,
    progress: bool = False,
) -> Dataset:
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
    grid = checked_grid(alpha, rho, gamma)
    settings = {"solver": arguments.one_of("solver", solver, SOLVERS)}
    cells = math.prod(axis.size for axis in grid.values())
    limits.check("cells over gamma, rho and alpha", cells, limits.POINTS_AT_ONCE)
    gammas, rhos, alphas = np.ix_(*grid.values())
    if solver == "auto":
        task, split = partial(predicted, saddle_point, gammas, rhos, alphas), []
    else:
        task, split = partial(predicted, convex_optimum), list(grid)
    result = Sweep(task, grid, split, CELL, settings).run(workers, progress and bool(split))
    result["mse"].attrs["long_name"] = "mean squared error, Eq. (28)"
    result["free_energy"].attrs["long_name"] = "free energy, Eq. (18)"
    return result.assign(critical_alpha=(("gamma", "rho"), critical_alpha(rhos, gammas)[..., 0]))

"""Reweighting against Eq. (3), on the same random instances."""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Indices, Mask
from csreplica.l1.algorithms.reweighting import MAX_ROUNDS, PENALTIES, certified, descend
from csreplica.l1.experiments.figure2 import MAX_PROGRAMS
from csreplica.l1.experiments.nested_rows import RECOVERED
from csreplica.l1.instances import MAX_ENTRIES, draw_instance, measurement_counts
from csreplica.matrices import unit_rows
from csreplica.model.parameters import checked_grid
from csreplica.sweeps.storage import provenance
from csreplica.sweeps.workers import run_tasks

if TYPE_CHECKING:
    import xarray as xr


def reweighted_column(
    task: tuple[float, float, int],
    n: int,
    counts: Indices,
    seed: int,
    penalties: Sequence[str],
    rounds: int,
) -> Mask:
    """Who recovers one signal, over (count, penalty). The L1 norm comes first."""
    from csreplica.solvers.tableau import Tableau

    gamma, rho, trial = task
    instance = draw_instance(n, counts[-1] / n, rho, gamma, seed=seed, trial=trial)
    rows, divisor = unit_rows(instance.A)
    cost = np.ones(n)
    tableau = Tableau(cost, max_rows=int(counts[-1]))
    recovered = np.ones((counts.size, 1 + len(penalties)), dtype=bool)
    for cell, count in enumerate(counts):
        A, y = rows[:count], (instance.y / divisor)[:count]
        tableau.add_rows(A[tableau.height :], y[tableau.height :])
        x = certified(A, y, cost, tableau)
        if abs(x - instance.x0).max() < RECOVERED:
            break  # more rows keep it so, and reweighting leaves a binary x alone
        ends = [descend(A, y, deepcopy(tableau), x, name, rho, rounds).x for name in penalties]
        recovered[cell] = abs(np.array([x, *ends]) - instance.x0).max(axis=1) < RECOVERED
    return recovered


def simulate_reweighted(
    *,
    n: int,
    alpha: ArrayLike,
    rho: ArrayLike,
    gamma: ArrayLike,
    trials: int,
    penalties: Sequence[str] = tuple(PENALTIES),
    rounds: int = 12,
    seed: int = 0,
    workers: int | None = None,
) -> xr.Dataset:
    """Run `reweighted` with each penalty on the instances that `simulate` would draw.

    Returns
    -------
    xarray.Dataset
        `recovered` over (penalty, gamma, rho, alpha, trial). The penalty "l1" is Eq. (3) alone.
    """
    import xarray as xr

    n = arguments.integer("n", n, 1, MAX_ENTRIES)
    grid = checked_grid(alpha, rho, gamma)
    trials, seed = arguments.integer("trials", trials, 1), arguments.integer("seed", seed, 0)
    rounds = arguments.integer("rounds", rounds, 0, MAX_ROUNDS)
    names = [penalties] if isinstance(penalties, str) else dict.fromkeys(penalties)
    penalties = [arguments.one_of("a penalty", name, PENALTIES) for name in names]
    shape = (*(values.size for values in grid.values()), trials)
    if math.prod(shape) > MAX_PROGRAMS:
        raise ValueError(f"the grid and trials {shape} give more than {MAX_PROGRAMS:,} instances")
    measurements = measurement_counts(n, grid["alpha"])
    counts, count_of_alpha = np.unique(measurements, return_inverse=True)

    tasks = list(product(grid["gamma"].tolist(), grid["rho"].tolist(), range(trials)))
    column = partial(
        reweighted_column, n=n, counts=counts, seed=seed, penalties=penalties, rounds=rounds
    )
    cells = np.array(list(run_tasks(column, tasks, workers=workers)))[:, count_of_alpha]
    cells = cells.reshape(*shape[:2], trials, *cells.shape[1:]).transpose(4, 0, 1, 3, 2)
    labels = {"penalty": ["l1", *penalties], **grid, "trial": np.arange(trials)}
    return xr.Dataset(
        {"recovered": (tuple(labels), cells)},
        coords={**labels, "measurements": ("alpha", measurements)},
        attrs={"n": n, "seed": seed, "rounds": rounds, **provenance()},
    )

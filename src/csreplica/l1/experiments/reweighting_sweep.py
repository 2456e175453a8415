"""Reweighting against Eq. (3), on the same random instances."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments
from csreplica.arguments import Indices
from csreplica.l1.algorithms.reweighting import PENALTIES, descend
from csreplica.l1.algorithms.rounding import is_signal
from csreplica.l1.experiments.figure2 import column_sweep
from csreplica.l1.experiments.nested_rows import warm_starts
from csreplica.l1.instances import Draws
from csreplica.model.parameters import checked_grid, checked_length
from csreplica.solvers.box_lp import certified_point
from csreplica.sweeps.runner import with_trials
from csreplica.sweeps.storage import Dataset

CELL = np.dtype([("recovered", "?")])


@np.errstate(all="ignore")  # a breakdown is caught by the certificates
def column(
    names: list[str],
    rounds: int,
    draws: Draws,
    counts: Indices,
    gamma: float,
    rho: float,
    trial: int,
) -> NDArray[Any]:
    """Who recovers one signal, over (penalty, count). The L1 norm comes first."""
    experiment = draws.experiment(gamma, rho, trial, counts[-1])
    # Once Eq. (3) gives the signal it does so with more rows, and reweighting leaves it alone.
    recovered = np.ones((1 + len(names), counts.size), dtype=bool)
    for cell, (data, tableau, _, _) in enumerate(warm_starts(experiment, counts)):
        A, y = data.A, data.y
        x = certified_point(A, y, np.ones(draws.n), tableau)
        ends = [descend(A, y, deepcopy(tableau), x, name, rho, rounds)[0] for name in names]
        recovered[:, cell] = is_signal(np.array([x, *ends]), data.x0)
    return recovered.astype(CELL)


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
    progress: bool = False,
    checkpoint: str | Path | None = None,
    overwrite: bool = False,
    client: Any = None,
) -> Dataset:
    """Run `reweighted` with each penalty on the instances that `simulate` would draw.

    The arguments from `workers` on are those of `simulate`.

    Returns
    -------
    xarray.Dataset
        `recovered` over (penalty, gamma, rho, alpha, trial). The penalty "l1" is Eq. (3) alone.
    """
    rounds = arguments.integer("rounds", rounds, 0)
    given = [penalties] if isinstance(penalties, str) else dict.fromkeys(penalties)
    names = [arguments.one_of("a penalty", name, PENALTIES) for name in given]
    grid = {"penalty": np.array(["l1", *names]), **checked_grid(alpha, rho, gamma)}
    task, draws = partial(column, names, rounds), Draws(checked_length(n), seed)
    sweep = column_sweep(task, draws, with_trials(grid, trials), CELL, rounds=rounds)
    return sweep.run(workers, progress, checkpoint, overwrite, client)

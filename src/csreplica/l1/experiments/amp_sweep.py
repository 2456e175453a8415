"""`amp` on many random instances near the boundary, with one matrix product for all of them."""

import math
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments, limits
from csreplica.arguments import Array, Floats, Indices
from csreplica.l1.algorithms.message_passing import Batch, steps
from csreplica.l1.instances import binary_signal
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.model.instances import check_matrix_size
from csreplica.model.parameters import checked_gamma, checked_rho, measurement_counts
from csreplica.sweeps.runner import Sweep, with_trials
from csreplica.sweeps.storage import Dataset

CELL = np.dtype([("recovered", "?"), ("iterations", "<i8")])


def shared_problems(G: Floats, x0: Array, counts: Indices, rho: Array, gamma: Array) -> Batch:
    """The problems whose matrices are the first rows of sqrt(N) A = G + gamma/sqrt(N).

    The bias is the same in every row, so it changes nothing but the mean row.
    """
    n = G.shape[1]
    weights = (np.arange(len(G)) < counts[:, None]) / counts[:, None]
    mean_row = weights.astype(G.dtype) @ G + gamma[:, None] / np.sqrt(n)
    mean_row /= np.sqrt(np.vecdot(mean_row, mean_row) / n)[:, None]
    y = (x0.astype(G.dtype) @ G.T).astype(np.float64)
    return Batch(y, counts, rho, counts.astype(np.float64) - 1, mean_row, np.vecdot(mean_row, x0))


def run_trial(
    trial: int, n: int, counts: Indices, rho: Array, gamma: Array, seed: int, max_iterations: int
) -> NDArray[Any]:
    """The cells of one trial, in the shape of `counts`, `rho` and `gamma`."""
    rng = np.random.default_rng([seed, n, trial])
    x0 = np.array([binary_signal(share).sample(n, rng).ravel() for share in rho.flat])
    G = rng.standard_normal((counts.max(), n), dtype=np.float32)
    cells = np.zeros(counts.size, CELL)
    batch = shared_problems(G, x0, counts.ravel(), rho.ravel(), gamma.ravel())
    for running, x, _, done in islice(steps(G, batch), max_iterations):
        cells["iterations"][running] += 1
        cells["recovered"][running[done]] = (x[done] == x0[running[done]]).all(axis=1)
    return cells.reshape(counts.shape)


def simulate_amp(
    *,
    n: int,
    offset: ArrayLike,
    rho: ArrayLike,
    gamma: ArrayLike,
    trials: int,
    seed: int = 0,
    max_iterations: int = 1000,
    workers: int | None = None,
    progress: bool = False,
    checkpoint: str | Path | None = None,
    overwrite: bool = False,
    client: Any = None,
) -> Dataset:
    """Run `amp` on random instances at ``alpha = critical_alpha(rho, gamma) + offset``.

    Each trial draws one matrix of noise, in single precision. All of the trial's cells share it,
    each with its own signal, its own bias and as many of the first rows as it needs. So a cell
    holds `trials` independent instances of Eqs. (4) and (5), but cells are not independent.
    The arguments from `workers` on are those of `simulate`.

    Returns
    -------
    xarray.Dataset
        `recovered` (exactly) and `iterations` over (gamma, rho, offset, trial), and the coordinate
        `alpha`, which is M/N.
    """
    settings = dict(
        n=arguments.integer("n", n, 2, limits.AMP_BATCH),
        seed=arguments.integer("seed", seed, 0),
        max_iterations=arguments.integer("max_iterations", max_iterations, 1),
    )
    grid = {
        "gamma": arguments.axis("gamma", checked_gamma(gamma)),
        "rho": arguments.axis("rho", checked_rho(rho)),
        "offset": arguments.axis("offset", arguments.between("offset", offset, -1, 1)),
    }
    entries = math.prod(axis.size for axis in grid.values()) * settings["n"]
    limits.check("entries in the signals of gamma, rho and offset", entries, limits.AMP_BATCH)
    gamma, rho, offset = np.meshgrid(*grid.values(), indexing="ij")
    alpha = critical_alpha(rho, gamma) + offset
    if alpha.min() * n < 2:
        raise ValueError(f"offset must leave two measurements or more, got {offset.min()}")
    counts = measurement_counts(n, alpha)
    check_matrix_size(int(counts.max()), settings["n"])
    task = partial(run_trial, counts=counts, rho=rho, gamma=gamma, **settings)
    coords = {"alpha": (tuple(grid), counts / n)}
    sweep = Sweep(task, with_trials(grid, trials), ["trial"], CELL, settings, coords=coords)
    return sweep.run(workers, progress, checkpoint, overwrite, client)

"""`amp` on many random instances near the boundary, with one matrix product for all of them."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Indices, Mask
from csreplica.l1.algorithms.message_passing import MAX_ITERATIONS, Batch, Floats, steps
from csreplica.l1.instances import MAX_ENTRIES, measurement_counts
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.model.parameters import checked_gamma, checked_rho
from csreplica.sweeps.storage import provenance
from csreplica.sweeps.workers import run_tasks

if TYPE_CHECKING:
    import xarray as xr

MAX_SIGNAL_ENTRIES = 20_000_000  # in one trial's signals; a step holds about ten such arrays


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
) -> tuple[Mask, Indices]:
    rng = np.random.default_rng([seed, n, trial])
    x0 = (rng.random((counts.size, n)) < rho[:, None]).astype(np.float64)
    G = rng.standard_normal((counts.max(), n), dtype=np.float32)
    recovered, iterations = np.zeros(counts.size, dtype=bool), np.zeros_like(counts)
    batch = shared_problems(G, x0, counts, rho, gamma)
    for running, x, _, done in islice(steps(G, batch), max_iterations):
        iterations[running] += 1
        recovered[running[done]] = (x[done] == x0[running[done]]).all(axis=1)
    return recovered, iterations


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
) -> xr.Dataset:
    """Run `amp` on random instances at ``alpha = critical_alpha(rho, gamma) + offset``.

    Each trial draws one matrix of noise, in single precision. All of the trial's cells share it,
    each with its own signal, its own bias and as many of the first rows as it needs. So a cell
    holds `trials` independent instances of Eqs. (4) and (5), but cells are not independent.

    Returns
    -------
    xarray.Dataset
        `recovered` (exactly) and `iterations` over (gamma, rho, offset, trial), and the coordinate
        `alpha`, which is M/N.
    """
    import xarray as xr

    n = arguments.integer("n", n, 2, MAX_ENTRIES)
    trials, seed = arguments.integer("trials", trials, 1), arguments.integer("seed", seed, 0)
    max_iterations = arguments.integer("max_iterations", max_iterations, 1, MAX_ITERATIONS)
    grid = {
        "gamma": arguments.axis("gamma", checked_gamma(gamma)),
        "rho": arguments.axis("rho", checked_rho(rho)),
        "offset": arguments.axis("offset", arguments.between("offset", offset, -1, 1)),
    }
    if (cells := np.prod([axis.size for axis in grid.values()])) * n > MAX_SIGNAL_ENTRIES:
        raise ValueError(
            f"gamma, rho and offset give {cells:,} signals of length n = {n}; "
            f"the limit is {MAX_SIGNAL_ENTRIES:,} entries in all"
        )
    gamma, rho, offset = np.meshgrid(*grid.values(), indexing="ij")
    alpha = critical_alpha(rho, gamma) + offset
    if alpha.min() * n < 2:
        raise ValueError(f"offset must leave two measurements or more, got {offset.min()}")
    counts = measurement_counts(n, alpha)
    trial = partial(
        run_trial,
        n=n,
        counts=counts.ravel(),
        rho=rho.ravel(),
        gamma=gamma.ravel(),
        seed=seed,
        max_iterations=max_iterations,
    )
    results = zip(*run_tasks(trial, range(trials), workers=workers, progress=progress), strict=True)
    return xr.Dataset(
        {
            name: ((*grid, "trial"), np.stack(values, axis=-1).reshape(*counts.shape, trials))
            for name, values in zip(("recovered", "iterations"), results, strict=True)
        },
        coords={**grid, "trial": np.arange(trials), "alpha": (tuple(grid), counts / n)},
        attrs={"n": n, "seed": seed, "max_iterations": max_iterations, **provenance()},
    )

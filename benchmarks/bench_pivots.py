"""How far the whole pivot loop is from its rank-one update alone."""

from unittest import mock

import numpy as np
from harness import Row, timed
from numba import njit

from csreplica import l1
from csreplica.solvers import simplex
from csreplica.solvers.tableau import aligned_zeros


@njit(fastmath=True)
def bare_updates(body, column, row, repeats):
    for _ in range(repeats):
        for i in range(body.shape[0]):
            factor = column[i]
            for j in range(body.shape[1]):
                body[i, j] -= factor * row[j]


def rows():
    calls, optimise = [], simplex.optimise

    def recorded(storage, basic, others, height, *rest):
        seconds, (count, pivots) = timed(optimise, storage, basic, others, height, *rest)
        calls.append((seconds, height, simplex.padded(count), pivots))
        return count, pivots

    sweep = dict(n=500, alpha=l1.unit_grid(), rho=l1.unit_grid(0.1), gamma=2, trials=1, workers=1)
    l1.simulate(**sweep)
    with mock.patch.object(simplex, "optimise", recorded):
        l1.simulate(**sweep)
    bare = 0.0
    for _, height, width, pivots in calls:
        body, row = aligned_zeros(height * width).reshape(height, width), aligned_zeros(width)
        bare += timed(bare_updates, body, np.zeros(height), row, pivots, repeat=2)[0]
    work = f"The pivot loop, {sum(call[3] for call in calls):,} pivots of Figure 2"
    yield Row(work, "as many bare rank-one updates", sum(call[0] for call in calls), bare)

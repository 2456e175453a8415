"""Minimise penalty(x) + |y - A x|^2 / (2 weight), for a rising number of A's rows."""

import numpy as np

from csreplica.arguments import Array
from csreplica.solvers.certificate import TOLERANCE
from csreplica.solvers.quadratic.penalty import Separable

ROUNDING = 1e-13  # of a slope, against the terms that make it up
RESOLVED = 1e-4  # that rounding must be this far below the penalty's slopes, or they go unseen
# A x = y is reached by solving with a small weight, and adding each misfit back to y.
SMALL_WEIGHT, MOST_ROUNDS = 1e-6, 50


def is_stationary(A: Array, y: Array, penalty: Separable, x: Array, lengths: Array) -> bool:
    """Whether x minimises |y - A x|^2 / 2 + penalty(x). `lengths` are those of A's columns.

    It does if the misfit's pull on each entry lies between the penalty's two slopes there.
    """
    misfit, (left, right) = y - A @ x, penalty.slopes(x)
    pull, steepness = misfit @ A, penalty.a + abs(penalty.b) + penalty.c * abs(x).max()
    rounding = ROUNDING * lengths * (np.linalg.norm(y) + np.linalg.norm(misfit))
    room = TOLERANCE * (steepness + lengths * np.linalg.norm(misfit)) + rounding
    seen = rounding.max() <= RESOLVED * steepness.max() or not steepness.any()
    inside = (penalty.low <= x) & (x <= penalty.high)
    return bool(seen and (inside & (left - room <= pull) & (pull <= right + room)).all())


class WarmSolver:
    """Each solve starts from the answer and the factor of the one before."""

    def __init__(self, penalty: Separable, weight: float, max_rows: int) -> None:
        from csreplica.solvers.quadratic import active_set  # here and below: Numba loads late

        n = penalty.a.size
        most = min(n, max_rows + 1 + int(np.count_nonzero(penalty.c)))
        self.penalty, self.weight, self.is_exact = penalty, weight, weight == 0
        self.columns, self.squares = np.empty((n, max_rows)), np.zeros(n)
        self.x: Array = np.clip(0.0, penalty.low, penalty.high)
        self.added = np.zeros(max_rows)
        self.free = active_set.Free(
            np.empty(most, np.int64), np.empty(most), np.empty(most), np.zeros((most, most))
        )
        self.rows = self.size = 0

    def solve(self, A: Array, y: Array) -> Array | None:
        """The certified minimiser, or None. A must start with the rows of the last call."""
        from csreplica.solvers.quadratic import active_set

        new = A[self.rows :]
        self.columns[:, self.rows : len(A)] = new.T
        self.squares += np.einsum("ij,ij->j", new, new)
        for row in new if self.size else ():
            active_set.add_row(row, self.free, self.size)
        self.rows, lengths, scale = len(A), np.sqrt(self.squares), np.linalg.norm(y)
        if self.weight == 0:
            a, b, c, _, _ = self.penalty
            steepness = (a + abs(b) + c * scale / (lengths.max() or 1)).max()
            self.weight = SMALL_WEIGHT * (scale * lengths.max() or 1) / (steepness or 1)
        penalty, added = self.penalty.times(self.weight), self.added[: len(A)]
        slack = (TOLERANCE * (penalty.a + abs(penalty.b)) + ROUNDING * lengths * scale) / 4 + 1e-300
        for _ in range(MOST_ROUNDS):
            target = y + added
            self.size = active_set.descend(
                self.columns, target, penalty, self.x, self.free, self.size, slack
            )
            if not is_stationary(A, target, penalty, self.x, lengths):
                break
            if not self.is_exact:
                return self.x.copy()
            misfit = y - A @ self.x
            if np.linalg.norm(misfit) <= TOLERANCE * scale:
                return self.x.copy()
            added += misfit
        self.x, self.size, self.added[:] = np.clip(0.0, penalty.low, penalty.high), 0, 0
        return None

"""Entries that a single measurement settles, as a negative test does for its whole pool."""

import numpy as np

from csreplica.arguments import Array, Mask
from csreplica.matrices import Matrix

MAX_ROUNDS = 50


def forced_entries(A: Matrix, y: Array) -> tuple[Array, Mask]:
    """x where it is forced (0 elsewhere), and which entries remain free. A is sparse.

    A row whose y is the least or the most that the box allows puts all its entries on a bound.
    Only rows of whole numbers are used, for which the comparison is exact.
    """
    raising, lowering, fractional = A.copy(), A.copy(), A.copy()
    raising.data, lowering.data = np.maximum(A.data, 0), np.maximum(-A.data, 0)
    fractional.data = ((A.data != A.data.round()) | (abs(A.data) > 2**30)).astype(float)
    x, free = np.zeros(A.shape[1]), np.ones(A.shape[1], dtype=bool)
    exact = fractional @ free == 0
    raising_t, lowering_t = raising.T, lowering.T
    for _ in range(MAX_ROUNDS):
        left = y - A @ x
        least, most = exact & (left == -(lowering @ free)), exact & (left == raising @ free)
        to_zero = free & (raising_t @ least + lowering_t @ most > 0)
        to_one = free & (raising_t @ most + lowering_t @ least > 0)
        if not (to_zero | to_one).any():
            break
        # An entry forced both ways leaves a row unsatisfied, which the solver then reports.
        x[to_one] = 1
        free &= ~(to_zero | to_one)
    return x, free

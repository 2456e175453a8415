"""Entries that a single measurement settles, as a negative test does for its whole pool."""

import numpy as np

from csreplica.arguments import Array
from csreplica.matrices import Matrix, triplets

MAX_ROUNDS = 100


def forced_entries(A: Matrix, low: Array, high: Array, *, binary: bool) -> Array:
    """Each entry of x that low <= A x <= high forces to 0 or to 1, and NaN for the others.

    A row has some room between its limit and the least, or the most, that the box can give it. A
    `binary` entry that would use more than this room cannot move. Other entries can move by any
    small amount, and are forced only where there is no room at all.

    An entry that is forced both ways leaves a row unsatisfied, for the caller to find.
    """
    (row, column, entry), known = triplets(A), np.full(A.shape[1], np.nan)
    for _ in range(MAX_ROUNDS):
        above = high - np.bincount(row, np.minimum(entry, 0), low.size)
        below = np.bincount(row, np.maximum(entry, 0), low.size) - low
        move = abs(entry) if binary else np.finfo(float).tiny
        to_least, to_most = move > above[row], move > below[row]
        if not (forced := to_least | to_most).any():
            break
        known[column[forced]] = (to_most == (entry > 0))[forced]
        value = known[column]
        free = np.isnan(value)
        shift = np.bincount(row, entry * (value == 1), low.size)
        low, high, row, column, entry = (
            low - shift,
            high - shift,
            row[free],
            column[free],
            entry[free],
        )
    return known

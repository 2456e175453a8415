"""Another 0/1 vector in a band, one, two or three changes away from a given one.

Changing an entry adds or subtracts a column. Each column is boiled down to one number, its key, and
a few changes can stay in the band only if their keys nearly cancel. With the keys sorted, all such
pairs are found in one pass from both ends, and all triples in N such passes.
"""

import numpy as np

from csreplica.arguments import Array, Indices
from csreplica.matrices import EPSILON, row_sizes
from csreplica.solvers.band import Band
from csreplica.solvers.certificate import TOLERANCE
from csreplica.solvers.simplex import compiled

WORK = 30_000_000  # rows compared, before the search gives up


@compiled
def first_broken_row(A: Array, low: Array, high: Array, columns: Indices, signs: Array) -> int:
    for row in range(low.size):
        change = 0.0
        for column in columns:
            change += signs[column] * A[row, column]
        if not low[row] <= change <= high[row]:
            return row
    return low.size


@compiled
def cancelling(
    A: Array, low: Array, high: Array, signs: Array, keys: Array, window: float
) -> tuple[Indices, int]:
    """Columns whose changes fit together, or none; and up to how many all sets were tried."""
    order, n, work = np.argsort(keys), keys.size, 0
    keys, chosen = keys[order], np.empty(3, dtype=np.int64)
    for j in range(n):
        chosen[0] = order[j]
        if abs(keys[j]) <= window and first_broken_row(A, low, high, chosen[:1], signs) == low.size:
            return chosen[:1], 0
    for third in range(-1, n):  # -1 stands for no third column
        size, rest, top = (2, 0.0, n - 1) if third < 0 else (3, keys[third], n - 1)
        chosen[2], bottom = order[third], third + 1
        while bottom < top:
            total = rest + keys[bottom] + keys[top]
            if abs(total) <= window:
                for j in range(top, bottom, -1):
                    if rest + keys[bottom] + keys[j] < -window:
                        break
                    chosen[0], chosen[1] = order[bottom], order[j]
                    row = first_broken_row(A, low, high, chosen[:size], signs)
                    if row == low.size:
                        return chosen[:size], size - 1
                    work += row + 1
                if work > WORK:
                    return chosen[:0], size - 1
            too_large = total > window
            top, bottom = top - too_large, bottom + (not too_large)
    return chosen[:0], 3


def near_rival(band: Band, x: Array) -> tuple[Array | None, int]:
    """A neighbour of x in a band with a dense matrix; and within how many changes none was left."""
    image, sizes = band.A @ x, row_sizes(band.A)
    low, high = band.low - image, band.high - image
    room = np.maximum(-low, high) / sizes
    # Mixing rows tells more columns apart, but adds up their room. So only tight rows are mixed.
    mixed = (room <= TOLERANCE) | (np.arange(room.size) == room.argmin())
    weights, signs = mixed * np.sqrt(np.arange(2, room.size + 2) + np.pi), 1 - 2 * x
    keys = signs * (weights / sizes @ band.A)
    window = weights @ (room + 8 * room.size * EPSILON)
    changes, searched = cancelling(np.ascontiguousarray(band.A), low, high, signs, keys, window)
    rival = x.copy()
    rival[changes] += signs[changes]
    return (rival if changes.size and band.holds(rival) else None), searched

"""The primal active-set method for |y - A x|^2 / 2 + penalty(x), compiled with Numba.

Most entries rest on a bound or on the penalty's kink. The others are free, and on them the
objective is quadratic, so Newton's step finds its minimum at once. An entry that meets a bound or
the kink on the way comes to rest there. At the minimum, the resting entries that most want to move
are freed. Each change updates the Cholesky factor U of the free entries' Hessian.

Nothing here is trusted: `solver` checks each answer against the original data.
"""

from typing import NamedTuple

import numpy as np

from csreplica.arguments import Array, Indices
from csreplica.solvers.quadratic.penalty import Separable
from csreplica.solvers.simplex import compiled

# A dependent column gets this pivot. Newton's step is then huge along the direction that A does not
# see, and goes on until another entry comes to rest, which restores independence.
SMALLEST_PIVOT = 1e-13
FREED_AT_ONCE = 12


class Free(NamedTuple):
    """The free entries, in the order of U's columns."""

    entry: Indices
    side: Array  # +1 or -1: the side of the kink that it is on
    slope: Array  # of the objective
    U: Array


@compiled
def dot(u: Array, v: Array, start: int, stop: int) -> float:
    u, v, total = u[start:stop], v[start:stop], 0.0
    for i in range(u.size):
        total += u[i] * v[i]
    return total


@compiled
def subtract(target: Array, factor: float, v: Array, start: int, stop: int) -> None:
    target, v = target[start:stop], v[start:stop]
    for i in range(v.size):
        target[i] -= factor * v[i]


@compiled
def solve_transposed(U: Array, z: Array, size: int) -> None:
    for i in range(size):
        z[i] /= U[i, i]
        subtract(z, z[i], U[i], i + 1, size)


@compiled
def rotate(upper: Array, lower: Array) -> None:
    """Mix two rows so that the second starts with 0. This leaves U^T U as it was."""
    length = np.hypot(upper[0], lower[0])
    cos, sin = upper[0] / length, lower[0] / length
    for j in range(upper.size):
        upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]


@compiled
def free_one(
    columns: Array, rows: int, free: Free, size: int, entry: int, c: float, z: Array
) -> bool:
    """Give U a last column for this entry. Returns whether it is independent of the others."""
    for i in range(size):
        z[i] = dot(columns[free.entry[i]], columns[entry], 0, rows)
    solve_transposed(free.U, z, size)
    square = dot(columns[entry], columns[entry], 0, rows) + c
    left, least = square - dot(z, z, 0, size), SMALLEST_PIVOT * square + 1e-200
    free.U[:size, size], free.U[size, size] = z[:size], np.sqrt(max(left, least))
    free.entry[size] = entry
    return left > 1000 * least


@compiled
def rest_one(free: Free, size: int, place: int) -> None:
    """Take a column out of U, and make U triangular again by rotating pairs of rows."""
    U = free.U
    for i in range(size):
        row = U[i, max(i - 1, place) : size]
        for j in range(row.size - 1):
            row[j] = row[j + 1]
    for i in range(place, size - 1):
        rotate(U[i, i : size - 1], U[i + 1, i : size - 1])
        free.entry[i], free.side[i] = free.entry[i + 1], free.side[i + 1]
        free.slope[i] = free.slope[i + 1]


@compiled
def newton_step(penalty: Separable, x: Array, free: Free, size: int, step: Array) -> int:
    """Move towards the free entries' minimum. Returns the place of one that stops it, or -1."""
    step[:size] = -free.slope[:size]
    solve_transposed(free.U, step, size)
    for i in range(size - 1, -1, -1):
        step[i] = (step[i] - dot(free.U[i], step, i + 1, size)) / free.U[i, i]
    share, blocked, stop = 1.0, -1, 0.0
    for i in range(size):
        j = free.entry[i]
        end = penalty.high[j] if step[i] > 0 else penalty.low[j]
        if penalty.a[j] > 0 and free.side[i] * step[i] < 0 and free.side[i] * end < 0:
            end = 0.0
        if abs(end - x[j]) < share * abs(step[i]):
            share, blocked, stop = abs(end - x[j]) / abs(step[i]), i, end
    for i in range(size):
        x[free.entry[i]] += share * step[i]
        free.slope[i] *= 1 - share
    if blocked >= 0:
        x[free.entry[blocked]] = stop
    return blocked


@compiled
def descend(
    columns: Array, y: Array, penalty: Separable, x: Array, free: Free, size: int, slack: Array
) -> int:
    """Improve x until no entry's slope passes its `slack`. Returns how many entries are free."""
    n, rows, (a, b, c, low, high) = x.size, y.size, penalty
    work, slope, urge, side = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for _ in range(20 * n + 100):
        misfit = y.copy()
        for j in range(n):
            if x[j] != 0:
                subtract(misfit, x[j], columns[j], 0, rows)
        for j in range(n):
            slope[j] = b[j] + c[j] * x[j] - dot(columns[j], misfit, 0, rows)
            side[j] = np.sign(x[j]) if x[j] != 0 else -np.sign(slope[j])
            downhill = -slope[j] - a[j] * side[j]
            can_move = x[j] < high[j] if downhill > 0 else x[j] > low[j]
            held = x[j] == 0 and abs(slope[j]) <= a[j]
            urge[j] = abs(downhill) / slack[j] if can_move and not held else 0.0
        if not urge.max() > 1 or not np.isfinite(urge.sum()):
            break
        for i in range(size):
            j = free.entry[i]
            free.slope[i], urge[j] = slope[j] + a[j] * free.side[i], 0.0
        for _ in range(FREED_AT_ONCE + size // 32):
            j = int(urge.argmax())
            if urge[j] <= 1 or size == free.entry.size:
                break
            independent = free_one(columns, rows, free, size, j, c[j], work)
            free.side[size], free.slope[size], urge[j] = side[j], slope[j] + a[j] * side[j], 0.0
            size += 1
            if not independent:
                break
        place = newton_step(penalty, x, free, size, work)
        while place >= 0:
            rest_one(free, size, place)
            size -= 1
            place = newton_step(penalty, x, free, size, work)
    return size


@compiled
def add_row(row: Array, free: Free, size: int) -> None:
    """Update U for one more row of A, by rotating that row into it."""
    extra = row[free.entry[:size]]
    for i in range(size):
        rotate(free.U[i, i:size], extra[i:size])

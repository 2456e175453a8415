"""The dual simplex method on a dense tableau, compiled with Numba.

It minimises cost . x over 0 <= x <= 1 with A x = y. Every row of A starts with an artificial
basic variable, y_i - a_i . x, whose bounds are [0, 0]. Every non-basic variable sits at the bound
that its reduced cost prefers, so the basis is always dual feasible, and each pivot moves one
basic variable that is out of bounds onto its bound. When none is left, x is optimal.

Nothing here is trusted: `certificate` checks each answer against the original data.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from csreplica.arguments import Array, Indices

FEASIBILITY = 1e-10  # a basic variable may pass its bound by this much
SMALLEST_PIVOT = 1e-9
TIE_BREAK = 1e-13  # among equal ratios, prefers the largest pivot
PADDING = 32  # a row is a whole number of passes of the vectorised loop

# Reordering sums lets the loops use vector instructions; infinities and NaNs keep their meaning.
compiled = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz", "arcp"}
)


# Numba's cache stores these two classes by name: after renaming one, delete `__pycache__`.
class Rows(NamedTuple):
    """The basic variables. Those numbered from N up are the artificials."""

    variable: Indices
    value: Array
    upper: Array  # 1, or 0 for an artificial
    weight: Array  # steepest edge: 1 + the squared norm of the tableau's row


class Columns(NamedTuple):
    """The non-basic variables. Raising number j by 1 lowers basic number i by body[i, j]."""

    variable: Indices
    reduced_cost: Array
    direction: Array  # +1 at the lower bound, free to rise; -1 at the upper bound


@compiled
def padded(count: int) -> int:
    return count + -count % PADDING


@compiled
def position_of_least(values: Array) -> int:
    """Like argmin, in two passes that vectorise: non-negative floats sort as their bits do."""
    bits = values.view(np.int64)
    least, position = bits[0], 0
    for j in range(bits.size):
        least = min(least, bits[j])
    for j in range(bits.size):
        position = max(position, j if bits[j] == least else 0)
    return position


@compiled
def choose_leaving_row(rows: Rows, score: Array) -> int:
    """The row that is furthest out of bounds for the length of its edge, or -1 if none is."""
    value, upper, weight = rows.value, rows.upper, rows.weight
    for i in range(score.size):
        violation = max(-value[i], value[i] - upper[i])
        score[i] = weight[i] / (violation * violation) if violation > FEASIBILITY else np.inf
    row = position_of_least(score)
    return row if score[row] < np.inf else -1


@compiled
def ratio_test(body: Array, rows: Rows, columns: Columns, row: int, ratio: Array) -> int:
    """The entering column, or -1 if nothing can bring the row within its bounds.

    Columns are tried in the order in which their reduced costs would change sign. One that is
    not enough, even when moved to its other bound, is flipped there, and the search goes on.
    """
    value, direction, reduced_cost = rows.value, columns.direction, columns.reduced_cost
    sign, bound = (1.0, rows.upper[row]) if value[row] > 0 else (-1.0, 0.0)
    for j in range(ratio.size):
        relief = sign * direction[j] * body[row, j]
        step = (abs(reduced_cost[j]) + TIE_BREAK) / relief
        ratio[j] = step if relief > SMALLEST_PIVOT else np.inf
    j = position_of_least(ratio)
    if not ratio[j] < np.inf:
        return -1
    while abs(body[row, j]) < sign * (value[row] - bound) - FEASIBILITY:
        ratio[j] = np.inf
        following = position_of_least(ratio)
        # The last one enters even if it falls short, as it does by a rounding error when only one
        # point is feasible. Flips with no pivot after them would lose dual feasibility.
        if not ratio[following] < np.inf:
            break
        moved = direction[j]
        for i in range(body.shape[0]):
            value[i] -= moved * body[i, j]
        direction[j], j = -moved, following
    return j


@compiled
def eliminate(body: Array, column: Array, pivot_row: Array, weight: Array) -> None:
    """body -= outer(column, pivot_row), summing each row's squares in the same pass."""
    for i in range(body.shape[0]):
        factor, total = column[i], 1.0
        for j in range(body.shape[1]):
            entry = body[i, j] - factor * pivot_row[j]
            body[i, j] = entry
            total += entry * entry
        weight[i] = total


@compiled
def pivot(
    body: Array, rows: Rows, columns: Columns, row: int, entering: int, count: int, work: Array
) -> int:
    """Swap a basic and a non-basic variable. Returns the new count of columns."""
    value, reduced_cost, direction = rows.value, columns.reduced_cost, columns.direction
    pivot_row, column = work[0], work[1]
    element, to_upper, artificial = body[row, entering], value[row] > 0, rows.upper[row] == 0
    step = (value[row] - (rows.upper[row] if to_upper else 0.0)) / element
    dual_step = reduced_cost[entering]
    for j in range(body.shape[1]):
        pivot_row[j] = body[row, j] / element
        body[row, j] = 0.0
    # The leaving variable takes over the column. An artificial never comes back, so in its case
    # the last column moves in instead, and leaves zeros behind.
    last = count - 1
    for i in range(body.shape[0]):
        column[i] = body[i, entering]
        value[i] -= step * column[i]
        body[i, entering] = 0.0
        if artificial:
            body[i, entering] = body[i, last]
            body[i, last] = 0.0
    column[row] = -1.0
    value[row] = step if direction[entering] > 0 else 1.0 + step
    leaving, rows.variable[row], rows.upper[row] = rows.variable[row], columns.variable[entering], 1
    if artificial:
        columns.variable[entering], direction[entering] = columns.variable[last], direction[last]
        reduced_cost[entering], pivot_row[entering] = reduced_cost[last], pivot_row[last]
        pivot_row[last], count = 0.0, last
    else:
        columns.variable[entering], direction[entering] = leaving, -1.0 if to_upper else 1.0
        reduced_cost[entering], pivot_row[entering] = 0.0, 1.0 / element
    for j in range(count):
        reduced_cost[j] -= dual_step * pivot_row[j]
    eliminate(body, column, pivot_row, rows.weight)
    return count


@compiled
def repack(storage: Array, height: int, old_width: int, width: int) -> None:
    """Close the gaps between rows that have become shorter; the cache then holds more of them."""
    for i in range(height):
        for j in range(width):
            storage[i * width + j] = storage[i * old_width + j]


@compiled
def optimise(
    storage: Array, rows: Rows, columns: Columns, height: int, count: int, work: Array, limit: int
) -> tuple[int, int]:
    """Pivot until optimal, stuck or at the limit. Returns the columns left and the pivots made."""
    width, score, ratio = padded(count), work[2, :height], work[3]
    body = storage[: height * width].reshape(height, width)
    for pivots in range(limit):
        row = choose_leaving_row(rows, score)
        if row < 0 or count == 0:
            return count, pivots
        entering = ratio_test(body, rows, columns, row, ratio[:count])
        if entering < 0:
            return count, pivots
        count = pivot(body, rows, columns, row, entering, count, work)
        if padded(count) < width:
            repack(storage, height, width, padded(count))
            width = padded(count)
            body = storage[: height * width].reshape(height, width)
    return count, limit

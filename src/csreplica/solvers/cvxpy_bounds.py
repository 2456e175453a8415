"""cvxpy's inequality rows G x <= h, read as the bounds on variables that they amount to.

Two kinds of row can be read. A row with one entry is a bound. And cvxpy writes |x| as a new
variable t, with the rows t >= x and t >= -x. If the bounds fix the sign of x, one of these floors
is the higher everywhere; a cost on t then presses t onto it, so t can be replaced by that floor.
"""

from typing import NamedTuple

import numpy as np

from csreplica.arguments import Array, Indices, Mask
from csreplica.matrices import Matrix
from csreplica.solvers.cvxpy_backend import InfeasibleError

NEEDS_BOUNDS = "every variable needs finite bounds, and |x| a fixed sign of x"


class Rows(NamedTuple):
    """Some rows of G, each with the one variable that it limits and its entry there."""

    row: Indices
    variable: Indices
    entry: Array

    def highest(self, score: Array) -> tuple["Rows", Indices]:
        """For each variable, its row with the highest score; and their positions among these."""
        order = np.lexsort((-score, self.variable))
        best = order[np.unique(self.variable[order], return_index=True)[1]]
        return Rows(self.row[best], self.variable[best], self.entry[best]), best


def tightest_bounds(G: Matrix, h: Array, side: int) -> tuple[Array, Rows]:
    """Each variable's lower (`side` = -1) or upper (+1) bound, and the rows that set them."""
    row = np.flatnonzero(np.diff(G.indptr) == 1)
    row = row[side * G.data[G.indptr[row]] > 0]
    rows = Rows(row, G.indices[G.indptr[row]], G.data[G.indptr[row]])
    tightest, _ = rows.highest(-side * h[row] / rows.entry)
    bound = np.full(G.shape[1], side * np.inf)
    bound[tightest.variable] = h[tightest.row] / tightest.entry
    return bound, tightest


def highest_floors(G: Matrix, h: Array, is_t: Mask, low: Array, high: Array) -> tuple[Rows, Array]:
    """For each t, the floor that is above its others on the whole box, and its least value."""
    row = np.flatnonzero(np.diff(G.indptr) > 1)
    on_t = G[row][:, is_t].tocsr()
    if (np.diff(on_t.indptr) != 1).any():
        raise ValueError("it has an inequality that is not a bound on one variable")
    floors = Rows(row, np.flatnonzero(is_t)[on_t.indices], on_t.data)
    # A floor is linear in x, so over the box it stays within `reach` of its value at the centre.
    centre = (G @ (low + high) / 2 - h)[row] / -floors.entry
    reach = (abs(G) @ (high - low) / 2)[row] / -floors.entry
    highest, best = floors.highest(centre)
    least = np.full(is_t.size, np.inf)
    least[highest.variable] = (centre - reach)[best]
    another_reaches_it = np.delete(centre + reach > least[floors.variable], best).any()
    if (floors.entry > 0).any() or another_reaches_it or best.size < is_t.sum():
        raise ValueError(NEEDS_BOUNDS)
    return highest, least


class Inequalities:
    """Bounds `low` and `high`, and a `cost`, equivalent to the rows; or else a ValueError."""

    def __init__(self, G: Matrix, h: Array, cost: Array, in_equalities: Mask) -> None:
        G.eliminate_zeros()
        self.G, self.h = G, h
        if (h[np.diff(G.indptr) == 0] < 0).any():
            raise InfeasibleError
        (low, self.lower), (high, self.upper) = (tightest_bounds(G, h, side) for side in (-1, 1))

        is_t = np.isinf(low) | np.isinf(high)  # or a user's unbounded variable, refused below
        self.low, self.high = np.where(is_t, 0, low), np.where(is_t, 0, high)
        self.floors, least = highest_floors(G, h, is_t, self.low, self.high)
        # Nothing else may lift t: no equality, no reward, and no bound of its own that could bind.
        rests_on_floor = ~in_equalities & (cost >= 0) & (high == np.inf) & (low <= least)
        if not rests_on_floor[is_t].all():
            raise ValueError(NEEDS_BOUNDS)
        # Each t is held at 0, and its cost passes to the variables in its floor.
        self.floor_duals = cost[self.floors.variable] / -self.floors.entry
        self.cost = np.where(is_t, 0, cost + self.floor_duals @ G[self.floors.row])

    def completed(self, x: Array) -> Array:
        """x with each t put on its floor."""
        row, variable, entry = self.floors
        x[variable] = (self.h - self.G @ x)[row] / entry
        return x

    def duals(self, reduced_costs: Array) -> Array:
        """Each row's dual value: a reduced cost belongs to the tightest bound on its side."""
        duals = np.zeros(self.h.size)
        for row, variable, entry in (self.lower, self.upper):
            duals[row] = np.maximum(-reduced_costs[variable] / entry, 0)
        duals[self.floors.row] = self.floor_duals
        return duals

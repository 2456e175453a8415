"""cvxpy's inequality rows G x <= h, read as the bounds on variables that they amount to."""

import numpy as np

from csreplica.arguments import Array, Indices, Mask
from csreplica.matrices import Matrix
from csreplica.solvers.cvxpy_backend import InfeasibleError


def best_of_each(group: Indices, score: Array) -> Indices:
    """The position of the highest score in each group."""
    order = np.lexsort((-score, group))
    return order[np.unique(group[order], return_index=True)[1]]


class Inequalities:
    """Bounds `low` and `high`, and a `cost`, equivalent to the rows. Raises ValueError if none is.

    A row with one entry is a bound. cvxpy writes |x| as a new variable t with the rows t >= x and
    t >= -x; if the bounds make one of those the larger everywhere, t is that, and is substituted.
    """

    def __init__(self, G: Matrix, h: Array, cost: Array, in_equalities: Mask) -> None:
        G.eliminate_zeros()
        self.G, self.h = G, h
        entries = np.diff(G.indptr)
        if (h[entries == 0] < 0).any():
            raise InfeasibleError
        self.low, self.high = np.full(cost.size, -np.inf), np.full(cost.size, np.inf)
        self._tightest = []
        single = np.flatnonzero(entries == 1)
        for side, bound in ((-1, self.low), (1, self.high)):
            rows = single[G.data[G.indptr[single]] * side > 0]
            column, slope = G.indices[G.indptr[rows]], G.data[G.indptr[rows]]
            best = best_of_each(column, -side * h[rows] / slope)
            bound[column[best]] = (h[rows] / slope)[best]
            self._tightest.append((rows[best], column[best], slope[best]))
        open_ended = ~(np.isfinite(self.low) & np.isfinite(self.high))
        self._substitute(np.flatnonzero(entries > 1), open_ended, cost, in_equalities)

    def _substitute(
        self, rows: Indices, open_ended: Mask, cost: Array, in_equalities: Mask
    ) -> None:
        G = self.G[rows]
        on_open = G[:, open_ended].tocsr()
        if (np.diff(on_open.indptr) != 1).any():
            raise ValueError("it has an inequality that is not a bound on one variable")
        column, slope = np.flatnonzero(open_ended)[on_open.indices], -on_open.data
        low, high = np.where(open_ended, 0, self.low), np.where(open_ended, 0, self.high)
        middle, reach = (
            (G @ (low + high) / 2 - self.h[rows]) / slope,
            abs(G) @ (high - low) / 2 / slope,
        )
        best = best_of_each(column, middle)
        floor = np.full(cost.size, np.inf)
        floor[column[best]] = (middle - reach)[best]
        if (
            (slope < 0).any()
            or (np.delete(middle + reach - floor[column], best) > 0).any()
            or best.size < open_ended.sum()
            or (in_equalities | (cost < 0) | (self.high < np.inf) | (self.low > floor))[
                open_ended
            ].any()
        ):
            raise ValueError("every variable needs finite bounds, and |x| a fixed sign of x")
        self._defining = rows[best], column[best], slope[best]
        self._defining_dual = cost[column[best]] / slope[best]
        self.cost = np.where(open_ended, 0, cost + self._defining_dual @ G[best])
        self.low, self.high = low, high

    def completed(self, x: Array) -> Array:
        """x with the substituted variables, which were held at 0, given their values."""
        rows, column, slope = self._defining
        x[column] = (self.G[rows] @ x - self.h[rows]) / slope
        return x

    def duals(self, reduced_costs: Array) -> Array:
        """Each row's dual value: a reduced cost belongs to the tightest bound on its side."""
        duals = np.zeros(self.h.size)
        for rows, column, slope in self._tightest:
            duals[rows] = np.maximum(-reduced_costs[column] / slope, 0)
        duals[self._defining[0]] = self._defining_dual
        return duals

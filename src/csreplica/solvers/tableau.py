"""A linear program that takes its equality constraints a few rows at a time."""

import numpy as np
import scipy

from csreplica.arguments import Array, Indices

CACHE_LINE = 8  # float64 values
# A solve takes up to about five pivots a row. Far more than that means the method has stalled.
PIVOTS_PER_ROW = 50
NEARLY_FEASIBLE = 1e-8
SMALLEST_DIAGONAL = 1e-6


def aligned_zeros(size: int) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    spare = np.zeros(size + CACHE_LINE)
    start = -(spare.ctypes.data // spare.itemsize) % CACHE_LINE
    return spare[start : start + size]


class Tableau:
    """Minimise cost . x over the unit box, subject to the rows added so far.

    A new row leaves the basis dual feasible, so the simplex method carries on from the last
    optimum. Rows should have norms near 1, because the kernel's tolerances are absolute.
    """

    def __init__(self, cost: Array, max_rows: int) -> None:
        from csreplica.solvers import simplex  # here and below, so that Numba loads on first use

        self.n = self.count = n = cost.size
        self.height = self.pivots = 0
        self.x: Array = np.where(cost >= 0, 0.0, 1.0)
        self.storage = aligned_zeros(max_rows * simplex.padded(n))
        self.work = aligned_zeros(4 * simplex.padded(max(n, max_rows))).reshape(4, -1)
        self.rows = simplex.Rows(
            np.arange(n, n + max_rows, dtype=np.int64), *np.zeros((3, max_rows))
        )
        self.columns = simplex.Columns(np.arange(n, dtype=np.int64), cost.copy(), 1 - 2 * self.x)

    def body(self, height: int) -> Array:
        """The first rows of the tableau. Each holds the non-basic columns, and then padding."""
        from csreplica.solvers import simplex

        width = simplex.padded(self.count)
        return self.storage[: height * width].reshape(height, width)

    def add_rows(self, A: Array, y: Array) -> None:
        """Add the constraints A x = y, and move `x` to the new optimum."""
        rows, columns, count = self.rows, self.columns, self.count
        old, new = self.height, self.height + y.size
        body = self.body(new)
        # Substitute for the basic variables; earlier rows' artificials do not occur in A.
        on_basic = A.take(rows.variable[:old], axis=1, mode="clip") * -rows.upper[:old]
        block = np.matmul(on_basic, body[:old], out=body[old:])
        block[:, :count] += A.take(columns.variable[:count], axis=1)
        rows.value[old:new] = y - A @ self.x
        rows.weight[old:new] = 1 + np.vecdot(block, block)
        self.height = new
        self._optimise()

    def start_from(self, A: Array, y: Array, cost: Array, likely_basic: Array) -> None:
        """Add the first rows, with the columns that score highest in `likely_basic` as the basis.

        If those columns are nearly dependent, the rows are added in the usual way.
        """
        height, count = len(A), self.n - len(A)
        order = np.argsort(-likely_basic)
        basic, others = order[:height], order[height:]
        factors, swaps, _ = scipy.linalg.lapack.dgetrf(A.take(basic, axis=1))
        diagonal = abs(factors.diagonal())
        if not diagonal.min() > SMALLEST_DIAGONAL * diagonal.max():
            self.add_rows(A, y)
            return
        solved, _ = scipy.linalg.lapack.dgetrs(factors, swaps, np.vstack([A.T[others], y]).T)
        self.height, self.count = height, count
        body = self.body(height)
        body[:, :count], self.rows.value[:height] = solved[:, :-1], solved[:, -1]
        self.rows.variable[:height], self.rows.upper[:height] = basic, 1
        self.rows.weight[:height] = 1 + np.vecdot(body, body)
        self.columns.variable[:count], self.columns.direction[:] = others, 1
        self.change_cost(cost)

    def change_cost(self, cost: Array) -> None:
        """Replace the cost, and move `x` to the new optimum from the present basis.

        Every variable has two bounds, so any basis can be made dual feasible: a non-basic variable
        whose reduced cost now has the wrong sign goes to its other bound.
        """
        rows, columns, height, count = self.rows, self.columns, self.height, self.count
        body = self.body(height)[:, :count]
        of_basic = cost.take(rows.variable[:height], mode="clip") * rows.upper[:height]
        columns.reduced_cost[:count] = cost[columns.variable[:count]] - of_basic @ body
        direction = columns.direction[:count]
        moved = direction * (direction * columns.reduced_cost[:count] < 0)
        rows.value[:height] -= body @ moved
        direction -= 2 * moved
        self._optimise()

    def _optimise(self) -> None:
        from csreplica.solvers import simplex

        rows, columns, height = self.rows, self.columns, self.height
        limit = PIVOTS_PER_ROW * (height + 10)
        count, pivots = simplex.optimise(
            self.storage, rows, columns, height, self.count, self.work, limit
        )
        self.count, self.pivots = count, self.pivots + pivots
        everything = np.empty(self.n + height)
        everything[rows.variable[:height]] = rows.value[:height]
        everything[columns.variable[:count]] = columns.direction[:count] < 0
        self.x = everything[: self.n]

    def is_feasible(self) -> bool:
        """False if the method stopped short: the rows conflict, or rounding misled it."""
        value, upper = self.rows.value[: self.height], self.rows.upper[: self.height]
        return bool(np.maximum(-value, value - upper).max() <= NEARLY_FEASIBLE)

    def reduced_costs(self) -> Array:
        """cost - A^T lambda at the current basis."""
        costs = np.zeros(self.n)
        costs[self.columns.variable[: self.count]] = self.columns.reduced_cost[: self.count]
        return costs

    def basis(self) -> tuple[Indices, Indices]:
        """Rows and columns of A that form an invertible matrix. The other rows had no effect."""
        basic = self.rows.variable[: self.height]
        real = basic < self.n
        return np.flatnonzero(real), basic[real]

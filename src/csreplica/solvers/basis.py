"""A tableau's basis, factorised afresh from the original data to shed the pivots' rounding."""

from collections.abc import Iterator

import numpy as np
import scipy

from csreplica.arguments import Array
from csreplica.solvers.tableau import Tableau


class Basis:
    def __init__(self, A: Array, tableau: Tableau) -> None:
        self.A = A
        self.rows, self.columns = tableau.basis()
        # A singular basis gives infinities, which then fail the certificate.
        square = A.take(self.rows, axis=0).take(self.columns, axis=1)
        self._factors = scipy.linalg.lapack.dgetrf(square)[:2] if square.size else None

    def _solve(self, right: Array, *, transposed: bool = False) -> Array:
        if self._factors is None:
            return right
        return np.asarray(scipy.linalg.lapack.dgetrs(*self._factors, right, trans=transposed)[0])

    def corrected(self, x: Array, y: Array) -> Array:
        """x with its basic entries moved so that the basis's rows hold."""
        x = x.copy()
        misfit = (y - self.A @ x)[self.rows]
        x[self.columns] += self._solve(misfit)
        return x

    def multipliers(self, cost: Array) -> Array:
        """The lambda for which cost - A^T lambda is zero on the basic columns."""
        multipliers = np.zeros(len(self.A))
        multipliers[self.rows] = self._solve(cost[self.columns], transposed=True)
        return multipliers

    def witnesses(self, x: Array, y: Array) -> Iterator[Array]:
        """Combinations of rows that may prove infeasibility, one for each violation at x."""
        for column in self.columns[np.argsort(-abs(x[self.columns] - 0.5))]:
            if 0 <= x[column] <= 1:
                break
            yield self.multipliers((np.arange(x.size) == column).astype(float))
        row = abs(self.A @ x - y).argmax()  # one that depends on the basis's rows, and disagrees
        witness = self.multipliers(self.A[row])
        witness[row] -= 1
        yield witness

    def strict_multipliers(self, x0: Array) -> Array:
        """The multipliers of Eq. (3), nudged so that no reduced cost is left at zero.

        The nudge gives each basic column the sign that x0 needs, and is half of the largest
        that changes no other sign.
        """
        multipliers, nudge = self.multipliers(np.ones_like(x0)), self.multipliers(2 * x0 - 1)
        room = abs(1 - multipliers @ self.A) / abs(nudge @ self.A)
        return multipliers + 0.5 * float(np.delete(room, self.columns).min(initial=1)) * nudge

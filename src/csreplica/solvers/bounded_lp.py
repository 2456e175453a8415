"""A linear program with any finite bounds. Every answer is checked in the program's own units."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from csreplica.arguments import Array
from csreplica.matrices import EPSILON, smallest_entries, unit_rows
from csreplica.solvers.box_lp import solve_box
from csreplica.solvers.certificate import TOLERANCE
from csreplica.solvers.cvxpy_backend import HIGHS_TOLERANCES, IllConditionedError, InfeasibleError

CANCELLATION = 1e-3  # large terms that cancel earn a row less tolerance than its value does


@dataclass(frozen=True)
class BoundedProgram:
    """Minimise cost . x with A x = b and low <= x <= high."""

    A: Array
    b: Array
    cost: Array
    low: Array
    high: Array

    def is_optimal(self, x: Array, multipliers: Array) -> bool:
        """The rows hold, and each entry is on the bound that its reduced cost prefers."""
        reduced, sizes = self.cost - multipliers @ self.A, abs(self.A)
        terms = abs(self.b) + smallest_entries(sizes) + CANCELLATION * sizes @ abs(x)
        on_its_bound = x == np.where(reduced < 0, self.high, self.low)
        indifferent = abs(reduced) <= TOLERANCE * (abs(self.cost).max() + abs(multipliers) @ sizes)
        holds = abs(self.A @ x - self.b) <= TOLERANCE * terms
        return bool(holds.all() and (on_its_bound | indifferent).all())

    def is_refuted_by(self, witness: Array) -> bool:
        """Whether this combination of the rows asks for more than the bounds allow."""
        row, widest = witness @ self.A, np.maximum(abs(self.low), abs(self.high))
        most = np.maximum(row * self.low, row * self.high).sum()
        rounding = sum(self.A.shape) * EPSILON * abs(witness) @ (abs(self.A) @ widest + abs(self.b))
        return bool(witness @ self.b - most > rounding)

    def by_unit_box(self) -> tuple[Array, Array] | None:
        """The fast solver's answer. It loses digits if some bounds are far wider than x."""
        span = self.high - self.low
        scale = abs(self.cost * span).max() or 1
        try:
            found = solve_box(
                self.A * span, self.b - self.A @ self.low, self.cost * span / scale, "auto"
            )
        except (InfeasibleError, IllConditionedError):
            return None
        return np.where(
            found.x == 1, self.high, self.low + span * found.x
        ), scale * found.multipliers

    def by_highs(self, *, with_slack: bool = False) -> tuple[Array, Array] | None:
        """HiGHS's answer, for rows and a cost of size 1; or that for the least total misfit."""
        (A, divisor), scale = unit_rows(self.A), abs(self.cost).max() or 1
        cost, bounds = self.cost / scale, np.column_stack([self.low, self.high])
        if with_slack:
            slack = scipy.sparse.eye_array(len(A))
            cost = np.append(0 * cost, np.ones(2 * len(A)))
            bounds = np.vstack([bounds, [[0, np.inf]] * 2 * len(A)])
            A = scipy.sparse.hstack([A, slack, -slack])
        tight = {name: value for name, value in HIGHS_TOLERANCES.items() if "tolerance" in name}
        found = scipy.optimize.linprog(
            cost, A_eq=A, b_eq=self.b / divisor, bounds=bounds, options=tight
        )
        if not found.success:
            return None
        return found.x[: self.cost.size].clip(
            self.low, self.high
        ), scale * found.eqlin.marginals / divisor

    def solve(self) -> tuple[Array, Array]:
        """x and the multipliers. No method is believed, whether it finds an answer or none."""
        if (self.low - self.high > TOLERANCE * abs(self.low)).any():
            raise InfeasibleError
        program = replace(self, high=np.maximum(self.low, self.high))
        if self.b.size == 0:
            return np.where(self.cost >= 0, self.low, program.high), self.b
        for method in (program.by_unit_box, program.by_highs):
            if (answer := method()) and program.is_optimal(*answer):
                return answer
        if (nearest := program.by_highs(with_slack=True)) and program.is_refuted_by(nearest[1]):
            raise InfeasibleError
        raise IllConditionedError

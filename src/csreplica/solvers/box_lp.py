"""One linear program over the unit box, solved by the first method whose answer is certified."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from csreplica.arguments import Array, Indices
from csreplica.matrices import Matrix, dense, is_sparse, unit_rows
from csreplica.solvers.basis import Basis
from csreplica.solvers.certificate import is_minimiser, proves_infeasible
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError, cvxpy_answers
from csreplica.solvers.interior_point import interior_guess
from csreplica.solvers.tableau import Tableau

SOLVERS = ("auto", "cvxpy")
# A sparse matrix with more cells than this is solved faster by HiGHS than as a dense tableau.
LARGEST_DENSIFIED = 1_500_000
NUDGE = 1e-10
ZERO_COST = 1e-7  # a reduced cost below this may be a rounded zero
AT_BOUND = 1e-9
SAME_POINT = 1e-6
NO_COLUMNS = np.zeros(0, dtype=np.int64)


@dataclass(frozen=True)
class Solution:
    x: Array
    multipliers: Array
    reduced_costs: Array
    method: str  # "simplex", "interior point" or "cvxpy"
    independent: Indices  # columns of A that are known to be linearly independent
    sensitivity: float  # the largest multiplier for rows of norm 1: huge if ill-conditioned


@lru_cache(maxsize=8)
def nudges(size: int) -> Array:
    return NUDGE * np.random.default_rng(0).random(size)


def nudged(cost: Array) -> Array:
    """The cost with its ties broken. On a 0/1 matrix they make the simplex method stall."""
    return cost + nudges(cost.size)


def answers(
    A: Matrix, y: Array, cost: Array, solver: str
) -> Iterator[tuple[Array, Array, str, Indices]]:
    """Candidates for x and the multipliers, the cheapest first."""
    if solver == "auto" and not (is_sparse(A) and A.shape[0] * A.shape[1] > LARGEST_DENSIFIED):
        full = dense(A)
        untied = nudged(cost)
        tableau = Tableau(untied, max_rows=y.size)
        if guess := interior_guess(full, y, cost):
            yield guess.x.round(), guess.multipliers, "interior point", NO_COLUMNS
            tableau.start_from(full, y, untied, guess.weight)
        else:
            tableau.add_rows(full, y)
        basis = Basis(full, tableau)
        x = basis.corrected(tableau.x, y)
        yield x, basis.multipliers(cost), "simplex", basis.columns
        if any(proves_infeasible(full, y, witness) for witness in basis.witnesses(x, y)):
            raise InfeasibleError(last_point=x.clip(0, 1))
    for x, multipliers in cvxpy_answers(A, y, cost):
        yield x, multipliers, "cvxpy", NO_COLUMNS


def solve_box(A: Matrix, y: Array, cost: Array, solver: str) -> Solution:
    """Minimise cost . x subject to A x = y and 0 <= x <= 1, or raise."""
    A, divisor = unit_rows(A)
    with np.errstate(all="ignore"):  # a method that breaks down is caught by the certificate
        y = y / divisor
        for x, multipliers, method, independent in answers(A, y, cost, solver):
            x = np.clip(x, 0, 1) + 0.0
            # The rounded vector is taken only if it is a certified minimiser in its own right.
            for candidate in (x.round(), x):
                if is_minimiser(A, y, cost, candidate, multipliers):
                    reduced, largest = cost - multipliers @ A, float(abs(multipliers).max())
                    return Solution(
                        candidate, multipliers / divisor, reduced, method, independent, largest
                    )
    raise IllConditionedError


def certified_point(A: Array, y: Array, cost: Array, tableau: Tableau) -> Array:
    """The tableau's answer if it passes the certificate; otherwise a fresh solve's."""
    with np.errstate(all="ignore"):
        basis = Basis(A, tableau)
        x = basis.corrected(tableau.x, y).clip(0, 1)
        if is_minimiser(A, y, cost, x, basis.multipliers(cost)):
            return x
    return solve_box(A, y, cost, "auto").x


def another_minimiser(A: Matrix, solution: Solution, solver: str) -> Array | None:
    """None if there is none: shown by the reduced costs, or where they tie by a second solve."""
    x = solution.x
    interior = (x > AT_BOUND) & (x < 1 - AT_BOUND)
    # Every minimiser agrees with x wherever the reduced cost is not zero.
    loose = interior | (abs(solution.reduced_costs) < ZERO_COST)
    if (loose == interior).all() or not np.delete(loose, solution.independent).any():
        return None
    # x is a vertex, so another minimiser must move some loose entry off its bound.
    cost = np.where(interior, 0, 2 * x.round() - 1)[loose]
    other = x.copy()
    other[loose] = solve_box(A[:, loose], A[:, loose] @ x[loose], cost, solver).x
    return other if abs(other - x).max() > SAME_POINT else None

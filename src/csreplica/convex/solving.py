"""A user's program on given data, by the fastest route that its statement allows."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.convex.statement import NO_POINT, Program, Statement, check_size, optimum, state
from csreplica.matrices import Matrix, dense, is_sparse, unit_rows
from csreplica.model.parameters import LARGEST
from csreplica.model.problem import checked_problem
from csreplica.solvers.bounded_lp import BoundedProgram
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError
from csreplica.solvers.quadratic.penalty import Separable
from csreplica.solvers.quadratic.solver import WarmSolver

NO_FIT = f"{NO_POINT} and has A x = y. If y is noisy, give a positive weight"

SMALLEST_X = 1e-4


class Route(IntEnum):
    """How an answer was reached. Result files store these numbers; the first four are `l1`'s."""

    SIMPLEX = 0
    PROOF = 1  # the signal was already the only minimiser with fewer rows
    REPAIRED = 2  # the warm answer failed a check; solved afresh, then certified
    CVXPY = 3
    ACTIVE_SET = 4


@dataclass(frozen=True)
class Solution:
    """A minimiser `x`, its `objective`, and the `route`: "simplex", "active set" or "cvxpy"."""

    x: Array
    objective: float
    route: str


@dataclass(frozen=True)
class Plan:
    """A checked program with its weight and solver, and its `penalty` if it has a fast route."""

    program: Program
    weight: float
    solver: Any
    penalty: Separable | None
    constant: float

    @property
    def is_linear(self) -> bool:
        return self.penalty is not None and self.weight == 0 and self.penalty.is_linear_on_a_box

    def objective(self, A: Matrix, y: Array, x: Array) -> float:
        assert self.penalty is not None
        misfit = float(np.sum((y - A @ x) ** 2)) / (2 * self.weight) if self.weight else 0
        return float(self.penalty.value(x)) + self.constant + misfit

    def through_cvxpy(self, A: Matrix, y: Array) -> tuple[Array, float]:
        import cvxpy as cp

        statement = state(self.program, A.shape[1])
        x, objective, constraints = statement.x, statement.penalty, statement.constraints
        rows, divisor = unit_rows(A)
        size = float(np.sqrt(np.mean((y / divisor) ** 2))) or 1.0
        check_size("x", size, SMALLEST_X)
        unit = statement.unit(size)
        if self.weight:
            objective = objective + size**2 * cp.sum_squares((y - A @ x) / size) / (2 * self.weight)
        else:
            constraints = [*constraints, rows @ x == y / divisor]
        value = optimum(
            objective / unit, constraints, self.solver, NO_POINT if self.weight else NO_FIT
        )
        return np.asarray(x.value), unit * value


def checked_solver(solver: Any) -> Any:
    import cvxpy as cp
    from cvxpy.reductions.solvers.solver import Solver

    if solver is None or solver in ("auto", "cvxpy") or isinstance(solver, Solver | dict):
        return solver
    installed = cp.installed_solvers()
    if not (isinstance(solver, str) and solver.upper() in installed):
        names = ", ".join(installed)
        raise ValueError(
            f"solver must be 'auto', a cvxpy solver, or one of {names}; got {solver!r}"
        )
    return solver.upper()


def plan_for(program: Program, statement: Statement, weight: float, solver: Any) -> Plan:
    from csreplica.convex.reading import read

    weight, solver = arguments.number("weight", weight, 0, LARGEST), checked_solver(solver)
    return Plan(program, weight, solver, *((solver == "auto" and read(statement)) or (None, 0.0)))


def without_kinks(penalty: Separable) -> tuple[Matrix, Array, Array, Array]:
    """A matrix E, a cost and bounds for z, so that x = E z. An entry with a kink gets two z."""
    a, b, _, low, high = penalty
    kink, identity = a > 0, scipy.sparse.eye_array(a.size, format="csc")
    bounds = np.append(np.where(kink, 0, low), 0 * a[kink]), np.append(high, -low[kink])
    return (
        scipy.sparse.hstack([identity, -identity[:, kink]]),
        np.append(a + b, (a - b)[kink]),
        *bounds,
    )


def by_simplex(penalty: Separable, A: Array, y: Array) -> Array | None:
    E, *program = without_kinks(penalty)
    try:
        return np.asarray(E @ BoundedProgram(A @ E, y, *program).solve()[0])
    except InfeasibleError:
        raise ValueError(f"the program has no minimiser: {NO_FIT}") from None
    except IllConditionedError:
        return None


def solve(
    program: Program, A: ArrayLike, y: ArrayLike, *, weight: float = 0.0, solver: Any = "auto"
) -> Solution:
    """Minimise ``penalty + |y - A x|^2 / (2 weight)`` under the program's constraints.

    Parameters
    ----------
    program
        A function that takes a cvxpy variable, and returns a penalty and a list of constraints.
    A, y
        An M x N matrix (an array, a DataFrame or SciPy sparse) and its M measurements.
    weight
        0 means that A x = y must hold exactly.
    solver
        "auto" reads the statement. A linear program on a box goes to the dual simplex, and any
        other sum of ``a |x| + b x + c x^2 / 2`` on intervals to an active-set method. Both are
        certified. The rest goes to cvxpy, as everything does if you name one of its solvers,
        or give a dict of options for its `solve`.

    Raises
    ------
    ValueError
        If the program is not convex, or has no minimiser.
    RuntimeError
        If the solver fails, or calls its answer inaccurate.

    Examples
    --------
    >>> found = solve(lambda x: (cp.norm1(x), []), [[1, 0], [0, 1]], [2, 0.1], weight=0.5)
    >>> found.x, found.route
    (array([1.5, 0. ]), 'active set')
    """
    matrix, y = checked_problem(A, y, sparse=True, most=limits.PROGRAM_ENTRIES)
    plan = plan_for(program, state(program, matrix.shape[1]), weight, solver)
    too_sparse = is_sparse(matrix) and matrix.shape[0] * matrix.shape[1] > limits.PROGRAM_ENTRIES
    if plan.penalty is not None and not too_sparse:
        full = dense(matrix)
        if plan.is_linear:
            x, route = by_simplex(plan.penalty, full, y), "simplex"
        else:
            x, route = WarmSolver(plan.penalty, plan.weight, y.size).solve(full, y), "active set"
        if x is not None:
            return Solution(x + 0.0, plan.objective(full, y, x), route)
    return Solution(*plan.through_cvxpy(matrix, y), "cvxpy")

"""A user's program: a function from a cvxpy variable to a penalty and a list of constraints."""

import hashlib
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from csreplica.arguments import Array

Program: TypeAlias = Callable[[Any], tuple[Any, Any]]

FORM = "program must return a penalty and a list of constraints, as in `cp.norm1(x), [x >= 0]`"
NO_POINT = "no x meets the program's constraints"
UNBOUNDED = "the program has no minimiser: its penalty falls without end"
# Tried in turn when no solver is named. The second is still far finer than any sampling error.
ATTEMPTS: tuple[dict[str, Any], ...] = (
    dict(solver="CLARABEL"),
    dict(solver="CLARABEL", tol_gap_abs=1e-6, tol_gap_rel=1e-6, tol_feas=1e-6),
    dict(solver="SCS", eps=1e-8, max_iters=5000),
)


@dataclass(frozen=True)
class Statement:
    x: Any
    penalty: Any
    constraints: list[Any]

    def value_at(self, x: Array) -> float | None:
        """The penalty at this x; None if the program has variables of its own."""
        parts = self.penalty, *self.constraints
        if any(variable is not self.x for part in parts for variable in part.variables()):
            return None
        self.x.value = x
        with np.errstate(all="ignore"):
            return float(np.sum(self.penalty.value))

    def unit(self, size: float) -> float:
        """The penalty's size per entry, for entries of this `size`. Solvers need it near 1."""
        value = self.value_at(size * np.sqrt(np.arange(self.x.size) * 0.618 % 1))
        return abs(value) / self.x.size if value and np.isfinite(value) else 1.0

    def digest(self) -> str:
        """The same in every process for the same statement, and different for another."""
        import cvxpy as cp

        digest, variables = hashlib.sha256(), {self.x.id: 0}

        def visit(node: Any) -> None:
            digest.update(f"({type(node).__name__}".encode())
            if isinstance(node, cp.Variable):
                number = variables.setdefault(node.id, len(variables))
                visit([number, node.shape, sorted(node.attributes.items())])
            elif isinstance(node, cp.Constant | cp.Parameter):
                visit(node.value)
            elif isinstance(node, cp.Constraint):
                data = node.get_data() or []
                visit([node.args, [part for part in data if part is not node.id]])
            elif isinstance(node, cp.Expression):
                visit([node.args, node.get_data()])
            elif isinstance(node, list | tuple):
                for part in node:
                    visit(part)
            elif hasattr(node, "shape"):
                parts = (node.tocoo().coords, node.tocoo().data) if hasattr(node, "nnz") else [node]
                digest.update(repr(node.shape).encode())
                digest.update(b"".join(np.asarray(part, complex).tobytes() for part in parts))
            else:
                digest.update(repr(node).encode())
            digest.update(b")")

        visit([self.penalty, self.constraints])
        return digest.hexdigest()[:16]


def state(program: Program, x: Any) -> Statement:
    """The program at `x`, a cvxpy expression or the length of a new variable; checked."""
    import cvxpy as cp

    x = cp.Variable(x) if isinstance(x, int) else x
    if not callable(program):
        raise ValueError(f"program must be a function of a cvxpy variable, got {program!r}")
    try:
        returned = program(x)
    except ValueError as error:
        raise ValueError(
            f"program failed for a variable of length n = {x.size}: {error}"
        ) from error
    if not (isinstance(returned, tuple | list) and len(returned) == 2):
        raise ValueError(f"{FORM}; got a {type(returned).__name__}")
    penalty, constraints = returned
    penalty = cp.Constant(penalty) if isinstance(penalty, int | float) else penalty
    if not (isinstance(penalty, cp.Expression) and penalty.size == 1 and penalty.is_real()):
        kind = f"of shape {penalty.shape}" if hasattr(penalty, "shape") else type(penalty).__name__
        raise ValueError(f"{FORM}; its penalty must be one real number, but is {kind}")
    if not (
        isinstance(constraints, list | tuple)
        and all(isinstance(c, cp.Constraint) for c in constraints)
    ):
        raise ValueError(f"{FORM}; its constraints are {constraints!r:.80}")
    if not penalty.is_convex():
        raise ValueError("the program's penalty is not convex by cvxpy's rules (DCP)")
    for number, constraint in enumerate(constraints, 1):
        if not constraint.is_dcp():
            raise ValueError(f"the program's constraint {number} is not convex by cvxpy's rules")
    problem = cp.Problem(cp.Minimize(penalty), constraints)
    if problem.is_mixed_integer():
        raise ValueError("the program is not convex: it has an integer variable")
    if any(parameter.value is None for parameter in problem.parameters()):
        raise ValueError("the program has a cvxpy Parameter with no value")
    return Statement(x, penalty, list(constraints))


def check_size(what: str, size: float, least: float) -> None:
    """cvxpy's solvers have absolute tolerances, and call a wrong answer optimal below them."""
    if 0 < size < least:
        raise ValueError(
            f"{what} has entries of about {size:.1g}, too small for cvxpy's solvers. "
            "Change the units so that they are near 1"
        )


def optimum(objective: Any, constraints: list[Any], solver: Any, no_point: str = NO_POINT) -> float:
    """The least value, through cvxpy. Any status but "optimal" raises an error."""
    import cvxpy as cp

    problem, outcome = cp.Problem(cp.Minimize(objective), constraints), ""
    named = solver if isinstance(solver, dict) else dict(solver=solver)
    for options in ATTEMPTS if solver in ("auto", "cvxpy") else [named]:
        try:
            with warnings.catch_warnings(action="ignore"):  # of inaccuracy, which is refused below
                problem.solve(**{"warm_start": False} | options)
        except (cp.SolverError, ValueError) as error:
            outcome = str(error).partition(" Try another")[0].rstrip(".")
            continue
        if problem.status == cp.OPTIMAL:
            return float(problem.value)
        if problem.status == cp.INFEASIBLE and constraints:
            raise ValueError(f"the program has no minimiser: {no_point}")
        if problem.status == cp.UNBOUNDED:
            raise ValueError(UNBOUNDED)
        outcome = f"its status is {problem.status!r}"
    raise RuntimeError(f"the solver gave no accurate answer ({outcome}); units near 1 may help")

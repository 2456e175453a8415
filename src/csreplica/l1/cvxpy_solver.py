"""The fast solver as a cvxpy solver: ``problem.solve(solver=DualSimplex())``."""

from typing import Any

import cvxpy as cp
import scipy
from cvxpy import settings
from cvxpy.reductions.solvers.conic_solvers.conic_solver import ConicSolver

from csreplica import limits
from csreplica.solvers.bounded_lp import BoundedProgram
from csreplica.solvers.cvxpy_backend import InfeasibleError
from csreplica.solvers.cvxpy_bounds import Inequalities


class DualSimplex(ConicSolver):  # type: ignore[misc]
    """Solves dense linear programs with equalities and finite bounds, and certifies the answer.

    Bounds may be constraints or attributes of the variable. `cp.norm1` and `cp.abs` are accepted in
    the objective where the bounds fix the sign. Any other problem raises `cvxpy.SolverError`.

    Examples
    --------
    >>> x = cp.Variable(2)
    >>> problem = cp.Problem(cp.Minimize(cp.norm1(x)), [x[0] + 2 * x[1] == 1, x >= 0, x <= 1])
    >>> float(problem.solve(solver=DualSimplex()))
    0.5
    """

    def name(self) -> str:
        return "CSREPLICA"

    def import_solver(self) -> None:
        import numba  # noqa: F401

    def cite(self, data: Any) -> str:
        return "@misc{csreplica, title = {csreplica: Compressed sensing, replicated}}"

    def solve_via_data(
        self, data: Any, warm_start: bool, verbose: bool, solver_opts: Any, solver_cache: Any = None
    ) -> dict[str, Any]:
        """cvxpy gives A x + s = b, with s = 0 in the first rows and s >= 0 in the rest."""
        if solver_opts := {k: v for k, v in solver_opts.items() if k != "use_quad_obj"}:
            raise ValueError(f"{self.name()} takes no options, got {sorted(solver_opts)}")
        count, cost = data[self.DIMS].zero, data[settings.C]
        rows, b = scipy.sparse.csr_array(data[settings.A]), data[settings.B]
        try:
            limits.check("entries in its equalities", count * cost.size, limits.PROGRAM_ENTRIES)
            A = rows[:count].toarray()
            bounds = Inequalities(rows[count:], b[count:], cost, in_equalities=A.any(axis=0))
            x, multipliers = BoundedProgram(
                A, b[:count], bounds.cost, bounds.low, bounds.high
            ).solve()
        except InfeasibleError:
            return {"status": settings.INFEASIBLE}
        except (ValueError, RuntimeError) as error:
            message = f"The solver {self.name()} cannot solve this problem: {error}."
            raise cp.SolverError(message) from None
        x = bounds.completed(x)
        return {
            "status": settings.OPTIMAL,
            "value": cost @ x,
            "primal": x,
            "eq_dual": -multipliers,
            "ineq_dual": bounds.duals(bounds.cost - multipliers @ A),
        }

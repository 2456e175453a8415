"""Eq. (3) as a cvxpy problem. This is the definition that the fast solver must agree with."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from csreplica.arguments import Array
from csreplica.matrices import Matrix, is_sparse, unit_rows
from csreplica.solvers.certificate import proves_infeasible

# Both end on a vertex ("ipm" by crossover), so they can meet the certificate's tolerance.
DENSE_METHODS, SPARSE_METHODS = ("simplex", "ipm"), ("ipm", "simplex")
HIGHS_TOLERANCES = {
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


class InfeasibleError(ValueError):
    """No x in the unit box satisfies A x = y."""

    def __init__(
        self,
        message: str = "y is not A @ x for any x with entries in [0, 1]",
        last_point: Array | None = None,
    ) -> None:
        super().__init__(message)
        self.last_point = last_point  # where the solver gave up, which may be near a solution


class IllConditionedError(RuntimeError):
    """Neither an answer nor the lack of one could be proved."""

    def __init__(self) -> None:
        super().__init__(
            "no answer passed the certificate: the matrix is too ill-conditioned (its rows are "
            "nearly dependent, or its columns differ in size by many orders), or else the data are "
            "off in their last few digits"
        )


def solved_by_highs(problem: Any, options: dict[str, Any]) -> bool:
    import cvxpy as cp

    # On an ill-conditioned matrix, some releases of HiGHS would iterate for ever.
    size = problem.size_metrics.num_scalar_variables + sum(c.size for c in problem.constraints)
    options = options | {"ipm_iteration_limit": 500, "simplex_iteration_limit": 1000 + 200 * size}
    try:
        with warnings.catch_warnings(action="ignore"):  # of inaccuracy, which the caller checks
            problem.solve(cp.HIGHS, warm_start=False, highs_options=options)
    except (cp.SolverError, ValueError):  # cvxpy raises the second for an unknown status
        if cp.HIGHS not in cp.installed_solvers():
            raise RuntimeError("cvxpy cannot find the solver HiGHS: pip install highspy") from None
        return False
    return bool(problem.status == cp.OPTIMAL)


def cvxpy_answers(A: Matrix, y: Array, cost: Array) -> Iterator[tuple[Array, Array]]:
    """Minimise cost . x over the box; yield x and the multipliers, again if asked again.

    On the box the L1 norm is the sum of the entries, so a cost of all ones gives Eq. (3).
    """
    import cvxpy as cp

    x = cp.Variable(cost.size, bounds=[0, 1])
    measurements = A @ x == y
    problem = cp.Problem(cp.Minimize(cost @ x), [measurements])
    for method in SPARSE_METHODS if is_sparse(A) else DENSE_METHODS:
        settings = {"solver": method, "presolve": "on" if is_sparse(A) else "off"}
        if solved_by_highs(problem, settings | HIGHS_TOLERANCES):
            # cvxpy's Lagrangian adds dual . (A x - y); ours subtracts it.
            yield np.asarray(x.value), -np.atleast_1d(measurements.dual_value)
        elif problem.status == cp.INFEASIBLE:  # HiGHS also says so when it is only lost
            nearest, witness = least_misfit(A, y)
            if proves_infeasible(A, y, witness):
                raise InfeasibleError(last_point=nearest)


def least_misfit(A: Matrix, y: Array) -> tuple[Array, Array]:
    """The point of the box with the least max |A x - y|, and the multipliers of its rows."""
    import cvxpy as cp

    rows, divisor = unit_rows(A)
    x, worst = cp.Variable(A.shape[1], bounds=[0, 1]), cp.Variable(nonneg=True)
    misfit, allowed = rows @ x - y / divisor, worst * (divisor.max() / divisor)
    over, under = misfit <= allowed, -misfit <= allowed
    problem = cp.Problem(cp.Minimize(worst), [over, under])
    options = {"large_matrix_value": np.inf, **HIGHS_TOLERANCES}
    if not any(solved_by_highs(problem, {"solver": m, **options}) for m in SPARSE_METHODS):
        raise IllConditionedError
    return np.clip(x.value, 0, 1), np.atleast_1d(under.dual_value - over.dual_value) / divisor

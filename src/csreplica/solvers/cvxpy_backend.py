"""Eq. (3) as a cvxpy problem. This is the definition that the fast solver must agree with."""

from collections.abc import Iterator

import numpy as np

from csreplica.arguments import Array
from csreplica.matrices import Matrix, is_sparse, unit_rows

# Both end on a vertex ("ipm" by crossover), so they can meet the certificate's tolerance.
DENSE_METHODS, SPARSE_METHODS = ("simplex", "ipm"), ("ipm", "simplex")
HIGHS_TOLERANCES = {
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


class InfeasibleError(ValueError):
    """No x in the unit box satisfies A x = y."""

    last_point: Array | None = None  # where the solver gave up, which may be close to a solution

    def __init__(self, message: str = "y is not A @ x for any x with entries in [0, 1]") -> None:
        super().__init__(message)


def cvxpy_answers(A: Matrix, y: Array, cost: Array) -> Iterator[tuple[Array, Array]]:
    """Minimise cost . x over the box; yield x and the multipliers, again if asked again.

    On the box the L1 norm is the sum of the entries, so a cost of all ones gives Eq. (3).
    """
    import cvxpy as cp

    x = cp.Variable(cost.size, bounds=[0, 1])
    measurements = A @ x == y
    problem = cp.Problem(cp.Minimize(cost @ x), [measurements])
    infeasible = False
    for method in SPARSE_METHODS if is_sparse(A) else DENSE_METHODS:
        settings = {"solver": method, "presolve": "on" if is_sparse(A) else "off"}
        try:
            problem.solve(cp.HIGHS, warm_start=False, highs_options=settings | HIGHS_TOLERANCES)
        except (cp.SolverError, ValueError):  # cvxpy raises the second for an unknown status
            continue
        if problem.status == cp.OPTIMAL:
            # cvxpy's Lagrangian adds dual . (A x - y); ours subtracts it.
            yield np.asarray(x.value), -np.atleast_1d(measurements.dual_value)
        infeasible |= problem.status == cp.INFEASIBLE
    if infeasible:
        raise InfeasibleError


def smallest_residual(A: Matrix, y: Array) -> float:
    """The least that max |A x - y| can be over the box."""
    import cvxpy as cp

    rows, divisor = unit_rows(A)
    x, worst = cp.Variable(A.shape[1], bounds=[0, 1]), cp.Variable(nonneg=True)
    misfit, allowed = rows @ x - y / divisor, worst * (divisor.max() / divisor)
    problem = cp.Problem(cp.Minimize(worst), [misfit <= allowed, -misfit <= allowed])
    problem.solve(cp.HIGHS, highs_options={"solver": "ipm", "large_matrix_value": np.inf})
    return float(abs(A @ np.clip(x.value, 0, 1) - y).max())

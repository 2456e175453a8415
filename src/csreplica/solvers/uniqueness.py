"""Whether a minimiser of Eq. (3) is the only one."""

import numpy as np

from csreplica.arguments import Array
from csreplica.matrices import Matrix
from csreplica.solvers.box_lp import Solution, solve_box

ZERO_COST = 1e-7  # a reduced cost below this may be a rounded zero
AT_BOUND = 1e-9
SAME_POINT = 1e-6


def another_minimiser(A: Matrix, solution: Solution, solver: str) -> Array | None:
    """Decided from the reduced costs, and where they tie, by a second linear program."""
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

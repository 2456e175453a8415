"""Checks on an answer that use only the original data, and trust no solver.

For any multipliers lambda, put d = cost - A^T lambda. Every x in the unit box with A x = y has
cost . x = lambda . y + d . x >= lambda . y + sum(min(d, 0)). So an x that is feasible and meets
this bound is a minimiser, wherever x and lambda came from.
"""

import numpy as np

from csreplica.arguments import Array, Mask
from csreplica.matrices import EPSILON, Matrix, row_norms, smallest_entries

# Relative: of a residual to its row, and of the duality gap to the objective.
TOLERANCE = 1e-9


def rows_hold(A: Matrix, y: Array, x: Array, used: Mask | bool = True) -> Mask:
    """Whether each residual is small against its row's norm, and against the terms that make it up.

    The second test matters when a row has a huge entry where x is 0.
    """
    misfit = abs(x @ A.T - y) * used
    holds = misfit <= TOLERANCE * row_norms(A)
    doubted = np.flatnonzero(np.atleast_2d(holds & (misfit > TOLERANCE * abs(y))).any(axis=0))
    if doubted.size:
        sizes = abs(A[doubted])
        terms = abs(y[doubted]) + x @ sizes.T + smallest_entries(sizes)
        holds[..., doubted] &= misfit[..., doubted] <= TOLERANCE * terms
    return np.asarray(holds.all(axis=-1))


def is_minimiser(
    A: Matrix, y: Array, cost: Array, x: Array, multipliers: Array, used: Mask | bool = True
) -> Mask:
    """Whether x is in the box, satisfies the rows, and meets the bound of these multipliers.

    Several answers can be stacked along a first axis, each with its own mask of `used` rows.
    """
    multipliers = multipliers * used
    in_box = ((x >= 0) & (x <= 1)).all(axis=-1)
    feasible = rows_hold(A, y, x, used)
    objective = x @ cost
    bound = multipliers @ y + np.minimum(cost - multipliers @ A, 0).sum(axis=-1)
    return np.asarray(
        in_box & feasible & (abs(objective - bound) <= TOLERANCE * (1 + abs(objective)))
    )


def is_only_minimiser(A: Array, x0: Array, multipliers: Array) -> bool:
    """Whether these multipliers prove that the 0/1 vector x0 alone solves Eq. (3) for y = A x0.

    They do if d = 1 - A^T lambda is positive at every zero of x0 and negative at every one: any
    other x in the box with A x = A x0 then has sum(x) - sum(x0) = d . (x - x0) > 0. The signs
    must hold by more than rounding could change, so this is a proof with no tolerance in it.
    """
    margin = (1 - 2 * x0) * (1 - multipliers @ A)
    rounding = (len(A) + 2) * EPSILON * (1 + abs(multipliers) @ abs(A))
    return bool((margin > rounding).all())


def proves_infeasible(A: Matrix, y: Array, witness: Array) -> bool:
    """Whether the combination `witness` of the rows asks for more, or less, than the box gives."""
    row, wanted = witness @ A, witness @ y
    excess = max(wanted - np.maximum(row, 0).sum(), np.minimum(row, 0).sum() - wanted)
    return bool(excess > TOLERANCE * np.linalg.norm(witness))

"""Recovery of one signal by Eq. (3)."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Indices
from csreplica.l1.algorithms.exact_data import Minimiser, minimise
from csreplica.l1.algorithms.inexact_data import as_signal, minimise_inexact, signal_behind_rounding
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.matrices import Matrix, is_sparse
from csreplica.model.problem import checked_problem, in_row_order
from csreplica.solvers.box_lp import SOLVERS
from csreplica.solvers.cvxpy_backend import InfeasibleError, smallest_residual

SPARSE_BELOW = 0.05  # an array with a smaller share of non-zeros is solved as a sparse one


@dataclass(frozen=True)
class Recovery:
    """A certified minimiser of Eq. (3).

    Attributes
    ----------
    x
        The minimiser, with entries in [0, 1].
    objective
        Its L1 norm.
    residual
        The largest entry of ``abs(A @ x - y)``.
    signal
        `x` as integers if it is binary, else None. A binary `x` always explains the data.
    unique
        Whether `x` is the only minimiser. For rounded or noisy data: whether no other 0/1
        vector with as few ones fits, or None if that search ran out of time.
    alternative
        When `unique` is false, another answer that is as good.
    method
        Where the answer came from: "simplex", "interior point", or "cvxpy" (asked for, fallen
        back on, or chosen for a large sparse matrix).
    """

    x: Array
    objective: float
    residual: float
    signal: Indices | None
    unique: bool | None
    alternative: Array | None
    method: str


def best_answer(A: Matrix, y: Array, tolerance: Array, solver: str) -> Minimiser:
    found = last_point = None
    if not tolerance.any():
        try:
            found = minimise(A, y, solver)
        except InfeasibleError as error:
            last_point = error.last_point  # after a presolve, it has only some of the entries
        except RuntimeError:  # rounding can leave the exact program on the edge of feasibility
            if Allowance(A, y).is_zero:
                raise
    if found and (found.x == found.x.round()).all():
        return found
    allowance = Allowance(A, y, tolerance)
    if found:
        return signal_behind_rounding(A, y, found.x, allowance, solver) or found
    if (
        last_point is not None
        and last_point.size == A.shape[1]
        and (signal := as_signal(A, y, last_point, allowance, solver))
    ):
        return signal
    try:
        return minimise_inexact(A, y, allowance, solver)
    except InfeasibleError:
        raise InfeasibleError(
            "y is not A @ x for any x with entries in [0, 1]: the smallest achievable residual, "
            f"max |A x - y|, is {smallest_residual(A, y):.4g}. If y is noisy, give `recover` a "
            "tolerance above that"
        ) from None


def recover(
    A: ArrayLike, y: ArrayLike, *, solver: str = "auto", tolerance: ArrayLike = 0.0
) -> Recovery:
    """Minimise the L1 norm of x subject to A x = y and 0 <= x <= 1: Eq. (3).

    Data that were rounded to six significant digits give the same signal as the exact data.

    Parameters
    ----------
    A, y
        An M x N matrix (an array, a DataFrame or SciPy sparse) and its M measurements.
    tolerance
        For noisy data: the most that a measurement can be off, as one number or one for each.
    solver
        "auto" uses the dual simplex of this package, and cvxpy if that answer fails its
        certificate. "cvxpy" goes straight to cvxpy. Both are certified.

    Raises
    ------
    ValueError
        If no x in the box explains y. The message gives the smallest achievable residual.

    Examples
    --------
    >>> recover([[1, 1, 0], [0, 1, 1]], [1, 1]).signal
    array([0, 1, 0])
    """
    arguments.one_of("solver", solver, SOLVERS)
    matrix, y = checked_problem(A, y, sparse=True, most=limits.PROGRAM_ENTRIES)
    if not is_sparse(matrix) and np.count_nonzero(matrix != 0) < SPARSE_BELOW * matrix.size:
        matrix = scipy.sparse.csr_array(matrix)
    rows = y.size
    tolerance = in_row_order(A, tolerance, "tolerance")
    tolerance = arguments.non_negative("tolerance", tolerance)
    if tolerance.shape not in {(), (rows,)}:
        raise ValueError(f"tolerance must be one number or {rows}, got shape {tolerance.shape}")
    found = best_answer(matrix, y, tolerance, solver)
    x = found.x
    return Recovery(
        x=x,
        objective=float(x.sum()),
        residual=float(abs(matrix @ x - y).max()),
        signal=x.astype(np.int64) if (x == x.round()).all() else None,
        unique=found.alternative is None if found.decided else None,
        alternative=found.alternative,
        method=found.method,
    )

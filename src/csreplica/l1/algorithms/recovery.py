"""Recovery of one signal by Eq. (3)."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.l1.algorithms.advice import check_sums, is_ill_conditioned, unexplained
from csreplica.l1.algorithms.exact_data import minimise
from csreplica.l1.algorithms.inexact_data import Answer, judged, minimise_inexact
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.l1.algorithms.verdict import Verdict, certain_entries, judge
from csreplica.matrices import is_sparse, is_whole
from csreplica.model.labels import in_row_order
from csreplica.model.parameters import LARGEST
from csreplica.model.problem import checked_problem
from csreplica.solvers.box_lp import SOLVERS
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError

SPARSE_BELOW = 0.05  # an array with a smaller share of non-zeros is solved as a sparse one
NONE_FITS, L1_FAILED = "no signal fits", "L1 minimisation found no signal"
ILL_CONDITIONED = f"{L1_FAILED}, and the matrix is too ill-conditioned for all its rows to count"


@dataclass(frozen=True)
class Recovery:
    """A certified minimiser of Eq. (3). Trust `signal` only if `determined` is true.

    `determined`, `reason`, `rival` and `certain` are worked out when first read, from a copy of
    the data that the result keeps.

    Attributes
    ----------
    x
        The minimiser, with entries in [0, 1], or between the `levels`.
    objective
        Its L1 norm; with `levels`, that of its distance from the first, in steps between the two.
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
        back on, or chosen for a large sparse matrix). For inexact data also "least squares" (with
        at least as many rows as columns) or "enumeration" (with few entries in doubt).
    """

    x: Array
    objective: float
    residual: float
    signal: NDArray[Any] | None
    unique: bool | None
    alternative: Array | None
    method: str
    _data: Allowance = field(repr=False, compare=False)
    _answer: Answer = field(repr=False, compare=False)

    @cached_property
    def _verdict(self) -> Verdict:
        found, verdict = self._answer
        signal = None if self.signal is None else found.x
        return verdict or judge(self._data, signal, only_minimiser=bool(self.unique))

    @cached_property
    def _certain(self) -> Array | None:
        x = self._answer[0].x
        return x if self.determined else certain_entries(self._data, x)

    @property
    def determined(self) -> bool:
        """Whether `signal` is not None, and no other 0/1 vector fits, however many ones it has."""
        return self._verdict.determined

    @property
    def reason(self) -> str:
        """What was shown, in words: which proof holds, or how small the chance of a mistake is."""
        if self.signal is not None:
            return self._verdict.reason
        if self._certain is None:
            return NONE_FITS
        return ILL_CONDITIONED if is_ill_conditioned(self._data.A) else L1_FAILED

    @property
    def rival(self) -> NDArray[Any] | None:
        """Another signal that fits, if one was found."""
        rival = self._verdict.rival
        return None if rival is None else as_signal(rival, self._data.levels)

    @property
    def certain(self) -> Array:
        """Each entry on which all signals that fit agree; NaN where a short search cannot say."""
        known = np.full(self.x.size, np.nan) if self._certain is None else self._certain
        return in_levels(known, self._data.levels)


def in_levels(x: Array, levels: tuple[float, float]) -> Array:
    return (1 - x) * levels[0] + x * levels[1]


def as_signal(x: Array, levels: tuple[float, float]) -> NDArray[Any]:
    whole = all(level.is_integer() and abs(level) < 2**53 for level in levels)
    return in_levels(x, levels).astype(np.int64 if whole else float)


def checked_levels(levels: ArrayLike) -> tuple[float, float]:
    pair = arguments.between("levels", levels, -LARGEST, LARGEST)
    if pair.shape != (2,) or not abs(pair[1] - pair[0]) > max(1e-6 * abs(pair[0]), 1 / LARGEST):
        raise ValueError(
            "levels must be two different numbers, at least a millionth of their size apart, "
            f"got {pair.tolist()}"
        )
    return float(pair[0]), float(pair[1])


def best_answer(data: Allowance, solver: str) -> Answer:
    found = near = None
    if not np.any(data.tolerance):
        try:
            found = minimise(data.A, data.target, solver)
            near = found.x
        except InfeasibleError as error:
            if data.is_zero and not data.in_whole_steps:
                raise
            if error.last_point is not None and error.last_point.size == data.A.shape[1]:
                near = error.last_point  # after a presolve, it has only some of the entries
        except IllConditionedError:  # rounding too can leave a program on the edge of feasibility
            pass
    if found and is_whole(found.x) and data.fits(found.x):
        # With an ill-conditioned matrix, a tie may hold only to the solver's tolerance.
        if found.alternative is None or data.is_exact(found.alternative):
            return found, None
        return judged(data, found.x, found.method)
    return minimise_inexact(data, found, near, solver)


def recover(
    A: ArrayLike,
    y: ArrayLike,
    *,
    solver: str = "auto",
    tolerance: ArrayLike = 0.0,
    levels: ArrayLike = (0, 1),
) -> Recovery:
    """Minimise the L1 norm of x subject to A x = y and 0 <= x <= 1: Eq. (3).

    Data that were rounded to six significant digits give the same signal as the exact data.

    Parameters
    ----------
    A, y
        An M x N matrix (an array, a DataFrame or SciPy sparse) and its M measurements. They must
        be sums: yes/no results are refused.
    tolerance
        For noisy data: the most that a measurement can be off, as one number or one for each.
    levels
        The two values that an entry can take, such as ``(-1, 1)``. They stand for 0 and 1, so
        put the commoner one first.
    solver
        "auto" uses the dual simplex of this package, and cvxpy if that answer fails its
        certificate. "cvxpy" goes straight to cvxpy. Both are certified.

    Raises
    ------
    ValueError
        If no x in the box explains y. The message gives the smallest achievable residual.
    RuntimeError
        If A is too ill-conditioned for any answer to be certified.

    Examples
    --------
    >>> result = recover([[1, 1, 0], [0, 1, 1]], [1, 1])
    >>> result.signal, result.determined, result.rival
    (array([0, 1, 0]), False, array([1, 0, 1]))
    >>> result = recover([[1, 1, 0], [0, 1, 1]], [1, 2])
    >>> result.signal, result.determined
    (array([0, 1, 1]), True)
    """
    arguments.one_of("solver", solver, SOLVERS)
    levels = checked_levels(levels)
    matrix, y = checked_problem(A, y, sparse=True, most=limits.PROGRAM_ENTRIES)
    if not is_sparse(matrix) and np.count_nonzero(matrix != 0) < SPARSE_BELOW * matrix.size:
        matrix = scipy.sparse.csr_array(matrix)
    rows = y.size
    tolerance = in_row_order(A, tolerance, "tolerance")
    tolerance = arguments.non_negative("tolerance", tolerance)
    if tolerance.shape not in {(), (rows,)}:
        raise ValueError(f"tolerance must be one number or {rows}, got shape {tolerance.shape}")
    data = Allowance(matrix, y.copy(), tolerance.copy(), levels)
    if tolerance.any():
        check_sums(data)
    try:
        answer = best_answer(data, solver)
    except InfeasibleError:
        check_sums(data)
        raise InfeasibleError(unexplained(data)) from None
    found = answer[0]
    x = in_levels(found.x, levels)
    return Recovery(
        x=x,
        objective=float(found.x.sum()),
        residual=float(abs(matrix @ x - y).max()),
        signal=as_signal(found.x, levels) if is_whole(found.x) else None,
        unique=found.alternative is None if found.decided else None,
        alternative=None if found.alternative is None else in_levels(found.alternative, levels),
        method=found.method,
        _data=data if is_sparse(matrix) else replace(data, A=matrix.copy()),
        _answer=answer,
    )

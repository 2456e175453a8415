"""Eq. (3) for data that were rounded or are noisy: each row may miss its y by an allowance."""

import time

import numpy as np
import scipy

from csreplica.arguments import Array
from csreplica.l1.algorithms.exact_data import Minimiser, minimise
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.matrices import Matrix, is_sparse, unit_rows, with_slack, with_sum_row
from csreplica.solvers.box_lp import Solution, another_minimiser, solve_box
from csreplica.solvers.cvxpy_backend import InfeasibleError

SEARCH_SECONDS = 60


def solve_in_band(A: Matrix, y: Array, band: Array, cost: Array, solver: str) -> Solution:
    """Minimise cost . x over the box with |A x - y| <= band. Slack entries follow those of x."""
    wide = with_slack(A, 2 * band)
    return solve_box(wide, y + band, np.pad(cost, (0, wide.shape[1] - cost.size)), solver)


def rival_signal(
    A: Matrix, y: Array, signal: Array, band: Array, solver: str
) -> tuple[Array | None, bool]:
    """Another 0/1 vector in the band with no more ones, and whether the search was finished.

    On the box, the distance from the signal is linear. If a group of entries cannot move a distance
    of 1 in all, no rival differs there. Entries that resist this go to an integer search.
    """
    deadline = time.monotonic() + SEARCH_SECONDS
    # One more row keeps the number of ones between 0 and the signal's.
    rows, half = with_sum_row(A), signal.sum() / 2
    y, band = np.append(y, half), np.append(band, half)
    free, away = np.ones(signal.size, dtype=bool), 1 - 2 * signal
    waiting, size = np.arange(signal.size), signal.size
    while waiting.size and time.monotonic() < deadline:
        in_group = np.isin(np.flatnonzero(free), waiting[:size])
        target = y - rows @ (signal * ~free)
        x = solve_in_band(rows[:, free], target, band, -away[free] * in_group, solver).x
        if abs(x[: in_group.size] - signal[free]) @ in_group < 1 - 1e-6:
            free[waiting[:size]] = False
            waiting, size = waiting[size:], 2 * size
        elif size > 1:
            size = max(1, min(size, waiting.size) // 4)
        else:
            waiting = waiting[1:]
    if not free.any():
        return None, True

    target = y - rows @ (signal * ~free)
    scaled, divisor = unit_rows(rows[:, free])
    search = scipy.optimize.milp(
        np.zeros(free.sum()),
        integrality=1,
        bounds=(0, 1),
        constraints=[
            (scaled, (target - band) / divisor, (target + band) / divisor),
            (away[free][None], 1 - signal[free].sum(), np.inf),
        ],
        options={"time_limit": max(1, deadline - time.monotonic())},
    )
    if search.x is None:
        return None, search.status == 2  # proved infeasible
    rival = signal.copy()
    rival[free] = search.x.round() + 0.0
    return rival, True


def plainly_alone(A: Matrix, signal: Array, multipliers: Array | None, room: Array) -> bool:
    """A quick proof that no rival x has |A (x - signal)| <= room. False means only "not shown".

    With d = 1 - A^T lambda, a rival has d . (x - signal) <= |lambda| . room, which rules out
    changing an entry whose d is larger. Changing any of the others moves A x by at least the least
    singular value of their columns.
    """
    if multipliers is None or is_sparse(A):
        return False
    margin = (1 - 2 * signal) * (1 - multipliers @ A)
    columns = A[:, margin <= abs(multipliers) @ room - np.minimum(margin, 0).sum()]
    if columns.shape[1] > len(A):
        return False
    return bool(np.linalg.svdvals(columns).min(initial=np.inf) > 2 * np.linalg.norm(room))


def as_signal(A: Matrix, y: Array, x: Array, allowance: Allowance, solver: str) -> Minimiser | None:
    """The 0/1 vector nearest to x, if it explains y and is what its own exact data would give."""
    if (signal := allowance.signal_near(x)) is None:
        return None
    clean = minimise(A, A @ signal, solver)
    if clean.x.sum() < signal.sum() - 1e-6:
        return None
    if not np.array_equal(clean.x, signal):
        return Minimiser(signal, clean.x, clean.method)
    if clean.alternative is not None:
        return clean
    band = allowance.at(np.ones_like(signal))
    if plainly_alone(A, signal, clean.multipliers, band + abs(A @ signal - y)):
        return clean
    rival, decided = rival_signal(A, y, signal, band, solver)
    return Minimiser(signal, rival, clean.method, decided)


def minimise_inexact(A: Matrix, y: Array, allowance: Allowance, solver: str) -> Minimiser:
    """The signal if one is found; otherwise the minimiser of the L1 norm over the band."""
    if allowance.is_zero:
        raise InfeasibleError
    ones = np.ones(A.shape[1])
    band = allowance.at(ones)
    widest = solve_in_band(A, y, band, ones, solver)
    # The norm pulls x to the edge of the band. A narrower band pulls it less far from the signal.
    for share in (1, 1 / 2, 1 / 4):
        try:
            x = widest.x if share == 1 else solve_in_band(A, y, share * band, ones, solver).x
        except InfeasibleError:
            break
        if found := as_signal(A, y, x, allowance, solver):
            return found
    other = another_minimiser(with_slack(A, 2 * band), widest, solver)
    return Minimiser(
        widest.x[: ones.size], None if other is None else other[: ones.size], widest.method
    )


def signal_behind_rounding(
    A: Matrix, y: Array, x: Array, allowance: Allowance, solver: str
) -> Minimiser | None:
    """The signal, if rounding of the data is all that made the minimiser x fractional.

    Usually x is then next to it. But a dependent row, once rounded, is a spurious constraint that
    can move x anywhere, and only the band finds the way back.
    """
    if allowance.is_zero:
        return None
    ones = np.ones_like(x)
    return as_signal(A, y, x, allowance, solver) or as_signal(
        A, y, solve_in_band(A, y, allowance.at(ones), ones, solver).x, allowance, solver
    )

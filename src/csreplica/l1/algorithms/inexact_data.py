"""Eq. (3) for data that are rounded, noisy or ill-conditioned: a row may miss y by an allowance."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from csreplica.arguments import Array
from csreplica.l1.algorithms.exact_data import Minimiser, minimise
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.l1.algorithms.verdict import Verdict, judge, judge_among_sparsest
from csreplica.matrices import is_small_whole, is_sparse, is_whole, row_sizes, unit_rows
from csreplica.solvers.band import Band, lowest
from csreplica.solvers.binary_search import Search, every_member
from csreplica.solvers.certificate import TOLERANCE
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError

Answer = tuple[Minimiser, Verdict | None]  # the verdict, if it had to be reached on the way

SENSITIVE = 1e4  # with larger multipliers, the certificate's tolerance lets x move visibly
# The norm pulls x to the edge of the band. A narrower band pulls it less far from the signal.
SHARES, WHITENED_SHARES = (1, 1 / 2, 1 / 4), (1e-3, 1)


def may_be_blurred(allowance: Allowance, found: Minimiser | None) -> bool:
    """Whether the solver's tolerance may have hidden what some rows say.

    Otherwise a fractional vertex has an entry inside the box for each row, and small multipliers.
    """
    if found is None or found.sensitivity > SENSITIVE:
        return True
    inside = np.count_nonzero(found.x != found.x.round())
    return inside < min(allowance.A.shape) and not is_small_whole(allowance.A)


def points_in(band: Band, shares: tuple[float, ...], solver: str) -> Iterator[tuple[Array, str]]:
    for share in shares:
        with suppress(InfeasibleError, IllConditionedError):
            found = lowest(band.narrowed(share), np.ones(band.A.shape[1]), solver)
            yield found.x, found.method


def guesses(allowance: Allowance, blurred: bool, solver: str) -> Iterator[tuple[Array, str]]:
    """Points that may round to the signal, and their methods, the cheapest first."""
    band = allowance.band()
    rows, n = band.A.shape
    if rows >= n and not is_sparse(band.A):
        A, divisor = unit_rows(band.A)
        yield np.linalg.lstsq(A, band.centre / divisor)[0].astype(float), "least squares"
    if not allowance.is_zero:
        # A dependent row, once rounded, is a spurious constraint that can move the exact minimiser
        # anywhere. Only the band finds the way back.
        yield from points_in(band, SHARES if blurred else SHARES[:1], solver)
    if not blurred:
        return
    search = Search(band, seconds=0)
    if search.is_small:
        members = every_member(search.rest)
        if len(members):
            yield search.whole(members[members.sum(axis=1).argmin()]), "enumeration"
    elif view := search.rest.whitened():
        for part, method in points_in(view, WHITENED_SHARES, solver):
            yield search.whole(part), method


def judged(allowance: Allowance, signal: Array, method: str) -> Answer:
    """A signal that fits, with any other that fits and has no more ones as its alternative."""
    verdict = among = judge(allowance, signal)
    if not verdict.determined and (verdict.rival is None or verdict.rival.sum() > signal.sum()):
        among = judge_among_sparsest(allowance, signal)
    return Minimiser(signal, among.rival, method, among.decided), verdict


def as_answer(allowance: Allowance, signal: Array, method: str, solver: str) -> Answer | None:
    """A signal that fits. Without noise it must be what its own exact data would give."""
    if not np.any(allowance.tolerance):
        with suppress(IllConditionedError):
            clean = minimise(allowance.A, allowance.A @ signal, solver)
            if clean.x.sum() < signal.sum() - 1e-6 and not may_be_blurred(allowance, clean):
                return None
            if is_small_whole(allowance.A) and clean.alternative is not None:
                other = clean.alternative if np.array_equal(clean.x, signal) else clean.x
                return Minimiser(signal, other, method), None
    return judged(allowance, signal, method)


def first_answer(
    allowance: Allowance, points: Iterator[tuple[Array, str]], solver: str
) -> Answer | None:
    for x, method in points:
        signal = allowance.signal_near(x)
        if signal is not None and (answer := as_answer(allowance, signal, method, solver)):
            return answer
    return None


def minimise_inexact(
    allowance: Allowance, found: Minimiser | None, near: Array | None, solver: str
) -> Answer:
    """The signal if one is found; otherwise the exact program's answer, or that over the band.

    `found` is the exact program's answer if it has one, and `near` is where it ended.
    """
    A, y, blurred = allowance.A, allowance.target, may_be_blurred(allowance, found)
    if found and allowance.is_zero and not blurred and not is_whole(found.x):
        return found, None
    band = allowance.band()
    start = [] if near is None else [(near, found.method if found else "simplex")]
    if not band.has_impossible_row():
        if answer := first_answer(allowance, iter(start), solver):
            return answer
        if not (band.half.any() or np.array_equal(band.low, y)):  # each count has one value left
            with suppress(InfeasibleError):
                return minimise(band.A, band.low, solver), None
        elif answer := first_answer(allowance, guesses(allowance, blurred, solver), solver):
            return answer
    if not (np.any(allowance.tolerance) or (is_whole(A) and is_whole(y))):
        # Data that show all their digits may still be off in the last few.
        wider = replace(allowance, tolerance=TOLERANCE * row_sizes(A) * abs(allowance.span))
        if found and is_whole(found.x):
            return judged(wider, found.x, found.method)
        points = chain(start, points_in(wider.band(), (1,), solver) if found is None else [])
        if (answer := first_answer(wider, points, solver)) and answer[1] and answer[1].determined:
            return answer
    if found and is_whole(found.x):  # it fits only to the solver's tolerance
        raise IllConditionedError
    if found:
        return found, None
    room = allowance.at()
    widest = lowest(Band(A, y - room, y + room), np.ones(A.shape[1]), solver, another=True)
    return Minimiser(widest.x, widest.alternative, widest.method), None

"""Whether a signal that fits is the only one. Every algorithm's answer is judged here."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from csreplica.arguments import Array
from csreplica.l1.algorithms.chance import ALL_WEIGHTS_BELOW, NEGLIGIBLE, chance_of_a_wrong_fit
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.matrices import Matrix, dense, is_small_whole, is_sparse, stored, with_sum_row
from csreplica.solvers import binary_search
from csreplica.solvers.band import Band
from csreplica.solvers.binary_search import Search, without_a_long_column
from csreplica.solvers.cvxpy_backend import InfeasibleError

SEARCH_SECONDS = 10
BRIEF_SECONDS = 2  # for a search that is not likely to find anything
LARGEST_DENSIFIED = 20_000_000  # cells of a sparse matrix
FULL_COLUMN = 10  # with fewer entries to a column, chance fits are never negligible
LARGEST_SEARCH = 200_000  # entries that are not zero; past this, HiGHS does not get started
NO_SIGNAL = "no signal was found"


@dataclass(frozen=True)
class Verdict:
    determined: bool
    reason: str
    rival: Array | None = None
    decided: bool = True  # false if neither a rival nor the lack of one was shown


def proved(how: str) -> Verdict:
    return Verdict(True, f"no other signal fits: {how}")


def refuted(rival: Array) -> Verdict:
    return Verdict(False, "another signal fits too", rival)


def as_dense(band: Band) -> Band | None:
    rows, n = band.A.shape
    if is_sparse(band.A) and rows * n > LARGEST_DENSIFIED:
        return None
    return Band(dense(band.A), band.low, band.high)


def filled(A: Matrix) -> int:
    return int(np.count_nonzero(stored(A)))


def weight_is_fixed(band: Band) -> bool:
    """Whether the counts add up to a multiple of the number of ones, as in a regular design."""
    if band.half.any():
        return False
    sums = np.ones(band.low.size) @ band.A
    return bool(sums[0] != 0 and (sums == sums[0]).all()) and is_small_whole(band.A)


def by_chance(band: Band, signal: Array) -> tuple[Verdict | None, bool]:
    """The verdict of a dense matrix's shortcut, if any; and whether the matrix looks random."""
    from csreplica.solvers.neighbours import near_rival  # so that Numba loads on first use

    thin = is_sparse(band.A) and band.A.nnz < FULL_COLUMN * signal.size
    if thin or signal.size <= binary_search.ENUMERATED or not (full := as_dense(band)):
        return None, False
    rival, searched = near_rival(full, signal)
    if rival is not None:
        return refuted(rival), True
    chance = chance_of_a_wrong_fit(full, signal, searched)
    reason = (
        "no other signal turned up, and for a random matrix like this one the chance that a wrong "
        f"signal fits is below 1 in {1 / NEGLIGIBLE:,.0f} (an estimate, not a proof)"
    )
    return Verdict(True, reason) if chance.is_negligible else None, chance.looks_random


def by_search(band: Band, signal: Array, seconds: float, *, integer: bool = True) -> Verdict:
    """A proof or a rival, by the cheapest means that gives one."""
    from csreplica.solvers.neighbours import near_rival

    search = Search(band, seconds)
    if not search.open.any():
        return proved("single measurements settle the entries, one after another")
    if search.rest.low.size and not search.is_small and (full := as_dense(search.rest)):
        rival, _ = near_rival(full, signal[search.open])
        if rival is not None:
            return refuted(search.whole(rival))
    search.use_programs(signal)
    if not search.open.any():
        return proved("a linear program shows that no entry can change")
    if search.rest.low.size and not search.is_small and not is_sparse(search.rest.A):
        rival = without_a_long_column(search.rest, signal[search.open])
        if rival is not None:
            return refuted(search.whole(rival))
    with suppress(TimeoutError, InfeasibleError):
        if search.is_small or (integer and filled(search.rest.A) <= LARGEST_SEARCH):
            rival = next(search.members(signal), None)
            return proved("a complete search found none") if rival is None else refuted(rival)
    reason = "a short search neither found another signal nor ruled one out"
    return Verdict(False, reason, decided=False)


def judge(allowance: Allowance, signal: Array | None, *, only_minimiser: bool = False) -> Verdict:
    """Whether `signal` fits, and no other 0/1 vector does, however many ones it has."""
    if signal is None or not allowance.fits(signal):
        return Verdict(False, NO_SIGNAL, decided=False)
    band = allowance.band(signal)
    if only_minimiser and weight_is_fixed(band):
        return proved("the measurements fix the number of ones, and no other with as many does")
    shortcut, looks_random = by_chance(band, signal)
    if shortcut and looks_random:
        return shortcut
    seconds = BRIEF_SECONDS if shortcut or looks_random else SEARCH_SECONDS
    # An integer program finds nothing among many columns of real numbers.
    hopeless = (
        shortcut is not None and signal.size >= ALL_WEIGHTS_BELOW and not allowance.in_whole_steps
    )
    verdict = by_search(allowance.band(), signal, seconds, integer=not hopeless)
    return shortcut if shortcut and not verdict.decided else verdict


def judge_among_sparsest(allowance: Allowance, signal: Array) -> Verdict:
    """The same among the vectors with no more ones than `signal`."""
    band = allowance.band()
    band = Band(with_sum_row(band.A), np.append(band.low, 0), np.append(band.high, signal.sum()))
    return by_search(band, signal, SEARCH_SECONDS)


def certain_entries(allowance: Allowance, x: Array) -> Array | None:
    """The entries on which all 0/1 vectors that fit agree, and NaN elsewhere; None if none fits.

    x is a point that explains the data. What a short search cannot settle is left as NaN.
    """
    search, guess = Search(allowance.band(), 2 * BRIEF_SECONDS), x.round()
    if search.rest.has_impossible_row():
        return None
    search.use_programs(guess)
    try:
        if search.is_small or filled(search.rest.A) <= LARGEST_SEARCH // 10:
            for _ in search.members(allowance.signal_near(x)):
                pass
    except InfeasibleError:
        return None
    except TimeoutError:
        pass
    return search.known

"""The chance that a wrong 0/1 vector fits the measurements of a random matrix.

A vector that differs from the truth in j entries misses each measurement by a sum of j entries of
that row, with a spread sigma sqrt(j). It falls in a window of width w with a chance of about
w / (sigma sqrt(2 pi j)). Multiplying over the rows, and adding over the vectors, bounds the chance
that any of them fits. A row counts only for the spread that the rows before it do not predict.

This is an estimate for a matrix without hidden structure, and never a proof.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from csreplica.arguments import Array, Indices
from csreplica.solvers.band import Band

NEGLIGIBLE = 1e-6
FIRST_ROWS = 32  # the rows are doubled until they suffice, since most are not needed
DEPENDENT = 1e-4  # a row with less than this share of its spread left tells nothing new
SAFETY = 1.1  # on each row's chance, since a sum of few entries is not quite Gaussian
ALL_WEIGHTS_BELOW = 64  # for shorter signals, a search may find rivals with any number of ones


@dataclass(frozen=True)
class Chance:
    is_negligible: bool
    looks_random: bool  # nothing in the rows that were used hints at a structure


def value_gaps(rows: Array) -> Array:
    """The least step between a row's values if some repeat: its sums then lie on a lattice."""
    gaps = np.diff(np.sort(rows[:, :: rows.shape[1] // 256 + 1]), axis=1)
    least = np.where(gaps > 0, gaps, np.inf).min(axis=1)
    return np.where((gaps == 0).any(axis=1), least, 0)


def fresh_spreads(rows: Array) -> tuple[Array, Array]:
    """Each row's spread, and the share of it that the rows before it do not predict."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    covariance = centred @ centred.T / rows.shape[1]
    spreads = np.sqrt(covariance.diagonal()) + 1e-150
    correlation = covariance / np.outer(spreads, spreads) + DEPENDENT**2 / 100 * np.eye(len(rows))
    factor, failed = scipy.linalg.lapack.dpotrf(correlation)
    share = np.zeros(len(rows)) if failed else factor.diagonal()
    return spreads, share * (share > DEPENDENT)


def log_choose(n: Indices | int, k: Indices) -> Array:
    log_factorial = scipy.special.gammaln
    return np.asarray(log_factorial(n + 1) - log_factorial(k + 1) - log_factorial(n - k + 1))


@lru_cache(maxsize=64)
def log_counts(n: int, ones: int, searched: int) -> tuple[Indices, Array]:
    """Some distances from the truth, and ln of how many possible answers each stands for.

    A wrong answer needs a vector with as many ones as the answer to have fitted by chance. The
    algorithms favour few ones, so it drops at least as many of the truth's ones as it adds. Only
    such vectors are counted, unless n is small.
    """
    changes = np.unique(np.geomspace(searched + 1, n, 24).round().astype(np.int64))
    vectors = log_choose(n, changes)
    if n >= ALL_WEIGHTS_BELOW:
        added = np.minimum(changes // 2, ones) * np.arange(9)[:, None] // 8
        counts = log_choose(n, added) + log_choose(ones + changes - 2 * added, ones - added)
        vectors = np.minimum(vectors, counts.max(axis=0) + np.log(ones + 1))
    return changes, vectors + np.log(np.diff(changes, append=n + 1))


def are_even(squares: Array, rows: int) -> bool:
    """Whether columns of these squared lengths could all come from one distribution."""
    roots = np.cbrt(squares)  # nearly Gaussian if they do
    spread, extreme = roots.std(), np.sqrt(2 * np.log(roots.size)) + 1.7
    return bool(spread < 2 / rows**0.5 and roots.max() - roots.mean() <= extreme * spread + 1e-9)


@np.errstate(all="ignore")  # whatever overflows or is NaN counts as no evidence
def chance_of_a_wrong_fit(band: Band, signal: Array, searched: int) -> Chance:
    """For a band with a dense matrix, and no rival within `searched` changes of `signal`."""
    (count, n), sizes = band.A.shape, band.sizes
    squares = np.einsum("ij,ij,i->j", band.A, band.A, sizes**-2.0)
    squares /= squares.mean()
    if count < 2 or not squares.min() > 0:
        return Chance(False, False)
    changes, vectors = log_counts(n, int(signal.sum()), searched)
    faintest = np.log(2 * np.pi * np.sort(squares).cumsum()[changes - 1]) / 2  # the worst columns
    used, best_first = FIRST_ROWS, np.argsort(band.half / sizes, kind="stable")
    while True:
        chosen = best_first[: min(used, n - 1)]
        rows = band.A[chosen]
        spreads, share = fresh_spreads(rows / np.sqrt(np.maximum(squares, 1)))
        gaps = value_gaps(rows)
        window = SAFETY * (2 * band.half[chosen] + gaps)
        inside = np.log(window / (spreads * share))[:, None] - faintest
        untouched = np.log(1 - np.count_nonzero(rows, axis=1) / n)[:, None] * changes
        each_row = np.fmin(np.maximum(inside, untouched), 0)
        is_negligible = np.exp(vectors + each_row.sum(axis=0)).sum() < NEGLIGIBLE
        if is_negligible or used >= min(count, n - 1):
            break
        used *= 2
    independent = np.mean(share / np.sqrt(1 - np.arange(1, share.size + 1) / n)) > 0.8
    overlaps = (rows[1:] @ rows[0]) / (sizes[chosen[1:]] * sizes[chosen[0]])
    like_hadamard = gaps.any() and abs(overlaps).max() < 1e-6  # orthogonal, with few values
    return Chance(
        bool(is_negligible), bool(independent and not like_hadamard) and are_even(squares, count)
    )

"""The chance of recovery at a finite N, from the cone's intrinsic volumes. Nothing is fitted.

Add rows one at a time, and call M* the first count at which Eq. (3) recovers the signal. Given the
number of ones, M* is nearly normal, with a mean and a variance that follow from `geometry`. The
number of ones is binomial, and is summed over exactly.
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, gammaln, ndtr, xlog1py, xlogy

from csreplica import arguments, limits
from csreplica.arguments import Array, Broadcast
from csreplica.l1.theory.boundary import critical_point
from csreplica.l1.theory.geometry import cone
from csreplica.l1.theory.site_moments import overshoot
from csreplica.model.parameters import checked_gamma, checked_rho

BINOMIAL_REACH = 9  # standard deviations; the mass beyond is below rounding
SMALLEST_VARIANCE = 1e-12


def threshold_moments(n: int, ones: Array, gamma: Array | float) -> tuple[Array, Array]:
    """The mean and the variance of M*, for signals with these numbers of ones, each at least 1."""
    tau, alpha_c, bias_term, dimension, variance = cone(n, ones, np.full_like(ones, gamma))
    # Crofton's formula is for a Gaussian matrix, but the column that carries the bias has a fixed
    # length. These terms take out what a random length would add.
    excess_mean = 2 * np.minimum(tau, 0) ** 2 / (1 + alpha_c * gamma**2)
    excess_mean -= (bias_term / alpha_c) ** 2
    excess_variance = 2 * n * bias_term**2 / alpha_c
    return dimension + 0.5 - excess_mean, np.maximum(variance - excess_variance, SMALLEST_VARIANCE)


def likely_ones(n: int, rho: float) -> tuple[Array, Array]:
    """The numbers of ones that Eq. (4) can give in practice, and their probabilities."""
    reach = BINOMIAL_REACH * (np.sqrt(n * rho * (1 - rho)) + 2)
    ones = np.arange(max(0, int(n * rho - reach)), min(n, int(n * rho + reach)) + 1.0)
    logs = xlogy(ones, rho) + xlog1py(n - ones, -rho) - gammaln(ones + 1) - gammaln(n - ones + 1)
    weights = np.exp(logs - logs.max())
    return ones, weights / weights.sum()


def success_curve(n: int, rho: float, gamma: float) -> Callable[[float], float]:
    """P(M* <= M) as a function of M."""
    ones, weights = likely_ones(n, rho)
    some = ones > 0  # the zero signal is the only point of norm 0, so it is always recovered
    mean, variance = threshold_moments(n, ones[some], gamma)

    def probability(count: float) -> float:
        if count >= n:  # A is invertible
            return 1.0
        z = (count + 0.5 - mean) / np.sqrt(variance)
        failure = float(weights[some] @ ndtr(-z))
        if failure < 0.5:
            return 1 - failure
        return float(weights[~some].sum() + weights[some] @ ndtr(z))  # 1 - failure would cancel

    return probability


def success_probability(
    n: int, measurements: ArrayLike, rho: ArrayLike, gamma: ArrayLike = 0.0
) -> Broadcast:
    """The probability that Eq. (3) recovers a signal of Eq. (4) with a matrix of Eq. (5).

    It is an approximation for large N. It has been tested to within 0.03 for ``n >= 100`` with at
    least 10 ones and 10 zeros expected.

    Parameters
    ----------
    n
        The signal's length N.
    measurements
        The number of rows M.
    rho
        The probability that an entry of the signal is 1.
    gamma
        The bias: the matrix's entries have mean gamma/N and variance 1/N.

    Examples
    --------
    >>> round(success_probability(500, 140, rho=0.1), 2)
    0.83
    """
    n = arguments.integer("n", n, 1, limits.SIGNAL_LENGTH)
    counts = arguments.counts("measurements", measurements)
    counts, rho, gamma = arguments.broadcast(
        measurements=counts, rho=checked_rho(rho), gamma=checked_gamma(gamma)
    )
    settings = list(zip(rho.flat, gamma.flat, strict=True))
    curves = {setting: success_curve(n, *setting) for setting in set(settings)}
    values = [curves[setting](count) for setting, count in zip(settings, counts.flat, strict=True)]
    return arguments.shaped(np.array(values), counts.shape)


def measurements_needed(
    n: int, rho: ArrayLike, gamma: ArrayLike = 0.0, confidence: ArrayLike = 0.95
) -> Broadcast:
    """The fewest measurements M at which `success_probability` reaches `confidence`.

    Parameters
    ----------
    n, rho, gamma
        As for `success_probability`.
    confidence
        The probability of recovery that is wanted, strictly between 0 and 1. The law's error is
        absolute, so a confidence under 0.01 or past 0.99 extrapolates its normal tails.

    Examples
    --------
    >>> measurements_needed(500, rho=0.1)
    150
    """
    n = arguments.integer("n", n, 1, limits.SIGNAL_LENGTH)
    confidence = arguments.real_array(
        "confidence", confidence, "strictly between 0 and 1", lambda v: (v > 0) & (v < 1)
    )
    rho, gamma, confidence = arguments.broadcast(
        rho=checked_rho(rho), gamma=checked_gamma(gamma), confidence=confidence
    )
    counts = [
        bisect_left(range(n + 1), wanted, lo=1, key=success_curve(n, *setting))
        for *setting, wanted in zip(rho.flat, gamma.flat, map(float, confidence.flat), strict=True)
    ]
    return arguments.shaped(np.array(counts, dtype=np.int64), rho.shape)


def transition_width(rho: ArrayLike, gamma: ArrayLike = 0.0) -> Broadcast:
    """The w for which the chance of recovery tends to ``Phi((alpha - alpha_c) sqrt(N) / w)``.

    Its square is the variance of M* over N: that at a fixed number of ones, plus the binomial
    variance of that number times the squared slope of the boundary. `rho` must be at least
    1e-8, which is a single one in the longest signal allowed.

    Examples
    --------
    >>> round(transition_width(0.7), 6)
    0.5
    """
    rho, gamma = arguments.broadcast(
        rho=arguments.between("rho", rho, 1 / limits.SIGNAL_LENGTH, 1), gamma=checked_gamma(gamma)
    )
    shape, rho, gamma = rho.shape, rho.ravel(), gamma.ravel()
    _, fixed_ones = threshold_moments(1, rho, gamma)  # it is proportional to N
    tau, _ = critical_point(rho, gamma)
    slope = overshoot(-tau)[2] - overshoot(tau)[2]
    return arguments.shaped(np.sqrt(fixed_ones + rho * (1 - rho) * slope**2), shape)


def wendel_probability(n: int, measurements: ArrayLike) -> Broadcast:
    """The probability that a 0/1 signal is the only point of the box with its measurements.

    By Wendel's theorem it is P(Binomial(N - 1, 1/2) <= M - 1) at gamma = 0, exactly, at any N.
    It is the probability of recovery when rho = 1, and a lower bound on it otherwise.
    """
    n = arguments.integer("n", n, 1, 2**31 - 1)
    counts = arguments.counts("measurements", measurements)
    return arguments.shaped(np.asarray(bdtr(np.minimum(counts, n) - 1, n - 1, 0.5)), counts.shape)

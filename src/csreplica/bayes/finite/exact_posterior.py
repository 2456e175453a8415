"""The exact posterior of one small instance, and the limits on enumeration."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.bayes.finite.posterior_sums import group_sizes, posterior_sums
from csreplica.bayes.instances import checked_sections
from csreplica.model.parameters import LARGEST
from csreplica.model.priors import Prior, check_prior

# Rounding moves a log-weight by 1e-16 of the signal-to-noise ratio.
MAX_SNR = 1e12


@dataclass(frozen=True, eq=False)
class ExactPosterior:
    """The posterior of one instance.

    Attributes
    ----------
    mean
        The estimate of least expected squared error, flat.
    marginals
        Entry (l, k) is the probability that section l is `prior.atoms[k]`.
    log_partition
        ln Z of paper 2's Eq. (2).
    entropy
        Of the whole signal, in nats.
    """

    mean: Array
    marginals: Array
    log_partition: float
    entropy: float


def checked_footprint(prior: Prior, L: int, M: int) -> int:
    """About how many numbers the sums over L sections hold. Refuse what could not finish."""
    K = prior.weights.size
    if L > limits.SECTIONS or K**L > limits.STATES:
        most = max(n for n in range(limits.SECTIONS + 1) if K**n <= limits.STATES)
        raise ValueError(
            f"L must be at most {most} to enumerate a prior of {K} atoms "
            f"(the limit is {limits.STATES:,} states), got {L} sections to sum over"
        )
    a, b, c = (K**size for size in group_sizes(L))
    footprint = a * b + b * c + a * c + (a + b + c + L * K) * M + L * prior.B * (M + K)
    what = f"numbers in the tables for L = {L}, {K} atoms and {M} measurements"
    limits.check(what, footprint, limits.ENUMERATION_TABLES)
    return int(footprint)


def checked_precision(prior: Prior, delta: float, gain: float = 1.0) -> float:
    """1 / delta, for a noise not lost in the rounding of a signal of power gain `gain`."""
    least = max(gain * float(np.sum(np.ptp(prior.atoms, axis=0) ** 2)) / MAX_SNR, LARGEST**-2)
    allowed = f"finite and at least {least:.3g} to enumerate this prior"
    noise = arguments.real_array("delta", delta, allowed, lambda v: v >= least)
    return 1 / arguments.single("delta", noise)


def atom_shifts(phi: Array, offsets: Array) -> Array:
    """Entry (n, l, k) is section l's columns of `phi[n]` times the vector `offsets[n, l, k]`."""
    count, L, _, B = offsets.shape
    return offsets @ phi.mT.reshape(count, L, B, -1)


def exact_posterior(prior: Prior, phi: ArrayLike, y: ArrayLike, delta: float) -> ExactPosterior:
    """Sum the posterior of paper 2's Eq. (1) over every possible signal.

    `phi` may be any matrix with L B columns. With K atoms, K^L may be at most 2^30.

    Examples
    --------
    >>> posterior = exact_posterior(Prior.binary(), [[1.0, 2.0]], [0.9], delta=0.5)
    >>> posterior.mean.round(3)  # (-1, 1) explains y best
    array([-0.924,  0.947])
    """
    check_prior(prior, discrete=True)
    phi, y, mean_square = checked_sections(prior, phi, y)
    L = phi.shape[1] // prior.B
    gamma = checked_precision(prior, delta, gain=L * mean_square)
    checked_footprint(prior, L, y.size)
    matrix = np.asarray(phi, dtype=np.float64)
    centre = prior.mean
    offsets = np.broadcast_to(prior.atoms - centre, (1, L, *prior.atoms.shape))
    log_prior = np.broadcast_to(np.log(prior.weights), offsets.shape[:3])
    residual = y - matrix @ np.tile(centre, L)
    sums = posterior_sums(atom_shifts(matrix[None], offsets), log_prior, residual[None], gamma)
    return ExactPosterior(
        mean=(sums.marginals[0] @ prior.atoms).ravel(),
        marginals=sums.marginals[0],
        log_partition=float(sums.log_partition[0] - gamma * (residual @ residual) / 2),
        entropy=max(float(sums.entropy[0]), 0.0),
    )

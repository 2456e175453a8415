"""The mmse of one-hot sections of any size, as a one-dimensional integral.

The mmse is the chance that a draw from the posterior misses the true place. Such a draw is the
largest of the B log-likelihoods after adding Gumbel noise to each. With W = sqrt(snr) Z + Gumbel,
of density f and distribution function F,

    mmse = P(snr + W_1 < max(W_2, ..., W_B)) = integral of f(u - snr) (1 - F(u)^(B - 1)) du.

Every term is positive and analytic, so the trapezoid rule keeps its relative accuracy in the tails.
"""

import numpy as np

from csreplica.arguments import Array

STEP = 0.2
GUMBEL_NODES = np.arange(-20, 501) * STEP
NORMAL_NODES = np.linspace(-8.8, 8.8, 45, dtype=np.float64)  # at twice the step


@np.vectorize
def one_hot_log_mmse(B: int, snr: float) -> float:
    spread = np.sqrt(snr)
    u = snr / 2 - 9 * spread - 4 + STEP * np.arange((21 * spread + 44 + np.log(B)) / STEP)
    density, survival = (_over_normal if spread < 0.5 else _over_gumbel)(u, snr)
    beaten = -np.expm1((B - 1) * np.log1p(-np.minimum(survival, 1 - 1e-16)))
    boost = min(snr / 4, 600)  # keeps the product clear of underflow
    return float(np.log(STEP * (np.exp(boost) * density) @ beaten) - boost)


def _normal_density(z: Array) -> Array:
    return np.asarray(np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def _over_normal(u: Array, snr: float) -> tuple[Array, Array]:
    """f(u - snr) and 1 - F(u), summing over Z: for a normal part narrower than the Gumbel."""
    weights = 2 * STEP * _normal_density(NORMAL_NODES)
    rate = np.outer(np.exp(-u), np.exp(np.sqrt(snr) * NORMAL_NODES))
    shifted = rate * np.exp(snr)
    return shifted * np.exp(-shifted) @ weights, -np.expm1(-rate) @ weights


def _over_gumbel(u: Array, snr: float) -> tuple[Array, Array]:
    """The same, summing over the Gumbel part. It shares u's step, so these are convolutions."""
    from scipy.special import ndtr

    weights = STEP * np.exp(-GUMBEL_NODES - np.exp(-GUMBEL_NODES))
    lags = u[0] - GUMBEL_NODES[-1] + STEP * np.arange(u.size + GUMBEL_NODES.size - 1)
    spread = np.sqrt(snr)
    density = np.convolve(_normal_density((lags - snr) / spread) / spread, weights, "valid")
    return density, np.convolve(ndtr(-lags / spread), weights, "valid")

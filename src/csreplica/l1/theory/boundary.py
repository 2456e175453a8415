"""The phase boundary, Eq. (27), as a convex minimisation in one variable."""

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast, Indices
from csreplica.l1.theory.site_moments import overshoot
from csreplica.model.parameters import checked_gamma, checked_rho
from csreplica.roots import increasing_root

# The Gaussian tail underflows past this.
MAX_TAU = 38.0


def unclipped_sites(tau: Array, rho: Array) -> tuple[Array, Array, Array]:
    """P(0 < x < 1), (rho - p)/s and MSE/s^2 in the limit s -> 0."""
    zero, one = overshoot(tau), overshoot(-tau)
    inside = (1 - rho) * zero[0] + rho * one[0]
    deficit = rho * one[1] - (1 - rho) * zero[1]
    square = (1 - rho) * zero[2] + rho * one[2]
    return inside, deficit, square


def critical_point(rho: Array, gamma: Array) -> tuple[Array, Array]:
    """The minimiser tau and the minimum alpha_c, for flat arrays that are already checked."""
    dense = rho > 0.5
    # At the minimum, deficit = 0 when rho < 1/2, and tau + gamma^2 deficit = 0 when rho > 1/2.
    weight = np.where(dense, gamma**2, 1.0)

    def stationarity(tau: Array, which: Indices) -> tuple[Array, Array]:
        inside, deficit, _ = unclipped_sites(tau, rho[which])
        return dense[which] * tau + weight[which] * deficit, dense[which] + weight[which] * inside

    low, high = np.where(dense, -MAX_TAU, 0.0), np.where(dense, 0.0, MAX_TAU)
    tau = increasing_root(stationarity, np.zeros_like(rho), low, high)
    _, deficit, square = unclipped_sites(tau, rho)
    minimum = square + dense * gamma**2 * deficit**2
    # The plateau is exactly 1/2: a row of the paper's grid lies on it.
    return tau, np.select([rho == 0, tau == 0], [0.0, 0.5], minimum)


def critical_alpha(rho: ArrayLike, gamma: ArrayLike = 0.0) -> Broadcast:
    """The fewest measurements per entry at which Eq. (3) recovers the signal, as N grows.

    This is Eq. (27) at the success solution, found as the minimum over tau of
    ``rho E(tau - t)+^2 + (1 - rho) E(t - tau)+^2 + min(tau, 0)^2 / gamma^2``.

    Parameters
    ----------
    rho
        The fraction of ones in the signal, in [0, 1].
    gamma
        The bias: the matrix's entries have mean gamma/N. Its sign has no effect.

    Examples
    --------
    >>> round(critical_alpha(0.1), 4)
    0.2556
    """
    rho, gamma = arguments.broadcast(rho=checked_rho(rho), gamma=checked_gamma(gamma))
    _, alpha_c = critical_point(rho.ravel(), gamma.ravel())
    return arguments.shaped(alpha_c, rho.shape)

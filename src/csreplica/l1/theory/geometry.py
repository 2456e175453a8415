"""The cone of directions that beat a binary signal, and its statistical dimension.

A step v from the signal stays in the box if v >= 0 at its zeros and v <= 0 at its ones, and does
not raise the L1 norm if sum(v) <= 0. Recovery fails when such a v has A v = 0. With bias,
sqrt(N) A v = G v + gamma sum(v)/sqrt(N) for a zero-mean G, so the cone gets one more coordinate,
-gamma sum(v)/sqrt(N).

A standard normal vector t, projected on the cone, lands on a face of some dimension V. Its squared
length L is the least over tau of the bias term plus a sum of N terms e^2, where e = (tau - t)+ at
a one of the signal and e = (t - tau)+ at a zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Broadcast
from csreplica.l1.theory.boundary import critical_point, unclipped_sites
from csreplica.l1.theory.site_moments import overshoot
from csreplica.model.instances import stream
from csreplica.model.parameters import checked_gamma


class Cone(NamedTuple):
    """The cone of a signal with a given number of ones, which is at least 1."""

    tau: Array  # the minimiser in the formula for alpha_c
    alpha_c: Array
    bias_term: Array  # min(tau, 0)^2 / gamma^2, the last term of that formula
    dimension: Array  # the mean of V, up to o(1)
    variance: Array  # its variance, to leading order in N


def square_variance(a: Array) -> Array:
    """The variance of (t - a)+^2 for a standard normal t."""
    _, first, second = overshoot(a)
    third = 2 * first - a * second
    return 3 * second - a * third - second**2


def gain_from_own_tau(n: int, tau: Array, rho: Array, gamma: Array) -> Array:
    """How far the mean of L lies below N alpha_c, because each sample picks its own best tau."""
    inside, deficit, square = unclipped_sites(tau, rho)
    variance_of_e = square - rho * overshoot(-tau)[1] ** 2 - (1 - rho) * overshoot(tau)[1] ** 2
    # Near its minimum the sum is a parabola in tau with a random slope. Sliding down it gains:
    free_gain = variance_of_e / inside
    # The slide ends at a normal tau, whose mean is z standard deviations below 0. The part below 0
    # is paid for by the bias term, or forbidden if gamma is 0. That costs `price` times the mean
    # square of the part, less what alpha_c has counted already.
    tau_variance = gamma**2 + variance_of_e / inside**2  # times N; gamma^2 is the bias's own noise
    z = (deficit / inside - tau) * np.sqrt(n / tau_variance)
    price = tau_variance / (gamma**2 + 1 / inside)
    beyond = overshoot(abs(z))[2]
    return np.asarray(free_gain - price * np.where(z > 0, 1 - beyond, beyond))


def cone(n: int, ones: Array, gamma: Array) -> Cone:
    """The moments of V, from those of L: the squared length of a projected normal vector."""
    rho = ones / n
    tau, alpha_c = critical_point(rho, gamma)
    _, _, mean_of_e_squared = unclipped_sites(tau, rho)
    bias_term = alpha_c - mean_of_e_squared
    variance_of_e_squared = rho * square_variance(-tau) + (1 - rho) * square_variance(tau)

    mean_of_L = n * alpha_c - gain_from_own_tau(n, tau, rho, gamma)
    variance_of_L = n * (variance_of_e_squared + 4 * bias_term)  # the bias term is a square too
    # Steiner's formula: L is chi-squared with V degrees of freedom.
    return Cone(tau, alpha_c, bias_term, mean_of_L, variance_of_L - 2 * n * alpha_c)


def statistical_dimension(n: int, ones: ArrayLike, gamma: ArrayLike = 0.0) -> Broadcast:
    """The mean squared length of a standard normal vector projected on the signal's cone.

    It is ``n * critical_alpha(ones / n, gamma)`` plus a term of order 1, which is included.
    What is left out vanishes as the number of ones grows.

    Parameters
    ----------
    n, ones
        The signal's length, and how many of its entries are 1.
    gamma
        The bias: the matrix's entries have mean gamma/N.

    Examples
    --------
    >>> round(statistical_dimension(1000, 100), 1)
    255.0
    """
    n = arguments.integer("n", n, 1, limits.SIGNAL_LENGTH)
    ones = arguments.real_array(
        "ones", ones, f"a whole number from 1 to {n}", lambda v: v == v.round().clip(1, n)
    )
    ones, gamma = arguments.broadcast(ones=ones, gamma=checked_gamma(gamma))
    return arguments.shaped(cone(n, ones.ravel(), gamma.ravel()).dimension, ones.shape)


def projected_lengths(
    n: int, ones: int, gamma: float = 0.0, *, samples: int, seed: int = 0
) -> Array:
    """Squared lengths of standard normal vectors that cvxpy has projected on the signal's cone.

    Their mean estimates `statistical_dimension` from its definition, with no formula in between.
    """
    import cvxpy as cp

    n = arguments.integer("n", n, 1, limits.POINTS_AT_ONCE)
    ones = arguments.integer("ones", ones, 1, n)
    gamma = arguments.single("gamma", checked_gamma(gamma))
    samples = arguments.integer("samples", samples, 1, limits.POINTS_AT_ONCE)
    rng = stream(seed)
    inward = np.where(np.arange(n) < ones, -1.0, 1.0)

    v, drop, normal = cp.Variable(n), cp.Variable(nonneg=True), cp.Parameter(n + 1)
    point = cp.hstack([v, gamma * drop / np.sqrt(n)])
    problem = cp.Problem(
        cp.Minimize(cp.sum_squares(point) - 2 * normal @ point),
        [cp.multiply(inward, v) >= 0, cp.sum(v) == -drop],
    )
    lengths = np.empty(samples)
    for sample in range(samples):
        normal.value = rng.standard_normal(n + 1)
        problem.solve(cp.CLARABEL)
        if problem.status != cp.OPTIMAL:
            raise RuntimeError(f"the projection of sample {sample} ended as {problem.status}")
        lengths[sample] = np.sum(np.square(point.value))
    return lengths

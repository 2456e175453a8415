"""The cone of directions that beat a binary signal, and its statistical dimension.

A step v from the signal stays in the box if v >= 0 at its zeros and v <= 0 at its ones, and does
not raise the L1 norm if sum(v) <= 0. Recovery fails when such a v has A v = 0. With bias,
sqrt(N) A v = G v + gamma sum(v)/sqrt(N) for a zero-mean G, so the cone gets one more coordinate,
-gamma sum(v)/sqrt(N).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast
from csreplica.l1.theory.boundary import critical_point, unclipped_sites
from csreplica.l1.theory.site_moments import overshoot
from csreplica.model.parameters import checked_gamma

MAX_LENGTH = 100_000_000
MAX_PROJECTED = 100_000  # entries in all the samples that go through cvxpy


class Cone(NamedTuple):
    """The cone of a signal with a given number of ones."""

    tau: Array  # the minimiser in the formula for alpha_c
    alpha_c: Array
    bias_term: Array  # min(tau, 0)^2 / gamma^2, the last term of that formula
    dimension: Array  # the mean of the intrinsic volumes' distribution, up to o(1)
    variance: Array  # its variance, to leading order in N


def square_variance(a: Array) -> Array:
    """The variance of (t - a)+^2 for a standard normal t."""
    _, first, second = overshoot(a)
    third = 2 * first - a * second
    return 3 * second - a * third - second**2


def cone(n: int, ones: Array, gamma: Array) -> Cone:
    """For flat, checked arrays, with at least one 1 in each signal."""
    rho = ones / n
    tau, alpha_c = critical_point(rho, gamma)
    inside, deficit, square = unclipped_sites(tau, rho)
    bias_term = alpha_c - square
    scatter = square - rho * overshoot(-tau)[1] ** 2 - (1 - rho) * overshoot(tau)[1] ** 2
    # Each Gaussian vector has its own best tau, which lowers the mean by scatter/inside. The
    # constraint on sum(v) gives a share of that back when it binds, as it does for z >> 0.
    spread = gamma**2 + scatter / inside**2
    z = (deficit / inside - tau) * np.sqrt(n / spread)
    tail = overshoot(abs(z))[2]
    binding = np.where(z > 0, 1 - tail, tail)
    shift = binding * spread / (gamma**2 + 1 / inside) - scatter / inside
    # The projection's squared length is chi-squared with a random number of degrees of freedom.
    of_length = rho * square_variance(-tau) + (1 - rho) * square_variance(tau) + 4 * bias_term
    return Cone(tau, alpha_c, bias_term, n * alpha_c + shift, n * (of_length - 2 * alpha_c))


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
    n = arguments.integer("n", n, 1, MAX_LENGTH)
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

    n = arguments.integer("n", n, 1, MAX_PROJECTED)
    ones = arguments.integer("ones", ones, 1, n)
    gamma = arguments.single("gamma", checked_gamma(gamma))
    samples = arguments.integer("samples", samples, 1, MAX_PROJECTED // n)
    rng = np.random.default_rng(arguments.integer("seed", seed, 0))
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

"""Averages of the single-site error, in the two variables that the saddle point reduces to.

With s = sqrt(chi~)/Q~ and tau = (1 - p~)/sqrt(chi~), the minimiser in Psi is
x = clip(x0 + s (t - tau), 0, 1). In units of s, its distance from x0 is
u = clip(t - tau, 0, width) where x0 = 0 and u = clip(tau - t, 0, width) where x0 = 1,
with width = 1/s.
"""

from typing import NamedTuple

import numpy as np

from csreplica.arguments import Array
from csreplica.l1.equations import H, density

# Over a narrower window the closed forms cancel, and a Gauss-Legendre rule is exact to rounding.
NARROW = 0.05
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def overshoot(a: Array) -> tuple[Array, Array, Array]:
    """P(t > a), E[(t - a)+] and E[(t - a)+^2] for a standard normal t."""
    tail = H(a)
    mean = density(a) - a * tail
    return tail, mean, tail - a * mean


class Moments(NamedTuple):
    """Averages of u = clip(t - a, 0, width)."""

    inside: Array  # P(0 < u < width)
    mean: Array
    square: Array
    saturated: Array  # P(u = width)
    excess: Array  # E[(t - a - width)+]
    density_low: Array
    density_high: Array


def clipped_moments(a: Array, width: Array) -> Moments:
    tail, mean, square = overshoot(a)
    saturated, excess, excess_square = overshoot(a + width)
    inside = tail - saturated
    mean = mean - excess
    square = square - excess_square - 2 * width * excess
    # Far to the left both tails are nearly 1; the mirrored window has the same probability.
    left = a + width < -1
    inside[left] = H(-(a + width)[left]) - H(-a[left])
    narrow = width < NARROW
    if narrow.any():
        span = width[narrow]
        u = span[:, None] * (_NODES + 1) / 2
        mass = density(a[narrow, None] + u) * span[:, None] * _WEIGHTS / 2
        inside[narrow] = mass.sum(axis=1)
        mean[narrow] = (mass * u).sum(axis=1) + span * saturated[narrow]
        square[narrow] = (mass * u**2).sum(axis=1) + span**2 * saturated[narrow]
    return Moments(inside, mean, square, saturated, excess, density(a), density(a + width))


class Sites:
    """The averages over both kinds of site that the two reduced equations need."""

    def __init__(self, tau: Array, width: Array, rho: Array, gamma: Array) -> None:
        self.tau, self.width, self.rho, self.gamma = tau, width, rho, gamma
        self.zero = zero = clipped_moments(tau, width)
        self.one = one = clipped_moments(-tau, width)
        self.inside = self.average(zero.inside, one.inside)  # P(0 < x < 1)
        self.deficit = self.average(-zero.mean, one.mean)  # (rho - p)/s
        self.square = self.average(zero.square, one.square)  # MSE/s^2
        self.noise = self.square + gamma**2 * self.deficit**2
        self.gain = tau + gamma**2 * self.deficit  # 1/sqrt(chi~)

    def average(self, at_zeros: Array, at_ones: Array) -> Array:
        return (1 - self.rho) * at_zeros + self.rho * at_ones

    def estimate_at_ones(self) -> Moments:
        """Averages of x/s where the signal is 1, which stay accurate when x is nearly 0."""
        return clipped_moments(self.tau - self.width, self.width)

    def slopes_in_tau(self) -> tuple[Array, Array]:
        """The derivatives of `inside` and `noise` with respect to tau."""
        zero, one = self.zero, self.one
        inside = self.average(
            zero.density_high - zero.density_low, one.density_low - one.density_high
        )
        square = self.deficit + self.width * self.average(zero.saturated, -one.saturated)
        return inside, 2 * (square + self.gamma**2 * self.deficit * self.inside)

    def slopes_in_width(self) -> tuple[Array, Array]:
        """The derivatives of `inside` and `noise` with respect to the width."""
        zero, one = self.zero, self.one
        square = self.width * self.average(zero.saturated, one.saturated)
        deficit = self.average(-zero.saturated, one.saturated)
        inside = self.average(zero.density_high, one.density_high)
        return inside, 2 * (square + self.gamma**2 * self.deficit * deficit)

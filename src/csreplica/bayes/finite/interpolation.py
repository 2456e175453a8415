"""Paper 2's path from the denoising model (t = 0) to the linear model (t = 1), Eqs. (9)-(22).

The paper allows any increasing gamma(t). Here it is t / delta.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast
from csreplica.bayes import instances
from csreplica.bayes.channel.curves import curves_of
from csreplica.bayes.channel.information import channel_information, channel_mmse, logarithm
from csreplica.bayes.finite.enumeration import Enumeration, average
from csreplica.bayes.finite.exact_posterior import checked_precision
from csreplica.bayes.theory.fixed_points import psi, turns_with_side
from csreplica.model.priors import Prior


@dataclass(frozen=True)
class InterpolatedSolution:
    """The replica prediction of i_{t,h}, E_{t,h} and ymmse_{t,h} for large L."""

    mutual_information: Broadcast
    mmse: Broadcast
    ymmse: Broadcast


@dataclass(frozen=True)
class Interpolation:
    """The interpolated model of Eqs. (9)-(11), for a trial error `E` between 0 and the power v.

    Examples
    --------
    >>> path = Interpolation(Prior.binary(), alpha=1, delta=0.5, E=0.5)
    >>> path.gamma(0), path.side_snr(0), path.gamma(1), path.side_snr(1)
    (0.0, 1.0, 2.0, 0.0)
    """

    prior: Prior
    alpha: float
    delta: float
    E: float

    def __post_init__(self) -> None:
        instances.check_prior(self.prior)
        limits = {
            "alpha": (1e-50, 1e50),
            "delta": (1e-50, 1e50),
            "E": (0, self.prior.power * (1 + 1e-12)),
        }
        for name, (low, high) in limits.items():
            object.__setattr__(self, name, arguments.number(name, getattr(self, name), low, high))

    @property
    def load(self) -> float:
        """alpha B, the measurements per section."""
        return self.alpha * self.prior.B

    def gamma(self, t: ArrayLike) -> Broadcast:
        """The signal-to-noise ratio of the measurements through the matrix."""
        gamma = arguments.between("t", t, 0, 1) / self.delta
        return arguments.shaped(gamma, gamma.shape)

    def side_snr(self, t: ArrayLike) -> Broadcast:
        """lambda(t): the direct channel makes up what the matrix lacks, as Eq. (9) requires."""
        gamma = self.gamma(t)
        left = 1 / self.delta - gamma
        return self.load * left / ((1 + self.E / self.delta) * (1 + gamma * self.E))

    def remainder(self, t: ArrayLike, mmse: ArrayLike) -> Broadcast:
        """Eq. (22) with the factor alpha B / 2 that it lacks in print; `mmse` is E_{t,h}."""
        gamma, error = arguments.broadcast(t=np.asarray(self.gamma(t)), mmse=_error("mmse", mmse))
        gap = gamma * (self.E - error) ** 2 / ((1 + gamma * self.E) ** 2 * (1 + gamma * error))
        return -self.load / (2 * self.delta) * gap

    def exact_remainder(self, t: ArrayLike, mmse: ArrayLike, ymmse: ArrayLike) -> Broadcast:
        """Eq. (18), which holds at every L: Eq. (22) before Lemma II.4 has replaced the ymmse."""
        gamma, error, measured = arguments.broadcast(
            t=np.asarray(self.gamma(t)), mmse=_error("mmse", mmse), ymmse=_error("ymmse", ymmse)
        )
        direct = (error + gamma * self.E**2) / (1 + gamma * self.E) ** 2
        return self.load / (2 * self.delta) * (measured - direct)

    def enumerate(
        self, L: int, t: float, h: float = 0.0, *, samples: int = 1000, seed: int = 0
    ) -> Enumeration:
        """Measure i_{t,h}, E_{t,h} and ymmse_{t,h} at finite L, as `enumerate_model` does.

        The two direct channels of Eq. (11) are drawn as one of ratio lambda + h, which gives the
        same posterior. All t and h share their instances.
        """
        t = arguments.number("t", t, 0, 1)
        entries = arguments.integer("L", L, 1) * self.prior.B
        if abs(instances.measurement_count(entries, self.alpha) - self.alpha * entries) > 1e-6:
            raise ValueError(f"L must make alpha L B an integer for Eq. (9) to hold, got {L}")
        checked_precision(self.prior, self.delta)
        side = self.side_snr(t) + _perturbation(h)
        return average(self.prior, L, self.alpha, self.gamma(t), side, None, samples, seed)

    def solution(self, t: ArrayLike, h: float = 0.0) -> InterpolatedSolution:
        """The replica prediction along the path: Eq. (5) with lambda + h added to its snr.

        The paper does not need this, and does not prove it. It lets us draw the remainder.
        """
        from scipy.optimize.elementwise import find_root

        gamma, side = np.ravel(self.gamma(t)), np.ravel(self.side_snr(t)) + _perturbation(h)

        # The unknown is u = ln(1 + gamma E_t), in which the fixed points are well spread out.
        def snr(u: Array, gamma: Array, side: Array) -> Array:
            return side + self.load * gamma * np.exp(-u)

        def excess(u: Array, gamma: Array, side: Array) -> Array:
            mmse: Array = channel_mmse(self.prior, snr(u, gamma, side))
            return u - np.log1p(gamma * mmse)

        # Between two turns there is at most one fixed point, so they and the ends are grid enough.
        top = np.log1p(gamma * self.prior.variance)[:, None] + 0.01
        turns = np.exp(turns_with_side(curves_of(self.prior), np.log(self.load), logarithm(side)))
        through_matrix = np.maximum(turns - side[:, None], np.finfo(float).tiny)
        inner = logarithm(self.load * gamma)[:, None] - np.log(through_matrix)
        grid = np.sort(np.hstack([0 * top, np.clip(inner, 0, top), top]), axis=1)
        below = excess(grid, gamma[:, None], side[:, None]) <= 0
        which, cell = np.nonzero(below[:, :-1] & ~below[:, 1:])  # the potential's local minima
        gamma, side = gamma[which], side[which]
        u = find_root(excess, (grid[which, cell], grid[which, cell + 1]), args=(gamma, side)).x
        effective = snr(u, gamma, side)
        potential = psi(np.asarray(self.load), logarithm(np.expm1(u)))
        potential += channel_information(self.prior, effective)
        order = np.lexsort((potential, which))
        best = order[np.unique(which[order], return_index=True)[1]]
        mmse = channel_mmse(self.prior, effective[best])
        found = potential[best], mmse, mmse / (1 + gamma[best] * mmse)
        return InterpolatedSolution(*(arguments.shaped(values, np.shape(t)) for values in found))


def _error(name: str, value: ArrayLike) -> Array:
    return arguments.between(name, value, 0, instances.LARGEST)


def _perturbation(h: float) -> float:
    return arguments.number("h", h, 0, 1e50)

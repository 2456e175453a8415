"""Paper 2's path from the denoising model (t = 0) to the linear model (t = 1), Eqs. (9)-(22).

Along the path, each section is seen twice: through the matrix at the snr gamma(t), and directly at
the snr lambda(t). As the first rises the second falls, so that an estimator whose error is E
gains the same from the two together at every t. The mutual information at t = 1 is then the RS
potential at E plus the integral of a remainder, and the proof is about that remainder's sign.

The paper allows any increasing gamma(t). Here it is t / delta.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast
from csreplica.bayes.channel.curves import curves_of
from csreplica.bayes.channel.quantities import logarithm
from csreplica.bayes.finite.enumeration import Enumeration, average
from csreplica.bayes.finite.exact_posterior import checked_precision
from csreplica.bayes.theory.fixed_points import fixed_points, turns_with_side
from csreplica.model.parameters import LARGEST, measurement_counts
from csreplica.model.priors import Prior, check_prior

FAINTEST = 1e-300  # stands for gamma = 0, whose noise would be infinite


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
        check_prior(self.prior, discrete=True)
        most = self.prior.power * (1 + 1e-12)
        for name, low, high in [("alpha", 1e-50, 1e50), ("delta", 1e-50, 1e50), ("E", 0, most)]:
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
        gamma, final = self.gamma(t), 1 / self.delta
        # load (final / (1 + final E) - gamma / (1 + gamma E)), in a form that does not cancel.
        return self.load * (final - gamma) / ((1 + final * self.E) * (1 + gamma * self.E))

    def remainder(self, t: ArrayLike, mmse: ArrayLike) -> Broadcast:
        """Eq. (22) with the factor alpha B / 2 that it lacks in print; `mmse` is E_{t,h}."""
        E, (gamma, E_t) = self.E, self._with_errors(t, mmse=mmse)
        gap = gamma * (E - E_t) ** 2 / ((1 + gamma * E) ** 2 * (1 + gamma * E_t))
        return -self.load / (2 * self.delta) * gap

    def exact_remainder(self, t: ArrayLike, mmse: ArrayLike, ymmse: ArrayLike) -> Broadcast:
        """Eq. (18), which holds at every L: Eq. (22) before Lemma II.4 has replaced the ymmse."""
        E, (gamma, E_t, ymmse_t) = self.E, self._with_errors(t, mmse=mmse, ymmse=ymmse)
        # The matrix's rising snr gains ymmse. This is what the falling lambda(t) loses, with the
        # slope of the potential's first term added.
        lost_directly = (E_t + gamma * E**2) / (1 + gamma * E) ** 2
        return self.load / (2 * self.delta) * (ymmse_t - lost_directly)

    def enumerate(
        self, L: int, t: float, h: float = 0.0, *, samples: int = 1000, seed: int = 0
    ) -> Enumeration:
        """Measure i_{t,h}, E_{t,h} and ymmse_{t,h} at finite L, as `enumerate_model` does.

        The two direct channels of Eq. (11) are drawn as one of ratio lambda + h, which gives the
        same posterior. All t and h share their instances.
        """
        t = arguments.number("t", t, 0, 1)
        entries = arguments.integer("L", L, 1) * self.prior.B
        if abs(measurement_counts(entries, self.alpha) - self.alpha * entries) > 1e-6:
            raise ValueError(f"L must make alpha L B an integer for Eq. (9) to hold, got {L}")
        checked_precision(self.prior, self.delta)
        side = self._direct_snr(t, h)
        return average(self.prior, L, self.alpha, self.gamma(t), side, None, samples, seed)

    def solution(self, t: ArrayLike, h: float = 0.0) -> InterpolatedSolution:
        """The replica prediction along the path: Eq. (5) with lambda + h added to its snr.

        The paper does not need this, and does not prove it. It lets us draw the remainder.
        """
        gamma, curves = np.ravel(self.gamma(t)), curves_of(self.prior)
        # This is the plain model at the noise 1 / gamma, with a direct look at each section.
        log_delta = -np.log(np.maximum(gamma, FAINTEST))
        log_side = logarithm(np.ravel(self._direct_snr(t, h)))
        log_load = np.log(self.load)
        turns = turns_with_side(curves, log_load, log_side)
        points = fixed_points(curves, np.full(gamma.size, log_load), log_delta, turns, log_side)
        found = points.at_global_minimum(log_delta)
        return InterpolatedSolution(*(arguments.shaped(values, np.shape(t)) for values in found))

    def _direct_snr(self, t: ArrayLike, h: float) -> Broadcast:
        """lambda(t) + h: two direct looks at a section are as good as one at their total snr."""
        return self.side_snr(t) + arguments.number("h", h, 0, 1e50)

    def _with_errors(self, t: ArrayLike, **errors: ArrayLike) -> tuple[Array, ...]:
        """gamma(t) and the errors measured at t, checked and brought to one shape."""
        checked = {name: arguments.between(name, e, 0, LARGEST) for name, e in errors.items()}
        return arguments.broadcast(t=np.asarray(self.gamma(t)), **checked)

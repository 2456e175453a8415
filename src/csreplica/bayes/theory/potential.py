"""The replica-symmetric (RS) potential of paper 2, its stationary points and its minimum."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast, Mask
from csreplica.bayes.channel.curves import curves_of
from csreplica.bayes.channel.quantities import logarithm
from csreplica.bayes.theory.fixed_points import FixedPoints, fixed_points, psi, turns_at_load
from csreplica.model.priors import AnyPrior


@dataclass(frozen=True)
class RsSolution:
    """What the RS formula predicts as L grows. Each field has the arguments' shape.

    Attributes
    ----------
    mutual_information
        The minimum of Eq. (5), in nats per section.
    mmse
        The E at which it is reached. The paper conjectures that this is the limiting mmse.
    ymmse
        E / (1 + E / Delta), the error on the noiseless measurements: Corollary I.6.
    amp_mse
        The largest stationary point, which is the limit of state evolution, Eq. (7).
    hard
        Whether AMP stops at a local minimum that is not the global one.
    """

    mutual_information: Broadcast
    mmse: Broadcast
    ymmse: Broadcast
    amp_mse: Broadcast
    hard: Broadcast


@dataclass(frozen=True)
class StationaryPoints:
    """The stationary points in order of increasing `E`. Minima and maxima alternate."""

    E: Array
    potential: Array
    is_minimum: Mask


def rs_potential(prior: AnyPrior, E: ArrayLike, alpha: ArrayLike, delta: ArrayLike) -> Broadcast:
    """i_RS(E; Delta) = psi(E; Delta) + I(alpha B / (Delta + E)): Eq. (5) of paper 2.

    Examples
    --------
    >>> rs_potential(Prior.binary(), [0, 1], alpha=0.5, delta=0.03).round(6)
    array([0.693081, 0.837897])
    """
    curves = curves_of(prior)
    error, rate, noise = arguments.broadcast(
        E=arguments.non_negative("E", E),
        alpha=arguments.positive("alpha", alpha),
        delta=arguments.positive("delta", delta),
    )
    load, log_error, log_delta = rate.ravel() * prior.B, logarithm(error), logarithm(noise)
    log_snr = np.log(load) - np.logaddexp(log_delta, log_error)
    potential = psi(load, log_error - log_delta) + curves.information(log_snr)
    return arguments.shaped(potential, error.shape)


def _solve(prior: AnyPrior, alpha: Array, delta: Array) -> FixedPoints:
    curves = curves_of(prior)
    log_load = logarithm(alpha) + np.log(prior.B)
    return fixed_points(curves, log_load, logarithm(delta), turns_at_load(curves, log_load))


def rs_solution(prior: AnyPrior, alpha: ArrayLike, delta: ArrayLike) -> RsSolution:
    """Minimise the RS potential over E: the right side of Eq. (8) of paper 2.

    All the stationary points are found as roots, so tiny errors keep their relative accuracy.

    Examples
    --------
    >>> s = rs_solution(Prior.binary(), alpha=0.5, delta=0.03)
    >>> print(f"{s.mutual_information:.7f} {s.mmse:.3e} {s.amp_mse:.4f} {s.hard}")
    0.6930806 7.056e-05 0.4056 True
    """
    rate, noise = arguments.broadcast(
        alpha=arguments.positive("alpha", alpha), delta=arguments.positive("delta", delta)
    )
    points = _solve(prior, rate, noise)
    first = points.found.argmax(axis=1)  # state evolution stops at the largest error
    amp_mse = np.exp(points.log_error[np.arange(rate.size), first])
    hard = points.height.argmin(axis=1) != first
    fields = (*points.at_global_minimum(logarithm(noise)), amp_mse, hard)
    return RsSolution(*(arguments.shaped(field, rate.shape) for field in fields))


def stationary_points(prior: AnyPrior, alpha: float, delta: float) -> StationaryPoints:
    """All stationary points of Eq. (5) at one (alpha, Delta). There can be more than three.

    Examples
    --------
    >>> stationary_points(Prior.binary(), 0.5, 0.03).is_minimum
    array([ True, False,  True])
    """
    rate = arguments.single("alpha", arguments.positive("alpha", alpha))
    noise = arguments.single("delta", arguments.positive("delta", delta))
    points = _solve(prior, np.array([rate]), np.array([noise]))
    fields = (points.log_error, points.potential, points.height)
    log_error, potential, height = (field[points.found][::-1] for field in fields)
    return StationaryPoints(np.exp(log_error), potential, np.isfinite(height))

"""State evolution: the error of AMP at each step, as L grows."""

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.bayes.channel.curves import curves_of
from csreplica.bayes.channel.quantities import logarithm
from csreplica.model.priors import AnyPrior


def state_evolution(
    prior: AnyPrior,
    alpha: ArrayLike,
    delta: ArrayLike,
    steps: int = 100,
    *,
    start: ArrayLike | None = None,
) -> Array:
    """Iterate E(t + 1) = mmse(alpha B / (Delta + E(t))): Eq. (7) of paper 2.

    Returns E(0), ..., E(steps) along the first axis. E(0) is `start`, by default the paper's
    v = E |S|^2, which is the error of the estimate 0. Near a threshold no fixed number of steps
    reaches the limit; `rs_solution(...).amp_mse` is that limit.

    Examples
    --------
    >>> state_evolution(Prior.binary(), alpha=1, delta=0.1, steps=3).round(4)
    array([1.    , 0.4795, 0.2757, 0.1528])
    """
    curves = curves_of(prior)
    steps = arguments.integer("steps", steps, 0)
    rate, noise, first = arguments.broadcast(
        alpha=arguments.positive("alpha", alpha),
        delta=arguments.non_negative("delta", delta),
        start=arguments.non_negative("start", prior.power if start is None else start),
    )
    limits.check("steps times points", steps * rate.size, limits.HISTORY)
    log_load = logarithm(rate) + np.log(prior.B)
    errors = np.empty((steps + 1, rate.size))
    errors[0] = first.ravel()
    for t in range(steps):
        variance = np.maximum(noise.ravel() + errors[t], np.finfo(float).smallest_subnormal)
        errors[t + 1] = np.exp(curves.log_mmse(log_load - np.log(variance))[0])
    return errors.reshape(steps + 1, *rate.shape)

"""Where the RS potential gains a minimum, loses one, or changes which is lowest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast, Indices
from csreplica.bayes.channel.curves import Curves, curves_of, logistic
from csreplica.bayes.channel.information import logarithm
from csreplica.bayes.theory.fixed_points import extrema, fixed_points, turns_at_load, turns_at_noise
from csreplica.model.priors import AnyPrior
from csreplica.roots import increasing_root

LOG_ZERO = -750.0  # its exponential rounds to zero


@dataclass(frozen=True)
class Thresholds:
    """Noise levels at a fixed alpha. All are inf if the potential always has one minimum.

    Attributes
    ----------
    delta_amp
        Below it there is one fixed point. It is 0 if a second persists however small the noise.
    delta_rs
        The least noise at which the global minimum jumps. It is 0 if it is too small for a double.
    delta_spinodal
        Above it there is one fixed point again.
    """

    delta_amp: Broadcast
    delta_rs: Broadcast
    delta_spinodal: Broadcast


@dataclass(frozen=True)
class AlphaThresholds:
    """Measurement rates at a fixed Delta. All are 0 if the potential always has one minimum.

    There is one fixed point above `alpha_amp` and below `alpha_spinodal`, and `alpha_rs` is the
    greatest rate at which the global minimum jumps.
    """

    alpha_amp: Broadcast
    alpha_rs: Broadcast
    alpha_spinodal: Broadcast


@dataclass(frozen=True)
class CriticalPoint:
    """Where the three thresholds meet, and the error there."""

    alpha: float
    delta: float
    mmse: float


def _first_jump(
    curves: Curves,
    turns: Array,
    levels: Array,
    setting: Callable[[Array, Indices], tuple[Array, Array]],
    growth: Callable[[Array, Array], Array],
) -> Array:
    """The least difficulty at which the global minimum jumps to a larger E, for each row.

    Difficulty is ln Delta or -ln load, and `levels` holds its value at the turns. `setting` maps it
    to (ln load, ln Delta). `growth(load, ln(E / Delta))` is the slope in it of a minimum's height.
    Each pair of turns parts the minima in two, and we solve for the two parts' best to be level.
    """
    row, pair = np.nonzero(np.isfinite(turns[:, 1::2]))

    def lead(difficulty: Array, which: Indices) -> tuple[Array, Array]:
        log_load, log_delta = setting(difficulty, row[which])
        points = fixed_points(curves, log_load, log_delta, turns[row[which]])
        slopes = growth(np.exp(log_load)[:, None], points.log_error - log_delta[:, None])
        accurate = np.arange(slopes.shape[1]) > 2 * pair[which, None]
        good, bad = (np.where(side, points.height, np.inf) for side in (accurate, ~accurate))
        each = np.arange(which.size)
        slope = slopes[each, good.argmin(axis=1)] - slopes[each, bad.argmin(axis=1)]
        return good.min(axis=1) - bad.min(axis=1), slope

    low, high = (bound[row] for bound in _window(turns, levels))
    start = np.maximum((low + high) / 2, high - 1)
    jumps = np.full(len(turns), np.inf)
    np.minimum.at(jumps, row, increasing_root(lead, start, low, high, tolerance=1e-12))
    return jumps


def _window(turns: Array, levels: Array) -> tuple[Array, Array]:
    """The range of difficulty with more than one fixed point; (inf, inf) if there is none."""
    exists = np.isfinite(turns)
    low = levels.min(axis=1, where=exists, initial=np.inf)
    return low, np.maximum(low, levels.max(axis=1, where=exists, initial=-np.inf))


def _log_mmse_at(curves: Curves, turns: Array) -> tuple[Array, Array]:
    x = np.where(np.isfinite(turns), turns, 0)
    return x, curves.log_mmse(x.ravel())[0].reshape(x.shape)


def thresholds(prior: AnyPrior, alpha: ArrayLike) -> Thresholds:
    """Delta_AMP and Delta_RS of paper 2, at each measurement rate `alpha`.

    Examples
    --------
    >>> from csreplica.bayes import Prior
    >>> found = thresholds(Prior.binary(), [0.4, 0.5, 0.7])
    >>> found.delta_amp.round(6), found.delta_rs.round(6)
    (array([0.      , 0.013247,      inf]), array([0.025406, 0.049282,      inf]))
    """
    curves, rate = curves_of(prior), arguments.positive("alpha", alpha)
    log_load = logarithm(rate) + np.log(prior.B)
    turns = turns_at_load(curves, log_load)
    x, log_mmse = _log_mmse_at(curves, turns)
    log_noise = log_load[:, None] - x  # ln(Delta + E)
    share = logarithm(-np.expm1(np.minimum(log_mmse - log_noise, 0))).reshape(x.shape)
    levels = np.maximum(log_noise + share, LOG_ZERO)
    jump = _first_jump(
        curves,
        turns,
        levels,
        lambda log_delta, row: (log_load[row], log_delta),
        lambda load, log_ratio: -load / 2 * logistic(log_ratio),
    )
    low, high = _window(turns, levels)
    return Thresholds(*(arguments.shaped(np.exp(d), rate.shape) for d in (low, jump, high)))


def alpha_thresholds(prior: AnyPrior, delta: ArrayLike) -> AlphaThresholds:
    """The thresholds as measurement rates, at each noise variance `delta`, which may be 0.

    Examples
    --------
    >>> from csreplica.bayes import Prior
    >>> found = alpha_thresholds(Prior.binary(), 0.05)
    >>> round(found.alpha_amp, 6), round(found.alpha_rs, 6)
    (0.563004, 0.50272)
    """
    curves, noise = curves_of(prior), arguments.non_negative("delta", delta)
    noisy = noise.ravel() > 0
    log_delta = np.maximum(logarithm(noise), 2 * LOG_ZERO)
    turns = turns_at_noise(curves, log_delta)
    x, log_mmse = _log_mmse_at(curves, turns)
    levels = -x - np.logaddexp(log_delta[:, None], log_mmse)
    low, high = _window(turns, levels)
    # Without noise, one real measurement determines a discrete signal: any positive rate will do.
    jump = np.full(noise.size, np.inf)
    jump[noisy] = _first_jump(
        curves,
        turns[noisy],
        levels[noisy],
        lambda difficulty, row: (-difficulty, log_delta[noisy][row]),
        lambda load, log_ratio: -load / 2 * np.logaddexp(0, log_ratio),
    )
    rates = (np.exp(-d) / prior.B for d in (low, jump, np.where(noisy, high, np.inf)))
    return AlphaThresholds(*(arguments.shaped(rate, noise.shape) for rate in rates))


def noiseless_alpha_amp(prior: AnyPrior) -> float:
    """The rate above which state evolution reaches zero error at Delta = 0: sup of g mmse(g) / B.

    Examples
    --------
    >>> from csreplica.bayes import Prior
    >>> round(noiseless_alpha_amp(Prior.binary()), 8)
    0.47951597
    """
    if np.isinf(curves_of(prior).equivocation(np.zeros(1))).all():
        return 1.0  # a continuous signal needs as many equations as unknowns
    return float(alpha_thresholds(prior, 0).alpha_amp)


def critical_point(prior: AnyPrior) -> CriticalPoint:
    """The greatest alpha with a transition: the maximum over g of -g^2 mmse'(g) / B.

    A Gaussian prior and a single atom have no transition, and are refused.

    Examples
    --------
    >>> from csreplica.bayes import Prior
    >>> point = critical_point(Prior.binary())
    >>> round(point.alpha, 8), round(point.delta, 8)
    (0.67785916, 0.10163112)
    """
    curves = curves_of(prior)
    x = extrema(curves)
    if x.size == 0:
        raise ValueError(f"prior must have two or more atoms to have a transition, got {prior}")
    log_mmse, slope, _ = curves.log_mmse(x)
    loads = -slope * np.exp(x + log_mmse)
    top = loads.argmax()
    mmse = float(np.exp(log_mmse[top]))
    return CriticalPoint(float(loads[top] / prior.B), float(mmse * (-slope[top] - 1)), mmse)

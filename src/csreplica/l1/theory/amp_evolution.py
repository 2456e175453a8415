"""State evolution: the error of `amp` at each step, as N grows."""

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Broadcast, Indices
from csreplica.l1.theory.boundary import MAX_TAU, critical_point
from csreplica.l1.theory.site_moments import Sites
from csreplica.model.parameters import checked_alpha, checked_gamma, checked_rho
from csreplica.roots import increasing_root

# Below this noise level the box's far side is out of reach, so the ratio no longer changes.
SMALLEST_NOISE = 1e-4
MAX_SLOPE = 1e3


def error_ratio(mse: Array, alpha: Array, rho: Array, gamma: Array) -> Array:
    """The error after a step divided by the error before it, for flat, checked arrays.

    The denoiser sees x0 + s t - tau s - mu r, where an entry of the mean row r is a standard normal
    plus b = |gamma| sqrt(alpha). With mu = m s, that is the site of Eq. (18) with noise
    s sqrt(1 + m^2). By Stein's lemma the mean row is met when m * inside + b * deficit / s = 0.
    """
    tau, _ = critical_point(rho, np.zeros_like(rho))
    s, b = np.maximum(np.sqrt(mse / alpha), SMALLEST_NOISE), abs(gamma) * np.sqrt(alpha)

    def sites(m: Array, which: Indices) -> tuple[Sites, Array]:
        stretch = np.hypot(1, m)
        theta = ((tau[which] + m * b[which]) / stretch).clip(-MAX_TAU, MAX_TAU)
        return Sites(theta, 1 / (s[which] * stretch), rho[which], gamma[which]), stretch

    def mean_row(m: Array, which: Indices) -> tuple[Array, Array]:
        site, stretch = sites(m, which)
        value = m * site.inside + b[which] * stretch * site.deficit
        # The slope is the mean of r^2 over the free entries, by Stein's lemma again.
        inside_slope, _ = site.slopes_in_tau()
        bend = site.average(
            site.tau * site.zero.density_low - (site.tau + site.width) * site.zero.density_high,
            (site.tau - site.width) * site.one.density_high - site.tau * site.one.density_low,
        )
        lean = m / stretch
        slope = (1 + b[which] ** 2) * site.inside + 2 * b[which] * lean * inside_slope
        return value, slope + lean**2 * bend

    m = increasing_root(mean_row, np.zeros_like(s), -MAX_SLOPE, MAX_SLOPE, tolerance=1e-11)
    site, stretch = sites(m, np.arange(m.size))
    # Where the error underflows, rounding can leave it just below zero.
    return np.asarray(stretch**2 * abs(site.square) / alpha)


def amp_error_ratio(
    mse: ArrayLike, alpha: ArrayLike, rho: ArrayLike, gamma: ArrayLike = 0.0
) -> Broadcast:
    """The factor by which one step of `amp` multiplies the mean squared error `mse`.

    It is largest at ``mse = 0``, and there it is below 1 exactly when Eq. (27) holds.

    Examples
    --------
    >>> round(amp_error_ratio(0, alpha=0.625, rho=0.7), 6)
    0.8
    """
    point = arguments.broadcast(
        mse=arguments.between("mse", mse, 0, 1),
        alpha=checked_alpha(alpha),
        rho=checked_rho(rho),
        gamma=checked_gamma(gamma),
    )
    return arguments.shaped(error_ratio(*(array.ravel() for array in point)), point[0].shape)


def amp_state_evolution(
    alpha: ArrayLike, rho: ArrayLike, gamma: ArrayLike = 0.0, *, steps: int = 100
) -> Array:
    """The mean squared error of `amp` at its start and after each of `steps` steps.

    The steps run along the result's last axis; the other axes are those of the arguments.

    Examples
    --------
    >>> amp_state_evolution(0.45, rho=0.9, gamma=10, steps=2).round(3)
    array([0.09 , 0.047, 0.027])
    """
    steps = arguments.integer("steps", steps, 0)
    point = arguments.broadcast(
        alpha=checked_alpha(alpha), rho=checked_rho(rho), gamma=checked_gamma(gamma)
    )
    alpha, rho, gamma = (array.ravel() for array in point)
    limits.check("steps times points", steps * alpha.size, limits.HISTORY)
    errors = [rho * (1 - rho)]
    for _ in range(steps):
        errors.append(errors[-1] * error_ratio(errors[-1], alpha, rho, gamma))
    return np.stack(errors, axis=-1).reshape(*point[0].shape, steps + 1)

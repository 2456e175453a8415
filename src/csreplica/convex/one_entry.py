"""For a separable penalty, each entry of the minimiser behaves as a problem of its own:

    x = prox(x0 - gamma^2 m + sigma h),        h standard normal,

where prox(v) minimises tau R(x) + (x - v)^2 / 2. With e = x - x0 and <.> for the mean over entries,

    m = <e>,    alpha sigma^2 = <e^2> + gamma^2 m^2 + Delta,    weight = tau (alpha - <prox'>).

These are Eqs. (19)-(26) for any penalty and signal. Our prox is piecewise linear and our signal is
a mixture of Gaussians, so each mean is a sum of truncated normal moments. A `part` is one row
(share, mean, variance, a, b, c, low, high): a Gaussian of the signal, under one penalty.
"""

import math

import numpy as np
from numba import njit

from csreplica.arguments import Array

compiled = njit(cache=True, error_model="numpy")

FAR = 100.0  # ln sigma and ln tau are sought within this of 0
NARROW = 1e-3
MAX_STEPS = 400


@compiled
def normal_moments(low: float, high: float) -> tuple[float, float, float]:
    """The integrals of 1, z and z^2 against the normal density, from `low` to `high`."""
    low, high = max(low, -40.0), min(high, 40.0)
    if not high > low:
        return 0.0, 0.0, 0.0
    middle, half, scale = (low + high) / 2, (high - low) / 2, 1 / math.sqrt(2 * math.pi)
    if half < NARROW:  # two-point Gauss rule, since the differences below would cancel
        u, v = middle - half / math.sqrt(3), middle + half / math.sqrt(3)
        p, q = half * scale * math.exp(-u * u / 2), half * scale * math.exp(-v * v / 2)
        return p + q, p * u + q * v, p * u * u + q * v * v
    side = math.sqrt(0.5) if middle > 0 else -math.sqrt(0.5)  # subtract the small tails
    mass = abs(math.erfc(side * low) - math.erfc(side * high)) / 2
    p, q = scale * math.exp(-low * low / 2), scale * math.exp(-high * high / 2)
    return mass, p - q, mass + low * p - high * q


@compiled
def means(
    parts: Array, sigma: float, tau: float, shift: float
) -> tuple[float, float, float, float]:
    """<e>, <e^2>, <prox'> and <R(x)>, for x = prox(x0 + shift + sigma h)."""
    error = square = response = value = 0.0
    for k in range(len(parts)):
        share, mean, variance, a, b, c, low, high = parts[k]
        spread, slope = math.sqrt(sigma**2 + variance), 1 / (1 + tau * c)
        # Given v = mean + shift + spread z, x0 is normal about mean + z variance / spread.
        square += share * variance * (sigma / spread) ** 2
        middle, start = min(max(0.0, low), high), -math.inf
        # As v rises, x rests at low, rises to the kink, rests there, rises, and rests at high.
        for piece in range(5):
            side = -1.0 if piece < 2 else 1.0
            level = low if piece == 0 else middle if piece < 3 else high
            push = tau * (b + side * a)
            end = math.inf if piece == 4 else (level * (1 + tau * c) + push - mean - shift) / spread
            mass, first, second = normal_moments(start, end)
            start = end
            if mass == 0:
                continue
            if piece % 2:
                offset, rate = slope * (shift - push - tau * c * mean), slope * spread
                tilt = sigma**2 / spread - tau * c * rate
                response += share * slope * mass
            else:
                offset, rate, tilt = level - mean, 0.0, -variance / spread
                side = math.copysign(1.0, level)
            error += share * (offset * mass + tilt * first)
            square += share * (offset**2 * mass + 2 * offset * tilt * first + tilt**2 * second)
            x = mean + offset
            value += share * (b + side * a) * (x * mass + rate * first)
            value += share * c / 2 * (x**2 * mass + 2 * x * rate * first + rate**2 * second)
    return error, square, response, value


@compiled
def new_search(step: float) -> Array:
    """A search for the root of a rising function: its bracket, last point and value, and step."""
    return np.array([-math.inf, math.inf, math.nan, math.nan, step, math.inf, math.inf])


@compiled
def next_guess(search: Array, x: float, value: float, limit: float) -> float:
    """The secant's guess if that is safe, or else a halving or a doubling; x itself at the root."""
    below, above, last, last_value, step, recent, older = search
    below, above = (x, above) if value < 0 else (below, x)
    guess = x - value * (x - last) / (value - last_value)
    if abs(guess - x) < 1e-13 * (1 + abs(x)) and abs(value) > 1e-9:
        guess = math.nan  # a huge last value, and not a root
    if above - below < math.inf:
        if not (below <= guess <= above and 2 * abs(guess - x) <= older):
            guess = (below + above) / 2
    else:
        if not (0 <= (x - guess) * math.copysign(1.0, value) <= step):
            guess = x - math.copysign(step, value)
        step = 4 * step
    guess = min(max(guess, -limit), limit)
    search[0], search[1], search[2], search[3] = below, above, x, value
    search[4], search[5], search[6] = step, abs(guess - x), recent
    return x if value == 0 or abs(guess - x) < 1e-14 * (1 + abs(x)) else guess


@compiled
def balanced(
    parts: Array, gamma: float, sigma: float, tau: float, u: float
) -> tuple[float, float, float, float, float]:
    """`means` at the shift -sigma u that makes m = <e>, and that u. The search starts at `u`."""
    search = new_search(1.0)
    for _ in range(MAX_STEPS):
        error, square, response, value = means(parts, sigma, tau, -sigma * u)
        excess = (u - gamma**2 * error / sigma) / (1 + gamma**2)
        if math.isnan(search[2]):  # the slope is known, so the first guess can be Newton's
            search[2], search[3] = u + 1, excess + (1 + gamma**2 * response) / (1 + gamma**2)
        guess = next_guess(search, u, excess, 1e100)
        if guess == u:
            break
        u = guess
    return error, square, response, value, u


@compiled
def saddle(parts: Array, alpha: float, gamma: float, delta: float, weight: float) -> Array:
    """sigma, tau, m, <e^2>, the objective, and what is left of the last equation.

    Solving that equation for tau at a fixed sigma can find false roots. So we use the derivative of
    the saddle itself, which agrees with it at the solution and rises with tau.
    """
    outer, log_sigma, log_ratio, u = new_search(1.0), 0.0, 0.0, 0.0
    for _ in range(MAX_STEPS):
        inner, sigma = new_search(min(max(outer[5], 1e-6), 1.0)), math.exp(log_sigma)
        for _ in range(MAX_STEPS):
            tau = sigma * math.exp(log_ratio)
            error, square, response, value, u = balanced(parts, gamma, sigma, tau, u)
            power = (square + delta) / sigma**2 + ((u / gamma) ** 2 if gamma else 0.0)
            rising = math.log((alpha + power) / 2) - math.log(response + weight / tau)
            guess = next_guess(inner, log_ratio, rising, FAR)
            if guess == log_ratio:
                break
            log_ratio = guess
        guess = next_guess(outer, log_sigma, math.log(alpha / power), FAR)
        if guess == log_sigma:
            break
        log_sigma = guess
    left = (alpha - response - weight / tau) / alpha if abs(log_sigma) < FAR else math.nan
    return np.array([sigma, tau, error, square, value + weight * (sigma / tau) ** 2 / 2, left])


@compiled
def escape(parts: Array, tau: float, shift: float) -> tuple[float, float, float]:
    """The mean squared distance of h + shift from tau times R's slopes at the signal.

    Also half of its derivatives in tau and in the shift.
    """
    square = by_tau = by_shift = 0.0
    for k in range(len(parts)):
        share, mean, variance, a, b, c, low, high = parts[k]
        if variance > 0:  # R is smooth at almost every such entry
            spread = math.sqrt(variance)
            sign, (_, tail, _) = (
                math.erf(mean / spread / math.sqrt(2)),
                normal_moments(-mean / spread, math.inf),
            )
            slope, smooth = a * sign + b + c * mean, b + c * mean
            power = (
                a**2 + smooth**2 + c**2 * variance + 2 * a * (smooth * sign + 2 * c * spread * tail)
            )
            square += share * (1 + shift**2 - 2 * shift * tau * slope + tau**2 * power)
            by_tau += share * (tau * power - shift * slope)
            by_shift += share * (shift - tau * slope)
            continue
        for side in (-1.0, 1.0):
            if mean != (high if side > 0 else low):
                slope = b + c * mean + a * (side if mean == 0 else math.copysign(1.0, mean))
                edge = side * (tau * slope - shift)
                mass, first, second = normal_moments(edge, math.inf)
                square += share * (second - 2 * edge * first + edge**2 * mass)
                by_tau -= share * side * slope * (first - edge * mass)
                by_shift += share * side * (first - edge * mass)
    return square, by_tau, by_shift


@compiled
def boundary(parts: Array, gamma: float) -> float:
    """The least of `escape` + shift^2 / gamma^2: the least alpha that recovers the signal."""
    for k in range(len(parts)):
        share, mean, variance, _, _, _, low, high = parts[k]
        if share > 0 and (not low <= mean <= high or (variance > 0 and min(-low, high) < math.inf)):
            return math.inf
    outer, log_tau, shift = new_search(1.0), 0.0, 0.0
    for _ in range(MAX_STEPS):
        inner = new_search(1.0)
        for _ in range(MAX_STEPS):
            square, by_tau, by_shift = escape(parts, math.exp(log_tau), shift)
            guess = next_guess(inner, shift, (shift + gamma**2 * by_shift) / (1 + gamma**2), 1e100)
            if guess == shift:
                break
            shift = guess
        guess = next_guess(outer, log_tau, by_tau, FAR)
        if guess == log_tau:
            break
        log_tau = guess
    return square + ((shift / gamma) ** 2 if gamma else 0.0)


@compiled
def saddles(parts: Array, points: Array) -> Array:
    """`saddle` for each row (alpha, gamma, delta, weight) of `points`."""
    found = np.empty((len(points), 6))
    for i in range(len(points)):
        found[i] = saddle(parts, points[i, 0], points[i, 1], points[i, 2], points[i, 3])
    return found

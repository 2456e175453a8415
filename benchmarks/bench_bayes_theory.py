"""Paper 2's thresholds and phase diagram, against adaptive quadrature and scalar searches."""

import math

import numpy as np
from harness import Row, timed
from scipy import integrate, optimize

from csreplica import bayes
from csreplica.bayes.channel.curves import build_curves

HALVINGS = 20  # of a bracket of width 0.06, which leaves about five digits


def normal_mean(function):
    integral, _ = integrate.quad(lambda z: function(z) * math.exp(-z * z / 2), -10, 10)
    return integral / math.sqrt(2 * math.pi)


def mmse(snr):
    return normal_mean(lambda z: 1 - math.tanh(snr + math.sqrt(snr) * z))


def potential(error, alpha, delta):
    snr = alpha / (delta + error)
    lost = normal_mean(lambda z: math.log1p(math.exp(-2 * (snr + math.sqrt(snr) * z))))
    return alpha / 2 * (math.log1p(error / delta) - error / (error + delta)) + math.log(2) - lost


def settle(error, alpha, delta):
    while abs((following := mmse(alpha / (delta + error))) - error) > 1e-10:
        error = following
    return following


def bisect(is_past):
    low, high = 0.0, 0.06
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return (low + high) / 2


def thresholds_by_bisection(alpha):
    def height(start, delta):
        return potential(settle(start, alpha, delta), alpha, delta)

    return (
        bisect(lambda delta: settle(1, alpha, delta) - settle(0, alpha, delta) > 1e-3),
        bisect(lambda delta: height(1, delta) < height(0, delta) - 1e-12),
    )


def one_root(alpha, delta):
    """One stationary point, which need not be the global minimum: less than we compute."""
    error = optimize.brentq(lambda error: error - mmse(alpha / (delta + error)), 0, 1)
    return potential(error, alpha, delta)


def from_scratch(function, *args):
    build_curves.cache_clear()  # so that our time includes tabulating the prior
    return function(bayes.Prior.binary(), *args)


def rows():
    ours, found = timed(from_scratch, bayes.thresholds, 0.5, repeat=10)
    theirs, pair = timed(thresholds_by_bisection, 0.5)
    np.testing.assert_allclose(pair, [found.delta_amp, found.delta_rs], rtol=1e-4)
    peer = "bisection on state evolution with `quad`, to five digits"
    yield Row("Two thresholds, new prior", peer, ours, theirs, 100)
    ours, _ = timed(bayes.thresholds, bayes.Prior.binary(), 0.5, repeat=10)
    yield Row("Two thresholds, prior already tabulated", peer, ours, theirs, 100)

    alpha, delta = np.meshgrid(np.linspace(0.2, 1, 200), np.linspace(0.005, 0.2, 200))
    ours, solution = timed(from_scratch, bayes.rs_solution, alpha, delta, repeat=3)
    sample = np.random.default_rng(0).choice(alpha.size, 500, replace=False)
    theirs, values = timed(np.vectorize(one_root), alpha.flat[sample], delta.flat[sample])
    single = delta.flat[sample] > 0.11  # above the critical point there is one root
    expected = solution.mutual_information.flat[sample]
    np.testing.assert_allclose(values[single], expected[single], atol=1e-7)
    peer = f"one `brentq` with `quad` a point, scaled from {sample.size}"
    yield Row("RS solution, 200 x 200 points", peer, ours, theirs * alpha.size / sample.size, 50)

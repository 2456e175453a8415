"""Priors and the Gaussian channel, against high-precision quadrature and exact identities."""

import itertools
from dataclasses import astuple

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from csreplica import bayes
from csreplica.bayes import Prior

AWKWARD = {
    "skewed": ([-1, 0.5, 3], [0.6, 0.39, 0.01], 7),
    "skewed, far tail": ([-1, 0.5, 3], [0.6, 0.39, 0.01], 800),
    "shifted": ([1e9, 1e9 + 1], [0.2, 0.8], 30),
    "tiny": ([0, 1e-40], [0.2, 0.8], 1e81),
    "two scales": ([0, 1e-6, 1e3], [0.3, 0.3, 0.4], 2e13),
    "rare": ([0, 1], [1 - 2.0**-40, 2.0**-40], 60),
    "rare and far": ([-1, 1, 50], [0.5, 0.5 - 2.0**-30, 2.0**-30], 0.02),
    "faint": ([0, 1], [0.9, 0.1], 1e-10),
}


def precise_channel(atoms, weights, snr):
    """The mmse and H(S | Y) from their definitions, by Gauss's rule in 40-digit arithmetic."""
    nodes, node_weights = np.polynomial.legendre.leggauss(12)
    with mpmath.workdps(40):
        centres = [(mpmath.mpf(a) - atoms[0]) * mpmath.sqrt(snr) for a in atoms]
        gap = float(min(np.diff(centres)))
        width = min(1, 4 / gap)
        middles = [(a + b) / 2 for a, b in itertools.pairwise(centres) if b - a < 100]
        places = middles if gap > 30 else centres + middles
        reach = int(min(10, 80 / gap) / width)
        cells = {int(x / width) + k for x in places for k in range(-reach, reach + 1)}
        error = entropy = 0
        for cell, (node, weight) in itertools.product(cells, zip(nodes, node_weights, strict=True)):
            y = (cell + (1 + mpmath.mpf(node)) / 2) * width
            joint = [p * mpmath.npdf(y, c) for p, c in zip(weights, centres, strict=True)]
            pairs = itertools.combinations(zip(joint, centres, strict=True), 2)
            error += weight * sum(u * v * (a - b) ** 2 for (u, a), (v, b) in pairs) / sum(joint)
            for k, own in enumerate(joint):
                entropy += weight * own * mpmath.log1p(sum(joint[:k] + joint[k + 1 :]) / own)
        return float(error * width / 2 / snr), float(entropy * width / 2)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_priors_against_high_precision(name):
    atoms, weights, snr = AWKWARD[name]
    prior, (mmse, equivocation) = Prior(atoms, weights), precise_channel(atoms, weights, snr)
    assert_allclose(bayes.channel_mmse(prior, snr), mmse, rtol=1e-11)
    assert_allclose(bayes.channel_equivocation(prior, snr), equivocation, rtol=1e-11)
    information = bayes.channel_information(prior, snr)
    assert_allclose(information, prior.entropy - equivocation, atol=1e-12 * prior.entropy)


def test_values_that_fixed_rules_and_quad_miss():
    assert_allclose(
        bayes.channel_mmse(Prior.binary(), [10, 100]), [2.411315e-3, 2.388383e-23], 1e-6
    )
    assert bayes.channel_information(Prior.binary(), 1e4) == np.log(2)


@pytest.mark.parametrize("prior", [Prior.pam(8), Prior.bernoulli(1e-30), Prior.one_hot(1024)])
def test_limits_and_the_area_rule(prior):
    snr = [0, 1e-30, 1e300]
    assert_allclose(bayes.channel_mmse(prior, snr), [prior.variance] * 2 + [0], rtol=1e-12)
    expected = [0, 1e-30 * prior.variance / 2, prior.entropy]
    assert_allclose(bayes.channel_information(prior, snr), expected, rtol=1e-12)
    assert bayes.channel_error(prior) < 1e-12


def test_a_finely_discretised_gaussian_has_the_gaussian_mmse():
    atoms = np.linspace(-8, 8, 65)
    weights = np.exp(-(atoms**2) / 2)
    snr = np.array([0.1, 1, 5])
    assert_allclose(
        bayes.channel_mmse(Prior(atoms, weights / weights.sum()), snr), 1 / (1 + snr), 1e-11
    )


SQUARE = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
SNR = np.geomspace(1e-3, 400, 25)


def test_independent_entries_and_atoms_on_a_line_are_exact():
    binary = bayes.channel_mmse(Prior.binary(), SNR)
    wide = 25 * bayes.channel_mmse(Prior.binary(), 25 * SNR)
    assert_allclose(
        bayes.channel_mmse(Prior(SQUARE * [1, 5], [0.25] * 4), SNR), binary + wide, 1e-11
    )
    line = Prior([[2.4, 0.2], [3.6, 1.8]], [0.5, 0.5])
    assert_allclose(bayes.channel_mmse(line, SNR), binary, rtol=1e-11)


@pytest.mark.parametrize(
    ("prior", "twin"),
    [
        (Prior(SQUARE @ [[0.6, 0.8], [-0.8, 0.6]], [0.25] * 4), Prior(SQUARE, [0.25] * 4)),
        (Prior(np.eye(4), [0.25, 0.25, 0.25 + 1e-10, 0.25 - 1e-10]), Prior.one_hot(4)),
    ],
)
def test_general_vector_priors_are_within_their_reported_error(prior, twin):
    error = bayes.channel_error(prior)
    assert 1e-12 < error < 1e-3
    for function in (bayes.channel_mmse, bayes.channel_information):
        assert_allclose(function(prior, SNR), function(twin, SNR), rtol=4 * error)
    assert_allclose(bayes.critical_point(prior).alpha, bayes.critical_point(twin).alpha, 20 * error)


def test_repeated_atoms_and_zero_weights():
    prior = Prior([0.0, 1, -0.0, 7], [0.25, 0.5, 0.25, 0])
    assert prior == Prior.bernoulli(0.5)
    assert hash(prior) == hash(Prior.bernoulli(0.5))
    with pytest.raises(ValueError, match="read-only"):
        prior.atoms[0] = 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Prior([0, 1], [-0.1, 1.1]), "weights must be non-negative.* -0.1"),
        (lambda: Prior([0, 1], [0.5, 0.6]), "weights must sum to 1, got a sum of 1.1"),
        (lambda: Prior([0, np.nan], [0.5, 0.5]), "atoms .* got nan"),
        (lambda: Prior([0, 1], [1]), "weights must have shape"),
        (lambda: Prior([], []), "atoms must have shape"),
        (lambda: Prior.bernoulli(2), "rho"),
        (lambda: Prior.one_hot(10**6), "B must be an integer"),
        (lambda: bayes.channel_mmse(Prior.binary(), -1), "snr must be non-negative"),
        (lambda: bayes.channel_mmse([0, 1], 1), "prior must be a Prior"),
        (lambda: bayes.channel_mmse(Prior.bernoulli(1e-200), 1), "weights must be 0 or at least"),
        (lambda: bayes.rs_solution(Prior.binary(), 0.5, -1), "delta must be positive"),
        (lambda: bayes.thresholds(Prior.binary(), np.nan), "alpha must be positive"),
        (lambda: bayes.critical_point(bayes.GaussianPrior()), "two or more atoms"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_rotation_moves_no_threshold_by_one_percent_or_it_is_refused():
    rng = np.random.default_rng(0)
    atoms, rotation = rng.normal(size=(16, 8)), np.linalg.qr(rng.normal(size=(8, 8))).Q
    priors = [Prior(points, np.full(16, 1 / 16)) for points in (atoms, atoms @ rotation)]
    first, second = (astuple(bayes.thresholds(prior, [0.26, 0.28, 0.3])) for prior in priors)
    assert np.isfinite(np.log(first)).all()
    assert_allclose(first, second, rtol=0.01)
    near_zero = 1.001 * bayes.noiseless_alpha_amp(priors[0])  # of delta_amp
    with pytest.raises(ValueError, match=r"at alpha = 0\.2\d+ cannot be found to 1%"):
        bayes.thresholds(priors[0], [0.28, near_zero])


def test_thresholds_of_the_general_rule_meet_an_exact_rule():
    exact = Prior.one_hot(8)
    bent = Prior(exact.atoms * np.linspace(1, 1 + 1e-9, 8), exact.weights)
    assert bayes.channel_error(bent) > 1e-6
    found, expected = (astuple(bayes.alpha_thresholds(prior, 0.02)) for prior in (bent, exact))
    assert_allclose(found, expected, rtol=0.01)
    assert min(expected) > 0

"""The RS potential and its thresholds: known traps, identities, and brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from csreplica import bayes
from csreplica.bayes import Prior

BINARY = Prior.binary()
SPLIT = Prior([-1.1, -0.9, 0.9, 1.1], [0.25] * 4)
HARD_PRIORS = [
    SPLIT,
    Prior.pam(8),
    Prior.bernoulli(1e-9),
    Prior([-1, 1, 50], [0.5, 0.5 - 1e-6, 1e-6]),
    Prior([0, 1e-4, 1, 100], [0.3, 0.3, 0.3, 0.1]),
    Prior.one_hot(64),
]


def test_the_global_minimum_is_not_where_state_evolution_stops():
    solution = bayes.rs_solution(BINARY, 0.5, 0.03)
    assert_allclose(solution.mutual_information, 0.6930806, atol=1e-7)
    assert_allclose([solution.mmse, solution.amp_mse], [7.056e-5, 0.4056], rtol=2e-4)


def test_minima_at_tiny_errors():
    assert_allclose(bayes.rs_solution(BINARY, 0.3, 1e-6).mutual_information, np.log(2), 1e-14)
    assert_allclose(bayes.rs_solution(BINARY, 1, 0.01).mmse, 2.388383471e-23, rtol=1e-9)


def test_thresholds_that_iteration_and_scans_miss():
    assert_allclose(bayes.thresholds(BINARY, 0.5).delta_amp, 0.0132467765, rtol=1e-8)
    assert_allclose(bayes.thresholds(BINARY, 0.05).delta_rs, 8.866e-13, rtol=1e-4)
    narrow = bayes.thresholds(BINARY, 0.675)
    assert_allclose([narrow.delta_amp, narrow.delta_spinodal], [0.100670, 0.100759], atol=1e-6)


def test_thresholds_meet_at_the_critical_point():
    point = bayes.critical_point(BINARY)
    found = bayes.thresholds(BINARY, point.alpha * (1 - np.array([1e-7, 1e-10, 1e-13, -1e-10])))
    assert_allclose(found.delta_rs, [point.delta] * 3 + [np.inf], rtol=1e-6)


def test_five_stationary_points():
    points = bayes.stationary_points(SPLIT, 0.4, 1e-4)
    assert points.is_minimum.tolist() == [True, False, True, False, True]
    assert_allclose(bayes.channel_mmse(SPLIT, 0.4 / (1e-4 + points.E)), points.E, rtol=1e-11)


def test_the_matrix_has_variance_one_over_l():
    assert_allclose(bayes.rs_solution(Prior.one_hot(4), 0.3, 0.05).mmse, 0.001419, atol=1e-6)


def test_state_evolution_starts_from_the_power():
    assert_allclose(bayes.state_evolution(Prior.bernoulli(0.5), 0.5, 0.03, 1), [0.5, 0.2014], 1e-4)


def test_noiseless_state_evolution_changes_at_the_noiseless_threshold():
    rates = bayes.noiseless_alpha_amp(BINARY) * np.array([0.999, 1.001])
    stuck, solved = bayes.state_evolution(BINARY, rates, 0, 1000)[-1]
    assert stuck > 0.1
    assert solved == 0


@pytest.mark.parametrize(("B", "rates"), [(4, [1.5415, 1.6279]), (256, [1.3997, 1.9757])])
def test_superposition_codes(B, rates):
    found = bayes.alpha_thresholds(Prior.one_hot(B), 1 / 15)
    assert_allclose(np.log2(B) / B / np.array([found.alpha_amp, found.alpha_rs]), rates, atol=1e-4)


@pytest.mark.parametrize("scale", [1e-60, 0.5, 1e60])
def test_shifting_and_scaling_the_atoms(scale):
    moved = bayes.thresholds(Prior(scale * np.array([6, 8]), [0.5, 0.5]), [0.1, 0.5])
    plain = bayes.thresholds(BINARY, [0.1, 0.5])
    assert_allclose(moved.delta_rs, scale**2 * plain.delta_rs, rtol=1e-10)
    assert_allclose(moved.delta_amp, scale**2 * plain.delta_amp, rtol=1e-10)


def test_gaussian_prior_gives_the_marchenko_pastur_log_determinant():
    alpha, delta = np.array([[0.3], [0.7], [2.0]]), np.array([1e-3, 0.1, 10])
    angle = (np.arange(400) + 0.5) * np.pi / 400
    eigenvalue = 1 + alpha + 2 * np.sqrt(alpha) * np.cos(angle)
    density = 2 * alpha * np.sin(angle) ** 2 / eigenvalue
    expected = (density[..., None] * np.log1p(eigenvalue[..., None] / delta)).mean(axis=1) / 2
    found = bayes.rs_solution(bayes.GaussianPrior(), alpha, delta)
    assert_allclose(found.mutual_information, expected, rtol=1e-12)
    assert bayes.thresholds(bayes.GaussianPrior(), 0.5).delta_rs == np.inf


def test_a_single_atom_carries_no_information():
    prior = Prior.bernoulli(1)
    assert bayes.rs_solution(prior, 0.5, 0.1) == bayes.RsSolution(0, 0, 0, 0, False)
    assert bayes.thresholds(prior, 0.5).delta_amp == np.inf
    assert bayes.noiseless_alpha_amp(prior) == 0


@pytest.mark.parametrize("prior", HARD_PRIORS)
def test_no_grid_point_is_lower_and_none_reveals_another_root(prior):
    rng = np.random.default_rng(0)
    alphas = bayes.critical_point(prior).alpha * rng.uniform(0.05, 1.2, 15)
    errors = prior.variance * np.append(0, np.geomspace(1e-25, 1.01, 4000))
    for alpha, delta in zip(alphas, prior.variance * 10 ** rng.uniform(-14, 0, 15), strict=True):
        lowest = bayes.rs_potential(prior, errors, alpha, delta).min()
        found = bayes.rs_solution(prior, alpha, delta).mutual_information
        assert lowest * (1 - 1e-4) <= found <= lowest * (1 + 1e-12)
        above = errors > bayes.channel_mmse(prior, alpha * prior.B / (delta + errors))
        assert np.diff(above).sum() == bayes.stationary_points(prior, alpha, delta).E.size


@pytest.mark.parametrize("prior", HARD_PRIORS)
def test_the_minimum_jumps_at_the_thresholds(prior):
    sides = np.array([[1 - 1e-7], [1 + 1e-7]])
    point = bayes.critical_point(prior)
    alpha, delta = point.alpha * np.array([0.3, 0.6, 0.95]), point.delta * np.array([1e-6, 0.5])
    low, high = bayes.rs_solution(
        prior, alpha, bayes.thresholds(prior, alpha).delta_rs * sides
    ).mmse
    assert (high > 1.2 * low).all()
    found = bayes.alpha_thresholds(prior, delta)
    high, low = bayes.rs_solution(prior, found.alpha_rs * sides, delta).mmse
    assert (high > 1.2 * low).all()
    high, low = bayes.rs_solution(prior, found.alpha_amp * sides, delta).amp_mse
    assert (high > 1.2 * low).all()


def test_extreme_and_empty_arguments():
    extremes = np.array([1e-200, 1e-12, 1, 1e200])
    found = bayes.rs_solution(BINARY, extremes[:, None], extremes)
    assert ((found.mutual_information >= 0) & (found.mutual_information <= np.log(2) + 1e-12)).all()
    assert bayes.thresholds(BINARY, extremes).delta_rs.tolist() == [0, 0, np.inf, np.inf]
    assert bayes.alpha_thresholds(BINARY, [0, 1]).alpha_rs.tolist() == [0, 0]
    assert (
        bayes.rs_solution(BINARY, [], 1).mmse.shape == bayes.thresholds(BINARY, []).delta_rs.shape
    )

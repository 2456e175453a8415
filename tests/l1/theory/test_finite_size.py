import numpy as np
import pytest
from scipy import stats

from csreplica import l1
from csreplica.l1.theory.finite_size import threshold_moments


@pytest.mark.parametrize("rho", [0.8, 1])
def test_the_law_is_wendels_on_the_plateau(rho):
    counts = np.arange(1, 201)
    exact = stats.binom.cdf(counts - 1, 199, 0.5)
    np.testing.assert_allclose(l1.success_probability(200, counts, rho), exact, atol=1e-3)


@pytest.mark.parametrize(("rho", "gamma"), [(0.1, 0), (0.9, 3)])
def test_the_law_against_linear_programs(rho, gamma):
    n, trials, counts = 100, 2500, np.arange(8, 56, 3)
    runs = l1.simulate(n=n, alpha=counts / n, rho=[rho], gamma=[gamma], trials=trials, workers=1)
    rate = runs["recovered"].mean("trial").values.ravel()
    gap = rate - l1.success_probability(n, counts, rho, gamma)
    assert abs(gap).max() < 4 * 0.5 / np.sqrt(trials)
    # The area between the curves is the error of the mean count, which tests the terms of order 1.
    assert abs(3 * gap.sum()) < 4 * l1.transition_width(rho, gamma) * np.sqrt(n / trials)


@pytest.mark.parametrize("n", [1, 2, 30, 1000, 10**6])
def test_measurements_needed_is_the_inverse(n):
    rho, gamma, confidence = np.meshgrid([0, 1e-9, 0.2, 0.5, 1], [0, -3, 1e4], [0.01, 0.95])
    needed = l1.measurements_needed(n, rho, gamma, confidence)
    assert needed.dtype == np.int64
    assert ((needed >= 1) & (needed <= n)).all()
    assert (l1.success_probability(n, needed, rho, gamma) >= confidence).all()
    fewer = l1.success_probability(n, np.maximum(needed - 1, 1), rho, gamma)
    assert (fewer < confidence)[needed > 1].all()


def test_the_lower_tail_is_not_lost_to_rounding():
    assert (np.diff(l1.success_probability(1000, np.arange(1, 140), 0.1)) > 0).all()
    assert (np.diff(l1.measurements_needed(1000, 0.1, confidence=[1e-25, 1e-20, 1e-17])) > 0).all()


def test_the_width_is_right_at_the_smallest_rho():
    rho = np.array([1e-8, 1e-7])
    slope = (l1.critical_alpha(1.001 * rho) - l1.critical_alpha(rho)) / (0.001 * rho)
    # So sparse a signal's spread comes nearly all from its number of ones.
    np.testing.assert_allclose(l1.transition_width(rho), np.sqrt(rho) * slope, rtol=0.1)


def test_the_formulas_of_crofton_and_steiner_on_a_small_cone():
    n, rho, trials, rng = 8, 0.3, 3000, np.random.default_rng(0)
    inward = np.where(rng.random((10 * trials, n)) < rho, -1, 1)
    t, tau = rng.standard_normal(inward.shape), np.zeros((10 * trials, 1))
    for step in 8 / 2.0 ** np.arange(40):  # the least multiplier at which sum(v) <= 0
        rises = (inward * (inward * (t - tau - step)).clip(0)).sum(axis=1, keepdims=True) > 0
        tau += step * rises
    v = (inward * (t - tau)).clip(0) * (abs(t - tau) > 1e-9)
    face = np.maximum(np.count_nonzero(v, axis=1) - (tau[:, 0] > 0), 0)
    square = np.vecdot(v, v)
    assert stats.kstest(stats.chi2.cdf(square[face > 0], face[face > 0]), "uniform").pvalue > 1e-4

    counts = np.arange(1, n)
    crofton = [2 * np.mean((face > count) & ((face - count) % 2 == 1)) for count in counts]
    runs = l1.simulate(n=n, alpha=counts / n, rho=[rho], gamma=[0], trials=trials, workers=1)
    failure = 1 - runs["recovered"].mean("trial").values.ravel()
    np.testing.assert_allclose(failure, crofton, atol=4 * np.sqrt(0.35 / trials))


def test_scalars_give_scalars():
    assert type(l1.measurements_needed(100, 0.3)) is int
    assert type(l1.success_probability(100, 40, 0.3)) is float


@pytest.mark.parametrize(("rho", "gamma"), [(0.1, 0), (0.7, 0), (0.8, 2), (0.9, 10)])
def test_the_law_tends_to_a_normal_curve_about_the_boundary(rho, gamma):
    n, z = 10**6, np.array([-1.5, 0, 1])
    counts = n * l1.critical_alpha(rho, gamma) + z * l1.transition_width(rho, gamma) * n**0.5
    found = l1.success_probability(n, counts.round(), rho, gamma)
    np.testing.assert_allclose(found, stats.norm.cdf(z), atol=2e-3)


def test_a_huge_bias_has_the_spread_of_the_mirrored_signal():
    _, dense = threshold_moments(1000, np.array([900.0]), 1e4)
    _, sparse = threshold_moments(1000, np.array([100.0]), 0.0)
    np.testing.assert_allclose(dense, sparse, rtol=1e-6)


@pytest.mark.parametrize(("ones", "gamma"), [(6, 0), (20, 0), (34, 3)])
def test_statistical_dimension_against_cvxpy(ones, gamma):
    lengths = l1.projected_lengths(40, ones, gamma, samples=400)
    assert abs(lengths.mean() - l1.statistical_dimension(40, ones, gamma)) < 4 * stats.sem(lengths)


def test_an_orthant_has_half_the_dimension_of_its_space():
    assert l1.statistical_dimension(500, 500) == pytest.approx(250)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: l1.measurements_needed(100, 0.1, confidence=1), "confidence must be strictly"),
        (lambda: l1.measurements_needed(0, 0.1), "n must be an integer"),
        (lambda: l1.measurements_needed(10**9, 0.1), "n must be an integer"),
        (lambda: l1.success_probability(100, 0.4, 0.1), "measurements must be a whole number"),
        (lambda: l1.success_probability(100, np.inf, 0.1), "measurements must be a whole number"),
        (lambda: l1.success_probability(100, 40, 1.1), "rho must be in"),
        (lambda: l1.transition_width(0), "rho must be in"),
        (lambda: l1.transition_width(1e-300), "rho must be in"),
        (lambda: l1.statistical_dimension(10, 11), "ones must be a whole number from 1 to 10"),
        (lambda: l1.statistical_dimension(10, np.inf), "ones must be a whole number"),
        (lambda: l1.projected_lengths(1000, 5, samples=10**9), "samples"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

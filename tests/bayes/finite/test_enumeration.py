import itertools

import numpy as np
import pytest
from scipy.special import entr, logsumexp

from csreplica.bayes import Prior, channel_information, channel_mmse
from csreplica.bayes.finite import posterior_sums
from csreplica.bayes.finite.enumeration import enumerate_model
from csreplica.bayes.finite.estimates import Estimate, controlled_mean, extrapolate
from csreplica.bayes.finite.exact_posterior import exact_posterior
from csreplica.bayes.finite.interpolation import Interpolation
from csreplica.bayes.finite.samples import Model, sample
from csreplica.bayes.instances import draw_instance
from csreplica.model.coupling import Coupling

BINARY = Prior.binary()
PLANE = Prior([[0, 0], [1, 0.5], [-0.5, 1]], [0.5, 0.3, 0.2])
RARE = Prior([-1, 1, 30], [0.6, 0.399, 0.001])


def agree(first, second):
    return abs(first[0] - second[0]) <= 4.5 * np.hypot(first[1], second[1])


@pytest.mark.parametrize("delta", [10, 0.1, 1e-3, 1e-6])
@pytest.mark.parametrize(
    ("prior", "L"), [(BINARY, 1), (BINARY, 2), (BINARY, 10), (PLANE, 5), (RARE, 6)]
)
def test_the_posterior_is_the_sum_over_every_signal(prior, L, delta):
    case = draw_instance(prior, L, 0.5, delta, seed=0)
    states = np.array(list(itertools.product(range(prior.weights.size), repeat=L)))
    x = prior.atoms[states].reshape(len(states), -1)
    log_weight = np.log(prior.weights)[states].sum(axis=1)
    log_weight -= ((case.y - x @ case.phi.T) ** 2).sum(axis=1) / (2 * delta)
    chance = np.exp(log_weight - logsumexp(log_weight))
    found, rounding = exact_posterior(prior, case.phi, case.y, delta), 1e-12 * (1 + 1 / delta)
    np.testing.assert_allclose(found.mean, chance @ x, atol=rounding)
    assert found.log_partition == pytest.approx(logsumexp(log_weight), abs=rounding)
    assert found.entropy == pytest.approx(entr(chance).sum(), abs=rounding)


def test_both_ways_of_summing_give_the_same_averages(monkeypatch):
    by_products = enumerate_model(PLANE, 5, 0.5, 0.05, samples=50)
    lose_all = lambda tables: ([0 * table for table in tables], np.zeros(len(tables[0])))  # noqa: E731
    monkeypatch.setattr(posterior_sums, "sum_by_products", lose_all)
    by_states = enumerate_model(PLANE, 5, 0.5, 0.05, samples=50)
    for name in ("mutual_information", "mmse", "ymmse", "free_energy_information"):
        assert getattr(by_states, name) == pytest.approx(getattr(by_products, name), rel=1e-10)


def test_one_section_is_a_fading_scalar_channel():
    # With L = 1 and M = 3 the snr is a chi-square variable over delta.
    from scipy.stats import chi2

    found = enumerate_model(BINARY, 1, 3, 2, samples=20_000)
    for estimate, function in [
        (found.mutual_information, lambda q: channel_information(BINARY, q / 2)),
        (found.mmse, lambda q: channel_mmse(BINARY, q / 2)),
        (found.ymmse, lambda q: q / 3 * channel_mmse(BINARY, q / 2)),
    ]:
        assert agree(estimate, (chi2(3).expect(function), 0))


def test_every_control_has_mean_zero():
    variances = np.kron(Coupling.seeded(4, 1, 0).J, np.ones((1, 2))) / 4
    controls = sample(Model(PLANE, variances, 2, 0.7), 40_000, np.random.default_rng(0)).controls
    assert controls.shape[1] == 7
    np.testing.assert_array_less(abs(controls.mean(axis=0)), 4.5 * controls.std(axis=0) / 200)


def test_the_standard_error_is_the_spread_between_seeds():
    runs = [enumerate_model(BINARY, 6, 1, 1, samples=400, seed=seed) for seed in range(100)]
    values, errors = np.transpose([run.mutual_information for run in runs])
    assert values.std(ddof=1) / errors.mean() == pytest.approx(1, abs=4 / 200**0.5)


@pytest.mark.parametrize("coupling", [None, Coupling.seeded(6, 1, 1)])
@pytest.mark.parametrize("prior", [BINARY, PLANE, Prior([1e6, 1e6 + 1], [0.8, 0.2])])
def test_the_two_estimates_of_each_quantity_agree(prior, coupling):
    found = enumerate_model(prior, 6, 1, 0.3, coupling=coupling, samples=4000)
    assert agree(found.mutual_information, found.free_energy_information)
    assert agree(found.mmse, found.squared_error)


def test_the_limits_of_the_noise():
    quiet = enumerate_model(BINARY, 9, 2 / 3, 1e-9, samples=200)
    assert quiet.mutual_information.value == pytest.approx(np.log(2))
    loud = enumerate_model(PLANE, 4, 1, 1e12, samples=200)
    assert abs(loud.mutual_information.value) < 1e-6
    assert loud.mmse.value == pytest.approx(PLANE.variance, rel=1e-5)
    assert enumerate_model(Prior([3], [1]), 40, 1, 1, samples=200).mmse == (0, 0)


def test_a_window_of_zero_gives_separate_small_problems():
    apart = enumerate_model(BINARY, 12, 1, 0.5, coupling=Coupling.periodic(3, 0), samples=2000)
    small = enumerate_model(BINARY, 4, 1, 0.5, samples=10_000)
    assert agree(apart.mutual_information, small.mutual_information)


def test_extrapolation_meets_the_replica_value():
    sizes = [8, 10, 12, 16]
    runs = [enumerate_model(BINARY, L, 0.5, 1, samples=4000) for L in sizes]
    limit = extrapolate(sizes, [run.mutual_information for run in runs])
    assert limit.error < 4e-4
    assert agree(limit, (0.15816, 0))


def test_estimates():
    assert str(Estimate(0.287561, 0.00017)) == "0.28756 ± 0.00017"
    parabola = [Estimate(2 + 1 / L - 3 / L**2, 0.1) for L in (4, 6, 8, 12)]
    assert extrapolate([4, 6, 8, 12], parabola, degree=2).value == pytest.approx(2)
    noise = np.random.default_rng(0).normal(size=(100, 1))
    assert controlled_mean(5 + 3 * noise[:, 0], noise) == pytest.approx((5, 0), abs=1e-12)


def test_the_path_joins_the_denoising_and_linear_models():
    path = Interpolation(PLANE, 0.5, 0.3, E=0.4)
    t = np.linspace(0.1, 1, 4)
    np.testing.assert_allclose(1 / (1 / path.gamma(t) + 0.4) + path.side_snr(t), 1 / 0.7)  # Eq. (9)
    start = path.enumerate(4, 0, h=0.5, samples=5000)
    assert agree(start.mutual_information, (channel_information(PLANE, 1 / 0.7 + 0.5), 0))
    assert agree(start.ymmse, (path.solution(0, h=0.5).ymmse, 0))
    assert path.enumerate(4, 1, samples=200) == enumerate_model(PLANE, 4, 0.5, 0.3, samples=200)


def test_the_sum_rule_needs_the_factor_that_eq_22_lacks():
    path = Interpolation(BINARY, 1, 0.5, E=0.9)
    nodes, weights = np.polynomial.legendre.leggauss(30)
    t = (nodes + 1) / 2
    along = path.solution(t)
    remainder = path.remainder(t, along.mmse)
    assert weights @ remainder / 2 == pytest.approx(-0.0265386, abs=1e-7)
    np.testing.assert_allclose(
        path.exact_remainder(t, along.mmse, along.ymmse), remainder, atol=1e-13
    )


def test_the_path_ends_at_the_global_minimum_in_the_hard_phase():
    end = Interpolation(BINARY, 0.5, 0.03, E=0.5).solution(1)
    assert end.mutual_information == pytest.approx(0.6930806, abs=1e-7)
    assert end.mmse == pytest.approx(7.056e-5, rel=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: enumerate_model(BINARY, 31, 1, 1), "L must be at most 30"),
        (lambda: enumerate_model(BINARY, 10**8, 1, 1), "L must be at most 30"),
        (lambda: enumerate_model(Prior.pam(4), 16, 1, 1), "L must be at most 15"),
        (lambda: enumerate_model(BINARY, 30, 1, 1, samples=10**9), "samples must be"),
        (lambda: enumerate_model(BINARY, 20, 1e6, 1), "the limit is"),
        (lambda: enumerate_model(BINARY, 8, 1, 0), "delta must be"),
        (lambda: enumerate_model(BINARY, 8, 1, 1, coupling=Coupling.periodic(3, 1)), "multiple"),
        (lambda: exact_posterior(BINARY, np.ones((2, 50)), [1, 1], 1), "L must be at most 30"),
        (lambda: extrapolate([4, 8], [Estimate(1, 0.1)]), "estimates must be"),
        (lambda: Interpolation(BINARY, 1, 1, E=2), "E must be"),
        (lambda: Interpolation(BINARY, 1, 1, 0.5).enumerate(4, 1.5), "t must be"),
        (lambda: Interpolation(BINARY, 0.5, 1, 0.5).enumerate(5, 1), "an integer"),
    ],
)
def test_bad_arguments_and_hopeless_sizes_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()

import json
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from csreplica import bayes, convex, l1
from csreplica.convex import GaussianPrior, MixturePrior, Prior

REFERENCE = json.loads((Path(__file__).parents[1] / "data" / "convex.json").read_text())
SPARSE = Prior.gauss_bernoulli(0.2)


def family(a=0, b=0, c=0, low=None, high=None):
    def program(x):
        bounds = [] if low is None else [x >= low]
        bounds += [] if high is None else [x <= high]
        return a * cp.norm1(x) + b * cp.sum(x) + c * cp.sum_squares(x) / 2, bounds

    return program


EQ3, LASSO, RIDGE = family(a=1, low=0, high=1), family(a=1), family(c=1)


def as_function(prior):
    """The same signal, in a form that only Gordon's program can use."""
    return lambda rng, n: prior.sample(n, rng).ravel()


@pytest.mark.parametrize("point", REFERENCE["points"], ids=lambda point: point["name"])
def test_reference_values(point):
    setting = {name: point[name] for name in ("alpha", "gamma", "delta", "weight")}
    found = convex.predict(family(**point["penalty"]), MixturePrior(point["signal"]), **setting)
    assert (found.route, found.error) == ("exact", 0)
    assert found.mse == pytest.approx(point["mse"], abs=1e-9)


def test_all_of_figure_1():
    alpha, rho, gamma = np.meshgrid(l1.unit_grid(), l1.unit_grid(), [0, 2, 10])
    found = convex.predict(EQ3, Prior.bernoulli, alpha, rho=rho, gamma=gamma)
    expected = l1.saddle_point(alpha, rho, gamma)
    assert_allclose(found.mse, expected.mse, rtol=0, atol=1e-9)
    assert_allclose(found.objective, expected.free_energy, rtol=0, atol=1e-9)


def test_boundaries():
    rho, gamma = np.linspace(0, 1, 101)[:, None], [0, 0.5, 2, 10, 1e4]
    found = convex.critical_alpha(EQ3, Prior.bernoulli, rho=rho, gamma=gamma)
    assert_allclose(found, l1.critical_alpha(rho, gamma), rtol=0, atol=1e-9)
    for row in REFERENCE["l1_boundary"]:
        for signal in (Prior.bernoulli(row["rho"]), Prior.gauss_bernoulli(row["rho"])):
            assert convex.critical_alpha(LASSO, signal) == pytest.approx(row["signed"], abs=1e-9)
        found = convex.critical_alpha(
            family(b=1, low=0), Prior([0, 3], [1 - row["rho"], row["rho"]])
        )
        assert found == pytest.approx(row["non_negative"], abs=1e-9)
    assert convex.critical_alpha(RIDGE, SPARSE) == pytest.approx(1)
    assert convex.critical_alpha(EQ3, SPARSE) == np.inf


def test_ridge_is_bayes_optimal_for_a_gaussian_signal():
    alpha, delta = np.array([0.3, 1, 2.5])[:, None], np.array([1e-4, 0.1, 3])
    found = convex.predict(RIDGE, GaussianPrior(2), alpha, delta=delta, weight=delta / 2)
    assert_allclose(found.mse, bayes.rs_solution(GaussianPrior(2), alpha, delta).mmse, rtol=1e-9)
    assert_allclose(
        convex.best_weight(RIDGE, GaussianPrior(2), alpha, delta=delta),
        0 * alpha + delta / 2,
        rtol=1e-3,
    )


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_units_do_not_matter(scale):
    def mse(unit):
        signal = MixturePrior([(0.8, 0, 0), (0.2, unit, unit**2)])
        return convex.predict(
            LASSO, signal, 0.4, gamma=3, delta=[0, 0.01 * unit**2], weight=[0, 0.1 * unit]
        ).mse

    assert_allclose(mse(scale) / scale**2, mse(1), rtol=1e-9)


def two_weights(x):
    return cp.norm1(x[: x.size // 4]) + 3 * cp.norm1(x[x.size // 4 :]), [x <= 2]


def huber(x):
    return cp.sum(cp.huber(x, 0.1)), []


@pytest.mark.parametrize(
    ("program", "signal", "n"),
    [(EQ3, Prior.bernoulli(0.8), 300), (two_weights, SPARSE, 300), (huber, SPARSE, 120)],
)
def test_theory_meets_experiment_and_one_without_noise_does_not(program, signal, n):
    setting = dict(alpha=0.6, gamma=3, weight=0.05)
    runs = convex.simulate(program, signal, n=n, **setting, delta=0.05, trials=30, workers=1)
    theory, rival = (convex.predict(program, signal, **setting, delta=d, n=1200) for d in (0.05, 0))
    error = np.hypot(runs["mse"].std(ddof=1) / 30**0.5, theory.error)
    assert abs(runs["mse"].mean() - theory.mse) < 4 * error < abs(runs["mse"].mean() - rival.mse)
    assert abs(runs["objective"].mean() - theory.objective) < 5 * runs["objective"].std() / 30**0.5


def test_gordons_program_meets_the_exact_theory():
    signal, setting = Prior.bernoulli(0.8), dict(gamma=2, delta=[0, 0, 0.01], weight=[0, 0, 0.02])
    exact, sampled = (
        convex.predict(EQ3, s, [0.3, 0.6, 0.45], **setting) for s in (signal, as_function(signal))
    )
    assert (sampled.route, sampled.mse[1]) == ("cvxpy", 0)
    assert (abs(sampled.mse - exact.mse) <= 4 * sampled.error).all()
    assert sampled.error.max() < 0.01
    for value, given in [(0, 0), (0.5, 1), (0.99, None)]:
        assert_allclose(
            sampled.cdf(value, given),
            exact.cdf(value, given),
            atol=4 * (0.25 / (0.2 * 8 * 2400)) ** 0.5,
        )
    found = convex.boundary(EQ3, as_function(signal), gamma=2)
    assert abs(found.alpha - l1.critical_alpha(0.8, 2)) < 4 * found.error < 0.03


def test_the_distribution_gives_the_bit_error_rate():
    signal, setting = Prior.binary(), dict(alpha=0.9, delta=0.2, weight=1)
    box = family(low=-1, high=1)
    theory, runs = (
        convex.predict(box, signal, **setting),
        convex.simulate(box, signal, n=400, **setting, trials=40, workers=1),
    )
    predicted = (theory.cdf(0, given=1) + 1 - theory.cdf(0, given=-1)) / 2
    assert (
        abs(runs["errors"].mean() - predicted) < 4 * runs["errors"].std() / 40**0.5 < predicted / 3
    )
    assert theory.cdf([-1.1, 0, 1]) == pytest.approx((0, 0.5, 1))


@pytest.mark.parametrize(
    ("program", "setting", "message"),
    [
        (EQ3, dict(alpha=0.9, delta=0.1), "at alpha = 0.9.*give a positive weight"),
        (family(b=1), dict(alpha=0.5, weight=1), "falls without end"),
        (family(), dict(alpha=1, delta=0.1, weight=1), "many minimisers"),
        (family(), dict(alpha=0.3, delta=0.1), "many minimisers"),
        (family(low=0, high=1), dict(alpha=0.3, weight=1), "many minimisers"),
        (lambda x: (cp.sum(cp.exp(x)), [x <= 1]), dict(alpha=2, delta=1, n=50), "no minimiser"),
        (LASSO, dict(alpha=0.5, delta=-1), "delta must be"),
        (LASSO, dict(alpha=0.5, rho=0.1), "with rho, signal must be a family"),
    ],
)
def test_what_has_no_prediction_is_named(program, setting, message):
    with pytest.raises(ValueError, match=message):
        convex.predict(program, Prior.bernoulli(0.3), **setting)


def test_a_family_needs_its_rho():
    with pytest.raises(ValueError, match="signal must be a Prior"):
        convex.predict(LASSO, Prior.bernoulli, 0.5)


def test_exact_recovery_at_a_positive_weight_has_the_signals_distribution():
    found = convex.predict(family(), Prior.bernoulli(0.3), 2, weight=0.1)
    assert (found.mse, *found.cdf([-1e-9, 0, 1])) == pytest.approx((0, 0, 0.7, 1))
    with pytest.raises(ValueError, match="a value that the signal takes"):
        found.cdf(0, given=-1)


def test_rounding_does_not_take_an_atom_off_its_bound():
    signal = Prior([0, 0.1], [0.5, 0.5])
    for factor in (3, 7):
        found = convex.critical_alpha(
            lambda x, k=factor: (cp.sum(x), [x >= 0, k * x <= k / 10]), signal
        )
        assert found == pytest.approx(0.5)


@pytest.mark.parametrize("unit", [0.03, 1e4])
def test_gordons_program_in_other_units(unit):
    def lasso(x):
        return cp.norm1(x), []

    def found(unit):
        signal = as_function(MixturePrior([(0.8, 0, 0), (0.2, 0, unit**2)]))
        setting = dict(delta=0.01 * unit**2, weight=0.08 * unit, n=600, draws=2)
        mse = convex.predict(lasso, signal, 0.6, **setting).mse
        return mse / unit**2, convex.critical_alpha(lasso, signal, n=600, draws=2)

    assert_allclose(found(unit), found(1), rtol=2e-3)

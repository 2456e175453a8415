import numpy as np
import pytest
import xarray as xr

from csreplica import l1
from csreplica.l1.experiments.transition import crossing


def normal_thresholds(trials):
    alpha, thresholds = np.linspace(-3, 3, 31), np.random.default_rng(0).standard_normal(trials)
    return xr.DataArray(alpha[:, None] >= thresholds, {"alpha": alpha}, ("alpha", "trial"))


def test_transition_point_has_the_standard_error_of_a_median():
    half = l1.transition_point(normal_thresholds(4000))
    assert float(half["error"]) == pytest.approx(np.sqrt(np.pi / 2 / 4000), rel=0.3)
    assert abs(half["point"]) < 4 * half["error"]


def test_comparison_with_theory():
    runs = l1.simulate(n=200, alpha=l1.unit_grid(0.02), rho=0.7, gamma=2, trials=40, workers=1)
    versus = l1.compare_with_theory(runs).squeeze()
    cell = versus.sel(alpha=0.2)
    assert abs(cell["residual"]) < 4 * cell["standard_error"] < 0.03
    # A median of 40 thresholds, each with a spread of about 0.7/sqrt(N).
    assert abs(versus["transition"] - versus["critical_alpha"]) < 4 * 1.25 * 0.7 / np.sqrt(200 * 40)


@pytest.mark.parametrize(("alpha", "rate"), [([0.8, 0.9], 1), ([0.02, 0.04], 0), ([0.9], 1)])
def test_a_rate_that_never_crosses_has_no_transition(alpha, rate):
    runs = l1.simulate(n=100, alpha=alpha, rho=0.1, gamma=0, trials=4, workers=1)
    versus = l1.compare_with_theory(runs)
    assert (versus["success_rate"] == rate).all()
    assert versus["transition"].isnull().all()
    with pytest.raises(ValueError, match="widen the window"):
        l1.transition_point(runs["recovered"])


def test_both_functions_give_one_estimate_on_a_ragged_curve_in_any_order():
    alpha = np.random.default_rng(0).permutation(l1.unit_grid(0.025))
    runs = l1.simulate(
        n=40, alpha=alpha, rho=[0.2, 0.6], gamma=0, trials=5, nested=False, workers=1
    )
    assert (runs["recovered"].mean("trial").sortby("alpha").diff("alpha") < 0).any()
    found = l1.compare_with_theory(runs)["transition"]
    xr.testing.assert_allclose(found, l1.transition_point(runs["recovered"])["point"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: l1.transition_point(normal_thresholds(1)), "number of trials"),
        (lambda: l1.transition_point(normal_thresholds(50)[-4:]), "widen the window"),
        (lambda: l1.transition_point(normal_thresholds(50), "rho"), "along must be one of"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("rate", [[0.5, 0.5, 0.5], [0, 0, 0.5], [0.5, 1, 1]])
def test_a_rate_that_only_touches_the_level_does_not_pass_it(rate):
    assert np.isinf(crossing(np.array(rate), np.array([0.3, 0.5, 0.8]), 0.5))

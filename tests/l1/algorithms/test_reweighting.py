import numpy as np
import pytest

from csreplica import l1
from csreplica.l1.algorithms.reweighting import PENALTIES
from csreplica.solvers.box_lp import solve_box


@pytest.mark.parametrize("penalty", PENALTIES)
def test_the_rounds_are_those_that_cvxpy_makes(penalty):
    instance = l1.draw_instance(80, 0.25, 0.4, seed=0)
    A, y = instance.A, instance.y
    x = l1.recover(A, y, solver="cvxpy").x
    for made in (1, 2, 3):
        x = solve_box(A, y, PENALTIES[penalty](x, made / 3, 0.4), "cvxpy").x
    result = l1.reweighted(A, y, penalty=penalty, rho=0.4, rounds=3)
    np.testing.assert_allclose(result.x, x, atol=1e-7)
    assert not result.binary


@pytest.mark.parametrize("ensemble", ["gaussian", "pooling:0.2"])
def test_the_penalty_falls_and_x_stays_feasible(ensemble):
    instance = l1.draw_instance(120, 0.3, 0.4, ensemble=ensemble, seed=0)
    A, y = instance.A, instance.y
    x = np.array([l1.reweighted(A, y, penalty="quadratic", rounds=k).x for k in range(5)])
    penalty = np.vecdot(x, 1 - x)
    assert penalty[1] < penalty[0]
    assert (np.diff(penalty) < 1e-8).all()
    assert abs(x @ A.T - y).max() < 1e-8


def test_the_sweep_is_simulate_and_reweighted_on_the_same_instances():
    grid = dict(n=60, alpha=[0.45, 0.3, 0.38], rho=[0.3, 0.85], gamma=[0], trials=5, workers=1)
    recovered = l1.simulate_reweighted(**grid)["recovered"]
    np.testing.assert_array_equal(recovered.sel(penalty="l1"), l1.simulate(**grid)["recovered"])
    assert recovered.sel(penalty="prior").sum() > recovered.sel(penalty="l1").sum()
    for (penalty, gamma, rho, alpha, trial), won in recovered[1:].to_series().items():
        instance = l1.draw_instance(60, alpha, rho, gamma, seed=0, trial=trial)
        result = l1.reweighted(instance.A, instance.y, penalty=penalty, rho=rho)
        assert np.array_equal(result.x, instance.x0) == result.binary == won


@pytest.mark.parametrize("alpha", [0.42, 0.65])
def test_data_rounded_to_six_digits_give_the_signal(alpha):
    instance = l1.draw_instance(200, alpha, 0.9, seed=0)
    A, y = (np.char.mod("%.6g", exact).astype(float) for exact in (instance.A, instance.y))
    result = l1.reweighted(A, y, penalty="prior", rho=0.9)
    assert result.binary
    np.testing.assert_array_equal(result.x, instance.x0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(penalty="l0"), "penalty must be one of"),
        (dict(penalty="prior"), "rho must be a number"),
        (dict(rounds=-1), "rounds must be an integer"),
        (dict(y=[-5]), "y is not.*give `recover` a tolerance"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        l1.reweighted(**dict(A=[[1, 2]], y=[1]) | options)

import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate

from csreplica import l1
from csreplica.l1 import equations
from csreplica.l1.theory import failure_phase

REFERENCE = json.loads((Path(__file__).parents[2] / "data" / "l1.json").read_text())
GRID = l1.unit_grid()


@pytest.mark.parametrize("case", REFERENCE["boundary"])
def test_boundary_matches_high_precision_values(case):
    found = l1.critical_alpha(case["rho"], case["gamma"])
    assert found == pytest.approx(case["critical_alpha"], abs=1e-12)


@pytest.mark.parametrize("case", REFERENCE["saddle_points"])
def test_saddle_point_matches_high_precision_values(case):
    point = l1.saddle_point(case["alpha"], case["rho"], case["gamma"])
    assert point.mse == pytest.approx(case["mse"], abs=1e-9)
    for name in case.keys() - {"alpha", "rho", "gamma"}:
        assert getattr(point, name) == pytest.approx(case[name], rel=1e-6), name


@pytest.mark.parametrize("gamma", [0, 2, 10, 1000])
def test_printed_equations_hold_on_the_whole_grid(gamma):
    alpha, rho = np.meshgrid(GRID, GRID)
    below = alpha < l1.critical_alpha(rho, gamma)
    assert (l1.saddle_point(alpha, rho, gamma).recovered == ~below).all()
    point = l1.saddle_point(alpha[below], rho[below], gamma)
    for name, off_by in equations.mismatch(point, alpha[below], rho[below], gamma).items():
        assert off_by.max() < 1e-6, name
    assert point.mse == pytest.approx(equations.mse(point.Q, point.m, rho[below]), abs=1e-12)


@pytest.mark.parametrize("distance", [1e-3, 1e-5, 1e-9, 2e-13, 0, -1e-9, -0.5])
def test_no_nan_near_the_boundary(distance):
    rho = np.append(GRID, [1e-9, 0.5 - 1e-9, 0.5 + 1e-9, 1 - 1e-9])[:, None]
    gamma = [0, 1e-6, 0.3, 2, 100, 1000, 1e4]
    point = l1.saddle_point(l1.critical_alpha(rho, gamma) * (1 - distance), rho, gamma)
    assert all((values >= 0).all() for values in vars(point).values())
    assert ((point.mse > 0) == (distance > 0)).all()


def test_random_points_over_many_decades_converge():
    rng = np.random.default_rng(0)
    alpha, rho, gamma = 10 ** rng.uniform([-20, -20, -4], [1, 0, 4], (4000, 3)).T
    point = l1.saddle_point(alpha, np.where(rng.random(4000) < 0.5, rho, 1 - rho), gamma)
    assert all((values >= 0).all() for values in vars(point).values())


def test_without_measurements_the_estimate_is_zero():
    assert l1.saddle_point(1e-15, 0.3, 2).mse == pytest.approx(0.3, abs=1e-6)


@pytest.mark.parametrize("place", [(0.2, 0.3, 2), (0.3, 0.7, 0), (0.1, 0.9, 10)])
def test_solution_makes_equation_18_stationary(place):
    point = l1.saddle_point(*place)
    assert equations.free_energy(point, *place) == pytest.approx(point.free_energy, abs=1e-10)
    for field in fields(equations.OrderParameters):
        up, down = (
            equations.free_energy(
                replace(point, **{field.name: getattr(point, field.name) + h}), *place
            )
            for h in (1e-6, -1e-6)
        )
        assert abs(up - down) / 2e-6 < 1e-6, field.name


def test_A_B_C_are_averages_of_the_minimiser():
    site = (1.7, 0.6, 0.8, 0.25)

    def average(function):
        return integrate.quad(
            lambda t: equations.density(t) * function(t, equations.site_minimiser(t, *site)),
            -12,
            12,
            points=equations.kinks(*site),
        )[0]

    assert equations.A(*site) == pytest.approx(average(lambda t, x: x**2))
    assert equations.B(*site) == pytest.approx(average(lambda t, x: x))
    assert equations.C(*site) == pytest.approx(average(lambda t, x: t * x) / site[2] ** 0.5)


@pytest.mark.parametrize(("rho", "gamma"), [(0.1, 0), (0.3, 10), (0.8, 0), (0.8, 2), (1, 10)])
def test_equation_27_turns_into_an_equality_at_the_boundary(rho, gamma):
    alpha_c = l1.critical_alpha(rho, gamma)
    point = l1.saddle_point(alpha_c + np.array([1e-12, 0.01, 0.3]), rho, gamma)
    threshold = equations.stability_threshold(point.chi_tilde, point.p_tilde, rho)
    assert threshold[0] == pytest.approx(alpha_c, abs=1e-5)
    assert (threshold[1:] < alpha_c + np.array([0.01, 0.3])).all()


def test_success_phase_and_its_edges():
    point = l1.saddle_point(0.5, 0.7)  # exactly on the plateau
    assert (point.recovered, point.mse, point.chi, point.Q_tilde) == (True, 0, 0, np.inf)
    assert point.Q == point.m == point.p == point.free_energy == 0.7
    assert l1.critical_alpha(0, 3) == 0
    assert l1.saddle_point(0.01, 0, 3).recovered is True


def test_scalars_give_scalars_and_arrays_broadcast():
    assert type(l1.critical_alpha(0.3)) is type(l1.saddle_point(0.2, 0.3).mse) is float
    mse = l1.saddle_point([[0.1], [0.6]], [0.2, 0.4, 0.9], -2).mse
    assert mse.shape == (2, 3)
    assert mse[0, 2] == l1.saddle_point(0.1, 0.9, 2).mse
    assert l1.saddle_point([], 0.3).mse.shape == (0,)


def test_a_search_that_fails_is_an_error(monkeypatch):
    monkeypatch.setattr(failure_phase, "LOG_WIDTHS", (-0.01, 0.01))
    with pytest.raises(RuntimeError, match=r"alpha=0\.3"):
        l1.saddle_point(0.3, 0.3)


def test_convex_program_gives_the_same_diagram():
    grid = dict(alpha=[0.01, 0.2, 0.5, 0.8], rho=[0, 0.3, 1], gamma=[0, 10])
    difference = l1.phase_diagram(**grid, solver="cvxpy", workers=1) - l1.phase_diagram(**grid)
    assert abs(difference["mse"].values).max() < 3e-4
    assert abs(difference["free_energy"].values).max() < 1e-4

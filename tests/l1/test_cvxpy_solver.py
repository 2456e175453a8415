import contextlib

import cvxpy as cp
import numpy as np
import pytest

from csreplica import l1
from csreplica.l1.cvxpy_solver import DualSimplex


def assert_same_as_highs(problem, duals=True):
    expected = problem.solve(solver=cp.HIGHS)
    values = [v.value.copy() for v in problem.variables()]
    expected_duals = [np.copy(c.dual_value) for c in problem.constraints]
    assert problem.solve(solver=DualSimplex()) == pytest.approx(expected, rel=1e-7, abs=1e-7)
    assert (problem.status, problem.solver_stats.solver_name) == (cp.OPTIMAL, "CSREPLICA")
    for variable, value in zip(problem.variables(), values, strict=True):
        assert variable.value == pytest.approx(value, abs=1e-6)
    for constraint, dual in zip(problem.constraints, expected_duals, strict=True):
        assert not duals or constraint.dual_value == pytest.approx(dual, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_have_highs_values_and_duals(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, 20), rng.integers(20, 50)
    A, low = rng.normal(size=(m, n)), rng.normal(size=n) * 10
    high = low + rng.exponential(5, n)
    x = cp.Variable(n)
    goal = (cp.Maximize if seed % 2 else cp.Minimize)(
        10.0 ** (seed - 3) * rng.normal(size=n) @ x + 3
    )
    constraints = [A @ x == A @ rng.uniform(low, high), 2 * x >= 2 * low, x <= high, x <= high + 1]
    assert_same_as_highs(cp.Problem(goal, constraints))


def test_equation_3_as_the_book_writes_it():
    data = l1.draw_instance(60, 0.25, 0.4, seed=0)
    x = cp.Variable(60)
    problem = cp.Problem(cp.Minimize(cp.norm1(x)), [data.A @ x == data.y, x >= 0, x <= 1])
    assert_same_as_highs(problem, duals=False)  # at x = 0, |x| leaves the bound's dual open
    equality, lower, upper = (c.dual_value for c in problem.constraints)
    assert 1 + equality @ data.A - lower + upper == pytest.approx(0, abs=1e-9)


def test_attributes_matrices_parameters_and_no_equalities():
    X, total = cp.Variable((2, 3), bounds=[-1, 2]), cp.Parameter(2)
    goal = cp.Minimize(cp.sum(cp.multiply(np.array([[1, -2, 3], [4, 0.5, -6]]), X)))
    problem = cp.Problem(goal, [cp.sum(X, axis=1) == total])
    for total.value in ([1, 2.5], [-2, 0.5]):
        assert_same_as_highs(problem)
    assert_same_as_highs(cp.Problem(goal))


@pytest.mark.parametrize("extra", [lambda x: cp.sum(x) == 4, lambda x: x[0] >= 2])
def test_infeasible_is_a_status(extra):
    x = cp.Variable(3, bounds=[0, 1])
    problem = cp.Problem(cp.Minimize(x[1]), [extra(x)])
    assert problem.solve(solver=DualSimplex()) == np.inf
    assert problem.status == cp.INFEASIBLE


def test_other_problems_cannot_be_solved():
    x, free = cp.Variable(3, bounds=[-1, 1]), cp.Variable(3, nonneg=True)
    for problem in [
        cp.Problem(cp.Minimize(cp.sum_squares(x))),
        cp.Problem(cp.Minimize(cp.norm1(x)), [cp.sum(x) == 1]),
        cp.Problem(cp.Minimize(x[0]), [cp.sum(x) <= 1]),
        cp.Problem(cp.Minimize(cp.sum(free)), [cp.sum(free) == 1]),
        cp.Problem(cp.Maximize(cp.sum(free))),
        cp.Problem(cp.Minimize(cp.sum(cp.Variable(2, boolean=True)))),
    ]:
        # cvxpy itself refuses cones and integers, in words that vary with its version.
        with pytest.raises(cp.SolverError, match=r"cannot solve|not MIP-capable|conic solvers"):
            problem.solve(solver=DualSimplex())


@pytest.mark.parametrize("width", [1e3, 1e6, 1e9, 1e12])
def test_wide_bounds(width):
    x, s = cp.Variable(2, bounds=[0, 1]), cp.Variable(bounds=[0, width])
    assert_same_as_highs(cp.Problem(cp.Maximize(x[0] + 2 * x[1]), [cp.sum(x) + s == 1.5]))
    wide = cp.Variable(2, bounds=[np.array([-width, 0]), width])
    assert_same_as_highs(cp.Problem(cp.Minimize(wide[0] + 2 * wide[1]), [cp.sum(wide) == 1e-3]))
    assert cp.Problem(cp.Minimize(s), [s + x[0] == -1]).solve(solver=DualSimplex()) == np.inf


def test_bounds_that_meet_within_rounding():
    x = cp.Variable(2)
    constraints = [3 * x[0] <= 0.3, x[1] <= 0.2, x >= [0.1, 0.2], cp.sum(x) == 0.3]
    assert cp.Problem(cp.Minimize(x[0]), constraints).solve(solver=DualSimplex()) == pytest.approx(
        0.1
    )


@pytest.mark.parametrize("scale", [1e-12, 1e-9, 1, 1e9])
def test_a_row_of_any_size_is_not_overlooked(scale):
    x = cp.Variable(2, bounds=[0, 1])
    for total, status in [(5, cp.INFEASIBLE), (1.5, cp.OPTIMAL)]:
        problem = cp.Problem(cp.Minimize(cp.sum(x)), [scale * cp.sum(x) == total * scale])
        problem.solve(solver=DualSimplex())
        assert problem.status == status
    assert problem.value == pytest.approx(1.5)


def test_badly_scaled_programs_are_solved_or_refused_but_never_misjudged():
    rng, solved = np.random.default_rng(0), 0
    for _ in range(60):
        A = rng.normal(size=(4, 9)) * 10 ** rng.uniform(-9, 3, (4, 1)) * 10 ** rng.uniform(-3, 3, 9)
        x, x0 = cp.Variable(9, bounds=[0, 10 ** rng.uniform(0, 7, 9)]), rng.random(9)
        problem = cp.Problem(cp.Minimize(cp.sum(x)), [A @ x == A @ x0])
        with contextlib.suppress(cp.SolverError):
            assert problem.solve(solver=DualSimplex()) <= x0.sum()
            assert (abs(A @ (x.value - x0)) < 1e-8 * abs(A) @ (x.value + x0)).all()
            solved += 1
    assert solved > 54


def test_wide_bounds_do_not_hide_a_contradiction():
    x = cp.Variable(2, bounds=[-1e9, 1e9])
    problem = cp.Problem(cp.Minimize(cp.sum(x)), [x[0] - x[1] == 0, x[0] - x[1] == 1])
    problem.solve(solver=DualSimplex())
    assert problem.status == cp.INFEASIBLE

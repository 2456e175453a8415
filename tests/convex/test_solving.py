"""The fast routes against cvxpy, on programs in the family and on ones that only look so."""

import cvxpy as cp
import numpy as np
import pytest
import scipy
import xarray as xr

from csreplica import convex, l1
from csreplica.convex import Prior
from csreplica.convex.statement import state
from csreplica.l1.cvxpy_solver import DualSimplex

N = 24
W, V = np.random.default_rng(0).uniform(0.2, 2, (2, N))
FAMILY = [
    lambda x: (cp.norm1(x), []),
    lambda x: (cp.norm(x, 1) / 2 + 7, [x >= 0]),
    lambda x: (cp.norm1(x), [x >= 0, x <= 1]),
    lambda x: (cp.norm1(1 - x), [-x <= 0, 2 * x <= 2]),
    lambda x: (W @ cp.abs(x) - V @ x / 20, [cp.abs(x) <= 1 + V]),
    lambda x: (cp.norm1(cp.multiply(W, x)), [cp.norm_inf(x) <= 1.5]),
    lambda x: (cp.norm1(x) + cp.sum_squares(x - V) / 4, []),
    lambda x: (cp.norm(x) ** 2, [x >= -W]),
    lambda x: (cp.sum(cp.square(x / W) + 0.1 * cp.pos(x)), [x[:5] <= 1]),
    lambda x: (cp.norm1(x[:10]) + 2 * cp.norm1(x[10:]) + cp.square(x[3]), []),
    lambda x: (-cp.sum(-x) + cp.sum_squares(x[[1, 5, 5]]), [x + 1 >= 0]),
    lambda x: (cp.sum(cp.neg(x) + 2 * cp.pos(x)), [x <= np.where(W > 1, 1, np.inf)]),
    lambda x: (0, [x >= 0, x <= 1]),
]
LOOK_ALIKES = [
    lambda x: (cp.norm1(x - 0.5), []),
    lambda x: (cp.norm1(cp.diff(x)), [x >= 0, x <= 1]),
    lambda x: (cp.norm1(x + x[::-1]) + cp.norm1(x), []),
    lambda x: (cp.norm(x), []),
    lambda x: (cp.norm1(x) ** 2, []),
    lambda x: (cp.norm1(x) + cp.sum(cp.maximum(x[0], np.zeros(3))), []),
    lambda x: (cp.square(cp.sum(x)) + cp.norm1(x), []),
    lambda x: (cp.sum(cp.abs(x) ** 3), []),
    lambda x: (cp.sum_squares(cp.abs(x) + 1), []),
    lambda x: (cp.sum(cp.maximum(x, 0.3)), [x >= -1]),
    lambda x: (cp.norm1(x), [cp.sum(x) >= 1]),
    lambda x: (cp.norm1(x), [x <= x[0] + 1]),
    lambda x: (cp.norm1(x), [cp.norm1(x) <= 30]),
    lambda x: (cp.norm1(x), [cp.square(x) <= 1]),
    lambda x: (cp.norm1(x + cp.Variable(N, bounds=[0, 0.1])), []),
    lambda x: (cp.norm1(np.tri(N) @ x), []),
    lambda x: (cp.sum(cp.abs(x) + cp.abs(x[0])), []),
]


# Clarabel may call its answer inaccurate. It must agree all the same.
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def agrees_with_cvxpy(program, A, y, weight):
    found = convex.solve(program, A, y, weight=weight)
    x = cp.Variable(A.shape[1])
    penalty, constraints = program(x)
    objective = penalty + cp.sum_squares(y - A @ x) / (2 * weight) if weight else penalty
    problem = cp.Problem(cp.Minimize(objective), constraints + ([] if weight else [A @ x == y]))
    assert found.objective == pytest.approx(problem.solve(cp.CLARABEL), rel=1e-5, abs=1e-6)
    x.value = found.x
    assert problem.objective.value == pytest.approx(found.objective, rel=1e-5, abs=1e-6)
    assert all(constraint.value(1e-7) for constraint in problem.constraints)
    return found.route


@pytest.mark.parametrize("weight", [0, 1e-3, 0.3])
@pytest.mark.parametrize("program", FAMILY + LOOK_ALIKES)
def test_each_statement_takes_its_route_and_agrees(program, weight):
    for seed, alpha in enumerate([0.3, 0.7, 1.5]):
        data = convex.draw_instance(
            Prior.bernoulli(0.4), N, alpha, gamma=3 * seed, delta=weight / 10
        )
        assert (agrees_with_cvxpy(program, data.A, data.y, weight) == "cvxpy") == (
            program in LOOK_ALIKES
        )


@pytest.mark.parametrize("seed", range(60))
def test_random_programs_on_awkward_matrices(seed):
    rng = np.random.default_rng(seed)
    n, rows = rng.integers(1, 40, 2)
    A = rng.normal(size=(rows, n)) if seed % 2 else 1.0 * (rng.random((rows, n)) < 0.3)
    A[:, -1], A[-1] = A[:, 0], A[0]
    a, c = rng.random((2, n)) * (rng.random((2, n)) < rng.choice([0, 0.7, 1], (2, 1)))
    b, (low, high) = rng.normal(size=n), np.sort(rng.choice([-2, -1, 0, 0.5, 3], (2, n)), axis=0)
    y, weight = A @ rng.uniform(low, high), rng.choice([0, 0.01, 1])

    def program(x):
        return a @ cp.abs(x) + b @ x + c @ x**2, [x >= low, x <= high]

    A = scipy.sparse.csr_array(A) if seed % 5 == 0 else A
    assert agrees_with_cvxpy(program, A, y + weight * rng.normal(size=rows), weight) != "cvxpy"


@pytest.mark.parametrize("weight", [0, 0.05])
@pytest.mark.parametrize("program", FAMILY[:-1])
def test_warm_starts_give_each_cells_own_answer(program, weight):
    signal, alpha = Prior([0, 0.5, 1], [0.7, 0.1, 0.2]), [0.2, 0.4, 0.5, 0.7, 0.9, 1.2]
    setting = dict(n=N, alpha=alpha, gamma=[4], delta=weight, weight=weight, trials=2, workers=1)
    fast, named = (convex.simulate(program, signal, **setting, solver=s) for s in ("auto", "cvxpy"))
    assert (fast.attrs["cells_cvxpy"], named.attrs["cells_cvxpy"]) == (0, 12)
    xr.testing.assert_allclose(fast[["mse", "objective"]], named[["mse", "objective"]], atol=1e-4)


def test_equation_3_gives_figure_2():
    grid = dict(n=60, alpha=[0.7, 0.2, 0.45], gamma=[0, 2], trials=3, seed=5, workers=1)
    expected = l1.simulate(**grid, rho=[0.3, 0.8])
    found = convex.simulate(FAMILY[2], Prior.bernoulli, **grid, rho=[0.3, 0.8])
    xr.testing.assert_equal(
        found[["mse", "recovered", "route"]], expected[["mse", "recovered", "route"]]
    )
    xr.testing.assert_allclose(found["objective"], expected["objective"], rtol=1e-14)
    for solver in ("auto", DualSimplex(), "highs"):
        one = convex.simulate(FAMILY[2], Prior.bernoulli(0.8), **grid, solver=solver)
        xr.testing.assert_allclose(one["mse"], expected["mse"].sel(rho=0.8, drop=True), atol=1e-9)
        assert (one["recovered"] == expected["recovered"].sel(rho=0.8)).all()


def test_another_linear_program_stops_by_proof():
    runs = convex.simulate(
        FAMILY[3], Prior.bernoulli(0.9), n=80, alpha=[0.1, 0.5, 0.6], trials=3, workers=1
    )
    assert (runs["route"].values[0].T == [0, 0, convex.Route.PROOF]).all()


def test_a_checkpoint_refuses_another_program_or_signal(tmp_path):
    def run(place=500, rho=0.2, workers=1):
        def program(x):
            return cp.norm1(cp.multiply(1 + (np.arange(1100) == place), x)), []

        setting = dict(n=1100, alpha=[0.01], weight=0.1, trials=2, checkpoint=tmp_path / "run")
        return convex.simulate(
            program, lambda rng, n: rng.random(n) < rho, **setting, workers=workers
        )

    xr.testing.assert_identical(run(workers=2), run())
    for change, name in [(dict(place=501), "program"), (dict(rho=0.2001), "signal")]:
        with pytest.raises(ValueError, match=f"other settings \\({name} is"):
            run(**change)


@pytest.mark.parametrize(
    ("program", "options", "message"),
    [
        (lambda x: (-cp.norm1(x), []), {}, "penalty is not convex"),
        (lambda x: (cp.norm1(x), [cp.abs(x) >= 1]), {}, "constraint 1 is not convex"),
        (lambda x: (cp.sum(x), [x == cp.Variable(2, boolean=True)]), {}, "integer variable"),
        (cp.norm1, {}, "must return a penalty and a list of constraints"),
        (lambda x: (cp.abs(x), []), {}, "must be one real number"),
        (lambda x: (cp.norm1(x), x >= 0), {}, "its constraints are"),
        (lambda x: (W @ x, []), {}, "length n = 2"),
        (lambda x: (cp.sum(x), []), dict(weight=1), "falls without end"),
        (lambda x: (cp.sum(x), []), {}, "falls without end"),
        (lambda x: (cp.sum(x), [x >= 1, x <= 0]), {}, "no x meets"),
        (lambda x: (cp.sum(x), [x >= 0, x <= 0.1]), {}, "give a positive weight"),
        (lambda x: (cp.norm1(x), [x <= 0]), {}, "give a positive weight"),
        (FAMILY[0], dict(solver="fastest"), "solver must be"),
        (FAMILY[0], dict(weight=-1), "weight must be"),
    ],
)
def test_bad_programs_are_named(program, options, message):
    with pytest.raises(ValueError, match=message):
        convex.solve(program, [[1, 2]], [1], **options)


def test_an_inaccurate_solve_stops_a_sweep(monkeypatch):
    monkeypatch.setattr("csreplica.convex.statement.ATTEMPTS", [dict(solver="SCS", max_iters=3)])
    with pytest.raises(RuntimeError, match="trial 0: the solver gave no accurate answer"):
        convex.simulate(LOOK_ALIKES[3], Prior.binary(), n=N, alpha=[0.5], trials=1, workers=1)


def test_a_cones_own_numbers_are_part_of_the_program():
    def digest(power):
        t = cp.Variable(3)
        return state(lambda x: (cp.sum(t), [cp.PowCone3D(t, np.ones(3), x, power)]), 3).digest()

    assert digest(0.5) == digest(0.5) != digest(0.9)


def test_large_entries_do_not_hide_a_failure_on_small_ones():
    signal = Prior([0, 1, 5000], [0.6, 0.35, 0.05])
    for solver in ("auto", dict(solver="CLARABEL", max_iter=500)):
        runs = convex.simulate(
            FAMILY[0], signal, n=100, alpha=[0.4, 0.95], trials=3, solver=solver, workers=1
        )
        assert runs["recovered"].mean("trial").values.tolist() == [[0, 1]]


def test_the_cvxpy_route_ignores_units_or_refuses_them():
    data = convex.draw_instance(Prior.binary(), 40, 0.5)

    def x(of_penalty, of_x):
        found = convex.solve(lambda x: (of_penalty * cp.norm(x), []), data.A, of_x * data.y)
        return found.x / of_x

    for units in [(1e-9, 1), (1e9, 1e-3), (1, 1e5)]:
        np.testing.assert_allclose(x(*units), np.linalg.pinv(data.A) @ data.y, atol=1e-4)
    with pytest.raises(ValueError, match="too small for cvxpy's solvers"):
        x(1, 1e-9)

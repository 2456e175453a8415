"""Noisy sweeps at N = 500 through `convex.simulate`, and the noisy theory's map."""

import time
import warnings

import cvxpy as cp
import numpy as np
from harness import Row, timed

from csreplica import convex, l1

N, SEED, DELTA, TRIALS = 500, 20270104, 0.01, 2
ALPHAS = l1.unit_grid()
CELL_STRIDE = 10  # cvxpy solves every tenth cell, starting lower in each trial
GAP = 1e-8  # the duality gap that the LASSO solvers must reach, relative to |y|^2 / 2


def box(x):
    return cp.norm1(x), [x >= 0, x <= 1]


def lasso(x):
    return cp.norm1(x), []


CASES = {
    "Eq. (3)": (box, convex.Prior.bernoulli(0.3)),
    "LASSO": (lasso, convex.Prior.gauss_bernoulli(0.2)),
}


def ours(program, signal, gamma, weight):
    setting = dict(n=N, alpha=ALPHAS, gamma=[gamma], delta=DELTA, weight=weight, seed=SEED)
    seconds, runs = timed(
        convex.simulate, program, signal, **setting, trials=TRIALS, workers=1, repeat=3
    )
    assert runs.attrs["cells_cvxpy"] == 0
    return seconds, N * runs["objective"].values[0].T


def instance(signal, alpha, gamma, trial):
    return convex.draw_instance(signal, N, alpha, gamma=gamma, delta=DELTA, seed=SEED, trial=trial)


def through_cvxpy(program, signal, gamma, weight, solver, objectives):
    total = 0
    for trial in range(TRIALS):
        for cell in range(2 + 5 * trial, ALPHAS.size, CELL_STRIDE):
            data, x = instance(signal, ALPHAS[cell], gamma, trial), cp.Variable(N)
            penalty, constraints = program(x)
            misfit = cp.sum_squares(data.y - data.A @ x) / (2 * weight)
            seconds, value = timed(
                cp.Problem(cp.Minimize(penalty + misfit), constraints).solve, solver
            )
            np.testing.assert_allclose(value, objectives[trial, cell], rtol=5e-3)  # OSQP is coarse
            total += CELL_STRIDE * seconds
    return total


def relative_gap(A, y, x, weight):
    misfit = y - A @ x
    dual = misfit / max(1, abs(misfit @ A).max() / weight)
    gap = misfit @ misfit / 2 + weight * abs(x).sum() - dual @ y + dual @ dual / 2
    return gap / (y @ y / 2)


def warm_lasso(make, signal, weight, objectives):
    """The peer's time at the loosest of its tolerances that reaches the gap in every cell."""
    for tolerance in 10.0 ** -np.arange(8, 15):
        total, worst = 0, 0
        for trial in range(TRIALS):
            data, model = (
                instance(signal, 1, 0, trial),
                make(tol=tolerance, fit_intercept=False, warm_start=True),
            )
            for cell, count in enumerate(np.rint(ALPHAS * N).astype(int)):
                A, y = np.asfortranarray(data.A[:count]), data.y[:count]
                model.set_params(alpha=weight / count)
                start = time.perf_counter()
                x = model.fit(A, y).coef_
                total += time.perf_counter() - start
                worst = max(worst, relative_gap(A, y, x, weight))
                value = abs(x).sum() + np.sum((y - A @ x) ** 2) / (2 * weight)
                np.testing.assert_allclose(value, objectives[trial, cell], rtol=1e-3)
        if worst <= 2 * GAP:
            return total
    return np.inf


def against_lasso_solvers(weight):
    import skglm
    from sklearn import linear_model

    program, signal = CASES["LASSO"]
    seconds, objectives = ours(program, signal, 0, weight)
    data = instance(signal, 0.5, 0, 0)
    assert (
        relative_gap(data.A, data.y, convex.solve(lasso, data.A, data.y, weight=weight).x, weight)
        < GAP
    )
    skglm.Lasso(alpha=1e-3, fit_intercept=False).fit(np.asfortranarray(data.A), data.y)  # compiles
    peers = {
        "scikit-learn": lambda **options: linear_model.Lasso(max_iter=10**6, **options),
        "skglm": lambda **options: skglm.Lasso(max_iter=1000, **options),
    }
    with warnings.catch_warnings(action="ignore"):
        times = {name: warm_lasso(make, signal, weight, objectives) for name, make in peers.items()}
    peer = f"{min(times, key=times.get)}, warm-started; the faster of scikit-learn and skglm"
    return Row(f"LASSO sweep, weight {weight}", peer, seconds, min(times.values()), 2)


def rows():
    for name, (program, signal) in CASES.items():
        for gamma in (0, 10):
            seconds, objectives = ours(program, signal, gamma, 0.05)
            theirs = min(
                through_cvxpy(program, signal, gamma, 0.05, solver, objectives)
                for solver in (cp.OSQP, cp.CLARABEL)
            )
            work = f"Noisy sweep, {name}, gamma {gamma}, {objectives.size} cells"
            yield Row(work, "cvxpy, faster of OSQP and Clarabel", seconds, theirs, 100)
    yield from map(against_lasso_solvers, (0.05, 0.005))
    grid = dict(alpha=ALPHAS[:, None], rho=ALPHAS, gamma=2)
    noisy, _ = timed(
        convex.predict, box, convex.Prior.bernoulli, **grid, delta=DELTA, weight=0.05, repeat=2
    )
    yield Row("`convex.predict`, a noisy map of 100 x 100", "one second", noisy, 1.0, 1)
    grid = dict(
        n=N, alpha=ALPHAS, rho=ALPHAS[4::10], gamma=[0, 2, 10], trials=3, seed=SEED, workers=1
    )
    seconds, found = timed(convex.simulate, box, convex.Prior.bernoulli, **grid, repeat=3)
    theirs, expected = timed(l1.simulate, **grid, repeat=3)
    np.testing.assert_array_equal(found["mse"], expected["mse"])
    yield Row(
        "90 columns of Figure 2, from its cvxpy statement",
        "`l1.simulate`",
        seconds,
        theirs,
        1 / 1.15,
    )

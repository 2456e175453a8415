"""One recovery, through each interface, against the best of the peers."""

import contextlib
import warnings

import cvxpy as cp
import numpy as np
import scipy
from harness import Row, timed
from peers import HAVE_GUROBI, Gurobi

from csreplica import l1
from csreplica.l1.cvxpy_solver import DualSimplex

SEED, RHO = 20270102, 0.25
SIDES = {"below": -0.06, "above": 0.06}
TIME_LIMIT = 60  # seconds; a peer that is stopped there makes the ratio a lower bound


def instance(n, side, ensemble="gaussian"):
    alpha = l1.critical_alpha(RHO) + SIDES[side]
    return l1.draw_instance(n, alpha, RHO, seed=SEED, ensemble=ensemble)


def equation_3(data):
    x = cp.Variable(data.A.shape[1], bounds=[0, 1])
    return cp.Problem(cp.Minimize(cp.sum(x)), [data.A @ x == data.y])


def against_gurobi():
    for n, repeat in [(100, 20), (500, 5), (2000, 1)]:
        for ensemble, name in [("gaussian", "Gaussian"), ("pooling:0.5", "dense 0/1")]:
            for side in SIDES:
                data = instance(n, side, ensemble)
                ours, found = timed(l1.recover, data.A, data.y, repeat=repeat + 1)
                best = np.inf
                for method in ["barrier", "dual simplex"] * repeat:
                    peer = Gurobi(n, method)
                    peer.model.Params.TimeLimit = best  # no need to finish a run that has lost
                    seconds, x = peer.add_rows_and_solve(data.A, data.y)
                    if x is not None:
                        np.testing.assert_allclose(x.sum(), found.objective, rtol=1e-6)
                        best = min(best, seconds)
                work = f"`recover`, N = {n}, {name}, {side} the boundary"
                yield Row(work, "Gurobi, faster of barrier and dual simplex", ours, best, 3)


def against_cvxpy():
    for n, sides, repeat in [(500, SIDES, 3), (2000, ["below"], 1), (5000, ["below"], 1)]:
        for side in sides:
            data = instance(n, side)
            ours, found = timed(l1.recover, data.A, data.y, repeat=repeat)
            best, finished = TIME_LIMIT, False
            for solver, options in [(cp.HIGHS, {}), (cp.CLARABEL, {"max_threads": 1})]:
                seconds, value = timed(solve_in_time, data, solver, best, options, repeat=repeat)
                if value is not None:
                    np.testing.assert_allclose(value, found.objective, rtol=1e-5)
                    best, finished = min(best, seconds), True
            peer = "cvxpy, faster of HiGHS and Clarabel" + ("" if finished else " (both stopped)")
            yield Row(f"`recover`, N = {n}, Gaussian, {side} the boundary", peer, ours, best, 20)


def solve_in_time(data, solver, seconds, options):
    problem = equation_3(data)
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(cp.SolverError):
        problem.solve(solver, time_limit=float(seconds), **options)
    return problem.value if problem.status == cp.OPTIMAL else None


def as_cvxpy_solver():
    for side in SIDES:
        data = instance(500, side)
        ours, value = timed(lambda data=data: equation_3(data).solve(DualSimplex()), repeat=5)
        theirs, expected = timed(lambda data=data: equation_3(data).solve(cp.HIGHS), repeat=3)
        np.testing.assert_allclose(value, expected, rtol=1e-6)
        yield Row(f"`problem.solve`, N = 500, {side} the boundary", "HiGHS", ours, theirs, 5)


def sparse_designs():
    rng = np.random.default_rng(SEED)
    for n, m, pools_each, rho in [
        (1000, 250, 3, 0.02),
        (1000, 350, 4, 0.25),
        (5000, 1200, 3, 0.06),
        (5000, 1100, 3, 0.12),
        (20_000, 5000, 3, 0.03),
        (20_000, 5500, 3, 0.1),
    ]:
        pools = np.concatenate([rng.choice(m, pools_each, replace=False) for _ in range(n)])
        A = scipy.sparse.csr_array(
            (np.ones(pools.size), (pools, np.arange(n).repeat(pools_each))), (m, n)
        )
        y, repeat = A @ (rng.random(n) < rho).astype(float), 3 if n == 1000 or rho < 0.1 else 1
        ours, found = timed(l1.recover, A, y, repeat=repeat)
        theirs, peer = timed(
            scipy.optimize.linprog, np.ones(n), A_eq=A, b_eq=y, bounds=(0, 1), repeat=repeat
        )
        np.testing.assert_allclose(peer.fun, found.objective, rtol=1e-7)
        work = f"`recover`, sparse pooling, {m} x {n}, {rho:.0%} ones"
        yield Row(work, "HiGHS through SciPy", ours, theirs, 1 / 1.2)


def with_verdict(A, y, **options):
    result = l1.recover(A, y, **options)
    assert result.determined
    return result


def verdicts():
    for n, repeat in [(100, 20), (500, 5), (2000, 2)]:
        for ensemble, name in [("gaussian", "Gaussian"), ("pooling:0.5", "dense 0/1")]:
            data = instance(n, "above", ensemble)
            ours, _ = timed(with_verdict, data.A, data.y, repeat=repeat)
            bare, _ = timed(l1.recover, data.A, data.y, repeat=repeat)
            yield Row(f"`recover` and `determined`, N = {n}, {name}", "`recover` alone", ours, bare)
    rng = np.random.default_rng(SEED)
    A = rng.permuted(np.tile(np.arange(500) < 5, (2000, 1)), axis=1).T.astype(float)
    y = A @ (rng.random(2000) < 0.03) + rng.uniform(-0.05, 0.05, 500)
    ours, found = timed(with_verdict, A, y, tolerance=0.05, repeat=5)
    theirs, expected = timed(l1.recover, A, y.round(), repeat=5)
    np.testing.assert_array_equal(found.signal, expected.signal)
    work = "The same, 500 x 2000 pools, a tolerance of 0.05"
    yield Row(work, "`recover` alone, on rounded counts", ours, theirs)
    for count in (2500, 25_000):
        A = rng.normal(size=(count, 50))
        y = A @ (rng.random(50) < 0.3)
        ours, found = timed(with_verdict, A, y.round(4), repeat=3)
        theirs, expected = timed(l1.recover, A, y, repeat=3)
        np.testing.assert_array_equal(found.signal, expected.signal)
        work = f"The same, {count:,} x 50, y rounded to four decimals"
        yield Row(work, "`recover` alone, on the exact data", ours, theirs)


def rows():
    yield from verdicts()
    if HAVE_GUROBI:
        yield from against_gurobi()
    yield from as_cvxpy_solver()
    yield from sparse_designs()
    yield from against_cvxpy()

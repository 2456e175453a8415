"""`recover` on matrices that are degenerate, badly scaled, rounded or noisy."""

from itertools import product

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
import scipy

from csreplica import l1
from csreplica.solvers import band, box_lp
from csreplica.solvers.cvxpy_backend import IllConditionedError


def pooling(rng, m, n, density, rho):
    A, x0 = (rng.random((m, n)) < density).astype(int), (rng.random(n) < rho).astype(int)
    return A, A @ x0, x0


def image_sums(image):
    rows, columns = image.shape
    A = np.vstack(
        [np.kron(np.eye(rows), np.ones(columns)), np.kron(np.ones(rows), np.eye(columns))]
    )
    return A, A @ image.ravel()


def linprog(cost, A, y):
    return scipy.optimize.linprog(cost, A_eq=A, b_eq=y, bounds=(0, 1))


def six_digits(values):
    return np.char.mod("%.6g", values).astype(float)


@pytest.mark.parametrize("seed", range(30))
def test_degenerate_designs_agree_with_linprog(seed):
    rng = np.random.default_rng(seed)
    A, y, _ = pooling(rng, rng.integers(3, 40), 30, rng.choice([0.03, 0.1, 0.5]), rng.random())
    A, y = np.vstack([A, A[:2], A[0] + A[1], 0 * A[0]]), np.append(y, [*y[:2], y[0] + y[1], 0])
    least = linprog(np.ones(30), A, y).fun
    # Unique means that a random direction has the same least and greatest value on the optima.
    face, direction = (np.vstack([A, np.ones(30)]), np.append(y, least)), rng.normal(size=30)
    unique = abs(linprog(direction, *face).fun + linprog(-direction, *face).fun) < 1e-6
    scale = 10.0 ** rng.integers(-6, 7, len(A))
    for matrix, data in [(A, y), (scipy.sparse.csc_matrix(A), y), (A * scale[:, None], y * scale)]:
        result = l1.recover(matrix, data)
        assert result.objective == pytest.approx(least, abs=1e-7)
        assert (result.unique, result.method) == (unique, "simplex")
        if not unique:
            assert A @ result.alternative == pytest.approx(y, abs=1e-7)


def test_ties_do_not_stall_the_simplex_method():
    rng = np.random.default_rng(0)
    A = rng.permuted(np.tile(np.arange(200) < 5, (700, 1)), axis=1).T
    y = A @ (rng.random(700) < 0.3).astype(float)
    assert box_lp.solve_box(A.astype(float), y, np.ones(700), "auto").method == "simplex"


def test_large_sparse_problems_go_to_highs(monkeypatch):
    A, y, x0 = pooling(np.random.default_rng(0), 150, 200, 0.1, 0.5)
    monkeypatch.setattr(box_lp, "LARGEST_DENSIFIED", 10)
    result = l1.recover(scipy.sparse.csr_array(A), y)
    assert (result.method, result.unique) == ("cvxpy", True)
    assert np.array_equal(result.signal, x0)


def test_row_and_column_sums_of_an_image():
    staircase = np.tri(12)
    assert np.array_equal(l1.recover(*image_sums(staircase)).signal, staircase.ravel())
    assert l1.recover(*image_sums(np.eye(12))).unique is False


@pytest.mark.parametrize(
    ("alpha", "rho", "gamma"), [(0.65, 0.5, 0), (0.42, 0.1, 0), (0.4, 0.9, 10), (1.5, 0.4, 2)]
)
def test_rounded_data_give_the_exact_datas_signal(alpha, rho, gamma):
    for seed in range(3):
        data = l1.draw_instance(200, alpha, rho, gamma, seed=seed)
        scale = 10.0 ** np.random.default_rng(seed).integers(-6, 7, len(data.y))
        single = data.A.astype(np.float32)
        for A, y in [
            (six_digits(data.A), six_digits(data.y)),
            (six_digits(data.A * scale[:, None]), six_digits(data.y * scale)),
            (data.A.round(6), data.y.round(6)),
            (single, single @ data.x0.astype(np.float32)),
        ]:
            result = l1.recover(A, y)
            assert np.array_equal(result.signal, data.x0)
            assert result.unique


@pytest.mark.parametrize(("rho", "recoverable"), [(0.4, False), (0.05, True)])
def test_rounded_dependent_rows_change_no_verdict(rho, recoverable):
    for seed in range(5):
        data = l1.draw_instance(200, 0.3, rho, seed=seed)
        A = np.vstack([data.A, data.A[:3] + data.A[3:6]])
        result = l1.recover(six_digits(A), six_digits(A @ data.x0))
        assert np.array_equal(result.signal, data.x0) if recoverable else result.signal is None


def test_noise_needs_a_tolerance_and_the_error_says_how_much():
    data = l1.draw_instance(100, 0.8, 0.3, seed=0)
    y = data.y + np.random.default_rng(0).uniform(-0.01, 0.01, 80)
    with pytest.raises(ValueError, match=r"smallest achievable residual.* is 0\.00"):
        l1.recover(data.A, y)
    result = l1.recover(data.A, y, tolerance=0.01)
    assert np.array_equal(result.signal, data.x0)
    assert result.unique is True


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_array])
def test_the_smallest_residual_is_right(kind):
    with pytest.raises(ValueError, match=r"is 0\.5\."):
        l1.recover(kind([[1.0, 1.0], [1.0, 1.0]]), [0, 1])


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_array])
def test_uniqueness_under_a_tolerance_agrees_with_enumeration(kind):
    everything, seen = np.array(list(product([0, 1], repeat=10))), set()
    for seed in range(40):
        data = l1.draw_instance(10, 0.9, 0.4, seed=seed)
        tolerance = 0.002 + seed**2 / 3000
        result = l1.recover(kind(data.A), data.y, tolerance=tolerance)
        if result.signal is not None:
            fits = abs(everything @ data.A.T - data.y).max(axis=1) <= tolerance
            assert result.residual <= tolerance + 1e-4
            assert result.unique == (
                (fits & (everything.sum(axis=1) <= result.objective)).sum() == 1
            )
            seen.add(result.unique)
    assert seen == {True, False}


def test_pandas_rows_are_matched_by_label():
    A = pd.DataFrame([[1, 1, 0], [0, 0, 1]], index=["a", "b"])
    assert l1.recover(A, pd.Series({"b": 0, "a": 2})).signal.tolist() == [1, 1, 0]


def test_a_problem_past_the_limit_is_refused_at_once():
    with pytest.raises(ValueError, match="the limit is 100,000,000"):
        l1.recover(np.broadcast_to(1.0, (10**5, 10**5)), np.ones(10**5))


def test_a_lucky_hit_among_ties_does_not_count_as_recovered():
    sweep = dict(
        n=16,
        alpha=l1.unit_grid(1 / 8),
        rho=0.3,
        gamma=0,
        trials=8,
        ensemble="pooling:0.3",
        workers=1,
    )
    fast, reference = l1.simulate(**sweep), l1.simulate(**sweep, solver="cvxpy")
    assert fast["recovered"].equals(reference["recovered"])
    assert ((fast["mse"] == 0) & ~fast["recovered"]).any()


@pytest.mark.parametrize("row", [[200000, 200001], [1, 1 + np.pi * 1e-6], [1, 1.000003]])
def test_a_near_miss_is_never_the_only_signal(row):
    result = l1.recover([row], row[:1])
    assert result.signal is None or not result.unique


@pytest.mark.parametrize("form", ["%.6f", "%.4f", "%.5g", "%.10g"])
def test_other_usual_precisions(form):
    for seed in range(6):
        data = l1.draw_instance(200, 0.3 + 0.3 * (seed % 2), 0.03, seed=seed)
        result = l1.recover(*(np.char.mod(form, part).astype(float) for part in (data.A, data.y)))
        assert np.array_equal(result.signal, data.x0)
        assert result.unique


def test_uniqueness_under_mild_noise_is_decided():
    data = l1.draw_instance(200, 0.6, 0.2, seed=0)
    y = data.y + np.random.default_rng(0).uniform(-0.01, 0.01, 120)
    assert l1.recover(data.A, y, tolerance=0.01).unique is True


def test_a_huge_entry_does_not_hide_a_residual():
    assert l1.recover([[1e10, 1], [1e10, 2]], [1, 2]).x == pytest.approx([0, 1])


def test_pandas_labels_in_a_row_in_a_tolerance_and_mistyped():
    A = pd.DataFrame(np.eye(3), index=list("abc"))
    y, tolerance = pd.DataFrame([{"c": 1.2, "b": 0, "a": 0}]), pd.Series({"c": 0.3, "b": 0, "a": 0})
    assert l1.recover(A, y, tolerance=tolerance).signal.tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="row 'a'"):
        l1.recover(A, pd.Series({"c": 1, "b": 0, "d": 0}))


def test_data_survive_an_exact_solve_that_cannot_be_certified(monkeypatch):
    def uncertified(*problem):
        raise IllConditionedError

    monkeypatch.setattr("csreplica.l1.algorithms.recovery.minimise", uncertified)
    data = l1.draw_instance(40, 0.8, 0.2, seed=0)
    assert np.array_equal(l1.recover(six_digits(data.A), six_digits(data.y)).signal, data.x0)
    assert np.array_equal(l1.recover(data.A, data.y).signal, data.x0)


def test_a_signal_with_as_few_ones_at_the_edge_of_the_tolerance():
    result = l1.recover([[8, 9]], [9], tolerance=1)
    assert (result.unique, result.determined) == (False, False)


@pytest.mark.parametrize("big", [10**7, 10**9, 10**12, 1_234_500_000])
def test_whole_numbers_are_checked_exactly(big):
    A = np.array([[big, 1], [3 * big, 2]])
    for x0 in product([0, 1], repeat=2):
        result = l1.recover(A, A @ x0)
        assert (tuple(result.signal), result.residual) == (x0, 0)


def test_long_whole_numbers_that_were_rounded():
    data = l1.draw_instance(60, 0.7, 0.2, seed=0)
    result = l1.recover(six_digits(1e9 * data.A), six_digits(1e9 * data.y))
    assert result.determined
    assert np.array_equal(result.signal, data.x0)


@pytest.mark.parametrize("dilution", [1, 0.2])
def test_noise_below_half_a_count_is_as_good_as_rounding(dilution, monkeypatch):
    monkeypatch.delattr("csreplica.l1.algorithms.inexact_data.lowest")
    rng = np.random.default_rng(0)
    A = dilution * rng.permuted(np.tile(np.arange(100) < 4, (400, 1)), axis=1).T
    x0 = rng.random(400) < 0.05
    noise = 0.4 * dilution * rng.choice([-1, 0.3, 1], 100)
    result = l1.recover(A, A @ x0 + noise, tolerance=0.4 * dilution)
    assert result.determined
    assert np.array_equal(result.signal, x0)


@pytest.mark.parametrize("rows", [3, 9])
def test_a_few_rounded_measurements(rows):
    for seed in range(10):
        data = l1.draw_instance(rows, 1, 0.6, seed=seed)
        assert np.array_equal(l1.recover(data.A, data.y.round(4)).signal, data.x0)


def test_a_measurement_that_rounds_to_zero():
    assert l1.recover([[3e-5, 0], [0.51234, 1.1]], [0, 0.5123]).signal.tolist() == [1, 0]


@pytest.mark.parametrize("levels", [(-1, 1), (1, -1), (2, 5), (0.25, -0.5)])
def test_other_levels(levels):
    data = l1.draw_instance(100, 0.6, 0.2, seed=0)
    x0 = np.take(levels, data.x0.astype(int))
    noise = np.random.default_rng(0).uniform(-0.01, 0.01, 60)
    for y, tolerance in [
        (data.A @ x0, 0),
        (six_digits(data.A @ x0), 0),
        (data.A @ x0 + noise, 0.01),
    ]:
        result = l1.recover(data.A, y, levels=levels, tolerance=tolerance)
        assert result.determined
        assert result.signal.tolist() == result.certain.tolist() == x0.tolist()


def test_levels_are_checked_and_suggested():
    with pytest.raises(ValueError, match="levels must be two different numbers"):
        l1.recover([[1]], [1], levels=(1, 1))
    with pytest.raises(ValueError, match="such as -1 and 1, give them as its levels"):
        l1.recover(np.eye(2), [1, -1])


@pytest.mark.parametrize(
    ("y", "tolerance"),
    [
        ([True, False, True], 0),
        (pd.Series([True] * 3), 0),
        ([30.5, 28, 0], 0),
        ([30.5, 28, 1.5], 40),
    ],
)
def test_yes_no_results_and_cycle_thresholds_are_refused(y, tolerance):
    with pytest.raises(ValueError, match="are not sums"):
        l1.recover([[1, 1, 0], [0, 1, 1], [1, 0, 1]], y, tolerance=tolerance)


def test_columns_of_very_different_sizes():
    for seed in range(15, 30):
        rng = np.random.default_rng(seed)
        A = rng.normal(size=(30, 40)) * 10 ** rng.uniform(-5, 5, 40)
        x0 = rng.random(40) < 0.3
        result = l1.recover(A, A @ x0)
        assert result.determined
        assert np.array_equal(result.signal, x0)


@pytest.mark.parametrize(
    "A",
    [
        np.vander(np.linspace(0, 1, 30), 24).T,
        np.exp(-(np.subtract.outer(range(40), range(40)) ** 2) / 72),
    ],
    ids=["Vandermonde", "blur"],
)
def test_an_ill_conditioned_matrix_is_solved_or_named(A):
    rng, solved = np.random.default_rng(0), 0
    for x0 in rng.random((12, A.shape[1])) < 0.3:
        try:
            result = l1.recover(A, A @ x0)
        except RuntimeError as error:
            right, said = False, str(error)
        else:
            right, said = np.array_equal(result.signal, x0), result.reason
        assert right or "too ill-conditioned" in said
        solved += right
    assert solved > 6


def test_a_missing_solver_is_named(monkeypatch):
    def missing(*problem, **options):
        raise cp.SolverError("The solver HIGHS is not installed.")

    monkeypatch.setattr(cp.Problem, "solve", missing)
    monkeypatch.setattr(cp, "installed_solvers", list)
    with pytest.raises(RuntimeError, match="pip install highspy"):
        l1.recover([[1, 2]], [1], solver="cvxpy")


def test_a_tall_matrix_needs_few_of_its_rows(monkeypatch):
    heights, solve = [], band.solve_box
    monkeypatch.setattr(
        band, "solve_box", lambda A, *rest: heights.append(len(A)) or solve(A, *rest)
    )
    rng = np.random.default_rng(0)
    A, x0 = rng.normal(size=(5000, 20)), rng.random(20) < 0.3
    assert np.array_equal(l1.recover(A, (A @ x0).round(4)).signal, x0)
    y = A @ (x0 / 2) + rng.uniform(-0.1, 0.1, 5000)
    peer = scipy.optimize.linprog(
        np.ones(20), np.vstack([A, -A]), np.append(y, -y) + 0.2, bounds=(0, 1)
    )
    assert l1.recover(A, y, tolerance=0.2).objective == pytest.approx(peer.fun)
    assert 0 < max(heights) < 1000


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("ensemble", ["gaussian", "pooling:0.3"])
def test_an_error_in_the_eleventh_digit_needs_no_tolerance(ensemble, seed):
    data = l1.draw_instance(60, 0.7, 0.2, seed=seed, ensemble=ensemble)
    result = l1.recover(data.A, data.y + 1e-10 * np.random.default_rng(0).uniform(-1, 1, 42))
    assert result.determined
    assert np.array_equal(result.signal, data.x0)

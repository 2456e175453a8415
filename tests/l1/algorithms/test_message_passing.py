from itertools import islice

import cvxpy as cp
import numpy as np
import pytest

from csreplica import l1
from csreplica.l1.algorithms.message_passing import project, single_problem, steps
from csreplica.l1.experiments.amp_sweep import shared_problems
from csreplica.l1.theory.boundary import critical_point


@pytest.mark.parametrize(("rho", "gamma"), [(0.3, 0), (0.3, 10), (0.9, 2), (0.9, -10), (0.8, 1e4)])
def test_amp_agrees_with_the_linear_program_on_both_sides(rho, gamma):
    for offset in (0.1, -0.1):
        instance = l1.draw_instance(500, l1.critical_alpha(rho, gamma) + offset, rho, gamma, seed=0)
        result = l1.amp(instance.A, instance.y, rho, max_iterations=150)
        signal = l1.recover(instance.A, instance.y).signal
        assert result.converged == (signal is not None) == (offset > 0)
        assert np.array_equal(result.x, signal) == result.converged
        assert ((result.x >= 0) & (result.x <= 1)).all()
        assert result.noise.size == result.iterations


@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
def test_a_0_1_matrix_at_any_scale(scale):
    instance = l1.draw_instance(500, 0.38, 0.9, ensemble="pooling:0.5", seed=0)
    result = l1.amp(scale * instance.A, scale * instance.y, 0.9)
    np.testing.assert_array_equal(result.x, instance.x0)


def test_a_centred_matrix_has_no_mean_row_to_meet():
    instance = l1.draw_instance(500, 0.6, 0.3, 10, seed=0)
    result = l1.amp(instance.A - instance.A.mean(axis=0), instance.y - instance.y.mean(), 0.3)
    np.testing.assert_array_equal(result.x, instance.x0)


@pytest.mark.parametrize(("rho", "gamma"), [(0, 0), (0, 10), (1, 0), (1, 100)])
def test_constant_signals(rho, gamma):
    instance = l1.draw_instance(200, 0.6, rho, gamma, seed=0)
    np.testing.assert_array_equal(l1.amp(instance.A, instance.y, rho).x, instance.x0)


@pytest.mark.parametrize("shift", [0.01, 1e3])
def test_an_offset_in_the_measurements_is_not_called_converged(shift):
    instance = l1.draw_instance(200, 0.7, 0.3, seed=0)
    result = l1.amp(instance.A, instance.y + shift, 0.3, max_iterations=60)
    assert not result.converged
    assert np.isfinite(result.x).all()


@pytest.mark.parametrize("scale", [0, 1e-6, 1e6])
def test_a_column_of_another_size_does_not_pass_a_wrong_answer(scale):
    instance = l1.draw_instance(400, 0.65, 0.3, 2, seed=0)
    for column in (instance.x0.argmin(), instance.x0.argmax()):
        A = instance.A.copy()
        A[:, column] *= scale
        result = l1.amp(A, A @ instance.x0, 0.3, max_iterations=40)
        assert not result.converged or (scale > 0 and np.array_equal(result.x, instance.x0))


def test_data_in_single_precision_still_converge():
    instance = l1.draw_instance(400, 0.65, 0.3, 10, seed=0)
    assert l1.amp(instance.A.astype("float32"), instance.y.astype("float32"), 0.3).converged


def test_an_error_that_underflows_is_not_negative():
    assert not np.signbit(l1.amp_error_ratio([0, 0.1], 0.01, [[0], [1]], 1e4)).any()


def test_far_below_the_boundary_it_stays_finite():
    instance = l1.draw_instance(300, 0.01, 0.5, seed=0)
    result = l1.amp(instance.A, instance.y, 0.5)
    assert not result.converged
    assert np.isfinite(result.noise).all()


def test_damping_stops_a_late_oscillation():
    # Undamped, this run's error falls to 0.007 and then grows again.
    instance = l1.draw_instance(6000, l1.critical_alpha(0.8, 10) + 0.025, 0.8, 10, seed=0)
    assert l1.amp(instance.A, instance.y, 0.8, max_iterations=150).converged


def test_the_denoiser_is_the_projection_that_cvxpy_finds():
    rng = np.random.default_rng(0)
    u, row = rng.normal(0.5, 1, (3, 50)), rng.normal([[0], [1], [5]], 1, (3, 50))
    target = np.vecdot(row, rng.random((3, 50)) < 0.8)
    x = cp.Variable(u.shape, bounds=[0, 1])
    met = cp.sum(cp.multiply(row, x), axis=1) == target
    cp.Problem(cp.Minimize(cp.sum_squares(x - u)), [met]).solve(cp.CLARABEL)
    np.testing.assert_allclose(project(u, row, target, np.zeros(3))[0], x.value, atol=1e-4)


@pytest.mark.parametrize(("rho", "gamma"), [(0.2, 0), (0.2, 5), (0.8, 1), (0.8, 10)])
def test_state_evolution_against_sampling_the_denoiser(rho, gamma):
    n, alpha, mse = 400_000, 0.4, 0.1
    noise, row = np.random.default_rng(0).standard_normal((2, 1, n))
    x0, row = np.arange(n) < rho * n, row + gamma * np.sqrt(alpha)
    tau, _ = critical_point(np.array([rho]), np.zeros(1))
    x, _ = project(x0 + np.sqrt(mse / alpha) * (noise - tau), row, row @ x0, np.zeros(1))
    squares = (x - x0) ** 2
    predicted = mse * l1.amp_error_ratio(mse, alpha, rho, gamma)
    assert abs(squares.mean() - predicted) < 4 * squares.std() / np.sqrt(n)


def test_the_threshold_of_state_evolution_is_the_boundary():
    rho, gamma = np.meshgrid(np.linspace(0.01, 0.99, 15), [0, 0.5, 2, 10, 1e3])
    mse = np.linspace(0, 1, 12)[:, None, None]
    ratio = l1.amp_error_ratio(mse, l1.critical_alpha(rho, gamma), rho, gamma)
    np.testing.assert_allclose(ratio[0], 1, atol=1e-9)
    assert (np.diff(ratio, axis=0) < 1e-9).all()


def test_sharing_a_matrix_changes_no_run():
    n, rng = 300, np.random.default_rng(0)
    counts, rho, gamma = np.array([200, 150, 120]), np.array([0.3, 0.7, 0.9]), np.array([0, 2, 10])
    G, x0 = rng.standard_normal((200, n)), (rng.random((3, n)) < rho[:, None]) * 1.0
    *_, (_, together, _, _) = islice(steps(G, shared_problems(G, x0, counts, rho, gamma)), 6)
    for k in range(3):
        A = G[: counts[k]] / np.sqrt(n) + gamma[k] / n
        problem = single_problem(A, A @ x0[k], rho[k])
        problem.column_square[:] = (counts[k] - 1) / n  # the batch knows what `amp` measures
        *_, (_, alone, _, _) = islice(steps(A, problem), 6)
        np.testing.assert_allclose(together[k], alone[0], atol=1e-4)


def sweep(**changes):
    settings = dict(n=400, offset=[-0.12, 0.12], rho=[0.3, 0.9], gamma=[0, 10], trials=2, workers=1)
    return l1.simulate_amp(**settings | changes, max_iterations=100)


def test_the_sweep_fails_below_the_boundary_and_succeeds_above():
    runs = sweep()
    assert (runs["recovered"] == (runs["offset"] > 0)).all()
    assert (runs["recovered"] == (runs["iterations"] < 100)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: l1.amp(np.eye(3), np.ones(2), 0.3), "y must have one entry"),
        (lambda: l1.amp(np.eye(3), np.ones(3), 2), "rho must be in"),
        (lambda: l1.amp([[1, 2, 3]], [1], 0.3), "two rows that differ"),
        (lambda: l1.amp(np.zeros((3, 4)), np.zeros(3), 0.3), "two rows that differ"),
        (lambda: l1.amp(1e200 * np.eye(3), np.ones(3), 0.3), "can be squared"),
        (lambda: l1.amp(np.eye(3), [1e200, 0, 0], 0.3), "y must be"),
        (lambda: l1.amp(np.eye(3), np.ones(3), 0.3, max_iterations=0), "max_iterations"),
        (lambda: l1.amp_state_evolution(0, 0.3), "alpha must be positive"),
        (lambda: l1.amp_error_ratio(-1, 0.5, 0.3), "mse must be in"),
        (lambda: sweep(offset=[-0.9]), "offset must leave"),
        (lambda: sweep(n=10**5), "too many matrix entries"),
        (lambda: sweep(n=10**7), "the limit is"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()

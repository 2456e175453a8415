import cvxpy as cp
import pytest

from csreplica import l1
from csreplica.solvers import tableau

BOTH_SOLVERS = pytest.mark.parametrize("solver", ["auto", "cvxpy"])


def interior_point_norm(A, y):
    """Eq. (3) as printed, in a solver that the package does not use for it."""
    x = cp.Variable(A.shape[1])
    return cp.Problem(cp.Minimize(cp.norm1(x)), [A @ x == y, x >= 0, x <= 1]).solve(cp.CLARABEL)


@pytest.mark.parametrize("rho", [0, 0.2, 0.5, 0.9, 1])
@pytest.mark.parametrize(
    ("n", "m"), [(1, 1), (2, 1), (40, 1), (40, 12), (70, 33), (33, 33), (20, 45)]
)
def test_fast_solver_agrees_with_cvxpy(n, m, rho):
    for seed, gamma in enumerate([0, 2, 10, 1000]):
        data = l1.draw_instance(n, m / n, rho, gamma, seed=seed)
        fast, reference = l1.recover(data.A, data.y), l1.recover(data.A, data.y, solver="cvxpy")
        assert fast.method == "simplex"
        assert fast.x == pytest.approx(reference.x, abs=1e-6)
        assert fast.unique
        assert reference.unique
        assert fast.residual < 1e-9 * (1 + gamma)
        assert (fast.signal is None) == (abs(fast.x - data.x0).max() > 1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_objective_agrees_with_an_interior_point_method(seed):
    data = l1.draw_instance(120, 0.3, 0.4, gamma=seed, seed=seed)
    expected = interior_point_norm(data.A, data.y)
    assert l1.recover(data.A, data.y).objective == pytest.approx(expected, rel=1e-6)


@BOTH_SOLVERS
@pytest.mark.parametrize(
    ("A", "y", "unique"),
    [
        ([[1, 1]], [1], False),
        ([[1, 1]], [2], True),
        ([[1, 1]], [0], True),
        ([[1, 2]], [1], True),
        ([[0, 0]], [0], True),
        ([[1, 1, 0], [0, 1, 1]], [1, 1], True),
        ([[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]], [1, 1, 1, 1], False),
    ],
)
def test_uniqueness_is_decided(A, y, unique, solver):
    assert l1.recover(A, y, solver=solver).unique is unique


@BOTH_SOLVERS
def test_a_fractional_minimiser_is_not_rounded(solver):
    result = l1.recover([[1.0, 2.0]], [1.9999], solver=solver)
    assert result.signal is None
    assert result.x == pytest.approx([0, 0.99995])


@BOTH_SOLVERS
def test_impossible_measurements_are_refused(solver):
    with pytest.raises(ValueError, match="y is not"):
        l1.recover([[1, 1]], [3], solver=solver)


def test_a_stalled_simplex_falls_back_on_cvxpy(monkeypatch):
    data = l1.draw_instance(60, 0.3, 0.4, seed=0)
    expected = l1.recover(data.A, data.y)
    monkeypatch.setattr(tableau, "PIVOTS_PER_ROW", 0)
    result = l1.recover(data.A, data.y)
    assert result.method == "cvxpy"
    assert result.x == pytest.approx(expected.x, abs=1e-7)

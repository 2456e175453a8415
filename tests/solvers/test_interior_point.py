import numpy as np
import pytest

from csreplica import l1
from csreplica.solvers import interior_point


@pytest.mark.parametrize("ensemble", ["gaussian", "signs", "pooling:0.5", "pooling:0.1"])
@pytest.mark.parametrize(
    ("alpha", "rho"), [(0.02, 0.3), (0.3, 0.4), (0.7, 0.4), (0.3, 0), (0.6, 1)]
)
def test_an_interior_start_changes_no_answer(ensemble, alpha, rho, monkeypatch):
    data = l1.draw_instance(150, alpha, rho, seed=0, ensemble=ensemble)
    systems = [(data.A, data.y), (np.tile(data.A, (2, 1))[:140], np.tile(data.y, 2)[:140])]
    sweep = dict(n=150, alpha=[alpha, 0.9], rho=rho, gamma=0, trials=1, ensemble=ensemble)
    cold, cold_sweep = l1.recover(data.A, data.y), l1.simulate(**sweep)
    monkeypatch.setattr(interior_point, "SMALLEST", 0)
    for A, y in systems:
        found = l1.recover(A, y)
        assert (found.objective, found.unique) == (pytest.approx(cold.objective), cold.unique)
        assert found.method != "cvxpy"
    assert l1.simulate(**sweep)["objective"].values == pytest.approx(cold_sweep["objective"].values)


def test_a_large_recoverable_problem_needs_no_pivot():
    data = l1.draw_instance(1000, 0.4, 0.1, gamma=50, seed=0)
    found = l1.recover(data.A, data.y)
    assert (found.method, found.unique) == ("interior point", True)
    assert np.array_equal(found.signal, data.x0)

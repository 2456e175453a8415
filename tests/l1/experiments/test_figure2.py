import numpy as np
import pytest
import xarray as xr
from scipy import stats

from csreplica import l1
from csreplica.l1.experiments import nested_rows
from csreplica.solvers import tableau

SWEEP = dict(
    n=40, alpha=[0.025, 0.2, 0.4, 0.55, 1, 1.3], rho=[0, 0.3, 0.8, 1], gamma=[0, 10], trials=2
)


@pytest.fixture(scope="module")
def sweep():
    return l1.simulate(**SWEEP, workers=1)


def assert_same_answers(found, expected):
    names = ["mse", "recovered", "objective"]
    xr.testing.assert_allclose(found[names], expected[names], atol=1e-8)


def test_instances_have_the_papers_distribution():
    n, rho, gamma = 2000, 0.3, 10
    data = l1.draw_instance(n, 0.25, rho, gamma, seed=0)
    assert data.y == pytest.approx(data.A @ data.x0)
    assert stats.kstest((data.A.ravel() - gamma / n) * n**0.5, "norm").pvalue > 1e-3
    assert stats.binomtest(int(data.x0.sum()), n, rho).pvalue > 1e-3


def test_rows_are_nested_and_trials_differ():
    short, tall = (l1.draw_instance(30, alpha, 0.3, seed=4) for alpha in (0.2, 0.9))
    assert np.array_equal(short.A, tall.A[:6])
    assert np.array_equal(short.A, l1.draw_instance(30, 0.2, 0.1 + 0.2, -0.0, seed=4).A)
    for other in (dict(seed=5), dict(seed=4, trial=1), dict(seed=4 + 2**32)):
        assert not np.isin(short.A, l1.draw_instance(30, 0.2, 0.3, **other).A).any()


def test_every_cell_agrees_with_cvxpy(sweep):
    reference = l1.simulate(**SWEEP, solver="cvxpy", workers=1)
    assert sweep["mse"].dims == sweep["recovered"].dims == ("gamma", "rho", "alpha", "trial")
    assert_same_answers(sweep, reference)
    assert reference.attrs["cells_cvxpy"] == sweep["mse"].size
    assert sweep.attrs["cells_simplex"] + sweep.attrs["cells_proof"] == sweep["mse"].size
    assert sweep.attrs["cells_proof"] > 0


def test_a_cell_is_the_instance_that_draw_instance_gives(sweep):
    data = l1.draw_instance(40, 0.2, 0.8, 10, seed=0, trial=1)
    mse = np.mean((l1.recover(data.A, data.y).x - data.x0) ** 2)
    assert sweep["mse"].sel(alpha=0.2, rho=0.8, gamma=10, trial=1) == pytest.approx(mse)


def test_workers_do_not_change_a_bit(sweep):
    xr.testing.assert_identical(l1.simulate(**SWEEP, workers=2), sweep)


def test_a_cell_does_not_depend_on_the_rest_of_the_sweep(sweep):
    part = dict(alpha=[0.4, 0.2], rho=[0.8], gamma=[10])
    assert_same_answers(l1.simulate(n=40, **part, trials=1), sweep.sel(**part, trial=[0]))


def test_alphas_that_give_one_M_share_their_answer():
    result = l1.simulate(n=10, alpha=[0.05, 0.1, 0.14], rho=0.5, gamma=0, trials=1)
    assert result["measurements"].values.tolist() == [1, 1, 1]
    assert np.ptp(result["mse"].values) == 0


def test_uncertified_cells_are_repaired_and_counted(sweep, monkeypatch):
    honest = nested_rows.nested_multipliers
    monkeypatch.setattr(nested_rows, "nested_multipliers", lambda *given: 1.1 * honest(*given))
    result = l1.simulate(**SWEEP, workers=1)
    assert result.attrs["cells_repaired"] == (~sweep["recovered"]).sum()
    assert_same_answers(result, sweep)


def test_a_broken_kernel_cannot_give_a_wrong_cell(sweep, monkeypatch):
    monkeypatch.setattr(tableau, "PIVOTS_PER_ROW", 0)
    result = l1.simulate(**SWEEP, workers=1)
    assert result.attrs["cells_cvxpy"] > 0
    assert_same_answers(result, sweep)


def test_rounding_at_the_last_vertex_is_not_taken_for_infeasibility():
    result = l1.simulate(n=500, alpha=l1.unit_grid(), rho=1, gamma=0, trials=3, workers=1)
    assert result.attrs["cells_repaired"] == 0
    assert result["recovered"].sel(alpha=slice(0.6, 1)).all()


def test_success_rate_follows_wendels_formula():
    n, trials = 12, 1500
    result = l1.simulate(
        n=n, alpha=np.arange(1, n + 1) / n, rho=1, gamma=0, trials=trials, workers=1
    )
    rate = result["recovered"].mean("trial").values.ravel()
    bound = np.sqrt(np.log(2 / 0.001) / (2 * trials))  # Dvoretzky-Kiefer-Wolfowitz, 99.9%
    assert rate == pytest.approx(l1.wendel_probability(n, np.arange(1, n + 1)), abs=bound)
    assert l1.wendel_probability(3, [1, 2, 3, 9]) == pytest.approx([1 / 4, 3 / 4, 1, 1])


@pytest.mark.parametrize("ensemble", ["gaussian", "signs", "uniform", "pooling:0.3"])
def test_independent_cells_have_instances_of_their_own(ensemble):
    how = dict(seed=1, ensemble=ensemble, nested=False)
    runs = l1.simulate(n=40, alpha=[0.2, 0.25, 0.9], rho=0.4, gamma=0, trials=1, **how)
    cells = [l1.draw_instance(40, alpha, 0.4, **how) for alpha in (0.2, 0.25, 0.9)]
    norms = [l1.recover(cell.A, cell.y, solver="cvxpy").objective / 40 for cell in cells]
    assert runs["objective"].values.ravel() == pytest.approx(norms)
    assert not np.array_equal(cells[0].x0, cells[1].x0)

import numpy as np

from csreplica import l1
from csreplica.solvers.box_lp import solve_box
from csreplica.solvers.tableau import Tableau


def test_a_changed_cost_gives_cvxpys_optimum_and_rows_can_follow():
    rng = np.random.default_rng(0)
    instance = l1.draw_instance(70, 0.45, 0.5, 2, seed=0)
    tableau = Tableau(np.ones(70), max_rows=32)
    for count in (8, 16, 24, 32):
        A, y, cost = instance.A[:count], instance.y[:count], rng.standard_normal(70)
        tableau.add_rows(A[tableau.height :], y[tableau.height :])
        tableau.change_cost(cost)
        np.testing.assert_allclose(tableau.x, solve_box(A, y, cost, "cvxpy").x, atol=1e-7)


def test_the_same_cost_needs_no_pivot_even_with_a_repeated_row():
    instance = l1.draw_instance(60, 0.3, 0.5, seed=0)
    tableau, twice = Tableau(np.ones(60), max_rows=19), [*range(18), 0]
    tableau.add_rows(instance.A[twice], instance.y[twice])
    x, pivots = tableau.x, tableau.pivots
    tableau.change_cost(np.full(60, 3.0))
    assert tableau.pivots == pivots
    np.testing.assert_allclose(tableau.x, x, atol=1e-12)

import numpy as np
import pytest

from csreplica.solvers.certificate import is_minimiser, is_only_minimiser


@pytest.mark.parametrize(
    ("x", "multiplier", "holds"),
    [
        ([0, 0.5], 0.5, True),
        ([1, 0], 0.5, False),  # feasible, but not the least
        ([0.5, 0], 0.5, False),  # the right norm, but infeasible
        ([-1, 1], 0, False),  # outside the box
        ([0, 0.5], 0.1, False),  # the right answer with no proof
        ([0, np.nan], 0.5, False),
    ],
)
def test_certificate(x, multiplier, holds):
    A, y = np.array([[1.0, 2.0]]), np.ones(1)
    assert is_minimiser(A, y, np.ones(2), np.array(x), np.array([multiplier])) == holds


def test_uniqueness_certificate_needs_strict_signs():
    x0 = np.array([0.0, 1.0])
    assert is_only_minimiser(np.array([[1.0, 2.0]]), x0, np.array([0.75]))
    assert not is_only_minimiser(np.array([[1.0, 1.0]]), x0, np.array([1.0]))

"""What the theory says about data that did not determine their signal."""

import numpy as np
import scipy

from csreplica.l1.theory.finite_size import measurements_needed
from csreplica.l1.theory.saddle import saddle_point
from csreplica.matrices import Matrix, is_sparse
from csreplica.model.parameters import MAX_GAMMA

SHORTEST_SIGNAL, FEWEST_ROWS = 50, 10
EDGE_TOLERANCE = 0.15


def acts_as_gaussian(A: Matrix) -> bool:
    """Whether A is dense, and its extreme singular values are those of independent entries."""
    rows, n = A.shape
    if is_sparse(A) or n < SHORTEST_SIGNAL or not FEWEST_ROWS <= rows < n or np.ptp(A) == 0:
        return False
    standard = (A - A.mean()) / (A.std() * n**0.5)
    values = np.sqrt(np.linalg.eigvalsh(standard @ standard.T).clip(0))
    # Centring can remove one direction outright, as when all the columns have the same sum.
    edges = 1 + np.array([-1, 1]) * (rows / n) ** 0.5
    return bool((abs(values[[1, -1]] - edges) < EDGE_TOLERANCE).all())


def estimate_measurements(A: Matrix, objective: float) -> int | None:
    """About how many rows like A's recover the signal 95 times in 100; None if theory cannot say.

    The signal's fraction of ones is unknown, but the norm of the failed minimiser rises with it,
    so it is read off Eq. (18).
    """
    if not acts_as_gaussian(A):
        return None
    rows, n = A.shape
    gamma = min(abs(A.mean()) / A.std() * n**0.5, MAX_GAMMA)

    def excess(rho: float) -> float:
        return float(saddle_point(rows / n, rho, gamma).free_energy - objective / n)

    rho = 1.0 if excess(1) <= 0 else scipy.optimize.brentq(excess, 0, 1, xtol=1e-6)
    return max(int(measurements_needed(n, rho, gamma)), int(rows) + 1)

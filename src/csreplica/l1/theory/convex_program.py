"""The extremum of Eq. (18) as a convex program in cvxpy. It shares no code with `saddle`."""

import warnings
from dataclasses import dataclass

import numpy as np

from csreplica import arguments
from csreplica.model.parameters import checked_point

# The variables are scaled by a power of their nodes' weights, which span eight decades. The square
# root makes the cone round; the others are for the rare point at which Clarabel stalls with it.
SCALING_POWERS = (0.5, 0.375, 0.25)


@dataclass(frozen=True)
class ConvexOptimum:
    """The error E[e^2] and the optimal value E[x] that `convex_optimum` found."""

    mse: float
    free_energy: float


def convex_optimum(alpha: float, rho: float, gamma: float = 0.0, nodes: int = 601) -> ConvexOptimum:
    """Minimise E[x] over functions x(t, x0) in [0, 1], where e = x - x0 must satisfy

    ``sqrt(alpha) sqrt(E[e^2] + gamma^2 E[e]^2) <= E[t e]``.

    The normal variable t is replaced by `nodes` equally spaced values in [-6, 6].
    """
    import cvxpy as cp

    alpha, rho, gamma = checked_point(alpha, rho, gamma)
    nodes = arguments.integer("nodes", nodes, 11, 100_001)
    t, x0 = np.tile(np.linspace(-6, 6, nodes), 2), np.repeat([0.0, 1.0], nodes)
    weight = np.exp(-(t**2) / 2) * np.where(x0 == 1, rho, 1 - rho)
    t, x0, weight = t[weight > 0], x0[weight > 0], weight[weight > 0] / weight.sum()

    for power in SCALING_POWERS:
        scale = (nodes * weight) ** power
        scaled = cp.Variable(weight.size, bounds=[-x0 * scale, (1 - x0) * scale])
        e = cp.multiply(1 / scale, scaled)
        spread = cp.norm(cp.hstack([cp.multiply(np.sqrt(weight), e), gamma * (weight @ e)]))
        problem = cp.Problem(cp.Minimize(weight @ e), [np.sqrt(alpha) * spread <= (weight * t) @ e])
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", "Solution may be inaccurate")
                problem.solve(solver=cp.CLARABEL)
        except (cp.SolverError, UserWarning):
            continue
        if problem.status == cp.OPTIMAL:
            return ConvexOptimum(float(weight @ e.value**2), float(rho + weight @ e.value))
    raise RuntimeError(f"Clarabel reached no optimum at alpha={alpha}, rho={rho}, gamma={gamma}")

"""Eq. (3) for data that are taken as exact."""

from dataclasses import dataclass

import numpy as np

from csreplica.arguments import Array, Indices
from csreplica.matrices import Matrix, is_sparse, row_norms
from csreplica.solvers.box_lp import another_minimiser, solve_box
from csreplica.solvers.certificate import TOLERANCE
from csreplica.solvers.cvxpy_backend import InfeasibleError
from csreplica.solvers.presolve import forced_entries


@dataclass(frozen=True)
class Minimiser:
    x: Array
    alternative: Array | None  # another answer that is as good
    method: str
    decided: bool = True  # whether the search for an alternative was finished
    multipliers: Array | None = None


def minimise(A: Matrix, y: Array, solver: str) -> Minimiser:
    if is_sparse(A) and solver == "auto":
        x, free = forced_entries(A, y)
        if not free.all():
            return minimise_the_rest(A, y, x, np.flatnonzero(free))
    solution = solve_box(A, y, np.ones(A.shape[1]), solver)
    other = another_minimiser(A, solution, solver)
    return Minimiser(solution.x, other, solution.method, multipliers=solution.multipliers)


def minimise_the_rest(A: Matrix, y: Array, forced: Array, free: Indices) -> Minimiser:
    left, rest = y - A @ forced, A[:, free]
    live = np.diff(rest.indptr) > 0
    if (abs(left) > TOLERANCE * row_norms(A))[~live].any():
        raise InfeasibleError
    if not live.any():
        return Minimiser(forced, None, "simplex")
    found = minimise(rest[live], left[live], "auto")

    def whole(part: Array) -> Array:
        x = forced.copy()
        x[free] = part
        return x

    alternative = None if found.alternative is None else whole(found.alternative)
    return Minimiser(whole(found.x), alternative, found.method)

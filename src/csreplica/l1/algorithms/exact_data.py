"""Eq. (3) for data that are taken as exact."""

from dataclasses import dataclass

import numpy as np

from csreplica.arguments import Array
from csreplica.matrices import Matrix, is_sparse, row_norms, with_stored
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
    sensitivity: float = 0.0  # the most that the norm moves with one row's y, in that row's units


def minimise(A: Matrix, y: Array, solver: str) -> Minimiser:
    if is_sparse(A) and solver == "auto":
        # Only rows of whole numbers are used, for which the comparison is exact.
        inexact = with_stored(A, 1.0 * ((A.data != A.data.round()) | (abs(A.data) > 2**30)))
        room = np.where(inexact @ np.ones(A.shape[1]) > 0, np.inf, 0)
        known = forced_entries(A, y - room, y + room, binary=False)
        if not np.isnan(known).all():
            return minimise_the_rest(A, y, known)
    solution = solve_box(A, y, np.ones(A.shape[1]), solver)
    other = another_minimiser(A, solution, solver)
    return Minimiser(solution.x, other, solution.method, sensitivity=solution.sensitivity)


def minimise_the_rest(A: Matrix, y: Array, known: Array) -> Minimiser:
    forced, free = np.nan_to_num(known), np.flatnonzero(np.isnan(known))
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
    return Minimiser(whole(found.x), alternative, found.method, sensitivity=found.sensitivity)

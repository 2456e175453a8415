"""Eq. (3) for one signal at a rising number of measurements: a column of Figure 2."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
import scipy

from csreplica.arguments import Array, Indices, Mask
from csreplica.l1.algorithms.exact_data import minimise
from csreplica.l1.algorithms.rounding import is_signal
from csreplica.model.instances import Experiment, Instance
from csreplica.solvers.basis import Basis
from csreplica.solvers.box_lp import nudged, solve_box
from csreplica.solvers.certificate import is_minimiser, is_only_minimiser
from csreplica.solvers.interior_point import interior_guess
from csreplica.solvers.tableau import Tableau


class Route(IntEnum):
    """How a cell's answer was reached. Result files store these numbers."""

    SIMPLEX = 0  # warm-started from the cell below, then certified
    PROOF = 1  # the signal was already the only minimiser with fewer rows
    REPAIRED = 2  # the warm answer failed a check; solved afresh, then certified
    CVXPY = 3  # solved through cvxpy, then certified


def nested_multipliers(A: Array, rows: Indices, reduced_costs: Array) -> Array:
    """Solve A^T lambda = 1 - d for every cell at once, on independent `rows` of A.

    The tableau keeps no multipliers. One factorisation of A A^T recovers them for all the cells,
    where each cell's own basis would need one of its own.
    """
    multipliers = np.zeros((len(reduced_costs), len(A)))
    kept = A[rows]
    try:
        factor = scipy.linalg.cho_factor(kept @ kept.T, check_finite=False)
    except np.linalg.LinAlgError:
        return multipliers  # these certify nothing, so the cells are solved afresh
    right = kept @ (1 - reduced_costs).T
    multipliers[:, rows] = scipy.linalg.cho_solve(factor, right, check_finite=False).T
    return multipliers


def working_cost(experiment: Experiment) -> Array:
    cost = np.ones_like(experiment.x0)
    return nudged(cost) if experiment.ensemble.has_ties else cost


def warm_starts(
    experiment: Experiment, counts: Indices
) -> Iterator[tuple[Instance, Tableau, Route, bool]]:
    """Add rows to one tableau, and yield it at each count with its data and its route.

    The flag says that the signal is proved to be the only minimiser. More rows keep it so, and the
    loop ends there. Any other answer is still to be certified.
    """
    x0, cost = experiment.x0, working_cost(experiment)
    tableau = Tableau(cost, max_rows=int(counts[-1]))
    for count in counts:
        data, route = experiment.first(count), Route.SIMPLEX
        if tableau.height == 0 and (guess := interior_guess(data.A, data.y, np.ones_like(x0))):
            tableau.start_from(data.A, data.y, cost, guess.weight)
        else:
            tableau.add_rows(data.A[tableau.height :], data.y[tableau.height :])
        if not tableau.is_feasible():  # x0 is feasible, so rounding has spoilt the tableau
            tableau, route = Tableau(cost, max_rows=int(counts[-1])), Route.REPAIRED
            tableau.add_rows(data.A, data.y)
        proved = bool(is_signal(tableau.x, x0)) and is_only_minimiser(
            data.A, x0, Basis(data.A, tableau).strict_multipliers(x0)
        )
        yield data, tableau, route, proved
        if proved:
            return


@np.errstate(all="ignore")  # a breakdown is caught by the certificates
def warm_answers(experiment: Experiment, counts: Indices) -> tuple[Array, Indices, Mask]:
    """Each cell's answer, its route, and whether it is certified."""
    x, route = np.tile(experiment.x0, (counts.size, 1)), np.full(counts.size, Route.PROOF)
    cost, reduced_costs = np.ones_like(experiment.x0), []
    nudge = working_cost(experiment) - cost
    for cell, (_, tableau, how, proved) in enumerate(warm_starts(experiment, counts)):
        route[cell] = how
        if not proved:
            x[cell] = tableau.x.clip(0, 1)
            reduced_costs.append(tableau.reduced_costs() - nudge)

    certified = np.ones(counts.size, dtype=bool)
    if unchecked := len(reduced_costs):
        data = experiment.first(counts[unchecked - 1])
        rows, _ = tableau.basis()
        multipliers = nested_multipliers(data.A, rows[rows < len(data.A)], np.array(reduced_costs))
        used = np.arange(len(data.A)) < counts[:unchecked, None]
        certified[:unchecked] = is_minimiser(data.A, data.y, cost, x[:unchecked], multipliers, used)
    return x, route, certified


def solve_nested(experiment: Experiment, counts: Indices, solver: str) -> tuple[Array, Indices]:
    """The minimiser and its route for each of `counts`, which must be strictly increasing."""
    if solver == "auto":
        x, route, certified = warm_answers(experiment, counts)
    else:
        x, route = np.empty((counts.size, experiment.x0.size)), np.empty_like(counts)
        certified = np.zeros(counts.size, dtype=bool)
    for cell in np.flatnonzero(~certified):
        data = experiment.first(counts[cell])
        solution = solve_box(data.A, data.y, np.ones_like(data.x0), solver)
        x[cell] = solution.x
        route[cell] = Route.CVXPY if solution.method == "cvxpy" else Route.REPAIRED
    return x, route


def recovered_cells(experiment: Experiment, counts: Indices, x: Array, solver: str) -> Mask:
    """Where the signal is the only minimiser, and not merely one that the solver hit upon."""
    recovered = is_signal(x, experiment.x0)
    if experiment.ensemble.has_ties:
        for cell in np.flatnonzero(recovered):
            data = experiment.first(counts[cell])
            found = minimise(data.A, data.y, solver)
            if found.alternative is None:
                break  # and so it stays with more rows
            recovered[cell] = False
    return recovered

"""One signal at a rising number of measurements, by each route: a column of a sweep."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csreplica.arguments import Array, Indices
from csreplica.convex.signals import NoisyExperiment, Signal
from csreplica.convex.solving import Plan, Route, by_simplex, without_kinks
from csreplica.l1.algorithms.rounding import RECOVERED
from csreplica.l1.experiments.nested_rows import solve_nested
from csreplica.l1.instances import Draws
from csreplica.solvers.basis import Basis
from csreplica.solvers.bounded_lp import BoundedProgram
from csreplica.solvers.box_lp import another_minimiser, nudged, solve_box
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError
from csreplica.solvers.quadratic.penalty import Separable
from csreplica.solvers.quadratic.solver import WarmSolver
from csreplica.solvers.tableau import Tableau

# Checkpoints store these bytes: a change here is a new checkpoint format.
CELL = np.dtype(
    [("mse", "<f8"), ("recovered", "?"), ("objective", "<f8"), ("route", "i1"), ("errors", "<f8")]
)
RECOVERED_BY_CVXPY = 1e-3  # its solvers stop much earlier; a failure is off by far more

Answers = Iterator[tuple[Array | None, Route]]  # None where the route gave no certified answer


def is_figure_2(plan: Plan, experiment: NoisyExperiment) -> bool:
    """Whether this is Eq. (3), up to a factor, for a 0/1 signal without noise."""
    if plan.penalty is None or not plan.is_linear or experiment.noise.any():
        return False
    _, b, _, low, high = plan.penalty
    is_binary = experiment.x0 == experiment.x0**2
    return bool(b[0] > 0 and ((b == b[0]) & (low == 0) & (high == 1) & is_binary).all())


def by_nested_simplex(penalty: Separable, experiment: NoisyExperiment, counts: Indices) -> Answers:
    """Rows are added to one tableau, until the signal is the only minimiser. It then stays so."""
    E, cost, low, high = without_kinks(penalty)
    span, proved = high - low, False
    scale = abs(cost * span).max() or 1
    tableau, divisor = Tableau(nudged(cost * span / scale), int(counts[-1])), span.max() or 1
    for count in counts:
        if proved:
            yield experiment.x0, Route.PROOF
            continue
        data = experiment.first(count)
        program = BoundedProgram(data.A @ E, data.y, cost, low, high)
        A, y = program.A * span / divisor, (data.y - program.A @ low) / divisor
        tableau.add_rows(A[tableau.height :], y[tableau.height :])
        basis = Basis(A, tableau)
        unit = basis.corrected(tableau.x, y).clip(0, 1)
        z = np.where(unit == 1, high, low + span * unit)
        if program.is_optimal(z, basis.multipliers(cost * span) / divisor):
            x, route = E @ z, Route.SIMPLEX
        else:
            x, route = by_simplex(penalty, data.A, data.y), Route.REPAIRED
        if x is not None and not experiment.noise.any() and is_near(x, data.x0, RECOVERED):
            with suppress(IllConditionedError, InfeasibleError):
                proved = (
                    another_minimiser(A, solve_box(A, y, cost * span / scale, "auto"), "auto")
                    is None
                )
        yield x, route


def fast_answers(plan: Plan, experiment: NoisyExperiment, counts: Indices) -> Answers:
    if plan.penalty is None:
        yield from [(None, Route.CVXPY)] * counts.size
    elif plan.is_linear:
        yield from by_nested_simplex(plan.penalty, experiment, counts)
    else:
        solver = WarmSolver(plan.penalty, plan.weight, int(counts[-1]))
        for count in counts:
            data = experiment.first(count)
            yield solver.solve(data.A, data.y), Route.ACTIVE_SET


def is_near(x: Array, x0: Array, tolerance: Array | float) -> NDArray[np.bool_]:
    """Relative to the signal's small entries, which a few large ones must not hide."""
    sizes = np.sort(abs(x0[x0 != 0]))
    small = sizes[sizes.size // 10] if sizes.size else 1
    return np.asarray(abs(x - x0).max(axis=-1) < tolerance * small)


@np.errstate(all="ignore")  # a breakdown is caught by the certificates
def minimisers(
    plan: Plan, experiment: NoisyExperiment, counts: Indices
) -> tuple[Array, Array, Indices]:
    """Each cell's minimiser, its objective and its route."""
    if plan.penalty is not None and is_figure_2(plan, experiment):
        x, routes = solve_nested(experiment.clean, counts, "auto")
        return x, x @ plan.penalty.b + plan.constant, routes
    x, objective = np.empty((counts.size, experiment.x0.size)), np.empty(counts.size)
    routes = np.empty_like(counts)
    for cell, (found, route) in enumerate(fast_answers(plan, experiment, counts)):
        data = experiment.first(counts[cell])
        routes[cell] = Route.CVXPY if found is None else route
        if found is None:
            x[cell], objective[cell] = plan.through_cvxpy(data.A, data.y)
        else:
            x[cell], objective[cell] = found, plan.objective(data.A, data.y, found)
    return x, objective, routes


def column(
    plan: Plan,
    signals: dict[float, Signal],
    delta: float,
    draws: Draws,
    counts: Indices,
    gamma: float,
    rho: float,
    trial: int,
) -> NDArray[Any]:
    signal, cells = signals[rho], np.empty(counts.size, CELL)
    experiment = NoisyExperiment(draws, signal, gamma, delta, trial, int(counts[-1]))
    try:
        x, objective, cells["route"] = minimisers(plan, experiment, counts)
    except (ValueError, RuntimeError) as error:
        place = f"gamma = {gamma:g}, " + (f"rho = {rho:g}, " if len(signals) > 1 else "")
        error.args = (f"at {place}trial {trial}: {error}",)
        raise
    x0, is_coarse = experiment.x0, (cells["route"] == Route.CVXPY) & (plan.weight == 0)
    tolerance = np.where(is_coarse, RECOVERED_BY_CVXPY, RECOVERED)
    cells["mse"], cells["objective"] = np.vecdot(x - x0, x - x0) / draws.n, objective / draws.n
    cells["recovered"], cells["errors"] = is_near(x, x0, tolerance), np.nan
    if (atoms := signal.atoms) is not None:
        cuts = np.concatenate([[-np.inf], (atoms[1:] + atoms[:-1]) / 2, [np.inf]])
        place_of = atoms.searchsorted(x0)
        cells["errors"] = ((x <= cuts[place_of]) | (x > cuts[place_of + 1])).sum(axis=1) / draws.n
    return cells

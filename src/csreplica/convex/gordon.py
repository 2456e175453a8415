"""The theory of any convex program, by Gordon's comparison.

As N grows, |y - A x| / sqrt(N) acts inside the program as

    r(e) = ( sqrt(alpha) sqrt(<e^2> + gamma^2 <e>^2 + Delta) - <h e> )+,        e = x - x0,

where h is a standard normal vector. So the user's own statement is solved with r in place of the
matrix, for a few draws of x0 and h.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from csreplica.arguments import Array
from csreplica.convex.signals import Signal
from csreplica.convex.solving import NO_FIT
from csreplica.convex.statement import NO_POINT, Program, check_size, optimum, state
from csreplica.model.instances import stream

STEPS = (1e-3, 1e-4, 1e-5)  # away from the signal, relative to its size
SMALLEST_SIGNAL = 1e-2  # those steps must still be above a solver's tolerance
SETTLED = 0.003  # a change in the boundary that is below its sampling error


def spread(e: Any, gamma: float, delta: float) -> Any:
    """sqrt(N) times the square root in r."""
    import cvxpy as cp

    return cp.norm(cp.hstack([e, gamma * cp.sum(e) / e.size**0.5, (e.size * delta) ** 0.5]))


@dataclass(frozen=True)
class Draw:
    program: Program
    signal: Signal
    n: int
    seed: int
    number: int

    @cached_property
    def x0(self) -> Array:
        return self.signal.sample(self.n, stream(self.seed, self.number, 0))

    @cached_property
    def size(self) -> float:
        size = float(np.sqrt(np.mean(self.x0**2))) or 1.0
        check_size("the signal", size, SMALLEST_SIGNAL)
        return size

    @cached_property
    def unit(self) -> float:
        return state(self.program, self.n).unit(self.size)

    @cached_property
    def h(self) -> Array:
        """Its mean and variance are set exactly, which leaves the limit as it is."""
        h = stream(self.seed, self.number, 1).standard_normal(self.n)
        return np.asarray((h - h.mean()) / h.std())

    @cached_property
    def value_at_signal(self) -> float:
        """The penalty of x0, or inf if it breaks a constraint."""
        statement = state(self.program, self.n)
        if (value := statement.value_at(self.x0)) is not None:
            with np.errstate(all="ignore"):
                allowed = all(constraint.value() for constraint in statement.constraints)
            return value if allowed and np.isfinite(value) else np.inf
        try:  # the program has variables of its own, to be minimised over
            return optimum(
                statement.penalty, [*statement.constraints, statement.x == self.x0], "auto"
            )
        except ValueError:
            return np.inf

    def boundary(self, gamma: float, step: float) -> float:
        """The square of the most that <h e> can be, over small steps e that raise no penalty."""
        import cvxpy as cp

        if self.value_at_signal == np.inf:
            return np.inf
        e, size = cp.Variable(self.n), step * self.size
        statement = state(self.program, self.x0 + size * e)
        downhill = (statement.penalty - self.value_at_signal) / (step * self.unit) <= 0
        limits = [*statement.constraints, downhill, spread(e, gamma, 0) <= self.n**0.5]
        return (optimum(-self.h @ e, limits, "auto") / self.n) ** 2

    def minimiser(
        self, alpha: float, gamma: float, delta: float, weight: float
    ) -> tuple[Array, float]:
        """A stand-in for the real minimiser, with its distribution; and the objective per entry."""
        import cvxpy as cp

        statement = state(self.program, self.n)
        e, objective, constraints = statement.x - self.x0, statement.penalty, statement.constraints
        size = (self.size**2 + delta) ** 0.5  # the misfit is stated in these units
        misfit = (
            alpha**0.5 * spread(e / size, gamma, delta / size**2) - self.h @ e / size / self.n**0.5
        )
        if weight:
            objective = objective + size**2 * cp.square(cp.pos(misfit)) / (2 * weight)
        else:
            constraints = [*constraints, misfit <= 0]
        value = optimum(objective / self.unit, constraints, "auto", NO_POINT if weight else NO_FIT)
        return np.asarray(statement.x.value), self.unit * value / self.n


def boundaries(draws: list[Draw], gamma: float) -> Array:
    """Each draw's boundary, with a step that is so small that it no longer matters."""
    coarse = draws[0].boundary(gamma, 10 * STEPS[0])
    for step in STEPS:
        fine = draws[0].boundary(gamma, step)
        # The bias is in proportion to the step, so a ninth of this change is left.
        if fine == coarse or abs(fine - coarse) < 9 * SETTLED:
            return np.array([fine, *(draw.boundary(gamma, step) for draw in draws[1:])])
        coarse = fine
    raise RuntimeError("the boundary did not settle: the signal has values of very different sizes")

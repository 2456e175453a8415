"""A concave penalty in place of the L1 norm, lowered by a sequence of linear programs.

A concave function lies below its tangent. So minimising the tangent at the present x, which is a
linear program with the penalty's slopes for its cost, cannot raise the penalty.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.l1.algorithms.recovery import recover
from csreplica.l1.algorithms.rounding import RECOVERED, Allowance, is_signal
from csreplica.l1.algorithms.verdict import Verdict, judge
from csreplica.matrices import unit_rows
from csreplica.model.parameters import checked_rho
from csreplica.model.problem import checked_problem
from csreplica.solvers.box_lp import certified_point, nudged
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError
from csreplica.solvers.tableau import Tableau

# A penalty is given by its slopes, from x, the fraction of the rounds done, and rho.
Slopes: TypeAlias = Callable[[Array, float, float], Array]

LOG_OFFSET = 0.1


def log_slopes(x: Array, progress: float, rho: float) -> Array:
    """ln(x + 0.1) favours zeros, and knows nothing of the ones."""
    return 1 / (x + LOG_OFFSET)


def quadratic_slopes(x: Array, progress: float, rho: float) -> Array:
    """x (1 - x) vanishes on binary vectors, and on no others."""
    return 1 - 2 * x


def annealed_slopes(x: Array, progress: float, rho: float) -> Array:
    """x - c x^2, with c rising from 0 to 1: the L1 norm bends into the quadratic penalty."""
    return 1 - 2 * progress * x


def prior_slopes(x: Array, progress: float, rho: float) -> Array:
    """-(x - 1 + rho)^2 / 2 has its peak nearer to the rarer of the two values."""
    return 1 - rho - x


PENALTIES: dict[str, Slopes] = {
    "log": log_slopes,
    "quadratic": quadratic_slopes,
    "annealed": annealed_slopes,
    "prior": prior_slopes,
}


@dataclass(frozen=True)
class Reweighting:
    """Where `reweighted` ended.

    Attributes
    ----------
    x
        The certified minimiser of the last linear program. It explains y and lies in the box. For
        rounded data it is the 0/1 vector next to that, if one explains y to within the rounding.
    binary
        Whether every entry of `x` is 0 or 1. If not, the signal was not found.
    rounds
        The linear programs solved after Eq. (3) itself.
    """

    x: Array
    binary: bool
    rounds: int
    _data: Allowance = field(repr=False, compare=False)

    @cached_property
    def _verdict(self) -> Verdict:
        return judge(self._data, self.x if self.binary else None)

    @property
    def determined(self) -> bool:
        """Whether `x` is binary, and no other 0/1 vector fits: as for `Recovery`."""
        return self._verdict.determined

    @property
    def reason(self) -> str:
        """What was shown, in words."""
        return self._verdict.reason


def descend(
    A: Array, y: Array, tableau: Tableau, x: Array, penalty: str, rho: float, rounds: int
) -> tuple[Array, int]:
    """The end point and the rounds made, from the optimum x of Eq. (3) that `tableau` holds."""
    slopes, made = PENALTIES[penalty], 0
    while made < rounds and not is_signal(x, x.round()):
        made += 1
        cost = slopes(x, made / rounds, rho)
        tableau.change_cost(nudged(cost))
        x = certified_point(A, y, cost, tableau)
        if abs(slopes(x, 1.0, rho) - cost).max() < RECOVERED:  # no later round has another cost
            break
    return x, made


def reweighted(
    A: ArrayLike,
    y: ArrayLike,
    *,
    penalty: str = "annealed",
    rho: float | None = None,
    rounds: int = 12,
) -> Reweighting:
    """Solve Eq. (3), then lower a concave penalty from there, until x is binary or stops moving.

    Each round starts from the basis of the one before. The end is in general a local minimum.

    Parameters
    ----------
    A, y
        An M x N matrix and its M measurements. They may be rounded, as for `recover`, but
        not noisy.
    penalty
        "log", "quadratic", "annealed" or "prior": see `PENALTIES`.
    rho
        The fraction of ones that is expected. Only "prior" uses it.
    rounds
        The most linear programs to solve after the first.

    Examples
    --------
    >>> instance = draw_instance(200, alpha=0.42, rho=0.9, seed=0)
    >>> reweighted(instance.A, instance.y, rounds=0).binary
    False
    >>> reweighted(instance.A, instance.y, penalty="prior", rho=0.9).determined
    True
    """
    arguments.one_of("penalty", penalty, PENALTIES)
    if penalty == "prior" and rho is None:
        raise ValueError("rho must be a number in [0, 1] for the penalty 'prior', got None")
    rho = arguments.single("rho", checked_rho(0.5 if rho is None else rho))
    rounds = arguments.integer("rounds", rounds, 0)
    A, y = checked_problem(A, y, most=limits.PROGRAM_ENTRIES)
    rows, divisor = unit_rows(A)
    scaled, cost = y / divisor, np.ones(A.shape[1])
    tableau = Tableau(nudged(cost), max_rows=y.size)
    tableau.add_rows(rows, scaled)
    try:
        start = certified_point(rows, scaled, cost, tableau)
        x, made = descend(rows, scaled, tableau, start, penalty, rho, rounds)
    except (InfeasibleError, IllConditionedError):
        # Where only the signal fits, rounding y can leave nothing that does.
        x, made = None, 0
    data = Allowance(A.copy(), y.copy())
    # With rounded data, the descent ends next to the signal and not on it.
    signal = None if x is None else data.signal_near(x)
    if x is None or (signal is None and is_signal(x, x.round())):
        found = recover(A, y)
        return Reweighting(found.x, found.signal is not None, made, data)
    return Reweighting(x if signal is None else signal, signal is not None, made, data)

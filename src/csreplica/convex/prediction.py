"""Figure 1 for any program: its error, its boundary and its best weight, as N grows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast
from csreplica.convex.grid import Grid, Prediction
from csreplica.convex.statement import Program
from csreplica.model.parameters import LARGEST, checked_alpha, checked_gamma

LENGTH, DRAWS = 2400, 8  # the length is a multiple of the usual sizes of groups
DECADES = {"exact": np.arange(-10, 11), "cvxpy": np.arange(-4, 4)}  # of the weights that are tried
GOLDEN = (3 - 5**0.5) / 2
NARROWINGS = {"exact": 32, "cvxpy": 7}


@dataclass(frozen=True)
class Boundary:
    """The critical `alpha`, its standard `error` (0 if it is exact), and the `route`."""

    alpha: Broadcast
    error: Broadcast
    route: str


def checked_setting(alpha: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> dict[str, Array]:
    delta = arguments.between("delta", delta, 0, LARGEST**0.5)
    return dict(alpha=checked_alpha(alpha), gamma=checked_gamma(gamma), delta=delta)


def predict(
    program: Program,
    signal: Any,
    alpha: ArrayLike,
    *,
    rho: ArrayLike | None = None,
    gamma: ArrayLike = 0.0,
    delta: ArrayLike = 0.0,
    weight: ArrayLike = 0.0,
    n: int = LENGTH,
    draws: int = DRAWS,
    seed: int = 0,
) -> Prediction:
    """The error of a program on large random instances: Eq. (18) for any convex program.

    It is exact for a sum of ``a |x| + b x + c x^2 / 2`` on intervals, and a signal made of atoms
    and Gaussians. For anything else it solves Gordon's program through cvxpy, at about a second a
    point. `alpha`, `rho`, `gamma`, `delta` and `weight` broadcast.

    Parameters
    ----------
    program, signal, rho, alpha, gamma, delta, weight
        As for `simulate`.
    n
        The length of the variable that the program is given.
    draws, seed
        For Gordon's program: how many signals are drawn, and from which seed.

    Raises
    ------
    ValueError
        If at some point the program has no minimiser, or is known to have many.

    Examples
    --------
    >>> def lasso(x):
    ...     return cp.norm1(x), []
    >>> round(predict(lasso, Prior.gauss_bernoulli(0.2), 0.6, delta=0.01, weight=0.08).mse, 6)
    0.02604
    """
    weight = arguments.between("weight", weight, 0, LARGEST**0.5)
    grid = Grid(
        program,
        signal,
        rho,
        (n, draws, seed),
        **checked_setting(alpha, gamma, delta),
        weight=weight,
    )
    return grid.predict(grid.points)


def boundary(
    program: Program,
    signal: Any,
    *,
    rho: ArrayLike | None = None,
    gamma: ArrayLike = 0.0,
    n: int = LENGTH,
    draws: int = DRAWS,
    seed: int = 0,
) -> Boundary:
    """`critical_alpha` with its standard error. The arguments are those of `predict`."""
    grid = Grid(program, signal, rho, (n, draws, seed), gamma=checked_gamma(gamma))
    found = np.empty((len(grid.points), 2))
    for where, theory in grid:
        found[where] = [theory.boundary(value) for value in grid.points[where, 0]]
    alpha, error = (arguments.shaped(values, grid.shape) for values in found.T)
    return Boundary(alpha, error, grid.route)


def critical_alpha(program: Program, signal: Any, **options: Any) -> Broadcast:
    """The fewest noiseless measurements per entry from which the program recovers the signal.

    It is inf if the signal breaks a constraint. The options, such as `gamma`, are those of
    `boundary`, which also gives the standard error.

    Examples
    --------
    >>> critical_alpha(lambda x: (cp.norm1(x), []), Prior.bernoulli, rho=[0.1, 0.5]).round(4)
    array([0.3288, 0.8313])
    """
    return boundary(program, signal, **options).alpha


def best_weight(
    program: Program,
    signal: Any,
    alpha: ArrayLike,
    *,
    rho: ArrayLike | None = None,
    gamma: ArrayLike = 0.0,
    delta: ArrayLike = 0.0,
    n: int = LENGTH,
    draws: int = DRAWS,
    seed: int = 0,
) -> Broadcast:
    """The weight that gives the least error. The arguments are those of `predict`.

    It is sought from 1e-10 to 1e10, or with Gordon's program from 1e-4 to 1000. An answer at the
    low end means that the smallest weight is best.

    Examples
    --------
    >>> def ridge(x):
    ...     return cp.sum_squares(x) / 2, []
    >>> round(best_weight(ridge, GaussianPrior(1), 0.8, delta=0.25), 4)  # the noise's variance
    0.25
    """
    grid = Grid(program, signal, rho, (n, draws, seed), **checked_setting(alpha, gamma, delta))

    def mse(log_weight: Array) -> Array:
        weight = np.broadcast_to(np.exp(log_weight), len(grid.points))
        return np.ravel(grid.predict(np.column_stack([grid.points, weight])).mse)

    logs = np.log(10) * DECADES[grid.route]
    errors = np.array([mse(value) for value in logs])
    best, least = errors.argmin(axis=0), errors.min(axis=0)
    low, middle, high = (logs[(best + step).clip(0, logs.size - 1)] for step in (-1, 0, 1))
    for _ in range(NARROWINGS[grid.route]):  # a golden-section search at every point at once
        trial = middle + GOLDEN * np.where(
            high - middle > middle - low, high - middle, low - middle
        )
        better = (error := mse(trial)) < least
        middle, end = np.where(better, trial, middle), np.where(better, middle, trial)
        low, high = np.where(end < middle, end, low), np.where(end > middle, end, high)
        least = np.minimum(least, error)
    return arguments.shaped(np.exp(middle), grid.shape)

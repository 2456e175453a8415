"""Figure 1 for any program: its error, its boundary and its best weight, as N grows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Broadcast, Indices
from csreplica.convex.gordon import Draw
from csreplica.convex.signals import checked_signals
from csreplica.convex.statement import Program, state
from csreplica.convex.theory import Distribution, Exact, Sampled
from csreplica.model.parameters import LARGEST, checked_alpha, checked_gamma

LENGTH, DRAWS = 2400, 8  # the length is a multiple of the usual sizes of groups
DECADES = {"exact": np.arange(-10, 11), "cvxpy": np.arange(-4, 4)}  # of the weights that are tried
GOLDEN = (3 - 5**0.5) / 2
NARROWINGS = {"exact": 32, "cvxpy": 7}


@dataclass(frozen=True)
class Prediction:
    """What a program does on large instances.

    Attributes
    ----------
    mse, objective
        The squared error and the least value, per entry.
    error
        The standard error of `mse`; 0 if it is exact.
    route
        "exact", or "cvxpy" for Gordon's program on random draws.
    """

    mse: Broadcast
    objective: Broadcast
    error: Broadcast
    route: str
    _cdfs: list[tuple[Indices, Distribution]] = field(repr=False, compare=False)

    def cdf(self, value: ArrayLike, given: float | None = None) -> Broadcast:
        """The fraction of estimates that are at most `value`, among entries whose truth is `given`.

        For a 0/1 signal, ``cdf(0.5, given=1)`` is the rate of false negatives.
        """
        given = None if given is None else arguments.number("given", given, -LARGEST, LARGEST)
        places = np.arange(np.size(self.mse), dtype=float).reshape(np.shape(self.mse))
        values, places = arguments.broadcast(
            value=arguments.real_array("value", value), points=places
        )
        found, at_one = np.empty(values.shape), np.empty(np.size(self.mse))
        for one in np.unique(values):
            for where, cdf in self._cdfs:
                at_one[where] = cdf(one, given)
            found[values == one] = at_one[places[values == one].astype(int)]
        return arguments.shaped(found, values.shape)


@dataclass(frozen=True)
class Boundary:
    """The critical `alpha`, its standard `error` (0 if it is exact), and the `route`."""

    alpha: Broadcast
    error: Broadcast
    route: str


class Grid:
    """Points, flattened and grouped by their signal, with the theory of each group."""

    def __init__(
        self,
        program: Program,
        signal: Any,
        rho: ArrayLike | None,
        sampling: tuple[int, int, int],
        **axes: Array,
    ) -> None:
        from csreplica.convex.reading import read

        n, draws, seed = (
            arguments.integer(name, value, least, most)
            for name, value, least, most in zip(
                ("n", "draws", "seed"), sampling, (2, 2, 0), (10**6, 10**4, 2**63 - 1), strict=True
            )
        )
        signals = checked_signals(signal, rho)
        kind, *values = arguments.broadcast(
            rho=np.arange(signals.size, dtype=float).reshape(signals.shape), **axes
        )
        limits.check("points", kind.size, limits.POINTS_AT_ONCE)
        self.shape, self.points = kind.shape, np.column_stack([value.ravel() for value in values])
        separable = read(state(program, n))
        distinct = {id(one): one for one in signals.flat}
        group = np.array([id(one) for one in signals.flat])[kind.ravel().astype(int)]
        self.groups: list[tuple[Indices, Exact | Sampled]] = []
        for key, one in distinct.items():
            theory: Exact | Sampled
            if separable and (mixture := one.mixture) is not None:
                theory = Exact(*separable, mixture)
            else:
                theory = Sampled([Draw(program, one, n, seed, number) for number in range(draws)])
            self.groups.append((np.flatnonzero(group == key), theory))
        self.route = (
            "exact" if all(theory.route == "exact" for _, theory in self.groups) else "cvxpy"
        )

    def __iter__(self) -> Iterator[tuple[Indices, Exact | Sampled]]:
        return (group for group in self.groups if group[0].size)

    def predict(self, points: Array) -> Prediction:
        found, cdfs = np.empty((3, len(points))), []
        for where, theory in self:
            outcome = theory.at(points[where])
            found[:, where] = outcome.mse, outcome.objective, outcome.error
            cdfs.append((where, outcome.cdf))
        mse, objective, error = (arguments.shaped(values, self.shape) for values in found)
        return Prediction(mse, objective, error, self.route, cdfs)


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

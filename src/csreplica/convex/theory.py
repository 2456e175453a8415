"""One program's theory for one signal: exact where that is possible, and otherwise sampled."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy

from csreplica.arguments import Array
from csreplica.convex.gordon import Draw, boundaries
from csreplica.convex.solving import NO_FIT
from csreplica.convex.statement import UNBOUNDED
from csreplica.solvers.quadratic.penalty import Separable

ON_THE_BOUNDARY = 1e-14  # a row of the paper's grid lies on it, and counts as recovered
SOLVED = 1e-6
NOT_UNIQUE = "the program has many minimisers, so its error is not defined"

Distribution = Callable[[float, float | None], Array]  # P(x <= value | x0 = given), at each point


@dataclass(frozen=True)
class Outcome:
    """At each of some points (alpha, gamma, delta, weight)."""

    mse: Array
    objective: Array
    error: Array
    cdf: Distribution


def not_taken(given: float | None) -> ValueError:
    return ValueError(f"given must be a value that the signal takes, got {given}")


def place(point: Array) -> str:
    return "at alpha = {:g}, gamma = {:g}, delta = {:g} and weight = {:g}".format(*point)


class Exact:
    route = "exact"

    def __init__(self, penalty: Separable, constant: float, mixture: Array) -> None:
        kinds, counts = np.unique(np.column_stack(penalty), axis=0, return_counts=True)
        self.parts = np.array([[*gaussian, *kind] for kind in kinds for gaussian in mixture])
        self.parts[:, 0] *= counts.repeat(len(mixture)) / counts.sum()
        for bound in self.parts.T[6:]:  # an atom that misses a bound only by rounding is on it
            np.copyto(bound, self.parts[:, 1], where=np.isclose(bound, self.parts[:, 1], 1e-14, 0))
        self.constant = constant / counts.sum()

    def falls_without_end(self) -> bool:
        a, b, c, low, high = self.parts.T[3:]
        return bool(((c == 0) & (((b > a) & np.isinf(low)) | ((-b > a) & np.isinf(high)))).any())

    def boundary(self, gamma: float) -> tuple[float, float]:
        from csreplica.convex import one_entry  # here and below, so that Numba loads on first use

        found = one_entry.boundary(self.parts, gamma)
        return (found if found > 1e-100 else 0.0), 0.0

    def at(self, points: Array) -> Outcome:
        from csreplica.convex import one_entry

        alpha, gamma, delta, weight = points.T
        recovered = (delta == 0) & (weight == 0)
        for value in np.unique(gamma[recovered]):
            recovered &= (gamma != value) | (alpha >= self.boundary(value)[0] - ON_THE_BOUNDARY)
        found = np.zeros((len(points), 6))
        found[:, 4] = one_entry.means(self.parts, 1e-100, 0.0, 0.0)[3]
        found[~recovered] = one_entry.saddles(self.parts, points[~recovered])
        # Without noise, a penalty that is least at the signal itself leaves no error at any weight.
        found[np.ix_((found[:, 0] < 1e-30) & (delta == 0), [0, 2, 3, 5])] = 0
        sigma, tau, m, mse, objective, left = found.T
        # At the edge of having many minimisers, only rounding keeps the error finite.
        power = self.parts[:, 0] @ (self.parts[:, 1] ** 2 + self.parts[:, 2])
        left = np.where(
            (mse > 1e10 * (power + delta)) & (weight > 0) & (tau > 1e6 * weight), np.nan, left
        )
        for bad in np.flatnonzero(~(abs(left) < SOLVED))[:1]:
            infeasible = f"the program has no minimiser: {NO_FIT}"
            runaway = UNBOUNDED if self.falls_without_end() else NOT_UNIQUE
            cause = infeasible if left[bad] > 0 else NOT_UNIQUE if left[bad] < 0 else runaway
            raise ValueError(f"{place(points[bad])}, {cause}")
        cdf = partial(self.cdf, sigma, tau, -(gamma**2) * m)
        return Outcome(mse, objective + self.constant, 0 * mse, cdf)

    def cdf(
        self, sigma: Array, tau: Array, shift: Array, value: float, given: float | None
    ) -> Array:
        """The prox rises, so x <= value if its argument is below the one that gives `value`."""
        share, mean, variance, a, b, c, low, high = self.parts.T[..., None]
        if given is not None and not ((mean == given) | (variance > 0)).any():
            raise not_taken(given)
        argument = value + tau * (b + c * value + (a if value >= 0 else -a)) - shift
        gap, width = (
            argument - (mean if given is None else given),
            sigma**2 + variance * (given is None),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            below = np.where(width > 0, scipy.special.ndtr(gap / np.sqrt(width)), gap >= 0)
        return np.asarray((share * np.where(value >= high, 1, below * (value >= low))).sum(axis=0))


class Sampled:
    route = "cvxpy"

    def __init__(self, draws: list[Draw]) -> None:
        self.draws = draws
        self._boundaries: dict[float, Array] = {}

    def boundaries(self, gamma: float) -> Array:
        if gamma not in self._boundaries:
            self._boundaries[gamma] = boundaries(self.draws, gamma)
        return self._boundaries[gamma]

    def boundary(self, gamma: float) -> tuple[float, float]:
        found = self.boundaries(gamma)
        return (
            (np.inf, 0.0) if np.isinf(found).any() else (found.mean(), standard_error(found).item())
        )

    def minimiser(self, draw: Draw, point: Array) -> tuple[Array, float]:
        alpha, gamma, delta, weight = point
        if delta == weight == 0 and alpha >= self.boundaries(gamma)[draw.number]:
            return draw.x0, draw.value_at_signal / draw.n
        try:
            return draw.minimiser(*point)
        except (ValueError, RuntimeError) as error:
            raise type(error)(f"{place(point)}, {error}") from None

    def at(self, points: Array) -> Outcome:
        found = [[self.minimiser(draw, point) for draw in self.draws] for point in points]
        x, objective = (np.array([[pair[k] for pair in row] for row in found]) for k in (0, 1))
        x0 = np.array([draw.x0 for draw in self.draws])
        mse = ((x - x0) ** 2).mean(axis=2)
        return Outcome(
            mse.mean(axis=1),
            objective.mean(axis=1),
            standard_error(mse),
            partial(sampled_cdf, x, x0),
        )


def standard_error(values: Array) -> Array:
    return np.asarray(values.std(axis=-1, ddof=1) / values.shape[-1] ** 0.5)


def sampled_cdf(x: Array, x0: Array, value: float, given: float | None) -> Array:
    chosen = np.ones(x0.shape, dtype=bool) if given is None else x0 == given
    if not chosen.any():
        raise not_taken(given)
    blur = 1e-5 * abs(x0).max()  # a solver only comes near a kink or a bound
    return np.asarray((x[:, chosen] <= value + blur).mean(axis=1))

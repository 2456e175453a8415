"""The theory at many points, each with its own signal, and what it predicts there."""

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
from csreplica.model.parameters import LARGEST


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

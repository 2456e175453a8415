"""Distributions for the matrix's entries, which are independent in all of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica.arguments import Array, Broadcast, Floats

STANDARDISED = ("gaussian", "signs", "uniform")


@dataclass(frozen=True)
class Ensemble:
    """One of:

    - "gaussian" (Eq. (5)), "signs" (two values) or "uniform", with mean gamma/N and variance 1/N;
    - "pooling:P", whose entries are 1 with probability P and otherwise 0. P sets the bias.
    """

    kind: str
    density: float = 0.0

    @property
    def name(self) -> str:
        return f"pooling:{self.density}" if self.kind == "pooling" else self.kind

    @property
    def has_ties(self) -> bool:
        """Whether Eq. (3) can have several minimisers with positive probability."""
        return self.kind in ("signs", "pooling")

    def bias(self, n: int, gamma: Broadcast = 0.0) -> Broadcast:
        """The gamma of the Gaussian matrix with the same ratio of mean to spread."""
        return gamma + math.sqrt(n * self.density / (1 - self.density))

    def fill(
        self, rows: Floats, rng: np.random.Generator, spread: ArrayLike, mean: float = 0.0
    ) -> None:
        """Draw entry by entry, so that rows drawn in pieces equal rows drawn at once."""
        if self.kind == "gaussian":
            rng.standard_normal(out=rows, dtype=rows.dtype)
        elif self.kind == "pooling":
            rows[:] = rng.random(out=rows) < self.density
            return
        elif self.kind == "signs":
            rows[:] = np.where(rng.random(out=rows) < 0.5, 1, -1)
        else:
            rows[:] = (rng.random(out=rows) - 0.5) * 12**0.5
        rows *= np.asarray(spread, dtype=rows.dtype)
        if mean:
            rows += mean


GAUSSIAN = Ensemble("gaussian")


def checked_ensemble(name: str, gamma: Array | float = 0.0) -> Ensemble:
    if name in STANDARDISED:
        return Ensemble(name)
    kind, _, text = str(name).partition(":")
    try:
        density = float(text)
    except ValueError:
        density = 0
    if kind != "pooling" or not 0 < density < 1:
        raise ValueError(
            f"ensemble must be {', '.join(map(repr, STANDARDISED))} or 'pooling:P' "
            f"with 0 < P < 1, got {name!r}"
        )
    if np.any(gamma):
        raise ValueError(
            f"gamma must be 0 for a pooling matrix, whose P sets the bias, got {gamma}"
        )
    return Ensemble(kind, density)

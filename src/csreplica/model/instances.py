"""Random instances of the model, and the streams of random numbers that seeds stand for.

A seed must give the same instance in every release. So the keys of the streams, the order of the
draws (signal, rows, noise) and the way that each y is summed are all fixed.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Floats
from csreplica.model.ensembles import GAUSSIAN, Ensemble


@dataclass(frozen=True)
class Instance:
    """A matrix `A`, a signal `x0` and the measurements `y`: `A @ x0`, plus any noise."""

    A: Array
    y: Array
    x0: Array


class Sampler(Protocol):
    """As much of a prior as it takes to draw a signal."""

    @property
    def B(self) -> int: ...

    def sample(self, L: int, rng: np.random.Generator) -> Array: ...


def stream(seed: int, *key: int) -> np.random.Generator:
    """The random numbers of one seed. Different keys give independent streams."""
    sequence = np.random.SeedSequence(arguments.integer("seed", seed, 0), spawn_key=key)
    return np.random.Generator(np.random.PCG64(sequence))


def key_of(*setting: float) -> list[int]:
    """Real numbers as a stream's key. 0.1 + 0.2 and 0.3 give the same one, as do -0.0 and 0.0."""
    rounded = np.array([round(value, 12) for value in setting], dtype="<f8") + 0.0
    return list(rounded.view("<u4").tolist())


def check_matrix_size(rows: int, columns: int) -> None:
    what = f"matrix entries for {rows} measurements at n = {columns}"
    limits.check(what, rows * columns, limits.MATRIX_ENTRIES)


def empty_matrix(rows: int, columns: int, dtype: DTypeLike = np.float64) -> Floats:
    if dtype not in (np.float32, np.float64, "float32", "float64", float):
        raise ValueError(f"dtype must be float32 or float64, got {dtype!r}")
    check_matrix_size(rows, columns)
    return np.empty((rows, columns), dtype)


class Experiment:
    """A signal of L sections, and a matrix whose rows are drawn as they are needed.

    The entries have mean gamma/L and variance 1/L. The first M rows are the same however many
    follow, so one experiment serves every alpha.
    """

    def __init__(
        self,
        prior: Sampler,
        L: int,
        max_rows: int,
        rng: np.random.Generator,
        gamma: float = 0.0,
        ensemble: Ensemble = GAUSSIAN,
        dtype: DTypeLike = np.float64,
    ) -> None:
        self._A, self._y = empty_matrix(max_rows, L * prior.B, dtype), np.empty(max_rows)
        self._rng, self._spread, self._mean = rng, L**-0.5, gamma / L
        self._drawn = self._measured = 0
        self.ensemble, self.x0 = ensemble, prior.sample(L, rng).ravel()

    def rows(self, count: int) -> Floats:
        """The first `count` rows of the matrix."""
        self.ensemble.fill(self._A[self._drawn : count], self._rng, self._spread, self._mean)
        self._drawn = max(self._drawn, count)
        return self._A[:count]

    def first(self, count: int) -> Instance:
        """The instance made of the first `count` measurements, without noise."""
        A = np.asarray(self.rows(count), dtype=np.float64)
        self._y[self._measured : count] = np.vecdot(A[self._measured :], self.x0)
        self._measured = max(self._measured, count)
        return Instance(A, self._y[:count], self.x0)


def measure(A: Floats, x0: Array, delta: float, rng: np.random.Generator) -> Array:
    """A x0 plus noise of variance delta. Unlike `@`, einsum does not copy a float32 matrix."""
    return np.asarray(np.einsum("mi,i->m", A, x0) + delta**0.5 * rng.standard_normal(len(A)))

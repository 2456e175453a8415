"""Random instances of paper 1's model, Eqs. (4) and (5)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Indices
from csreplica.model.ensembles import GAUSSIAN, Ensemble, checked_ensemble
from csreplica.model.parameters import checked_point

MAX_ENTRIES = 400_000_000  # 3.2 GB as float64


@dataclass(frozen=True)
class Instance:
    """A matrix `A`, a 0/1 signal `x0` and the measurements `y = A @ x0`."""

    A: Array
    y: Array
    x0: Array


def measurement_counts(n: int, alpha: ArrayLike) -> Indices:
    """M: alpha N rounded to the nearest integer, halves upwards."""
    alpha = np.asarray(alpha)
    if alpha.max() > MAX_ENTRIES / n**2:
        raise ValueError(
            f"n = {n} and alpha = {alpha.max()} give a matrix of more than {MAX_ENTRIES:,} entries"
        )
    counts: Indices = np.floor(np.round(alpha * n, 6) + 0.5).astype(np.int64)
    if counts.min() < 1:
        raise ValueError(
            f"alpha must be at least {0.5 / n:g} to give one measurement at n = {n}, "
            f"got {alpha.min()}"
        )
    return counts


class Experiment:
    """One signal, and its measurements drawn as they are needed.

    The random stream depends on nothing but the arguments here. With `nested`, it does not depend
    on `max_rows` either, so the first M rows are the same however many follow.
    """

    def __init__(
        self,
        n: int,
        rho: float,
        gamma: float,
        seed: int,
        trial: int,
        max_rows: int,
        ensemble: Ensemble = GAUSSIAN,
        nested: bool = True,
    ) -> None:
        # Rounding makes 0.1 + 0.2 and 0.3 the same experiment; adding 0.0 does so for -0.0.
        setting = np.array([round(rho, 12), round(gamma, 12), n, trial], dtype="<f8") + 0.0
        key = setting.view("<u4").tolist() + ([] if nested else [max_rows])
        self._rng = np.random.Generator(
            np.random.PCG64(np.random.SeedSequence(seed, spawn_key=key))
        )
        self.ensemble, self._gamma = ensemble, gamma
        self._A, self._y, self._drawn = np.empty((max_rows, n)), np.empty(max_rows), 0
        self.x0: Array = (self._rng.random(n) < rho).astype(np.float64)  # Eq. (4)

    def first(self, count: int) -> Instance:
        """The instance made of the first `count` measurements."""
        if count > self._drawn:
            rows = self._A[self._drawn : count]
            self.ensemble.fill(rows, self._rng, self._gamma)
            self._y[self._drawn : count] = np.vecdot(rows, self.x0)
            self._drawn = count
        return Instance(self._A[:count], self._y[:count], self.x0)


def draw_instance(
    n: int,
    alpha: float,
    rho: float,
    gamma: float = 0.0,
    *,
    seed: int,
    trial: int = 0,
    ensemble: str = "gaussian",
    nested: bool = True,
) -> Instance:
    """Draw a signal from Eq. (4) and a matrix from Eq. (5).

    This is the instance that `simulate` solves for the same `n`, `seed` and `trial` at this cell.
    A larger `alpha` gives the same signal and the same rows, with more rows below them.

    Parameters
    ----------
    n
        The signal's length N.
    alpha
        Measurements per entry: M is alpha N rounded to the nearest integer.
    rho
        The probability that an entry of the signal is 1.
    gamma
        The matrix's entries are normal with mean gamma/N and variance 1/N.
    seed, trial
        Non-negative integers. Different values give independent instances.
    ensemble
        "gaussian"; "signs" or "uniform", with the same mean and variance; or "pooling:P", whose
        entries are 1 with probability P and otherwise 0 (then `gamma` must be 0).
    nested
        If false, each M has an independent instance.
    """
    n = arguments.integer("n", n, 1, MAX_ENTRIES)
    alpha, rho, gamma = checked_point(alpha, rho, gamma)
    seed, trial = arguments.integer("seed", seed, 0), arguments.integer("trial", trial, 0, 2**53)
    count = int(measurement_counts(n, alpha))
    entries = checked_ensemble(ensemble, gamma)
    return Experiment(n, rho, gamma, seed, trial, count, entries, nested).first(count)

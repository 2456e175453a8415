"""Random instances of paper 1's model, Eqs. (4) and (5)."""

from dataclasses import dataclass
from functools import lru_cache

from csreplica import arguments
from csreplica.model.ensembles import GAUSSIAN, Ensemble, checked_ensemble
from csreplica.model.instances import Experiment, Instance, Sampler, key_of, stream
from csreplica.model.parameters import checked_length, checked_point, measurement_counts
from csreplica.model.priors import Prior


@lru_cache
def binary_signal(rho: float) -> Prior:
    """Eq. (4). The order of the atoms is part of what a seed means."""
    return Prior([1, 0], [rho, 1 - rho])


@dataclass(frozen=True)
class Draws:
    """What fixes the instance at every cell of a grid."""

    n: int
    seed: int
    ensemble: Ensemble = GAUSSIAN
    nested: bool = True  # if so, `max_rows` has no effect on the first rows

    def experiment(
        self, gamma: float, rho: float, trial: int, max_rows: int, signal: Sampler | None = None
    ) -> Experiment:
        key = key_of(rho, gamma, self.n, trial) + ([] if self.nested else [int(max_rows)])
        rng = stream(self.seed, *key)
        return Experiment(
            signal or binary_signal(rho), self.n, int(max_rows), rng, gamma, self.ensemble
        )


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
    alpha, rho, gamma = checked_point(alpha, rho, gamma)
    trial = arguments.integer("trial", trial, 0, 2**53)
    draws = Draws(checked_length(n), seed, checked_ensemble(ensemble, gamma), nested)
    count = int(measurement_counts(n, alpha))
    return draws.experiment(gamma, rho, trial, count).first(count)

"""The signals that `convex` takes, in one form; and instances drawn from them."""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.l1.instances import Draws, binary_signal
from csreplica.model.instances import Experiment, Instance, key_of, stream
from csreplica.model.parameters import (
    checked_alpha,
    checked_gamma,
    checked_length,
    checked_noise,
    measurement_counts,
)
from csreplica.model.priors import GaussianPrior, MixturePrior, Prior

KINDS = "a Prior, a function (rng, n) -> x0, or a family such as Prior.bernoulli with rho=[...]"
NOISE_KEY = 2**32 - 1


@dataclass(frozen=True)
class Signal:
    """Entries of a signal. It serves an `Experiment` as a prior whose sections have one entry."""

    source: Any  # a prior, or a function (rng, n) -> x0
    rho: float = 0.0  # with the seed, it picks the stream of random numbers
    B = 1

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        if hasattr(self.source, "sample"):
            if n % self.source.B:
                raise ValueError(
                    f"n must be a multiple of the prior's B = {self.source.B}, got {n}"
                )
            x0 = np.ravel(self.source.sample(n // self.source.B, rng))
        else:
            x0 = self.source(rng, n)
        x0 = arguments.real_array("the signal", x0)
        if x0.shape != (n,):
            raise ValueError(f"the signal must have shape ({n},), got {x0.shape}")
        return x0

    @property
    def atoms(self) -> Array | None:
        """The values of a discrete signal with independent entries, in rising order."""
        is_scalar = isinstance(self.source, Prior) and self.source.B == 1
        return np.sort(self.source.atoms[:, 0]) if is_scalar else None

    @property
    def mixture(self) -> Array | None:
        """A row (weight, mean, variance) for each part, if it is made of atoms and Gaussians."""
        prior = self.source
        if isinstance(prior, MixturePrior):
            return np.array(prior.parts)
        if isinstance(prior, GaussianPrior):
            return np.array([[1, 0, prior.variance]])
        if self.atoms is None:
            return None
        return np.column_stack([prior.weights, prior.atoms, 0 * prior.weights])

    def digest(self, n: int) -> bytes:
        """A function is known only by what it draws, so it is asked for many signals."""
        if self.mixture is not None:
            return self.mixture.tobytes()
        rng = stream(0)
        return b"".join(self.sample(n, rng).tobytes() for _ in range(min(2000, 10**6 // n + 1)))


def one_signal(source: Any, rho: float = 0.0) -> Signal:
    is_signal = hasattr(source, "sample") or (callable(source) and takes(source, 2))
    if isinstance(source, type) or not is_signal:
        raise ValueError(f"signal must be {KINDS}, got {source!r}")
    atoms = Signal(source).atoms
    if atoms is not None and np.isin(atoms, (0, 1)).all():  # drawn as paper 1's instances are
        rho = float(source.mean[0])
        return Signal(binary_signal(rho), rho)
    return Signal(source, rho)


def takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def checked_signals(signal: Any, rho: ArrayLike | None) -> NDArray[Any]:
    """An array of `Signal`, with the shape of `rho`."""
    if rho is None:
        return np.array(one_signal(signal), dtype=object)
    if not (callable(signal) and takes(signal, 1)):
        raise ValueError(
            f"with rho, signal must be a family such as Prior.bernoulli, got {signal!r}"
        )
    values = arguments.real_array("rho", rho)
    distinct = {value: one_signal(signal(value), value) for value in set(values.ravel().tolist())}
    return np.array([distinct[value] for value in values.ravel().tolist()]).reshape(values.shape)


def signals_digest(signals: NDArray[Any], n: int) -> str:
    return hashlib.sha256(
        b"".join(hashlib.sha256(signal.digest(n)).digest() for signal in signals.flat)
    ).hexdigest()[:16]


class NoisyExperiment:
    """Nested rows as in Figure 2. The noise has a stream of its own, so it changes nothing else."""

    def __init__(
        self, draws: Draws, signal: Signal, gamma: float, delta: float, trial: int, max_rows: int
    ) -> None:
        self.clean: Experiment = draws.experiment(gamma, signal.rho, trial, max_rows, signal)
        self.x0, self.noise = self.clean.x0, np.zeros(max_rows)
        if delta:
            rng = stream(draws.seed, *key_of(signal.rho, gamma, draws.n, trial), NOISE_KEY)
            self.noise = delta**0.5 * rng.standard_normal(max_rows)

    def first(self, count: int) -> Instance:
        data = self.clean.first(count)
        return Instance(data.A, data.y + self.noise[:count], data.x0)


def draw_instance(
    signal: Any,
    n: int,
    alpha: float,
    *,
    gamma: float = 0.0,
    delta: float = 0.0,
    rho: float | None = None,
    seed: int = 0,
    trial: int = 0,
) -> Instance:
    """The instance that `simulate` solves at this cell: y = A x0 + noise of variance `delta`.

    Examples
    --------
    >>> draw_instance(Prior.gauss_bernoulli(0.2), 100, 0.5, delta=0.01).A.shape
    (50, 100)
    """
    rho = None if rho is None else arguments.single("rho", arguments.real_array("rho", rho))
    count = int(
        measurement_counts(checked_length(n), arguments.single("alpha", checked_alpha(alpha)))
    )
    return NoisyExperiment(
        Draws(n, seed),
        checked_signals(signal, rho).item(),
        arguments.single("gamma", checked_gamma(gamma)),
        checked_noise(delta),
        arguments.integer("trial", trial, 0, 2**53),
        count,
    ).first(count)

"""Instances of paper 2's Eq. (1): random ones, plain or coupled, and a user's own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Floats, Indices
from csreplica.model.coupling import Coupling, block_shape
from csreplica.model.ensembles import GAUSSIAN
from csreplica.model.instances import Experiment, empty_matrix, measure, stream
from csreplica.model.parameters import LARGEST, checked_length, checked_noise, measurement_counts
from csreplica.model.priors import SignalPrior, check_prior
from csreplica.model.problem import checked_problem


@dataclass(frozen=True, eq=False)
class Instance:
    """A matrix `phi`, a flat `signal` of L sections, and `y = phi @ signal + sqrt(delta) z`."""

    phi: Floats
    y: Array
    signal: Array
    delta: float


def draw_instance(
    prior: SignalPrior,
    L: int,
    alpha: float,
    delta: float,
    *,
    seed: int,
    trial: int = 0,
    dtype: DTypeLike = np.float64,
) -> Instance:
    """Draw a signal, a matrix with entries of variance 1/L, and the measurements of Eq. (1).

    Parameters
    ----------
    prior, L
        The signal is L independent sections from `prior`, so N = L B entries.
    alpha
        Measurements per entry: M is alpha N rounded to the nearest integer.
    delta
        The noise variance. Zero is allowed. Only the noise's size changes with it.
    seed, trial
        Non-negative integers. Different values give independent instances.
    dtype
        The matrix's type. float32 halves the memory, and the time of an AMP step.

    Examples
    --------
    >>> instance = draw_instance(Prior.one_hot(4), 50, alpha=0.3, delta=0.05, seed=0)
    >>> instance.phi.shape, float(instance.signal.sum())
    ((60, 200), 50.0)
    """
    check_prior(prior)
    L, delta = checked_length(L, "L"), checked_noise(delta)
    M = int(arguments.single("alpha", measurement_counts(L * prior.B, alpha)))
    rng = stream(seed, arguments.integer("trial", trial, 0))
    experiment = Experiment(prior, L, M, rng, dtype=dtype)
    phi = experiment.rows(M)
    return Instance(phi, measure(phi, experiment.x0, delta, rng), experiment.x0, delta)


class Strip(NamedTuple):
    """A block of rows: the numbers of the `columns` that are not zero, and their `entries`."""

    columns: Indices
    entries: Floats


@dataclass(frozen=True, eq=False)
class CoupledInstance:
    """Eq. (1) with a coupled matrix, of which `strips` holds only the blocks that are not zero."""

    coupling: Coupling
    L: int
    strips: tuple[Strip, ...]
    y: Array
    signal: Array
    delta: float

    def dense(self) -> Floats:
        """The whole matrix, zeros included, to look at or to give to another solver."""
        phi = empty_matrix(self.y.size, self.signal.size)
        phi.fill(0)
        for rows, strip in zip(np.split(phi, len(self.strips)), self.strips, strict=True):
            rows[:, strip.columns] = strip.entries
        return phi


def draw_coupled_instance(
    prior: SignalPrior,
    coupling: Coupling,
    L: int,
    alpha: float,
    delta: float,
    *,
    seed: int,
    trial: int = 0,
    dtype: DTypeLike = np.float64,
) -> CoupledInstance:
    """Draw an instance whose matrix comes from `coupling`, an ensemble of paper 2's Figure 1.

    The arguments are those of `draw_instance`. L must be a multiple of the number of blocks, and
    each block of rows gets alpha N / Gamma measurements, rounded to the nearest integer. Memory is
    (2w + 1) / Gamma of the dense matrix's.

    Examples
    --------
    >>> chain = Coupling.seeded(16, w=1)
    >>> instance = draw_coupled_instance(Prior.binary(), chain, 320, 0.5, 0.04, seed=0)
    >>> instance.dense().shape, instance.strips[5].entries.shape
    ((160, 320), (10, 60))
    """
    check_prior(prior)
    height, width = block_shape(coupling, L, prior.B, alpha)
    stored = int(np.count_nonzero(coupling.J)) * height * width
    limits.check(f"matrix entries for L = {L} and alpha = {alpha}", stored, limits.MATRIX_ENTRIES)
    delta, rng = checked_noise(delta), stream(seed, arguments.integer("trial", trial, 0))
    signal = prior.sample(L, rng).ravel()
    strips, y = [], []
    for row in coupling.J:
        columns = (np.flatnonzero(row)[:, None] * width + np.arange(width)).ravel()
        entries = empty_matrix(height, columns.size, dtype)
        GAUSSIAN.fill(entries, rng, spread=np.sqrt(row[columns // width] / L))
        strips.append(Strip(columns, entries))
        y.append(measure(entries, signal[columns], delta, rng))
    return CoupledInstance(coupling, int(L), tuple(strips), np.concatenate(y), signal, delta)


def checked_sections(
    prior: SignalPrior, phi: ArrayLike, y: ArrayLike
) -> tuple[Floats, Array, float]:
    """The model's check, and that phi fits the prior. The last result is phi's mean square."""
    matrix, y = checked_problem(phi, y, "phi", single=True)
    if matrix.shape[1] % prior.B:
        raise ValueError(
            f"phi's columns must make whole sections of size B = {prior.B}, got {matrix.shape[1]}"
        )
    with np.errstate(over="ignore"):
        mean_square = float(np.vecdot(matrix, matrix).sum(dtype=np.float64)) / matrix.size
    largest = 1e10 if matrix.dtype == np.float32 else 1e25
    if not mean_square <= largest**2:
        arguments.between("phi", matrix, -largest, largest)
    return matrix, arguments.between("y", y, -LARGEST, LARGEST), mean_square

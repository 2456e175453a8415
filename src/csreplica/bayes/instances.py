"""Random instances of paper 2's model, Eq. (1), and the checks on a user's own."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.model.priors import Prior

Matrix: TypeAlias = NDArray[np.floating[Any]]  # float32 or float64

MAX_ENTRIES = 400_000_000  # 3.2 GB as float64
LARGEST = 1e100  # products of three such numbers do not overflow


@dataclass(frozen=True, eq=False)
class Instance:
    """A matrix `phi`, a flat `signal` of L sections, and `y = phi @ signal + sqrt(delta) z`."""

    phi: Matrix
    y: Array
    signal: Array
    delta: float


def check_prior(prior: object) -> None:
    if not isinstance(prior, Prior):
        raise ValueError(f"prior must be a discrete Prior, such as Prior.binary(), got {prior!r}")


def checked_alpha(alpha: float) -> float:
    allowed = f"positive and at most {LARGEST:g}"
    checked = arguments.real_array("alpha", alpha, allowed, lambda v: (v > 0) & (v <= LARGEST))
    return arguments.single("alpha", checked)


def checked_noise(delta: float) -> float:
    return arguments.number("delta", delta, 0, LARGEST)


def checked_dtype(dtype: DTypeLike) -> Any:
    if dtype not in (np.float32, np.float64, "float32", "float64", float):
        raise ValueError(f"dtype must be float32 or float64, got {dtype!r}")
    return np.dtype(dtype)


def measurement_count(entries: int, alpha: float) -> int:
    """M: alpha N rounded to the nearest integer, halves upwards."""
    alpha = checked_alpha(alpha)
    if not 0.5 <= round(alpha * entries, 6) <= MAX_ENTRIES:
        raise ValueError(
            f"alpha must give from 1 to {MAX_ENTRIES:,} measurements of {entries} entries, "
            f"got {alpha}"
        )
    return math.floor(round(alpha * entries, 6) + 0.5)


def check_storage(entries: int, L: int, alpha: float) -> None:
    if entries > MAX_ENTRIES:
        raise ValueError(
            f"L = {L} and alpha = {alpha} need a matrix of {entries:,} entries; "
            f"the limit is {MAX_ENTRIES:,}"
        )


def generator(seed: int, trial: int = 0) -> np.random.Generator:
    key = arguments.integer("trial", trial, 0)
    return np.random.default_rng(
        np.random.SeedSequence(arguments.integer("seed", seed, 0), spawn_key=[key])
    )


def draw_signal(prior: Prior, L: int, rng: np.random.Generator) -> Array:
    signal: Array = prior.atoms[rng.choice(prior.weights.size, L, p=prior.weights)].ravel()
    return signal


def measure(phi: Matrix, signal: Array, delta: float, rng: np.random.Generator) -> Array:
    """Eq. (1), summed in float64. Unlike `@`, einsum does not copy a float32 matrix to do that."""
    y: Array = np.einsum("mi,i->m", phi, signal) + delta**0.5 * rng.standard_normal(len(phi))
    return y


def checked_problem(prior: Prior, phi: ArrayLike, y: ArrayLike) -> tuple[Matrix, Array, float]:
    """A user's matrix, measurements, and the matrix's mean square. A float matrix is not copied."""
    check_prior(prior)
    if type(phi) is not np.ndarray or phi.dtype not in (np.float32, np.float64):
        phi = arguments.real_array("phi", phi)
    if phi.ndim != 2 or phi.size == 0 or phi.shape[1] % prior.B:
        raise ValueError(
            f"phi must be a matrix whose columns make whole sections of size B = {prior.B}, "
            f"got shape {phi.shape}"
        )
    with np.errstate(over="ignore", invalid="ignore"):
        mean_square = float(np.vecdot(phi, phi).sum(dtype=np.float64)) / phi.size
    largest = 1e10 if phi.dtype == np.float32 else 1e25
    if not mean_square <= largest**2:  # one pass has found any NaN; this names it
        arguments.between("phi", phi, -largest, largest)
    y = arguments.between("y", y, -LARGEST, LARGEST)
    if y.shape != phi.shape[:1]:
        raise ValueError(f"y must have shape {phi.shape[:1]}, one entry a row, got {y.shape}")
    return phi, y, mean_square


def draw_instance(
    prior: Prior,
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
    L, delta = arguments.integer("L", L, 1, MAX_ENTRIES), checked_noise(delta)
    shape = measurement_count(L * prior.B, alpha), L * prior.B
    check_storage(math.prod(shape), L, alpha)
    precision, rng = checked_dtype(dtype), generator(seed, trial)
    signal = draw_signal(prior, L, rng)
    phi = rng.standard_normal(shape, dtype=precision)
    phi *= L**-0.5
    return Instance(phi, measure(phi, signal, delta, rng), signal, delta)

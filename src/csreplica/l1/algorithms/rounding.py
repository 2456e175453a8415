"""Which 0/1 vectors fit the data, given the stated noise and how the numbers were rounded."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csreplica.arguments import Array, Mask
from csreplica.matrices import (
    Matrix,
    divide_rows,
    is_sparse,
    is_whole,
    row_sizes,
    smallest_entries,
    stored,
    with_stored,
)
from csreplica.solvers.band import Band

SIX_DIGITS, FIVE_DIGITS = 5e-6, 5e-5  # the most that each changes a number, relatively
ALL_DIGITS = 1e-12  # of a row's terms: floating point's rounding, or that to 13 digits or more
RECOVERED = 1e-6
SAMPLE = 200
# A few short values such as 0.0002 may be exact. Many values, or long ones, show a rounding.
MANY_VALUES, MANY_UNITS = 10, 100
MOST_STEPS = 1e6


def is_signal(x: Array, signal: Array) -> Mask:
    """Whether x, or each of its rows, is this signal but for a solver's rounding."""
    return np.asarray(abs(x - signal).max(axis=-1) < RECOVERED)


def sample_of(values: Array) -> list[float]:
    flat = values.ravel()
    return [value for value in flat[:: flat.size // SAMPLE | 1].tolist() if value]


def survive(values: list[float], form: str) -> bool:
    return all(float(format(value, form)) == value for value in values)


def cut_to_six_digits(whole: Array) -> bool:
    """Whether whole numbers are long, and end in the zeros that rounding leaves."""
    return bool(abs(whole.flat[:SAMPLE]).max(initial=0) >= 1e7) and survive(sample_of(whole), ".6g")


def rounding_error(values: Array) -> Array | None:
    """The worst error of each value; None if they have all their digits."""
    sample = sample_of(values)
    is_single = all((math.frexp(value)[0] * 2**24).is_integer() for value in sample)
    if not (is_single or survive(sample, ".12g")):
        return None
    relative = FIVE_DIGITS if survive(sample, ".5g") and not survive(sample, ".4g") else SIX_DIGITS
    decimals = next((k for k in range(13) if survive(sample, f".{k}f")), 0)
    unit = 10.0**-decimals if decimals >= 4 else 0.0
    shown = len(set(sample)) >= MANY_VALUES or max(map(abs, sample), default=0) >= MANY_UNITS * unit
    return np.asarray(np.maximum(relative * abs(values), shown * unit / 2))


def in_steps(A: Matrix) -> tuple[Matrix, Array | float] | None:
    """A as whole numbers and each row's step, if its rows have steps, as a diluted pool does."""
    if is_whole(A) and abs(stored(A)).max(initial=0) <= 1:
        return A, 1.0
    for part in (A,) if is_sparse(A) else (A[:1], A):  # one row mostly settles it
        steps = smallest_entries(abs(part))
        with np.errstate(over="ignore"):
            multiples = stored(divide_rows(part, steps)).clip(-MOST_STEPS - 0.5, MOST_STEPS + 0.5)
        if (abs(multiples - multiples.round()) > ALL_DIGITS / 10 * abs(multiples)).any():
            return (A, 1.0) if is_whole(A) else None
    return with_stored(A, multiples.round()), steps


@dataclass(frozen=True)
class Allowance:
    """How far each row of A x may be from y. Here x is 0 or 1 for the first or second level."""

    A: Matrix
    y: Array
    tolerance: Array | float = 0.0
    levels: tuple[float, float] = (0.0, 1.0)

    @property
    def span(self) -> float:
        return self.levels[1] - self.levels[0]

    @cached_property
    def target(self) -> Array:
        """What A x should be."""
        offset = self.A @ np.full(self.A.shape[1], self.levels[0]) if self.levels[0] else 0
        return np.asarray((self.y - offset) / self.span)

    @cached_property
    def arithmetic(self) -> Array:
        """What floating point may lose in each row."""
        largest = max(map(abs, self.levels)) / abs(self.span)
        return np.asarray(ALL_DIGITS * self.A.shape[1] ** 0.5 * largest * row_sizes(self.A))

    @cached_property
    def rounding(self) -> tuple[Array | None, Array | None]:
        """The worst errors of A's stored entries and of y. Whole numbers are counts, and exact."""
        parts = stored(self.A), self.y
        exact = [is_whole(part) for part in parts]
        cut = [whole and cut_to_six_digits(part) for whole, part in zip(exact, parts, strict=True)]
        if any(cut) and not survive(sample_of(parts[0]) + sample_of(parts[1]), ".4g"):
            exact[0] &= not (cut[0] and (cut[1] or not exact[1]))  # a full y shows that A is exact
            exact[1] &= not cut[1]
        of_A, of_y = (
            None if whole else rounding_error(part)
            for whole, part in zip(exact, parts, strict=True)
        )
        return None if of_A is None else of_A * (parts[0] != 0), of_y

    @property
    def is_zero(self) -> bool:
        return all(error is None for error in self.rounding) and not np.any(self.tolerance)

    @cached_property
    def _steps(self) -> tuple[Matrix, Array | float] | None:
        return in_steps(self.A)

    @property
    def in_whole_steps(self) -> bool:
        return self._steps is not None

    def at(self, x: Array | None = None) -> Array:
        """The allowance of each row at x, or else the most that it can be."""
        of_A, of_y = self.rounding
        error = self.tolerance + (np.zeros(self.y.size) if of_y is None else of_y)
        if of_A is not None:
            largest = np.full(self.A.shape[1], max(map(abs, self.levels)))
            sizes = largest if x is None else abs(self.levels[0] + self.span * x)
            error = error + with_stored(self.A, of_A) @ sizes
        return np.asarray(error / abs(self.span))

    def band(self, x: Array | None = None) -> Band:
        """Where A x must lie. A count can only be whole, which may leave it one value, or none."""
        room = self.at(x) + self.arithmetic
        if self._steps is None:
            return Band(self.A, self.target - room, self.target + room)
        whole, step = self._steps
        # Sums of whole numbers are exact up to 2^53.
        unused = self.arithmetic * (self.arithmetic < ALL_DIGITS * 2**53 * step)
        room = room - np.maximum(unused - step / 4, 0)
        low, high = (self.target - room) / step, (self.target + room) / step
        return Band(whole, np.ceil(low), np.floor(high))

    def is_exact(self, x: Array) -> bool:
        return bool((abs(self.A @ x - self.target) <= np.minimum(self.arithmetic, 1 / 4)).all())

    def fits(self, signal: Array) -> bool:
        return self.is_exact(signal) or self.band(signal).holds(signal)

    def signal_near(self, x: Array) -> Array | None:
        """The 0/1 vector nearest to x, if it explains every row."""
        signal = x.clip(0, 1).round() + 0.0
        return signal if self.fits(signal) else None

"""When a point of the box stands for a 0/1 signal, given how the data may have been rounded."""

import math

import numpy as np

from csreplica.arguments import Array, Mask
from csreplica.matrices import Matrix, is_sparse

SIX_DIGITS, FIVE_DIGITS = 5e-6, 5e-5  # the most that each changes a number, relatively
RECOVERED = 1e-6
SAMPLE = 200
# Fewer values than this may be short by chance, so they do not show a coarser rounding.
EVIDENCE = 10


def is_signal(x: Array, signal: Array) -> Mask:
    """Whether x, or each of its rows, is this signal but for a solver's rounding."""
    return np.asarray(abs(x - signal).max(axis=-1) < RECOVERED)


def survive(values: list[float], form: str) -> bool:
    return all(float(format(value, form)) == value for value in values)


def rounding_error(values: Array) -> Array | None:
    """The worst error of each value; None if they are whole numbers or have all their digits."""
    flat = values.ravel()
    sample = [value for value in flat[:: flat.size // SAMPLE | 1].tolist() if value]
    is_single = all((math.frexp(value)[0] * 2**24).is_integer() for value in sample)
    if not (is_single or survive(sample, ".12g")):
        return None
    # Whole numbers are counts, unless they are long and end in the zeros that rounding leaves.
    if (flat == flat.round()).all() and not (
        abs(flat).max(initial=0) >= 1e7 and survive(sample, ".6g")
    ):
        return None
    relative, absolute = SIX_DIGITS, 0.0
    if len(set(sample)) >= EVIDENCE:
        if survive(sample, ".5g") and not survive(sample, ".4g"):
            relative = FIVE_DIGITS
        decimals = next((k for k in range(13) if survive(sample, f".{k}f")), 0)
        absolute = 0.5 * 10.0**-decimals if decimals >= 4 else 0.0
    return np.asarray(np.maximum(relative * abs(values), absolute * (values != 0)))


class Allowance:
    """How far each row of A x may be from y: the stated noise, and the worst case of rounding."""

    def __init__(self, A: Matrix, y: Array, tolerance: Array | float = 0.0) -> None:
        of_y, self._of_A = rounding_error(y), rounding_error(A.data if is_sparse(A) else A)
        if self._of_A is not None and is_sparse(A):
            self._of_A = type(A)((self._of_A, A.indices, A.indptr), shape=A.shape)
        self._A, self._y = A, y
        self._fixed = tolerance + (np.zeros(y.size) if of_y is None else of_y)
        self.is_zero = self._of_A is None and not self._fixed.any()

    def at(self, x: Array) -> Array:
        return self._fixed if self._of_A is None else np.asarray(self._fixed + self._of_A @ x)

    def signal_near(self, x: Array) -> Array | None:
        """The 0/1 vector nearest to x, if it explains every row."""
        signal = x[: self._A.shape[1]].round() + 0.0
        return signal if (abs(self._A @ signal - self._y) <= self.at(signal)).all() else None

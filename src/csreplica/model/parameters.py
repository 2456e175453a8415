"""The allowed values of the model's parameters, and M from alpha."""

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments, limits
from csreplica.arguments import Array, Indices

# Rounding errors are amplified by gamma^2; past this they reach the answers' leading digits.
MAX_GAMMA = 1e4
LARGEST = 1e100  # products of three such numbers do not overflow


def checked_length(n: int, name: str = "n") -> int:
    return arguments.integer(name, n, 1, limits.MATRIX_ENTRIES)


def checked_alpha(alpha: ArrayLike) -> Array:
    allowed = f"positive and at most {LARGEST:g}"
    return arguments.real_array("alpha", alpha, allowed, lambda v: (v > 0) & (v <= LARGEST))


def checked_rho(rho: ArrayLike) -> Array:
    return arguments.between("rho", rho, 0, 1)


def checked_gamma(gamma: ArrayLike) -> Array:
    return arguments.between("gamma", gamma, -MAX_GAMMA, MAX_GAMMA)


def checked_noise(delta: float) -> float:
    return arguments.number("delta", delta, 0, LARGEST)


def checked_point(alpha: ArrayLike, rho: ArrayLike, gamma: ArrayLike) -> tuple[float, float, float]:
    """One (alpha, rho, gamma), as plain floats."""
    return (
        arguments.single("alpha", checked_alpha(alpha)),
        arguments.single("rho", checked_rho(rho)),
        arguments.single("gamma", checked_gamma(gamma)),
    )


def checked_grid(alpha: ArrayLike, rho: ArrayLike, gamma: ArrayLike) -> dict[str, Array]:
    """The axes of a phase diagram, in the order of a result's dimensions."""
    return {
        "gamma": arguments.axis("gamma", checked_gamma(gamma)),
        "rho": arguments.axis("rho", checked_rho(rho)),
        "alpha": arguments.axis("alpha", checked_alpha(alpha)),
    }


def measurement_counts(n: int, alpha: ArrayLike) -> Indices:
    """M: alpha N rounded to the nearest integer, halves upwards."""
    rows = np.floor(np.round(checked_alpha(alpha) * n, 6) + 0.5)
    limits.check(f"measurements for alpha = {np.max(alpha)}", rows.max(), limits.MATRIX_ENTRIES)
    if rows.min() < 1:
        raise ValueError(
            f"alpha must be at least {0.5 / n:g} to give one measurement of {n} entries, "
            f"got {np.min(alpha)}"
        )
    return np.asarray(rows, dtype=np.int64)

"""The allowed values of the model's three parameters."""

from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array

# Rounding errors are amplified by gamma^2; past this they reach the answers' leading digits.
MAX_GAMMA = 1e4


def checked_alpha(alpha: ArrayLike) -> Array:
    return arguments.positive("alpha", alpha)


def checked_rho(rho: ArrayLike) -> Array:
    return arguments.between("rho", rho, 0, 1)


def checked_gamma(gamma: ArrayLike) -> Array:
    return arguments.between("gamma", gamma, -MAX_GAMMA, MAX_GAMMA)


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

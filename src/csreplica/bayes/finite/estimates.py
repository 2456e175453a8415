"""Averages with standard errors, and their extrapolation to large L."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array

SAMPLES_PER_CONTROL = 20  # with fewer, fitting the controls can add more noise than it removes


class Estimate(NamedTuple):
    """A `value` and its standard `error`."""

    value: float
    error: float

    def __str__(self) -> str:
        if self.error == 0:
            return f"{self.value:.6g} ± 0"
        decimals = max(0, 1 - int(np.floor(np.log10(self.error))))
        if decimals > 9:
            return f"{self.value:.6g} ± {self.error:.2g}"
        return f"{self.value:.{decimals}f} ± {self.error:.{decimals}f}"


def controlled_mean(values: Array, controls: Array | None = None) -> Estimate:
    """The mean of `values`, less the noise explained by `controls`, columns of known mean zero.

    Each half of the sample is corrected with the fit to the other half, which avoids any bias.
    """
    corrected = values.copy()
    if controls is not None and values.size >= SAMPLES_PER_CONTROL * controls.shape[1]:
        even, odd = slice(0, None, 2), slice(1, None, 2)
        for fitted, other in [(even, odd), (odd, even)]:
            centred = controls[fitted] - controls[fitted].mean(axis=0)
            # The controls are of order one, so a direction this flat holds only rounding.
            slopes = np.linalg.lstsq(centred, values[fitted] - values[fitted].mean(), rcond=1e-7)[0]
            corrected[other] -= controls[other] @ slopes
    return Estimate(float(corrected.mean()), float(corrected.std(ddof=1) / values.size**0.5))


def extrapolate(L: ArrayLike, estimates: Sequence[Estimate], degree: int = 1) -> Estimate:
    """Fit a polynomial in 1/L to independent `estimates`, and return its value at 1/L = 0.

    The error is that of the sampling alone. It does not cover the higher powers of 1/L, which
    matter at low noise: compare `degree` 1 and 2 to see them.

    Examples
    --------
    >>> print(extrapolate([10, 20], [Estimate(0.9, 0.001), Estimate(0.95, 0.001)]))
    1.0000 ± 0.0022
    """
    sizes = arguments.axis("L", arguments.positive("L", L))
    pairs = arguments.real_array("estimates", estimates)
    if pairs.shape != (sizes.size, 2) or sizes.size < 2:
        raise ValueError(
            f"estimates must be one (value, error) for each L, and at least two, "
            f"got shape {pairs.shape} for {sizes.size} sizes"
        )
    degree = arguments.integer("degree", degree, 1, sizes.size - 1)
    errors = arguments.positive("the estimates' errors", pairs[:, 1])
    powers = np.vander(sizes.min() / sizes, degree + 1, increasing=True)
    shares = np.linalg.pinv(powers / errors[:, None])[0]
    return Estimate(float(shares @ (pairs[:, 0] / errors)), float(np.linalg.norm(shares)))

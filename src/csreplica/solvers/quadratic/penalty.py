"""The penalty a |x| + b x + c x^2 / 2 on [low, high], with its own numbers for each entry."""

from typing import NamedTuple

import numpy as np

from csreplica.arguments import Array


# Numba's cache stores this class by name: after renaming it, delete `__pycache__`.
class Separable(NamedTuple):
    a: Array
    b: Array
    c: Array
    low: Array
    high: Array

    def value(self, x: Array) -> Array:
        return np.asarray(abs(x) @ self.a + x @ self.b + x**2 @ self.c / 2)

    def slopes(self, x: Array) -> tuple[Array, Array]:
        """The slopes to the left and to the right of x. They are infinite at a bound."""
        smooth = self.b + self.c * x
        left, right = (
            smooth + np.where(x > 0, self.a, -self.a),
            smooth + np.where(x < 0, -self.a, self.a),
        )
        return np.where(x > self.low, left, -np.inf), np.where(x < self.high, right, np.inf)

    def times(self, weight: float) -> "Separable":
        return Separable(weight * self.a, weight * self.b, weight * self.c, self.low, self.high)

    @property
    def is_linear_on_a_box(self) -> bool:
        return bool(not self.c.any() and np.isfinite(self.high - self.low).all())

"""A smooth function of one variable, stored as Chebyshev series on adjoining panels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from csreplica.arguments import Array

MAX_HALVINGS = 12
DERIVATIVES = 2
CHUNK = 4096  # points evaluated at once, so that the work stays in the processor's cache


@dataclass(frozen=True)
class Table:
    """Panel j spans `edges[j : j + 2]`; `series[j, d]` expands the d-th derivative on it."""

    edges: Array
    series: Array

    def __call__(self, x: Array) -> Array:
        """The function and its derivatives, stacked, at a flat `x` within the edges."""
        if x.size > CHUNK:
            return np.hstack([self(x[i : i + CHUNK]) for i in range(0, x.size, CHUNK)])
        panel = np.searchsorted(self.edges[1:-1], x)
        left, right = self.edges[panel], self.edges[panel + 1]
        angle = np.arccos(((x - left) - (right - x)) / (right - left))
        basis = np.cos(angle[:, None] * np.arange(self.series.shape[2]))
        values: Array = np.einsum("ndk,nk->dn", self.series[panel], basis)
        return values


def subdivide(edges: Array, parts: int) -> Array:
    """Cut each panel into equal parts."""
    inner = edges[:-1, None] + np.diff(edges)[:, None] * np.arange(parts) / parts
    return np.append(inner, edges[-1])


def tabulate(
    function: Callable[[Array], Array], edges: Array, terms: int, tolerance: float
) -> Table:
    """Halve the panels until each series ends below `tolerance`, or in the function's rounding."""
    nodes = chebyshev.chebpts1(terms)
    to_series = np.linalg.inv(chebyshev.chebvander(nodes, terms - 1)).T
    left, right = edges[:-1], edges[1:]
    finished = []
    for halvings in range(MAX_HALVINGS):
        middle, half = (left + right) / 2, (right - left) / 2
        values = function((middle[:, None] + half[:, None] * nodes).ravel()).reshape(-1, terms)
        level = values.mean(axis=1)  # taken out, so that its rounding stays out of the slopes
        series = (values - level[:, None]) @ to_series
        series[:, 0] += level
        rounding = 1e-15 * (abs(level) + abs(series[:, 1] / half) * (1 + abs(middle)))
        # Halving shrinks a true error a thousandfold and noise not at all, so noise is let through.
        done = abs(series[:, -2:]).max(axis=1) <= (tolerance + rounding) * 2**halvings
        finished.append(np.column_stack([left, series])[done])
        if done.all():
            rows = np.vstack(finished)
            rows = rows[rows[:, 0].argsort()]
            return _with_derivatives(np.append(rows[:, 0], edges[-1]), rows[:, 1:])
        left, right = np.append(left[~done], middle[~done]), np.append(middle[~done], right[~done])
    raise RuntimeError(f"the table did not converge on {left.size // 2} panels")


def _with_derivatives(edges: Array, series: Array) -> Table:
    stacked = np.zeros((len(series), DERIVATIVES + 1, series.shape[1]))
    for order in range(DERIVATIVES + 1):
        stacked[:, order, : series.shape[1]] = series
        series = chebyshev.chebder(series, axis=1) * 2 / np.diff(edges)[:, None]
    return Table(edges, stacked)

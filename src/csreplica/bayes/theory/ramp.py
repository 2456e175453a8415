"""Problems that get steadily harder, and the three places at which the RS potential changes.

Raise the noise, or lower the number of measurements, and call either the difficulty. An easy
problem has one minimum, at a small error. As it gets harder:

1. a second minimum appears at a large error, and traps AMP (at a low rate it is always there);
2. that minimum becomes the lower of the two, and the best possible error jumps;
3. the minimum at a small error vanishes.

A minimum appears or vanishes where the curve of fixed points turns, so 1 and 3 are read off the
turns. For 2 we solve for the difficulty at which the two minima are equally high.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from csreplica.arguments import Array, Indices, Mask
from csreplica.bayes.channel.curves import Curves
from csreplica.bayes.theory.fixed_points import fixed_points
from csreplica.roots import increasing_root


@dataclass(frozen=True)
class Ramp:
    """Many such ramps at once, one a row. The difficulty is ln Delta, or else -ln(alpha B)."""

    curves: Curves
    turns: Array  # ln snr at each turn, in pairs, padded with inf
    turn_difficulty: Array
    problem: Callable[[Array, Indices], tuple[Array, Array]]  # difficulty, row -> ln load, ln Delta
    slope: Callable[[Array], Array]  # ln(E / Delta) -> d(height) / d(difficulty), per unit of load

    def window(self) -> tuple[Array, Array]:
        """Places 1 and 3, between which there are several minima; inf if there never are."""
        exists = np.isfinite(self.turns)
        first = self.turn_difficulty.min(axis=1, where=exists, initial=np.inf)
        last = self.turn_difficulty.max(axis=1, where=exists, initial=-np.inf)
        return first, np.maximum(first, last)

    def first_jump(self, wanted: Mask | bool = True) -> Array:
        """Place 2 on the `wanted` rows. Each pair of turns may cause a jump; this is the first."""
        row, pair = np.nonzero(np.isfinite(self.turns[:, 1::2]) & np.reshape(wanted, (-1, 1)))
        low, high = (end[row] for end in self.window())
        level = increasing_root(
            lambda difficulty, which: self.height_gap(difficulty, row[which], pair[which]),
            np.maximum((low + high) / 2, high - 1),
            low,
            high,
            tolerance=1e-12,
        )
        jumps = np.full(len(self.turns), np.inf)
        np.minimum.at(jumps, row, level)
        return jumps

    def height_gap(self, difficulty: Array, row: Indices, pair: Indices) -> tuple[Array, Array]:
        """The best minimum of small error less the best of large error, and that gap's slope.

        The errors fall from column to column, and the `pair` of turns parts large from small.
        """
        log_load, log_delta = self.problem(difficulty, row)
        points = fixed_points(self.curves, log_load, log_delta, self.turns[row])
        slopes = np.exp(log_load)[:, None] * self.slope(points.log_error - log_delta[:, None])
        is_small = np.arange(slopes.shape[1]) > 2 * pair[:, None]

        def best_of(side: Mask) -> Array:
            heights = np.where(side, points.height, np.inf)
            lowest = np.arange(row.size), heights.argmin(axis=1)
            return np.array([heights[lowest], slopes[lowest]])

        gap, slope = best_of(is_small) - best_of(~is_small)
        return gap, slope

"""The points of the unit box with low <= A x <= high: all that explains some data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csreplica.arguments import Array, Mask
from csreplica.matrices import EPSILON, Matrix, dense, row_ranges, row_sizes, unit_rows, with_slack
from csreplica.solvers.box_lp import another_minimiser, solve_box
from csreplica.solvers.certificate import TOLERANCE
from csreplica.solvers.cvxpy_backend import least_misfit

LARGEST_WHITENED = 4_000_000  # entries of A
SPARE_ROWS = 100


@dataclass(frozen=True)
class Band:
    A: Matrix
    low: Array
    high: Array

    @property
    def centre(self) -> Array:
        return (self.low + self.high) / 2

    @cached_property
    def sizes(self) -> Array:
        return row_sizes(self.A)

    @cached_property
    def half(self) -> Array:
        return (self.high - self.low) / 2

    def excess(self, x: Array) -> Array:
        """How far each row of A x is outside the band; negative inside it."""
        image = self.A @ x
        return np.asarray(np.maximum(self.low - image, image - self.high))

    def holds(self, x: Array) -> bool:
        return bool((self.excess(x) <= 0).all())

    def has_impossible_row(self) -> bool:
        least, most = row_ranges(self.A)
        return bool((np.maximum(self.low, least) > np.minimum(self.high, most)).any())

    def rows(self, kept: Mask) -> "Band":
        if kept.all():
            return self
        return Band(self.A[kept], self.low[kept], self.high[kept])

    def narrowed(self, share: float) -> "Band":
        return Band(self.A, self.centre - share * self.half, self.centre + share * self.half)

    def given(self, known: Array) -> "Band":
        """The band of the entries where `known` is NaN, without rows that they cannot break."""
        shift = self.A @ np.nan_to_num(known)
        rest = Band(self.A[:, np.isnan(known)], self.low - shift, self.high - shift)
        least, most = row_ranges(rest.A)
        return rest.rows((rest.low > least) | (rest.high < most))

    def whitened(self) -> "Band | None":
        """A band with orthonormal rows that contains this one; None if too large, or if empty.

        Combining rows changes no solution. Here it brings out what the rows say about faint
        columns, or in their small differences, which a solver's tolerance would hide.
        """
        rows, n = self.A.shape
        if not 0 < rows * n <= LARGEST_WHITENED:
            return None
        A, divisor = unit_rows(dense(self.A))
        directions, sizes, _ = np.linalg.svd(A, full_matrices=False)
        mix = (directions / np.maximum(sizes, EPSILON)).T
        rounding = 4 * EPSILON * abs(A).sum(axis=1)
        centre, half = mix @ (self.centre / divisor), abs(mix) @ (self.half / divisor + rounding)
        return (
            Band(mix @ A, centre - half, centre + half).rows(half < 1) if half.min() < 1 else None
        )

    def working_rows(self, x: Array) -> Iterator[Mask]:
        """Sets of rows for a linear program, whose answer the caller writes into x each time.

        At most N rows bind at a vertex. So a tall matrix starts with a few of its rows, and gains
        those that x breaks most, until x breaks none. That takes time linear in the rows.
        """
        rows, batch = self.low.size, x.size + SPARE_ROWS
        used = np.arange(rows) % max(rows // batch, 1) == 0
        while True:
            yield used
            excess = np.where(used, 0, self.excess(x) / self.sizes)
            worst = np.argsort(-excess)[:batch]
            if not excess[worst[0]] > TOLERANCE:
                return
            used[worst] = True


@dataclass(frozen=True)
class Lowest:
    """A certified minimiser over a band, and if it was asked for, another one."""

    x: Array
    multipliers: Array
    method: str
    alternative: Array | None


def lowest(band: Band, cost: Array, solver: str = "auto", *, another: bool = False) -> Lowest:
    """Minimise cost . x over the band. Each row with room gets a slack variable."""
    x, multipliers, n = np.empty(cost.size), np.zeros(band.low.size), cost.size
    for used in band.working_rows(x):
        part = band.rows(used)
        half = part.half * (part.half > TOLERANCE * band.sizes[used])
        wide = with_slack(part.A, 2 * half)
        solution = solve_box(wide, part.centre + half, np.pad(cost, (0, wide.shape[1] - n)), solver)
        x[:], multipliers[used] = solution.x[:n], solution.multipliers
    other = another_minimiser(wide, solution, solver) if another else None
    if other is not None:  # go towards it as far as the unused rows allow
        before, after = band.excess(x)[~used], band.excess(other[:n])[~used]
        share = (before / (before - after))[after > np.maximum(before, 0)].min(initial=1)
        other = x + share * (other[:n] - x) if share > 0 else None
    return Lowest(x, multipliers, solution.method, other)


def least_cost(band: Band, cost: Array, multipliers: Array) -> tuple[float, Array]:
    """A bound below cost . x on the band, valid for any multipliers; and their reduced costs."""
    reduced = cost - multipliers @ band.A
    bound = multipliers @ band.centre - abs(multipliers) @ band.half + np.minimum(reduced, 0).sum()
    terms = band.sizes * cost.size**0.5 + abs(band.centre)
    return float(bound - (multipliers.size + 2) * EPSILON * abs(multipliers) @ terms), reduced


def smallest_residual(A: Matrix, y: Array) -> float:
    """The least that max |A x - y| can be over the box."""
    x, band = np.empty(A.shape[1]), Band(A, y.copy(), y.copy())
    for used in band.working_rows(x):
        x[:], _ = least_misfit(A[used], y[used])
        worst = abs(A[used] @ x - y[used]).max()
        band.low[:], band.high[:] = y - worst, y + worst
    return float(abs(A @ x - y).max())

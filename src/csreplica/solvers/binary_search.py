"""What all the 0/1 vectors in a band have in common: by single rows, linear programs and search."""

import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import scipy

from csreplica.arguments import Array, Mask
from csreplica.matrices import column_norms, dense, is_small_whole, unit_rows
from csreplica.solvers.band import Band, least_cost, lowest
from csreplica.solvers.cvxpy_backend import IllConditionedError, InfeasibleError
from csreplica.solvers.presolve import forced_entries

ENUMERATED = 18  # with this many open entries or fewer, every vector is tried
MARGIN = 1e-6  # on a distance that must be below 1, and on each row that HiGHS is given
LONG_COLUMNS = 3
INFEASIBLE = 2  # a status of `milp`


def bits(codes: Array, count: int) -> Array:
    return np.asarray(codes[:, None].astype(np.int64) >> np.arange(count) & 1, dtype=float)


def every_member(band: Band) -> Array:
    """All the 0/1 vectors in a band of few columns. Each row's sums are made from two halves."""
    A, n = dense(band.A), band.A.shape[1]
    split, codes, done = n // 2, np.arange(2**n), 0
    first, second = bits(np.arange(2**split), split), bits(np.arange(2 ** (n - split)), n - split)
    while done < len(A) and codes.size:
        rows = slice(done, done + 2**18 // max(codes.size, len(second)) + 1)
        sums = (first @ A[rows, :split].T)[codes & (2**split - 1)]
        sums += (second @ A[rows, split:].T)[codes >> split]
        codes, done = (
            codes[((band.low[rows] <= sums) & (sums <= band.high[rows])).all(1)],
            rows.stop,
        )
    return bits(codes, n)


def pinned(band: Band, guess: Array, group: Mask) -> tuple[Mask, Mask]:
    """Entries where every 0/1 vector in the band agrees with `guess`; and some that can move.

    On the box, the distance from a 0/1 vector is linear. If the entries of `group` cannot move a
    distance of 1 in all, none of them can change. Failing that, reduced costs may still pin some.
    """
    away = 1 - 2 * guess
    cost = -away * group
    farthest = lowest(band, cost)
    bound, reduced = least_cost(band, cost, farthest.multipliers)
    distance = guess @ group - bound - np.maximum(away * reduced, 0)  # with that entry changed
    return distance < group - MARGIN, abs(farthest.x - guess) > MARGIN


def pinned_entries(band: Band, guess: Array, deadline: float) -> Mask:
    """The same for ever smaller groups, leaving out each time the entries that moved."""
    group = np.ones(guess.size, dtype=bool)
    with suppress(IllConditionedError, InfeasibleError):
        while time.monotonic() < deadline:
            fixed, moved = pinned(band, guess, group)
            if fixed.any() or not (group & moved).any() or not (group := group & ~moved).any():
                return fixed
    return np.zeros(guess.size, dtype=bool)


def without_a_long_column(band: Band, x: Array) -> Array | None:
    """Another 0/1 vector in the band, if one of the longest columns is a sum of a few others.

    With that entry changed, the point of the band nearest to x then changes those few.
    """
    for column in np.argsort(-column_norms(unit_rows(band.A)[0]))[:LONG_COLUMNS]:
        other = np.where(np.arange(x.size) == column, 1 - x, np.nan)
        rest, is_open = band.given(other), np.isnan(other)
        with suppress(IllConditionedError, InfeasibleError):
            other[is_open] = (
                lowest(rest, 1 - 2 * x[is_open]).x.round() if rest.low.size else x[is_open]
            )
            if band.holds(other):
                return other
    return None


def integer_search(band: Band, unlike: list[tuple[Array, Mask]], deadline: float) -> Array | None:
    """A 0/1 vector in the band that differs from each vector in `unlike` on that one's entries.

    None means that there is none. A search that is not over in time raises TimeoutError.
    """
    rows: list[tuple[object, object, object]] = [(band.A, band.low, band.high)]
    if not is_small_whole(band.A):
        # HiGHS gets a wider band, and its answers are checked against the true one.
        views = [(view, *unit_rows(view.A)) for view in (band, band.whitened()) if view]
        rows = [(A, view.low / by - MARGIN, view.high / by + MARGIN) for view, A, by in views]
    rows += [((1 - 2 * x) * where, 1 - x @ where, np.inf) for x, where in unlike]
    # Heading away from the first of them changes many entries at once.
    cost = (2 * unlike[0][0] - 1) * unlike[0][1] if unlike else np.zeros(band.A.shape[1])
    while (seconds := deadline - time.monotonic()) > 0:
        options = {"time_limit": seconds, "mip_rel_gap": 1e9}  # any answer will do
        found = scipy.optimize.milp(
            cost, integrality=1, bounds=(0, 1), constraints=rows, options=options
        )
        if found.status == INFEASIBLE:
            return None
        if found.x is None:
            break
        if band.holds(x := found.x.round() + 0.0):
            return np.asarray(x)
        rows.append((1 - 2 * x, 1 - x.sum(), np.inf))
    raise TimeoutError


class Search:
    """`known` holds the entries on which all 0/1 vectors in a band agree, and NaN where open.

    Each method may settle more of them. `rest` is the band of the open entries.
    """

    def __init__(self, band: Band, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.rest, self.known = band, np.full(band.A.shape[1], np.nan)
        self.settle(self.known.copy())

    @property
    def open(self) -> Mask:
        return np.asarray(np.isnan(self.known))

    @property
    def is_small(self) -> bool:
        return bool(self.rest.A.shape[1] <= ENUMERATED)

    def whole(self, part: Array) -> Array:
        x = self.known.copy()
        x[self.open] = part
        return x

    def settle(self, values: Array) -> None:
        """Fix the open entries where `values` is not NaN, and then those that this forces."""
        self.known, rest = self.whole(values), self.rest.given(values)
        forced = forced_entries(rest.A, rest.low, rest.high, binary=True)
        self.known, self.rest = self.whole(forced), rest.given(forced)

    def use_programs(self, guess: Array) -> None:
        """Settle the entries where linear programs show that `guess` is right."""
        while not self.is_small and self.rest.low.size:
            part = guess[self.open]
            fixed = pinned_entries(self.rest, part, self.deadline)
            if not (fixed.any() or is_small_whole(self.rest.A)) and (view := self.rest.whitened()):
                fixed = pinned_entries(view, part, self.deadline)
            if not fixed.any():
                return
            self.settle(np.where(fixed, part, np.nan))

    def members(self, start: Array | None) -> Iterator[Array]:
        """Vectors in the band other than `start`, each unlike all before it in some entry.

        When they run out, the entries in which none differed are settled, unless the band is empty:
        that raises InfeasibleError. If time runs out first, TimeoutError is raised.
        """
        if self.rest.has_impossible_row():
            raise InfeasibleError
        first = None if start is None else start[self.open]
        same = np.ones(self.rest.A.shape[1], dtype=bool)
        everything = every_member(self.rest) if self.is_small else None
        while first is None or same.any():
            if everything is not None:
                new = everything if first is None else everything[(everything != first) @ same]
                x = new[-1] if len(new) else None
            elif not self.rest.low.size:
                x = np.zeros(same.size) if first is None else 1 - first
            else:
                x = integer_search(
                    self.rest, [] if first is None else [(first, same)], self.deadline
                )
            if x is None:
                break
            first = x if first is None else first
            same = same & (x == first)
            yield self.whole(x)
        if first is None:
            raise InfeasibleError
        self.settle(np.where(same, first, np.nan))

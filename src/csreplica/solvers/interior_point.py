"""A few interior-point steps in float32, to guess the answer of a large program.

Once a tableau outgrows the cache, its thousands of pivots wait on memory, while this method's dozen
matrix products run at the processor's full speed. It only guesses: the simplex method finishes from
its basis, and the certificate judges the result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from csreplica.arguments import Array
from csreplica.solvers.certificate import TOLERANCE, is_minimiser

SMALLEST = 300_000  # entries of A; below this the tableau stays in the cache and wins
CLOSE_ENOUGH = 3e-4  # past this gap, a step costs more than the pivots that it saves
MAX_STEPS = 25
TO_THE_EDGE = 0.98
NEGLIGIBLE = 1e-3  # a column is left out below this share of the M-th largest weight
RIDGE = 1e-6


class Iterate(NamedTuple):
    x: Array
    multipliers: Array
    weight: Array  # large where x is heading for the inside of the box
    gap: float  # the duality gap per variable


def shrink_mean(values: NDArray[Any], share: float) -> NDArray[Any]:
    """Take `share` of the mean row from every row. The map is symmetric and invertible."""
    return np.asarray(values - share * values.mean(axis=0))


def longest_step(values: Array, change: Array) -> float:
    return float(1 / max(1, -(change / values).min()))


def interior_steps(A: Array, y: Array, cost: Array) -> Iterator[Iterate]:
    """Mehrotra's predictor-corrector method for min cost . x with A x = y on the unit box.

    `slack` holds x and 1 - x, and `dual` the multipliers of those two bounds.
    """
    rows, n = A.shape
    # A common mean in the rows, as in a 0/1 matrix, would use up most of float32's digits.
    single = A.astype(np.float32)
    share = 1 - 1 / max(1, float(np.linalg.norm(single.mean(axis=0))) * rows**0.5)
    columns, y = np.ascontiguousarray(shrink_mean(single, share).T), shrink_mean(y, share)
    side = np.array([[1.0], [-1.0]])
    slack, multipliers = np.full((2, n), 0.5), np.zeros(rows)
    dual = np.maximum(side * cost, 0) + 1

    def times(x: Array) -> Array:
        return np.asarray(x.astype(np.float32) @ columns)

    def transposed_times(values: Array) -> Array:
        return np.asarray(columns @ values.astype(np.float32))

    for _ in range(MAX_STEPS):
        weight, gap = 1 / (dual / slack).sum(axis=0), float((slack * dual).mean())
        yield Iterate(slack[0], shrink_mean(multipliers, share), weight, gap)
        kept = weight >= NEGLIGIBLE * np.partition(weight, -rows)[-rows]
        scaled = columns[kept]
        scaled *= np.sqrt(weight[kept, None], dtype=np.float32)
        normal = scipy.linalg.blas.ssyrk(1, scaled.T, lower=True)
        normal[np.diag_indices(rows)] *= 1 + RIDGE
        factor, failed = scipy.linalg.lapack.spotrf(
            normal, lower=True, overwrite_a=True, clean=False
        )
        if failed:
            return
        misfit, reduced = y - times(slack[0]), cost - transposed_times(multipliers)

        target = np.zeros((2, n))  # of slack * dual: zero to predict, then a share of the gap
        for correcting in (False, True):
            pull = (side * target / slack).sum(axis=0) - reduced
            right = (misfit - times(weight * pull)).astype(np.float32)
            step, _ = scipy.linalg.lapack.spotrs(factor, right, lower=True)
            slack_step = side * weight * (pull + transposed_times(step))
            dual_step = (target - dual * slack_step) / slack - dual
            primal_length, dual_length = (
                longest_step(slack, slack_step),
                longest_step(dual, dual_step),
            )
            if not correcting:
                reached = (slack + primal_length * slack_step) * (dual + dual_length * dual_step)
                target = gap * (reached.mean() / gap) ** 3 - slack_step * dual_step
        slack = slack + TO_THE_EDGE * primal_length * slack_step
        dual = dual + TO_THE_EDGE * dual_length * dual_step
        multipliers = multipliers + TO_THE_EDGE * dual_length * step


def interior_guess(A: Array, y: Array, cost: Array) -> Iterate | None:
    """The first iterate that is near the optimum or rounds to it. None if A is small or tall."""
    if A.size < SMALLEST or A.shape[0] >= A.shape[1]:
        return None
    for iterate in interior_steps(A, y, cost):
        x = iterate.x.round()
        if not iterate.gap > CLOSE_ENOUGH or (
            abs(A[0] @ x - y[0]) < TOLERANCE and is_minimiser(A, y, cost, x, iterate.multipliers)
        ):
            break
    return iterate

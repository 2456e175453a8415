"""Approximate message passing (AMP) for a matrix whose entries have any mean.

Subtracting the mean row from A leaves M - 1 independent rows of mean zero, on which AMP behaves.
The mean row holds all of the bias. It is not passed messages: the denoiser meets it exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Floats, Indices, Mask
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.l1.algorithms.verdict import judge
from csreplica.l1.theory.boundary import critical_point
from csreplica.matrices import unit_rows
from csreplica.model.parameters import checked_rho
from csreplica.model.problem import checked_problem
from csreplica.roots import increasing_root

CHECK_EVERY = 10  # testing the rounded estimate costs half a step
CHECK_BELOW = 0.25  # at a higher noise level, rounding gets many entries wrong
EXPLAINED = 1e-3  # a misfit per row, in units of what one wrong entry would cause
NEGLIGIBLE = 1e-3  # a mean row this far below its typical size is a centred matrix's rounding
MAX_TILT = 1e4
FAR_OUTSIDE = 1e6  # measurements this many times too large for the box are a mistake of units
# In state evolution the noise level never rises. At finite N it can, when an oscillation starts to
# grow. From then on each step keeps this share of the old state.
DAMPING = 0.1


@dataclass(frozen=True)
class AmpResult:
    """Where `amp` ended.

    Attributes
    ----------
    x
        The 0/1 signal if `converged`. Otherwise the estimate at the least noise, in [0, 1].
    converged
        Whether a 0/1 vector was found that explains y, closely enough to fix its faintest entry.
        It is false if A has a column of zeros, whose entry nothing can tell.
    iterations
        The steps taken, each of two matrix-vector products.
    noise
        The noise level s that the algorithm estimated at each step. It needs no knowledge of the
        signal, and ``alpha * noise**2`` estimates the mean squared error before the step.
    determined, reason
        Whether `x` is the only 0/1 vector that fits, and what was shown: as for `Recovery`.
    """

    x: Array
    converged: bool
    iterations: int
    noise: Array
    determined: bool
    reason: str


@dataclass(frozen=True)
class Batch:
    """Problems that share one matrix, each using its first rows. The first axis lists them."""

    y: Array  # anything past a problem's own count is ignored
    counts: Indices
    rho: Array
    column_square: Array  # the mean squared length of a column, once the mean row is subtracted
    mean_row: Array  # scaled to a mean square of 1, or else zero
    mean_y: Array  # on the same scale

    def only(self, which: Mask) -> "Batch":
        return replace(self, **{f.name: getattr(self, f.name)[which] for f in fields(self)})

    def misfit(self, A: Floats, x: Array) -> Array:
        """y - A x on each problem's rows, less its mean: the misfit of the zero-mean rows."""
        top = self.counts.max()
        used = np.arange(top) < self.counts[:, None]
        misfit = (self.y[:, :top] - x.astype(A.dtype, copy=False) @ A[:top].T) * used
        return np.asarray(misfit - used * (misfit.sum(axis=1) / self.counts)[:, None])

    def explained_by(self, A: Floats, x: Array) -> Mask:
        misfit, mean_misfit = self.misfit(A, x), self.mean_y - np.vecdot(self.mean_row, x)
        square = np.vecdot(misfit, misfit) / self.column_square + mean_misfit**2 / self.counts
        return np.asarray(square < EXPLAINED**2)


def project(u: Array, row: Array, target: Array, start: Array) -> tuple[Array, Array]:
    """The nearest point to u in the box with row . x = target, and its multiplier mu."""

    def shortfall(mu: Array, which: Indices) -> tuple[Array, Array]:
        r = row[which]
        free = u[which] - mu[:, None] * r
        x = free.clip(0, 1)
        return target[which] - np.vecdot(r, x), np.vecdot(r * (x == free), r)

    mu = increasing_root(shortfall, start, -MAX_TILT, MAX_TILT, tolerance=1e-5)
    return (u - mu[:, None] * row).clip(0, 1), mu


def steps(A: Floats, batch: Batch) -> Iterator[tuple[Indices, Array, Array, Mask]]:
    """After each step: the problems still running, their x and s, and which have just finished."""
    running = np.arange(batch.counts.size)
    tau, _ = critical_point(batch.rho, np.zeros_like(batch.rho))
    x = np.repeat(batch.rho[:, None], A.shape[1], axis=1)
    memory, step = np.zeros_like(batch.y), 0
    mu, damping, last_s = np.zeros_like(tau), np.zeros_like(x[:, :1]), np.full_like(tau, np.inf)
    while running.size:
        rows, top, step = batch.counts - 1, batch.counts.max(), step + 1
        memory = memory[:, :top]
        z = batch.misfit(A, x) + memory
        s = np.sqrt(np.vecdot(z, z) / (rows * batch.column_square))
        # z sums to zero, so the mean row drops out of this product too.
        v = x + z.astype(A.dtype, copy=False) @ A[:top] / batch.column_square[:, None]
        estimate, mu = project(v - (tau * s)[:, None], batch.mean_row, batch.mean_y, mu)
        free = np.count_nonzero((estimate > 0) & (estimate < 1), axis=1)
        onsager = z * (np.maximum(free - 1, 0) / rows)[:, None]

        damping[s > last_s], last_s = DAMPING, s
        x, memory = estimate + damping * (x - estimate), onsager + damping * (memory - onsager)
        done = (s < CHECK_BELOW) & (step % CHECK_EVERY == 0)
        if done.any():
            done[done] = batch.only(done).explained_by(A, estimate[done].round())
            estimate[done] = estimate[done].round()
        yield running, estimate, s, done
        if done.any():
            batch, state = batch.only(~done), (running, tau, x, memory, mu, damping, last_s)
            running, tau, x, memory, mu, damping, last_s = (array[~done] for array in state)


def single_problem(A: Array, y: Array, rho: float) -> Batch:
    """Read the matrix's scale and its mean row off its entries."""
    count, n = A.shape
    with np.errstate(over="ignore"):  # an overflow is refused below
        mean_row = A.mean(axis=0)
        total, of_mean = float(np.vdot(A, A)) / n, float(mean_row @ mean_row) / n
    column_square = total - count * of_mean
    if not 1e-12 * total < column_square < np.inf:
        raise ValueError(
            f"A must have at least two rows that differ by a millionth of their size, and "
            f"entries that can be squared; "
            f"got shape {A.shape} with entries from {A.min():g} to {A.max():g}"
        )
    reach = FAR_OUTSIDE * n * total**0.5
    arguments.between("y", y, -reach, reach)
    informative = of_mean > NEGLIGIBLE**2 * column_square / count**2
    scale = of_mean**-0.5 if informative else 0.0
    values = (y, count, rho, column_square, scale * mean_row, scale * y.mean())
    return Batch(*(np.array([value]) for value in values))


def fixes_every_entry(A: Array, y: Array, x: Array) -> bool:
    """Whether the misfit is far below what a change of the faintest entry would cause.

    The iteration's own test takes all rows and all columns to be of one size.
    """
    rows, divisor = unit_rows(A)
    misfit = y / divisor - rows @ x
    return bool(misfit @ misfit < EXPLAINED**2 * np.einsum("ij,ij->j", rows, rows).min())


def amp(A: ArrayLike, y: ArrayLike, rho: float, *, max_iterations: int = 1000) -> AmpResult:
    """Recover a 0/1 signal by message passing. As N grows it succeeds above Eq. (27).

    The entries of A should be independent with a common mean and variance, which need not be
    known. The estimate is rounded every few steps, and the run ends when that explains y.

    Parameters
    ----------
    A, y
        An M x N matrix and its M measurements.
    rho
        The fraction of ones that is expected. It sets the start and the denoiser's threshold.
        A value that is far too small makes the run fail.
    max_iterations
        The steps needed grow as 1/(alpha - alpha_c). Below the boundary all of them are used.

    Examples
    --------
    >>> instance = draw_instance(1000, alpha=0.45, rho=0.9, gamma=10, seed=0)
    >>> result = amp(instance.A, instance.y, rho=0.9)
    >>> result.determined, bool((result.x == instance.x0).all())
    (True, True)
    """
    rho = arguments.single("rho", checked_rho(rho))
    max_iterations = arguments.integer("max_iterations", max_iterations, 1)
    A, y = checked_problem(A, y)
    noise, least = [], np.inf
    for _, x, s, done in islice(steps(A, single_problem(A, y, rho)), max_iterations):
        noise.append(s[0])
        # Below the boundary the iteration is unstable, and its last estimate is not its best.
        if done[0] or s[0] <= least:
            best, least = x[0], s[0]
    converged = bool(done[0]) and fixes_every_entry(A, y, best)
    verdict = judge(Allowance(A, y), best if done[0] else None)
    return AmpResult(
        best + 0.0, converged, len(noise), np.array(noise), verdict.determined, verdict.reason
    )

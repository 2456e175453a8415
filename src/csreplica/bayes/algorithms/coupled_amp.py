"""Real instances of a coupled ensemble, stored as a band, and AMP on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from csreplica.arguments import Array
from csreplica.bayes import instances
from csreplica.bayes.algorithms.message_passing import AmpResult, Strip, run
from csreplica.model.coupling import Coupling, block_shape
from csreplica.model.priors import Prior


@dataclass(frozen=True, eq=False)
class CoupledInstance:
    """Eq. (1) with a coupled matrix, of which `strips` holds only the blocks that are not zero."""

    coupling: Coupling
    L: int
    strips: tuple[Strip, ...]
    y: Array
    signal: Array
    delta: float

    def dense(self) -> Array:
        """The whole matrix, zeros included, to look at or to give to another solver."""
        if self.y.size * self.signal.size > instances.MAX_ENTRIES:
            raise ValueError(
                f"the dense matrix must have at most {instances.MAX_ENTRIES:,} entries, "
                f"got {self.y.size:,} x {self.signal.size:,}"
            )
        phi = np.zeros((self.y.size, self.signal.size))
        for rows, strip in zip(np.split(phi, len(self.strips)), self.strips, strict=True):
            rows[:, strip.columns] = strip.entries
        return phi


def draw_coupled_instance(
    prior: Prior,
    coupling: Coupling,
    L: int,
    alpha: float,
    delta: float,
    *,
    seed: int,
    trial: int = 0,
    dtype: DTypeLike = np.float64,
) -> CoupledInstance:
    """Draw an instance whose matrix comes from `coupling`, an ensemble of paper 2's Figure 1.

    The arguments are those of `draw_instance`. L must be a multiple of the number of blocks, and
    each block of rows gets alpha N / Gamma measurements, rounded to the nearest integer. Memory is
    (2w + 1) / Gamma of the dense matrix's.

    Examples
    --------
    >>> chain = Coupling.seeded(16, w=1)
    >>> instance = draw_coupled_instance(Prior.binary(), chain, 320, 0.5, 0.04, seed=0)
    >>> instance.dense().shape, instance.strips[5].entries.shape
    ((160, 320), (10, 60))
    """
    instances.check_prior(prior)
    height, width = block_shape(coupling, L, prior.B, alpha)
    instances.check_storage(int(np.count_nonzero(coupling.J)) * height * width, L, alpha)
    delta, precision = instances.checked_noise(delta), instances.checked_dtype(dtype)
    rng = instances.generator(seed, trial)
    signal = instances.draw_signal(prior, L, rng)
    strips, y = [], []
    for row in coupling.J:
        columns = (np.flatnonzero(row)[:, None] * width + np.arange(width)).ravel()
        entries = rng.standard_normal((height, columns.size), dtype=precision)
        entries *= np.sqrt(row[columns // width] / L).astype(precision)
        strips.append(Strip(columns, entries))
        y.append(instances.measure(entries, signal[columns], delta, rng))
    return CoupledInstance(coupling, int(L), tuple(strips), np.concatenate(y), signal, delta)


def coupled_amp(
    prior: Prior,
    instance: CoupledInstance,
    *,
    max_steps: int = 2000,
    tolerance: float = 1e-5,
    damping: float = 0.0,
) -> AmpResult:
    """Run AMP on a coupled instance. For large blocks, `coupled_state_evolution` tracks it.

    The algorithm is told the signal on the blocks of the coupling's seed. The rest of the signal
    serves only to fill in `mse` and `block_mse`, which count the seed as free of error. The options
    are those of `amp`.

    Examples
    --------
    >>> chain = Coupling.seeded(16, w=1)
    >>> instance = draw_coupled_instance(Prior.binary(), chain, 8000, 0.45, 0.001, seed=0)
    >>> result = coupled_amp(Prior.binary(), instance)
    >>> result.status, bool(result.mse[-1] < 1e-6)
    ('converged', True)
    """
    instances.check_prior(prior)
    if not isinstance(instance, CoupledInstance):
        raise ValueError(f"instance must be a CoupledInstance, got a {type(instance).__name__}")
    coupling, signal, y = instance.coupling, instance.signal, instance.y
    if signal.size != instance.L * prior.B:
        raise ValueError(
            f"prior must have the instance's B = {signal.size // instance.L}, got B = {prior.B}"
        )
    known = np.where(coupling.boundary[:, None], signal.reshape(coupling.blocks, -1), np.nan)
    return run(prior, instance.strips, coupling.J, y, known, signal, max_steps, tolerance, damping)

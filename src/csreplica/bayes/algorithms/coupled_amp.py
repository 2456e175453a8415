"""AMP on an instance of a coupled ensemble."""

import numpy as np

from csreplica.bayes.algorithms.message_passing import AmpResult, run
from csreplica.bayes.instances import CoupledInstance
from csreplica.model.priors import SignalPrior, check_prior


def coupled_amp(
    prior: SignalPrior,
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
    check_prior(prior)
    if not isinstance(instance, CoupledInstance):
        raise ValueError(f"instance must be a CoupledInstance, got a {type(instance).__name__}")
    coupling, signal, y = instance.coupling, instance.signal, instance.y
    if signal.size != instance.L * prior.B:
        raise ValueError(
            f"prior must have the instance's B = {signal.size // instance.L}, got B = {prior.B}"
        )
    known = np.where(coupling.boundary[:, None], signal.reshape(coupling.blocks, -1), np.nan)
    return run(prior, instance.strips, coupling.J, y, known, signal, max_steps, tolerance, damping)

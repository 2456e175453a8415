"""Paper 2's quantities at finite L, from exact posteriors averaged over random instances."""

from dataclasses import dataclass

import numpy as np

from csreplica import arguments, limits
from csreplica.bayes.finite.estimates import Estimate, controlled_mean
from csreplica.bayes.finite.exact_posterior import checked_footprint, checked_precision
from csreplica.bayes.finite.samples import Model, Samples, sample
from csreplica.model.coupling import Coupling, block_shape
from csreplica.model.instances import stream
from csreplica.model.priors import Prior, check_prior

BATCH = 2**18  # numbers in the tables of the instances that are summed together


@dataclass(frozen=True)
class Enumeration:
    """Averages over instances of L sections and M measurements, each with its standard error.

    Attributes
    ----------
    mutual_information
        Eq. (2) in nats per section, as the prior's entropy less the posterior's.
    mmse, ymmse
        The errors of Eqs. (3) and (4), as the posterior variances of x and of phi x.
    free_energy_information
        Eq. (2) averaged as it is printed. It has the same mean as `mutual_information`.
    squared_error
        |s - <X>|^2 / L. By the Nishimori identity it has the same mean as `mmse`.
    """

    L: int
    M: int
    mutual_information: Estimate
    mmse: Estimate
    ymmse: Estimate
    free_energy_information: Estimate
    squared_error: Estimate


def enumerate_model(
    prior: Prior,
    L: int,
    alpha: float,
    delta: float,
    *,
    coupling: Coupling | None = None,
    samples: int = 1000,
    seed: int = 0,
) -> Enumeration:
    """Measure i^cs (paper 2's Eq. (2)), mmse and ymmse at finite L, with no replica method.

    Each instance's posterior is summed over all K^L signals, so the only error is that of drawing
    finitely many instances. Control variates reduce it. At a noise so low that hardly any instance
    is in doubt, the averages rest on rare instances and the standard errors can be too small.

    Parameters
    ----------
    prior, L, alpha, delta
        As for `draw_instance`. K^L may be at most 2^30, and delta must be positive. Choose L so
        that alpha L B is an integer, or the rounding of M will disturb an extrapolation.
    coupling
        The ensemble of a coupled matrix. The blocks of its seed count as observed: they add their
        entropy to the information, have no error, and do not count towards the limit on L.
    samples, seed
        The number of instances, and their seed. Different L get independent instances. Different
        delta share theirs, so that differences in delta are smooth.

    Examples
    --------
    >>> found = enumerate_model(Prior.binary(), 12, alpha=1, delta=1)
    >>> round(found.mutual_information.value, 2), found.mutual_information.error < 1e-3
    (0.28, True)
    """
    check_prior(prior, discrete=True)
    return average(prior, L, alpha, checked_precision(prior, delta), 0, coupling, samples, seed)


def average(
    prior: Prior,
    L: int,
    alpha: float,
    gamma: float,
    side: float,
    coupling: Coupling | None,
    samples: int,
    seed: int,
) -> Enumeration:
    """`enumerate_model` for the two channels of `Model`."""
    coupling = Coupling([[1]]) if coupling is None else coupling
    height, width = block_shape(coupling, L, prior.B, alpha)
    L, M = int(L), height * coupling.blocks
    hidden = L // coupling.blocks * int(np.sum(~coupling.boundary))
    footprint = checked_footprint(prior, hidden, M)
    samples = arguments.integer("samples", samples, 2, limits.POINTS_AT_ONCE)
    variances = np.kron(coupling.J[:, ~coupling.boundary], np.full((height, width), 1 / L))
    model, rng = Model(prior, variances, gamma, side), stream(seed, L)

    batch = max(1, BATCH // footprint)
    batches = [sample(model, min(batch, samples - done), rng) for done in range(0, samples, batch)]
    found = Samples(*map(np.concatenate, zip(*batches, strict=True)))
    entropy = prior.entropy
    return Enumeration(
        L,
        M,
        mutual_information=controlled_mean(entropy - found.entropy / L, found.controls),
        mmse=controlled_mean(found.variance / L, found.controls),
        ymmse=controlled_mean(found.measured_variance / M, found.controls),
        free_energy_information=controlled_mean((found.free_energy + (L - hidden) * entropy) / L),
        squared_error=controlled_mean(found.squared_error / L),
    )

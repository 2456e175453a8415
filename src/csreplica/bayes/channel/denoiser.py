"""The posterior of a section seen through Gaussian noise: the non-linear half of an AMP step."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.bayes.instances import LARGEST, check_prior
from csreplica.model.priors import Prior


@dataclass(frozen=True)
class Denoised:
    """Each section's posterior `mean`, and its posterior `variance` summed over the B entries."""

    mean: Array
    variance: Array


def posterior_moments(prior: Prior, observed: Array, snr: Array) -> tuple[Array, Array]:
    """Means (L, B) and variances (L,), from `observed` of shape (L, B) and `snr` of shape (L,)."""
    if prior.B == 1:
        return _scalar_moments(prior, observed[:, 0], snr)
    centre = prior.mean  # a shifted prior would otherwise lose its digits
    atoms = prior.atoms - centre
    squares = np.vecdot(atoms, atoms)
    weight = _posterior(prior, snr * (atoms @ (observed - centre).T - squares[:, None] / 2))
    mean = weight.T @ atoms
    return centre + mean, np.maximum(squares @ weight - np.vecdot(mean, mean), 0)


def _scalar_moments(prior: Prior, observed: Array, snr: Array) -> tuple[Array, Array]:
    """The same, measured from the nearest atom, so that a distant atom costs no digits."""
    nearest = prior.atoms[abs(prior.atoms - observed).argmin(axis=0), 0]
    offsets = prior.atoms - nearest
    weight = _posterior(prior, snr * offsets * (observed - nearest - offsets / 2))
    shift = (weight * offsets).sum(axis=0)
    return (nearest + shift)[:, None], (weight * (offsets - shift) ** 2).sum(axis=0)


def _posterior(prior: Prior, log_likelihood: Array) -> Array:
    """The probability of each atom (a row) in each section (a column)."""
    log_weight = log_likelihood + np.log(prior.weights)[:, None]
    weight: Array = np.exp(log_weight - log_weight.max(axis=0))
    weight /= weight.sum(axis=0)
    return weight


def denoise(prior: Prior, observed: ArrayLike, snr: float) -> Denoised:
    """Estimate sections s from `observed` = s + z / sqrt(snr), the channel of paper 2's Eq. (6).

    Parameters
    ----------
    prior
        The distribution of one section.
    observed
        Whole sections: flat, or of shape (L, B). The mean comes back in the same shape.
    snr
        One over the noise variance. The variances average to `channel_mmse(prior, snr)`.

    Examples
    --------
    >>> denoise(Prior.binary(), [0.0, 0.5], snr=2).mean.round(4)  # tanh(snr * observed)
    array([0.    , 0.7616])
    """
    check_prior(prior)
    observed = arguments.between("observed", observed, -LARGEST, LARGEST)
    snr = arguments.number("snr", snr, 0, LARGEST)
    if observed.size % prior.B or observed.shape[1:] not in [(), (prior.B,)]:
        raise ValueError(
            f"observed must hold whole sections of size B = {prior.B}, got shape {observed.shape}"
        )
    mean, variance = posterior_moments(prior, observed.reshape(-1, prior.B), np.array(snr))
    return Denoised(mean.reshape(observed.shape), variance)

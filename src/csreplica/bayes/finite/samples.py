"""Random instances for enumeration, and what the exact posterior says about each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from csreplica.arguments import Array
from csreplica.bayes.finite.exact_posterior import atom_shifts
from csreplica.bayes.finite.posterior_sums import posterior_sums
from csreplica.model.priors import Prior

GAUSSIAN_SNR = 1e4  # beyond this the Gaussian control explains nothing, and is ill-conditioned
GAUSSIAN_ENTRIES = 128  # and beyond this N it costs more than the enumeration


@dataclass(frozen=True, eq=False)
class Model:
    """The two channels of Eq. (11): `gamma` through the matrix, and `side` = lambda + h directly.

    `variances` has one entry for each entry of the matrix, less the columns of revealed sections.
    """

    prior: Prior
    variances: Array
    gamma: float
    side: float


class Samples(NamedTuple):
    """One number for each instance, summed over sections or measurements."""

    entropy: Array  # of the posterior
    free_energy: Array  # -ln Z - M/2, whose mean is the information by Eq. (2)
    variance: Array  # <|X - <X>|^2>
    squared_error: Array  # |s - <X>|^2
    measured_variance: Array  # <|phi (X - <X>)|^2>
    controls: Array  # columns of mean zero


def sample(model: Model, count: int, rng: np.random.Generator) -> Samples:
    """Draw `count` instances and sum each one's posterior, writing x as s + x_bar like Eq. (11)."""
    prior, gamma, side = model.prior, model.gamma, model.side
    M, N = model.variances.shape
    L, log_weights = N // prior.B, np.log(prior.weights)
    chosen = rng.choice(log_weights.size, (count, L), p=prior.weights)
    phi = rng.standard_normal((count, M, N)) * np.sqrt(model.variances)
    z, z_side = rng.standard_normal((count, M)), rng.standard_normal((count, L, prior.B))

    x_bar = prior.atoms - prior.atoms[chosen][:, :, None]
    distance = np.vecdot(x_bar, x_bar)
    log_prior = log_weights + side**0.5 * np.vecdot(x_bar, z_side[:, :, None]) - side * distance / 2
    noise = z / gamma**0.5 if gamma else np.zeros_like(z)
    sums = posterior_sums(atom_shifts(phi, x_bar), log_prior, noise, gamma)

    squared_error = np.sum((sums.marginals[:, :, None] @ x_bar) ** 2, axis=(1, 2, 3))
    noise_excess = np.vecdot(z, z) - M
    own_log_prior = log_weights[chosen].sum(axis=1)
    controls = [
        sums.log_partition - own_log_prior - sums.entropy,  # E[-ln P(s | y)] is the entropy
        own_log_prior + L * prior.entropy,
        noise_excess,
        *matrix_controls(phi, model.variances),
    ]
    if 1 / GAUSSIAN_SNR < (gamma + side) * prior.variance < GAUSSIAN_SNR and N <= GAUSSIAN_ENTRIES:
        controls.append(gaussian_control(model, phi, prior.atoms[chosen], z, z_side))
    return Samples(
        entropy=sums.entropy,
        free_energy=noise_excess / 2 - sums.log_partition,
        variance=np.sum(sums.marginals * distance, axis=(1, 2)) - squared_error,
        squared_error=squared_error,
        measured_variance=sums.shift_variance,
        controls=np.stack(controls, axis=1),
    )


def matrix_controls(phi: Array, variances: Array) -> list[Array]:
    """The traces of phi^T phi and of its square, and its diagonal's squares, less their means."""
    M, N = variances.shape
    rows, columns, squares = variances.sum(axis=1), variances.sum(axis=0), np.sum(variances**2)
    gram = phi @ phi.mT if M < N else phi.mT @ phi
    lengths = np.sum(phi**2, axis=1)
    moments = [
        (lengths.sum(axis=1), rows.sum()),
        (np.sum(gram**2, axis=(1, 2)), rows @ rows + columns @ columns + squares),
        (np.sum(lengths**2, axis=1), columns @ columns + 2 * squares),
    ]
    return [found / expected - 1 for found, expected in moments]


def gaussian_control(model: Model, phi: Array, signal: Array, z: Array, z_side: Array) -> Array:
    """The observations' chi-square under a Gaussian prior of the same covariance, less the noise's.

    The mean of a quadratic form depends on the covariance alone, so this has mean zero.
    """
    prior, (count, L, _) = model.prior, signal.shape
    centre = prior.mean
    values, vectors = np.linalg.eigh(
        (prior.atoms - centre).T * prior.weights @ (prior.atoms - centre)
    )
    root = np.kron(np.eye(L), vectors * np.sqrt(np.maximum(values, 0)))
    s, identity = (signal - centre).reshape(count, -1), np.eye(len(root))
    precision = model.gamma * phi.mT @ phi + model.side * identity
    pull = (precision @ s[..., None])[..., 0]
    push = model.gamma**0.5 * (z[:, None] @ phi)[:, 0] + model.side**0.5 * z_side.reshape(count, -1)
    field = (pull + push) @ root
    fitted = np.linalg.solve(identity + root.T @ precision @ root, field[..., None])[..., 0]
    control: Array = np.vecdot(s, pull + 2 * push) - np.vecdot(field, fitted)
    return control

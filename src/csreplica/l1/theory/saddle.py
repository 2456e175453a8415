"""The extremum of Eq. (18), in both phases."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array, Broadcast, Indices, Mask
from csreplica.l1.equations import OrderParameters
from csreplica.l1.theory.boundary import critical_point, unclipped_sites
from csreplica.l1.theory.failure_phase import solve_failure
from csreplica.model.parameters import checked_alpha, checked_gamma, checked_rho
from csreplica.roots import increasing_root

# The range of alpha and rho over which the solver is tested; far outside any experiment.
SMALLEST, LARGEST_ALPHA = 1e-20, 1e20
# Closer than this (relative) to alpha_c, rounding hides which side a point is on.
ON_THE_BOUNDARY = 1e-13


@dataclass(frozen=True)
class SaddlePoint(OrderParameters):
    """The solution of Eqs. (19)-(26), and what it predicts.

    Attributes
    ----------
    mse
        The mean squared error per entry, Eq. (28).
    free_energy
        Eq. (18): the L1 norm of the minimiser per entry. It equals `p`.
    recovered
        Whether alpha is at or above the boundary. Then ``mse = chi = 0``, ``Q = m = p = rho``,
        `Q_tilde` and `m_tilde` are infinite, and `chi_tilde` and `p_tilde` are the values that
        enter Eq. (27). Those two diverge on the boundary itself when rho >= 1/2.
    """

    mse: Broadcast
    free_energy: Broadcast
    recovered: Broadcast


def failure_phase(alpha: Array, rho: Array, gamma: Array, alpha_c: Array) -> SaddlePoint:
    sites = solve_failure(alpha, rho, gamma, alpha_c)
    width, zero, one = sites.width, sites.zero, sites.one
    # Near the boundary, deficit or gain is a tiny difference. Their product is known without
    # cancellation, so the smaller of the two is taken from it.
    product = width * sites.average(zero.excess, one.excess)
    small_deficit = sites.deficit * (1 + gamma**2) < sites.gain
    with np.errstate(divide="ignore"):
        gain = np.where(small_deficit, sites.gain, product / sites.deficit)
    deficit = product / gain
    Q_tilde = width / gain
    x_at_ones = sites.estimate_at_ones()
    m = rho * x_at_ones.mean / width
    p = sites.average(zero.mean, x_at_ones.mean) / width
    return SaddlePoint(
        Q=sites.average(zero.square, x_at_ones.square) / width**2,
        m=m,
        chi=alpha / Q_tilde,
        p=p,
        Q_tilde=Q_tilde,
        m_tilde=Q_tilde,
        chi_tilde=1 / gain**2,
        p_tilde=gamma**2 * deficit / gain,
        mse=sites.square / width**2,
        free_energy=p,
        recovered=False,
    )


def success_phase(alpha: Array, rho: Array, gamma: Array, critical_tau: Array) -> SaddlePoint:
    """With s = 0 only `noise = alpha` is left, and its stable root lies above the critical tau."""
    chi_tilde, p_tilde = np.zeros_like(alpha), np.zeros_like(alpha)  # their limits at rho = 0
    some = rho > 0
    a, r, g2 = alpha[some], rho[some], gamma[some] ** 2

    def surplus(tau: Array, which: Indices) -> tuple[Array, Array]:
        inside, deficit, square = unclipped_sites(tau, r[which])
        noise = square + g2[which] * deficit**2
        return noise - a[which], 2 * deficit * (1 + g2[which] * inside)

    # The noise exceeds rho (1 + gamma^2 rho) tau^2 for large tau, which bounds the root.
    high = np.maximum(critical_tau[some], 0) + 1 + np.sqrt(a / (r * (1 + g2 * r)))
    tau = increasing_root(surplus, high, critical_tau[some], high)
    shift = g2 * unclipped_sites(tau, r)[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = np.maximum(tau + shift, 0)
        chi_tilde[some], p_tilde[some] = 1 / gain**2, np.where(shift > 0, shift / gain, 0)
    return SaddlePoint(
        Q=rho,
        m=rho,
        chi=0.0,
        p=rho,
        Q_tilde=np.inf,
        m_tilde=np.inf,
        chi_tilde=chi_tilde,
        p_tilde=p_tilde,
        mse=0.0,
        free_energy=rho,
        recovered=True,
    )


def saddle_point(alpha: ArrayLike, rho: ArrayLike, gamma: ArrayLike = 0.0) -> SaddlePoint:
    """Solve the saddle-point equations (19)-(26) of the free energy (18).

    The phase is decided from `critical_alpha`, never from a small error: the error reaches zero
    at the boundary only logarithmically. A point that does not satisfy its equations raises
    `RuntimeError`; it is never returned.

    Parameters
    ----------
    alpha
        Measurements per entry of the signal, M/N.
    rho
        The fraction of ones in the signal, in [0, 1].
    gamma
        The bias: the matrix's entries have mean gamma/N.

    Examples
    --------
    >>> round(saddle_point(alpha=0.2, rho=0.3, gamma=10).mse, 6)
    0.276972
    """
    alpha = arguments.between("alpha", checked_alpha(alpha), SMALLEST, LARGEST_ALPHA)
    rho = arguments.real_array(
        "rho", checked_rho(rho), f"0 or at least {SMALLEST:g}", lambda v: (v == 0) | (v >= SMALLEST)
    )
    gamma = checked_gamma(gamma)
    shape = arguments.broadcast(alpha=alpha, rho=rho, gamma=gamma)[0].shape
    # The boundary does not depend on alpha, so it is found before alpha is broadcast.
    rho, gamma = np.broadcast_arrays(rho, gamma)
    tau_c, alpha_c = (v.reshape(rho.shape) for v in critical_point(rho.ravel(), gamma.ravel()))
    below = (alpha < alpha_c * (1 - ON_THE_BOUNDARY)).ravel()

    def at(cells: Mask, *arrays: Array) -> list[Array]:
        return [np.broadcast_to(array, shape).ravel()[cells] for array in arrays]

    failure = failure_phase(*at(below, alpha, rho, gamma, alpha_c))
    success = success_phase(*at(~below, alpha, rho, gamma, tau_c))

    def merged(name: str) -> Broadcast:
        values = np.empty(below.size, dtype=bool if name == "recovered" else np.float64)
        values[below], values[~below] = getattr(failure, name), getattr(success, name)
        return arguments.shaped(values, shape)

    return SaddlePoint(**{field.name: merged(field.name) for field in fields(SaddlePoint)})

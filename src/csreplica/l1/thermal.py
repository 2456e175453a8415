"""The saddle point of Eq. (A-8) at a finite inverse temperature beta."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import scipy

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.l1.equations import OrderParameters
from csreplica.l1.replica_exponent import Phi
from csreplica.l1.replica_site import ReplicaParameters, field_rule, site_averages
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.l1.theory.saddle import saddle_point
from csreplica.model.parameters import checked_point

# The ranges over which the solver is tested. Past the largest beta, Q - q is lost to rounding.
BETAS = (0.1, 1e6)
SMALLEST_ALPHA, LARGEST_GAMMA = 0.01, 10.0
NEAREST_TO_BOUNDARY = 0.99
# The solution is followed down from this beta, where it is close to that of Eq. (18).
COLD = 1e4
RESIDUAL_TOLERANCE = 1e-7


@dataclass(frozen=True)
class ThermalSaddlePoint:
    """Where `Phi` is stationary, and the free energy -Phi/beta there."""

    parameters: ReplicaParameters
    free_energy: float


def at_temperature(v: OrderParameters, beta: float) -> ReplicaParameters:
    """The variables of Eq. (A-8) from those of Eq. (18), by the scaling between the two."""
    beta = arguments.single("beta", arguments.positive("beta", beta))
    return ReplicaParameters(
        p=v.p,
        m=v.m,
        Q=v.Q,
        q=v.Q - v.chi / beta,
        p_tilde=beta * v.p_tilde,
        m_tilde=beta * v.m_tilde,
        Q_tilde=beta * v.Q_tilde - beta**2 * v.chi_tilde,
        q_tilde=beta**2 * v.chi_tilde,
    )


def site_overlaps(w: ReplicaParameters, rho: float, beta: float) -> ReplicaParameters:
    """`w` with p, m, Q and q replaced by the single-site averages that its conjugates give."""
    p = m = Q = q = 0.0
    for x0, share in ((1, rho), (0, 1 - rho)):
        t, weights = field_rule(x0, w, beta)
        _, mean, variance = site_averages(t, x0, w, beta)
        p += share * float(weights @ mean)
        m += share * float(weights @ (x0 * mean))
        Q += share * float(weights @ (variance + mean**2))
        q += share * float(weights @ mean**2)
    return replace(w, p=p, m=m, Q=Q, q=q)


def row_conjugates(
    w: ReplicaParameters, alpha: float, rho: float, gamma: float
) -> ReplicaParameters:
    """`w` with its conjugates replaced by those that make `Phi` stationary in p, m, Q and q."""
    d, v, r = rho - w.p, w.Q - w.q, rho - 2 * w.m + w.q
    q_tilde = alpha * (r + gamma**2 * d**2) / v**2
    return replace(
        w,
        p_tilde=alpha * gamma**2 * d / v,
        m_tilde=alpha / v,
        Q_tilde=alpha / v - q_tilde,
        q_tilde=q_tilde,
    )


def _checked(alpha: float, rho: float, gamma: float, beta: float) -> tuple[float, ...]:
    alpha, rho, gamma = checked_point(alpha, rho, gamma)
    arguments.between("gamma", gamma, -LARGEST_GAMMA, LARGEST_GAMMA)
    largest = NEAREST_TO_BOUNDARY * critical_alpha(rho, gamma)
    if not SMALLEST_ALPHA <= alpha <= largest:
        raise ValueError(
            f"alpha must be at least {SMALLEST_ALPHA} and at most {NEAREST_TO_BOUNDARY} of the "
            f"phase boundary, which is {largest:.4g} at rho={rho}, gamma={gamma}; got {alpha}"
        )
    return alpha, rho, gamma, arguments.number("beta", beta, *BETAS)


def thermal_saddle_point(alpha: float, rho: float, gamma: float, beta: float) -> ThermalSaddlePoint:
    """Make the exponent of Eq. (A-8) stationary in its eight variables, in the failure phase.

    Parameters
    ----------
    alpha
        From 0.01 to 0.99 of `critical_alpha`.
    rho, gamma
        The fraction of ones, and the bias, which may be at most 10 in size.
    beta
        The inverse temperature, from 0.1 to 1e6.

    Examples
    --------
    >>> round(thermal_saddle_point(0.2, 0.3, 2, beta=1e6).free_energy, 3)
    0.188
    """
    alpha, rho, gamma, beta = _checked(alpha, rho, gamma, beta)
    cold = saddle_point(alpha, rho, gamma)
    template = at_temperature(cold, COLD)

    # The unknowns are ln s, tau and ln m~, with s and tau as in `site`: all vary slowly with beta.
    def unknowns_of(w: ReplicaParameters, b: float) -> Array:
        noise = np.sqrt(w.q_tilde)
        return np.array([np.log(noise / w.m_tilde), (b - w.p_tilde) / noise, np.log(w.m_tilde)])

    def parameters_of(unknowns: Array, b: float) -> ReplicaParameters:
        stiffness, noise = np.exp(unknowns[2]), np.exp(unknowns[0] + unknowns[2])
        conjugates = dict(m_tilde=stiffness, Q_tilde=stiffness - noise**2, q_tilde=noise**2)
        return site_overlaps(
            replace(template, p_tilde=b - unknowns[1] * noise, **conjugates), rho, b
        )

    def residual(unknowns: Array, b: float) -> Array:
        w = parameters_of(unknowns, b)
        return unknowns_of(row_conjugates(w, alpha, rho, gamma), b) - unknowns

    start = max(beta, COLD)
    unknowns = unknowns_of(at_temperature(cold, start), start)
    for b in np.geomspace(start, beta, 1 + int(np.ceil(np.log2(start / beta)))):
        unknowns = scipy.optimize.root(residual, unknowns, args=(b,), tol=1e-11).x
    if not (worst := abs(residual(unknowns, beta)).max()) <= RESIDUAL_TOLERANCE:
        raise RuntimeError(
            f"no saddle point was found at alpha={alpha}, rho={rho}, gamma={gamma}, beta={beta}: "
            f"the equations are off by {worst:.1e}"
        )
    w = parameters_of(unknowns, beta)
    w = ReplicaParameters(**{name: float(value) for name, value in asdict(w).items()})
    return ThermalSaddlePoint(w, -Phi(w, alpha, rho, gamma, beta) / beta)

"""The exponents of Eqs. (A-7) and (A-8), for a signal with exactly rho N ones."""

import numpy as np
from scipy.special import logsumexp

from csreplica import arguments
from csreplica.l1.replica_row import energetic_term, log_row_weight
from csreplica.l1.replica_site import FIELD_LIMIT, ReplicaParameters, field_rule, site_averages
from csreplica.model.parameters import checked_point

# zeta^n moves the weight in t by up to n sqrt(q~), and the rule in t must still cover it.
MAX_TILT = FIELD_LIMIT - 7


def log_site_weight(n: float, x0: int, w: ReplicaParameters, beta: float) -> float:
    """ln of the integral of zeta^n over Dt: what one site contributes to Eq. (A-7)."""
    arguments.between("n sqrt(q_tilde)", n * np.sqrt(w.q_tilde), -MAX_TILT, MAX_TILT)
    t, weights = field_rule(x0, w, beta)
    return float(logsumexp(n * site_averages(t, x0, w, beta).log_zeta, b=weights))


def mean_log_zeta(x0: int, w: ReplicaParameters, beta: float) -> float:
    """The integral of ln zeta over Dt: what one site contributes to Eq. (A-8)."""
    t, weights = field_rule(x0, w, beta)
    return float(weights @ site_averages(t, x0, w, beta).log_zeta)


def Phi_n(
    n: float, w: ReplicaParameters, alpha: float, rho: float, gamma: float, beta: float
) -> float:
    """The exponent of Eq. (A-7) per site, for n replicas.

    Examples
    --------
    >>> w = ReplicaParameters(0.2, 0.1, 0.15, 0.1, p_tilde=0, m_tilde=2, Q_tilde=1, q_tilde=1)
    >>> abs(Phi_n(0, w, alpha=0.2, rho=0.3, gamma=2, beta=1)) < 1e-14
    True
    """
    alpha, rho, gamma = checked_point(alpha, rho, gamma)
    return float(
        alpha * log_row_weight(n, w.p, w.m, w.Q, w.q, rho, gamma)
        + n * (-w.p * w.p_tilde - w.m * w.m_tilde + w.Q * w.Q_tilde / 2)
        - n * (n - 1) * w.q * w.q_tilde / 2
        + rho * log_site_weight(n, 1, w, beta)
        + (1 - rho) * log_site_weight(n, 0, w, beta)
    )


def Phi(w: ReplicaParameters, alpha: float, rho: float, gamma: float, beta: float) -> float:
    """The exponent of Eq. (A-8) per site and replica: the slope of `Phi_n` at n = 0."""
    alpha, rho, gamma = checked_point(alpha, rho, gamma)
    return (
        alpha * energetic_term(w.p, w.m, w.Q, w.q, rho, gamma)
        + (-w.p * w.p_tilde - w.m * w.m_tilde + w.Q * w.Q_tilde / 2 + w.q * w.q_tilde / 2)
        + rho * mean_log_zeta(1, w, beta)
        + (1 - rho) * mean_log_zeta(0, w, beta)
    )

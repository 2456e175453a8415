"""The saddle point below the boundary.

Eqs. (19)-(26) reduce to `inside = alpha` and `noise = alpha` (see `site`). For each width, one
tau makes `inside` and `noise` equal, and their common value rises with the width from 0 to
alpha_c. So two nested searches, each inside a bracket, find the root from any start.
"""

import numpy as np

from csreplica.arguments import Array, Indices
from csreplica.l1.theory.boundary import MAX_TAU
from csreplica.l1.theory.site_moments import Sites
from csreplica.roots import increasing_root

LOG_WIDTHS = (-150.0, np.log(60.0))
RESIDUAL_TOLERANCE = 1e-6


def balanced_tau(start: Array, width: Array, rho: Array, gamma: Array) -> Array:
    """The tau at which noise = inside, on the branch where rho - p and Q~ are positive."""

    def imbalance(tau: Array, which: Indices) -> tuple[Array, Array]:
        sites = Sites(tau, width[which], rho[which], gamma[which])
        inside_slope, noise_slope = sites.slopes_in_tau()
        # Both quantities rise with tau, so every unphysical root lies to the left.
        physical = (sites.deficit > 0) & (sites.gain > 0)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            value = np.where(physical, np.log(sites.noise / sites.inside), -np.inf)
            return value, noise_slope / sites.noise - inside_slope / sites.inside

    return increasing_root(imbalance, start, -MAX_TAU, MAX_TAU)


def solve_failure(alpha: Array, rho: Array, gamma: Array, alpha_c: Array) -> Sites:
    """Solve both reduced equations, for flat arrays with alpha < alpha_c."""
    tau = np.ones_like(alpha)
    target = np.log(alpha / (alpha_c - alpha))

    def shortfall(log_width: Array, which: Indices) -> tuple[Array, Array]:
        point = np.exp(log_width), rho[which], gamma[which]
        tau[which] = balanced_tau(tau[which], *point)
        sites = Sites(tau[which], *point)
        inside_tau, noise_tau = sites.slopes_in_tau()
        inside_width, noise_width = sites.slopes_in_width()
        # The gap to alpha_c closes like a Gaussian tail; on this scale Newton's step stays good.
        gap = np.maximum(alpha_c[which] - sites.inside, 0)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            tau_slope = (inside_width - noise_width) / (noise_tau - inside_tau)
            slope = sites.width * (inside_width + inside_tau * tau_slope)
            return np.log(sites.inside / gap) - target[which], slope / sites.inside + slope / gap

    width = np.exp(increasing_root(shortfall, np.zeros_like(alpha), *LOG_WIDTHS, tolerance=1e-11))
    sites = Sites(balanced_tau(tau, width, rho, gamma), width, rho, gamma)
    residual = np.maximum(abs(sites.inside / alpha - 1), abs(sites.noise / alpha - 1))
    if not (residual <= RESIDUAL_TOLERANCE).all():
        worst = residual.argmax()
        raise RuntimeError(
            f"no saddle point was found at alpha={alpha[worst]}, rho={rho[worst]}, "
            f"gamma={gamma[worst]}: the equations are off by {residual[worst]:.1e}"
        )
    return sites

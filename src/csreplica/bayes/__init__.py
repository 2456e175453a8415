"""Paper 2: mutual information in random linear estimation (Barbier et al., arXiv:1607.02335).
Its instances are drawn here; `channel`, `theory`, `algorithms` and `finite` study them.
"""

from csreplica.bayes.algorithms.coupled_amp import (
    CoupledInstance,
    coupled_amp,
    draw_coupled_instance,
)
from csreplica.bayes.algorithms.message_passing import AmpResult, amp
from csreplica.bayes.channel.denoiser import Denoised, denoise
from csreplica.bayes.channel.information import (
    channel_equivocation,
    channel_error,
    channel_information,
    channel_mmse,
)
from csreplica.bayes.finite.enumeration import Enumeration, enumerate_model
from csreplica.bayes.finite.estimates import Estimate, extrapolate
from csreplica.bayes.finite.exact_posterior import ExactPosterior, exact_posterior
from csreplica.bayes.finite.interpolation import InterpolatedSolution, Interpolation
from csreplica.bayes.instances import Instance, draw_instance
from csreplica.bayes.theory.coupled_evolution import CoupledEvolution, coupled_state_evolution
from csreplica.bayes.theory.coupled_threshold import Bracket, coupled_threshold
from csreplica.bayes.theory.potential import (
    RsSolution,
    StationaryPoints,
    rs_potential,
    rs_solution,
    stationary_points,
)
from csreplica.bayes.theory.state_evolution import state_evolution
from csreplica.bayes.theory.thresholds import (
    AlphaThresholds,
    CriticalPoint,
    Thresholds,
    alpha_thresholds,
    critical_point,
    noiseless_alpha_amp,
    thresholds,
)
from csreplica.model.coupling import Coupling
from csreplica.model.priors import GaussianPrior, Prior

__all__ = [
    "AlphaThresholds",
    "AmpResult",
    "Bracket",
    "CoupledEvolution",
    "CoupledInstance",
    "Coupling",
    "CriticalPoint",
    "Denoised",
    "Enumeration",
    "Estimate",
    "ExactPosterior",
    "GaussianPrior",
    "Instance",
    "InterpolatedSolution",
    "Interpolation",
    "Prior",
    "RsSolution",
    "StationaryPoints",
    "Thresholds",
    "alpha_thresholds",
    "amp",
    "channel_equivocation",
    "channel_error",
    "channel_information",
    "channel_mmse",
    "coupled_amp",
    "coupled_state_evolution",
    "coupled_threshold",
    "critical_point",
    "denoise",
    "draw_coupled_instance",
    "draw_instance",
    "enumerate_model",
    "exact_posterior",
    "extrapolate",
    "noiseless_alpha_amp",
    "rs_potential",
    "rs_solution",
    "state_evolution",
    "stationary_points",
    "thresholds",
]

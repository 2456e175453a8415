"""Paper 1: binary compressed sensing by L1 minimisation (Doi and Ohzeki, arXiv:2405.16824).
The top level is the paper as printed; `theory`, `algorithms` and `experiments` build on it."""

from csreplica.l1 import equations
from csreplica.l1.algorithms.message_passing import AmpResult, amp
from csreplica.l1.algorithms.recovery import Recovery, recover
from csreplica.l1.algorithms.reweighting import Reweighting, reweighted
from csreplica.l1.experiments.agreement import compare_with_theory
from csreplica.l1.experiments.amp_sweep import simulate_amp
from csreplica.l1.experiments.figure1 import phase_diagram, unit_grid
from csreplica.l1.experiments.figure2 import simulate
from csreplica.l1.experiments.nested_rows import Route
from csreplica.l1.experiments.reweighting_sweep import simulate_reweighted
from csreplica.l1.experiments.transition import transition_point
from csreplica.l1.instances import draw_instance
from csreplica.l1.theory.amp_evolution import amp_error_ratio, amp_state_evolution
from csreplica.l1.theory.boundary import critical_alpha
from csreplica.l1.theory.convex_program import ConvexOptimum, convex_optimum
from csreplica.l1.theory.finite_size import (
    measurements_needed,
    success_probability,
    transition_width,
    wendel_probability,
)
from csreplica.l1.theory.geometry import projected_lengths, statistical_dimension
from csreplica.l1.theory.saddle import SaddlePoint, saddle_point
from csreplica.model.instances import Instance

# By subject, in the order of the API page.
__all__ = [  # noqa: RUF022
    "equations", "draw_instance", "Instance",
    "critical_alpha", "saddle_point", "SaddlePoint", "convex_optimum", "ConvexOptimum",
    "recover", "Recovery", "amp", "AmpResult", "reweighted", "Reweighting",
    "phase_diagram", "unit_grid", "simulate", "Route", "simulate_amp", "simulate_reweighted",
    "compare_with_theory", "transition_point",
    "measurements_needed", "success_probability", "transition_width", "wendel_probability",
    "statistical_dimension", "projected_lengths", "amp_state_evolution", "amp_error_ratio",
]  # fmt: skip

"""Any convex program, written once in cvxpy: its solution, its theory and its experiment.
The statement decides the route, and the matrix is paper 1's, with noise."""

from csreplica.convex.grid import Prediction
from csreplica.convex.prediction import (
    Boundary,
    best_weight,
    boundary,
    critical_alpha,
    predict,
)
from csreplica.convex.signals import draw_instance
from csreplica.convex.simulation import simulate
from csreplica.convex.solving import Route, Solution, solve
from csreplica.model.priors import GaussianPrior, MixturePrior, Prior

__all__ = [
    "Boundary",
    "GaussianPrior",
    "MixturePrior",
    "Prediction",
    "Prior",
    "Route",
    "Solution",
    "best_weight",
    "boundary",
    "critical_alpha",
    "draw_instance",
    "predict",
    "simulate",
    "solve",
]

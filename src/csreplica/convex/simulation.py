"""The experiment of Figure 2, for any program, signal and noise."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.convex.columns import CELL, column
from csreplica.convex.signals import checked_signals, signals_digest
from csreplica.convex.solving import Route, plan_for
from csreplica.convex.statement import Program, state
from csreplica.l1.experiments.figure2 import DESCRIPTIONS, column_sweep, described
from csreplica.l1.instances import Draws
from csreplica.model.parameters import checked_grid, checked_length, checked_noise
from csreplica.sweeps.runner import with_trials
from csreplica.sweeps.storage import Dataset

MEANINGS = DESCRIPTIONS | {
    "recovered": "the minimiser is the signal, to the solver's accuracy",
    "objective": "the least value of the program, per entry",
    "errors": "fraction of entries whose nearest atom is the wrong one",
}


def simulate(
    program: Program,
    signal: Any,
    *,
    n: int,
    alpha: ArrayLike,
    trials: int,
    rho: ArrayLike | None = None,
    gamma: ArrayLike | Sequence[float] = (0,),
    delta: float = 0.0,
    weight: float = 0.0,
    seed: int = 0,
    solver: Any = "auto",
    workers: int | None = None,
    progress: bool = False,
    checkpoint: str | Path | None = None,
    overwrite: bool = False,
    client: Any = None,
) -> Dataset:
    """Solve a program on `trials` random instances at every point of a grid.

    The rows are nested, as in `l1.simulate`: within a trial, a larger alpha adds rows to the same
    instance. For Eq. (3) and a Bernoulli signal without noise, the two give the same data. A solve
    that fails or is inaccurate stops the sweep with an error.

    Parameters
    ----------
    program, weight, solver
        As for `solve`.
    signal, rho
        A prior, or a function ``(rng, n) -> x0``; or a family of either, such as
        `Prior.bernoulli`, with the values of `rho` to give it.
    n, alpha, gamma
        The matrix has alpha N rows, with entries of mean gamma/N and variance 1/N.
    delta
        The variance of the noise in each measurement.
    trials, seed, workers, progress, checkpoint, overwrite, client
        As for `l1.simulate`. A checkpoint refuses another program or signal.

    Returns
    -------
    xarray.Dataset
        `mse`, `recovered`, `objective` and `route` over (gamma, alpha, trial), with `rho` second
        for a family. A discrete signal also has `errors`, the bit or symbol error rate.

    Examples
    --------
    >>> def lasso(x):
    ...     return cp.norm1(x), []
    >>> sparse = Prior.gauss_bernoulli(0.1)
    >>> runs = simulate(lasso, sparse, n=200, alpha=[0.1, 0.6], trials=4, workers=1)
    >>> runs["recovered"].mean("trial").values
    array([[0., 1.]])
    """
    grid = checked_grid(alpha, 0, gamma)
    if rho is not None:
        grid["rho"] = arguments.axis("rho", arguments.real_array("rho", rho))
    axes, n, delta = with_trials(grid, trials), int(checked_length(n)), checked_noise(delta)
    signals, statement = (
        checked_signals(signal, None if rho is None else axes["rho"]),
        state(program, n),
    )
    plan = plan_for(program, statement, weight, solver)
    name = plan.solver.name() if hasattr(plan.solver, "name") else str(plan.solver)
    settings = dict(program=statement.digest(), signal=signals_digest(signals, n), solver=name)
    task = partial(column, plan, dict(zip(axes["rho"].tolist(), signals.flat, strict=True)), delta)
    sweep = column_sweep(
        task,
        Draws(n, seed),
        axes,
        CELL,
        **settings,
        ensemble="gaussian",
        delta=delta,
        weight=plan.weight,
    )
    result = described(sweep.run(workers, progress, checkpoint, overwrite, client), MEANINGS, Route)
    if np.isnan(result["errors"]).any():
        result = result.drop_vars("errors")
    return result.squeeze("rho", drop=True) if rho is None else result

"""The one way in which a grid of experiments is run."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from csreplica import arguments, limits
from csreplica.arguments import Indices
from csreplica.sweeps.checkpoint import open_checkpoint
from csreplica.sweeps.cluster import run_on_cluster
from csreplica.sweeps.progress import counted
from csreplica.sweeps.storage import Dataset, provenance, with_matrix_on_gamma
from csreplica.sweeps.workers import run_locally, worker_count

Axes: TypeAlias = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Sweep:
    """What an experiment supplies.

    Its `task` takes one value from each `split` axis, and returns the cells over the other axes.
    The task is sent to the workers, so it should hold settings and draw its own data.
    """

    task: Callable[..., NDArray[Any]]
    axes: Axes  # the result's dimensions, in order; a checkpoint can be extended along "trial"
    split: Sequence[str]
    cell: np.dtype[Any]  # its fields become the result's variables; checkpoints store its bytes
    settings: Mapping[str, Any]  # all else that the numbers depend on
    # For an axis on which several values have one answer: each value's place in a task's cells.
    shared: Mapping[str, Indices] = field(default_factory=dict)
    coords: Mapping[str, Any] = field(default_factory=dict)  # more coordinates, in xarray's form

    def run(
        self,
        workers: int | None = None,
        progress: bool = False,
        checkpoint: str | Path | None = None,
        overwrite: bool = False,
        client: Any = None,
    ) -> Dataset:
        """Take each task's cells from the checkpoint, or else compute them and add them to it."""
        workers = worker_count(workers)
        values = {name: axis.tolist() for name, axis in self.axes.items()}
        points = list(product(*(values[name] for name in self.split)))
        inner = {name: np.arange(len(values[name])) for name in values if name not in self.split}
        inner |= self.shared
        cells = np.empty((len(points), *(places.max() + 1 for places in inner.values())), self.cell)

        fixed = {**self.settings, **{name: values[name] for name in values if name != "trial"}}
        with open_checkpoint(checkpoint, fixed, overwrite) as saved:
            missing = []
            for index, point in enumerate(points):
                if saved and (stored := saved.get(point)):
                    cells[index] = np.frombuffer(stored, self.cell).reshape(cells.shape[1:])
                else:
                    missing.append(index)
            tasks = [points[index] for index in missing]
            if client is None:
                results = run_locally(self.task, tasks, workers)
            else:
                results = run_on_cluster(self.task, tasks, client)
            with closing(results):
                for place, found in counted(results, len(tasks), "task" if progress else ""):
                    cells[missing[place]] = found
                    if saved:
                        saved.add(tasks[place], cells[missing[place]].tobytes())
        cells = cells[np.ix_(np.arange(len(points)), *inner.values())]
        return self._dataset(cells, [*self.split, *inner])

    def _dataset(self, cells: NDArray[Any], dims: list[str]) -> Dataset:
        import xarray as xr

        cells = cells.reshape([self.axes[name].size for name in dims])
        cells = cells.transpose([dims.index(name) for name in self.axes])
        variables = {name: (list(self.axes), cells[name].copy()) for name in self.cell.names or ()}
        trials = {"trials": self.axes["trial"].size} if "trial" in self.axes else {}
        attrs = {**self.settings, **trials, **provenance()}
        return with_matrix_on_gamma(xr.Dataset(variables, {**self.axes, **self.coords}, attrs))


def with_trials(grid: Axes, trials: int) -> Axes:
    """The grid's axes, and the trials as one more."""
    count = arguments.integer("trials", trials, 1) * math.prod(axis.size for axis in grid.values())
    limits.check(f"cells over {', '.join(grid)} and trials", count, limits.SWEEP_CELLS)
    return {**grid, "trial": np.arange(trials)}

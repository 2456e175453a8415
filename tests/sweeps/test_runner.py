"""Every sweep gets the same from the one runner."""

import io
import sqlite3
from contextlib import closing
from functools import partial
from itertools import permutations

import numpy as np
import pytest
import xarray as xr
from distributed import Client, LocalCluster

from csreplica import l1
from csreplica.sweeps import runner
from csreplica.sweeps.progress import counted
from csreplica.sweeps.storage import load_result, save_result

GRID = dict(n=30, rho=[0.3, 0.8], gamma=[0, 2], seed=3, workers=1)
SWEEPS = {
    "l1": partial(l1.simulate, alpha=[0.6, 0.3, 0.31], **GRID),
    "amp": partial(l1.simulate_amp, offset=[-0.1, 0.3], max_iterations=40, **GRID),
    "reweighted": partial(l1.simulate_reweighted, alpha=[0.6, 0.3, 0.31], **GRID),
}
each_sweep = pytest.mark.parametrize("sweep", SWEEPS.values(), ids=list(SWEEPS))


def test_cells_land_on_their_own_coordinates():
    axes = {"a": np.array([3, 1]), "b": np.array([20, 10, 21]), "c": np.array([500, 400, 600, 0])}
    cell = np.dtype([("total", "<i8")])
    sweep = runner.Sweep(
        lambda c, a: (a + np.array([10, 20]) + c).astype(cell),
        axes,
        split=["c", "a"],
        cell=cell,
        settings={},
        shared={"b": np.array([1, 0, 1])},
    )
    result = sweep.run(workers=1)
    assert result["total"].dims == ("a", "b", "c")
    assert (result["total"] == result["a"] + result["b"] // 10 * 10 + result["c"]).all()


@each_sweep
def test_a_checkpoint_is_extended_and_only_what_is_missing_runs(sweep, tmp_path, monkeypatch):
    path, asked, run = tmp_path / "run", [], runner.run_locally
    expected = sweep(trials=3)
    sweep(trials=2, checkpoint=path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM tasks WHERE rowid = 1")
    monkeypatch.setattr(runner, "run_locally", lambda *all: asked.extend(all[1]) or run(*all))
    xr.testing.assert_identical(sweep(trials=3, checkpoint=path), expected)
    assert [point[-1] for point in asked] == [0] + [2] * (len(asked) - 1)
    with pytest.raises(ValueError, match="seed is 3 there and 4 here"):
        sweep(trials=1, seed=4, checkpoint=path)
    replaced = sweep(trials=1, seed=4, checkpoint=path, overwrite=True)
    xr.testing.assert_identical(replaced, sweep(trials=1, seed=4))


@pytest.mark.parametrize(("first", "second"), list(permutations(SWEEPS, 2)))
def test_one_experiments_checkpoint_is_refused_by_another(first, second, tmp_path):
    SWEEPS[first](trials=1, checkpoint=tmp_path / "run")
    with pytest.raises(ValueError, match="has other settings"):
        SWEEPS[second](trials=1, checkpoint=tmp_path / "run")


@each_sweep
def test_a_result_can_be_stored(sweep, tmp_path):
    save_result(result := sweep(trials=2), tmp_path / "run.nc")
    xr.testing.assert_identical(load_result(tmp_path / "run.nc"), result)


@pytest.mark.filterwarnings("ignore:Port .* is already in use")
def test_dask_gives_the_same_data():
    local = dict(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        for sweep in SWEEPS.values():
            xr.testing.assert_identical(sweep(trials=2, client=client), sweep(trials=2))


@each_sweep
def test_progress_without_a_terminal_is_a_few_lines(sweep, capsys):
    sweep(trials=1)
    assert capsys.readouterr().err == ""
    sweep(trials=12, progress=True)
    lines = capsys.readouterr().err.splitlines()
    done, _, total, *_ = lines[-1].split()
    assert (len(lines), done) == (5, total)


def test_a_terminal_gets_a_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    assert list(counted("abc", 3, "task")) == list("abc")
    assert "\r100%" in terminal.getvalue()

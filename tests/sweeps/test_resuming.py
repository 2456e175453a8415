"""Sweeps that are interrupted, extended, or spread over a Dask cluster."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
import xarray as xr
from distributed import Client, LocalCluster

from csreplica import l1
from csreplica.cli import main
from csreplica.l1.experiments import figure2
from csreplica.sweeps.checkpoint import open_checkpoint

SMALL = dict(n=20, alpha=[0.2, 0.7], rho=[0.3], gamma=[0, 2], trials=2, seed=7, workers=1)
LONG = dict(n=450, alpha=l1.unit_grid(0.05), rho=l1.unit_grid(0.05), gamma=[0], trials=25)
COMMAND = ["figure2", "--n", "450", "--step", "0.05", "--gamma", "0", "--trials", "25"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.fixture(scope="module")
def unbroken():
    return l1.simulate(**LONG)


@pytest.fixture
def computed(monkeypatch):
    """The tasks that this process goes on to compute."""
    tasks, compute = [], figure2.column
    monkeypatch.setattr(figure2, "column", lambda *all: tasks.append(all[-3:]) or compute(*all))
    return tasks


def start(folder, file_size=None):
    def prepare():
        import resource

        # A shell leaves Ctrl-C ignored in what it starts in the background.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if file_size:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    words = [sys.executable, "-m", "csreplica", *COMMAND, "--workers", "2", "--out", str(folder)]
    return subprocess.Popen(
        words, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=prepare
    )


def assert_resumes(folder, unbroken, computed):
    assert main([*COMMAND, "--workers", "1", "--out", str(folder)]) == 0
    assert 0 < len(computed) < 20 * 25
    xr.testing.assert_identical(xr.load_dataset(folder / "figure2.nc"), unbroken)


@posix_only
@pytest.mark.parametrize("accident", ["ctrl-c", "kill -9", "dead worker"])
def test_the_same_command_resumes(accident, tmp_path, unbroken, computed):
    run, checkpoint = start(tmp_path), tmp_path / "figure2.checkpoint"
    while run.poll() is None and not (checkpoint.exists() and checkpoint.stat().st_size > 30_000):
        time.sleep(0.01)
    time.sleep(0.1)  # the file grows before its transaction ends
    if accident == "ctrl-c":
        os.killpg(run.pid, signal.SIGINT)
    elif accident == "kill -9":
        run.kill()
    else:
        next(
            p for p in psutil.Process(run.pid).children() if "LokyProcess" in str(p.cmdline())
        ).kill()
    _, errors = run.communicate(timeout=60)  # returns only when no worker is left either
    assert run.returncode != 0
    assert "Traceback" not in errors
    assert_resumes(tmp_path, unbroken, computed)


@posix_only
def test_a_full_disk_loses_nothing_that_was_saved(tmp_path, unbroken, computed):
    run = start(tmp_path, file_size=150_000)
    assert "figure2.checkpoint" in run.communicate(timeout=120)[1].splitlines()[-1]
    assert_resumes(tmp_path, unbroken, computed)


def test_a_stored_format_1_checkpoint_is_extended_without_redoing_it(tmp_path, computed):
    path = shutil.copy(Path(__file__).parents[1] / "data" / "format1.checkpoint", tmp_path)
    longer = l1.simulate(**SMALL | dict(trials=3), checkpoint=path)
    assert [trial for _, _, trial in computed] == [2, 2]
    xr.testing.assert_allclose(longer, l1.simulate(**SMALL | dict(trials=3)))


def test_the_command_extends_but_does_not_shorten(tmp_path, computed, capsys):
    words = ["figure2", "--n", "20", "--alpha", "0.3,0.6", "--rho", "0.2", "--workers", "1"]
    words += ["--ensemble", "pooling:0.5", "--independent", "--out", str(tmp_path), "--trials"]
    assert (main([*words, "2"]), main([*words, "5"]), main([*words, "3"])) == (0, 0, 2)
    assert len(computed) == 5
    assert "trials is 5 there and 3 here" in capsys.readouterr().err


def test_a_checkpoint_is_not_mixed_up_or_shared(tmp_path):
    path = tmp_path / "run"
    l1.simulate(**SMALL, checkpoint=path)
    with pytest.raises(ValueError, match="n is 20 there and 30 here"):
        l1.simulate(**SMALL | dict(n=30), checkpoint=path)
    with (
        open_checkpoint(path, {}, overwrite=True),
        pytest.raises(OSError, match="another run is using it"),
    ):
        l1.simulate(**SMALL, checkpoint=path)
    replaced = l1.simulate(**SMALL | dict(n=30), checkpoint=path, overwrite=True)
    xr.testing.assert_identical(replaced, l1.simulate(**SMALL | dict(n=30)))
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(OSError, match="not a database"):
        l1.simulate(**SMALL, checkpoint=tmp_path / "notes", overwrite=True)


@posix_only
@pytest.mark.filterwarnings("ignore:Port .* is already in use")
def test_a_dask_cluster_gives_the_same_data_although_a_worker_dies(tmp_path, unbroken):
    local = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        victim, killed = next(iter(client.run(os.getpid).values())), []

        def kill_once_busy():
            with contextlib.suppress(Exception):
                while not any(worker.processing for worker in cluster.scheduler.workers.values()):
                    time.sleep(0.01)
                time.sleep(0.3)
                killed.append(len(cluster.scheduler.tasks))
                os.kill(victim, signal.SIGKILL)

        threading.Thread(target=kill_once_busy, daemon=True).start()
        assert (
            main([*COMMAND, "--scheduler", cluster.scheduler_address, "--out", str(tmp_path)]) == 0
        )
        assert killed[0] > 0
        xr.testing.assert_identical(xr.load_dataset(tmp_path / "figure2.nc"), unbroken)
        xr.testing.assert_identical(l1.simulate(**SMALL, client=client), l1.simulate(**SMALL))


@pytest.mark.parametrize("damage", [20, 500, 4096, 6000, "header", "a cell"])
def test_a_damaged_checkpoint_is_refused_or_replaced(damage, tmp_path):
    path = tmp_path / "run.checkpoint"
    whole = l1.simulate(**SMALL, checkpoint=path)
    stored = bytearray(path.read_bytes())
    if damage == "header":
        stored[:100] = bytes(100)
    elif damage == "a cell":
        stored[stored.index(whole["mse"].max().values.tobytes())] ^= 1
    else:
        del stored[-damage:]
    path.write_bytes(stored)
    with pytest.raises(OSError, match="is damaged; pass --overwrite"):
        l1.simulate(**SMALL, checkpoint=path)
    assert path.read_bytes() == stored
    xr.testing.assert_identical(l1.simulate(**SMALL, checkpoint=path, overwrite=True), whole)


def test_a_format_1_checkpoint_without_sums_is_not_trusted_when_cut_short(tmp_path):
    stored = (Path(__file__).parents[1] / "data" / "format1.checkpoint").read_bytes()
    (tmp_path / "run").write_bytes(stored[:-20])
    with pytest.raises(OSError, match="is damaged"):
        l1.simulate(**SMALL, checkpoint=tmp_path / "run")


def test_no_workers_and_then_no_scheduler_are_both_explained(tmp_path, monkeypatch, caplog, capsys):
    monkeypatch.setattr("csreplica.sweeps.cluster.PATIENCE", 0.1)
    local = dict(n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_port=0)
    with LocalCluster(**local) as cluster:

        def close_once_told():
            deadline = time.monotonic() + 30
            while "has no workers" not in caplog.text and time.monotonic() < deadline:
                time.sleep(0.05)
            cluster.close()

        threading.Thread(target=close_once_told, daemon=True).start()
        status = main([*COMMAND, "--scheduler", cluster.scheduler_address, "--out", str(tmp_path)])
    assert (status, caplog.text.count("has no workers")) == (1, 1)
    assert "the Dask scheduler was lost" in capsys.readouterr().err

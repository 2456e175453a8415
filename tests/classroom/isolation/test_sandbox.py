"""Each probe is aimed at a file or a loopback server that the test has made itself."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from csreplica.classroom.isolation import sandbox
from csreplica.cli import main

PROBE = """
import os, pathlib, socket
def attempt(name, action):
    try:
        action()
        print(name, "worked")
    except (OSError, KeyError):
        print(name, "was refused")
attempt("record", lambda: open({folder!r} + "/course.json").read())
attempt("neighbour", lambda: open({inbox!r} + "/b.ipynb").read())
attempt("writing", lambda: open({inbox!r} + "/.planted", "w").close())
attempt("variable", lambda: os.environ["TEST_PRIVATE"])
attempt("server", lambda: socket.create_connection(("127.0.0.1", {port}), 5).close())
attempt("scratch", lambda: pathlib.Path("mine.txt").write_text("x"))
"""


def test_the_sandbox_refuses_what_works_without_it(new_class, monkeypatch):
    monkeypatch.setenv("TEST_PRIVATE", "1")
    room = new_class(["a", "b"])
    (room.inbox / "b.ipynb").write_text("a neighbour's work")
    probes = ("record", "neighbour", "writing", "server")
    with socket.create_server(("127.0.0.1", 0)) as server:
        places = dict(folder=str(room.folder), inbox=str(room.inbox), port=server.getsockname()[1])
        room.hand_in("a", double_answer=PROBE.format(**places))
        room.grade()
        assert all(f"{name} was refused" in room.feedback("a") for name in (*probes, "variable"))
        assert "scratch worked" in room.feedback("a")
        assert not (room.inbox / ".planted").exists()
        assert main(["class", "grade", str(room.folder), str(room.inbox), "--no-sandbox"]) == 0
        assert all(f"{name} worked" in room.feedback("a") for name in probes)


@pytest.mark.parametrize("withhold", [True, False])
def test_only_the_package_is_seen_of_a_checkout(tmp_path, monkeypatch, withhold):
    """A checkout that is also the venv's root, with the package editable and installed too."""
    package = tmp_path / "src" / "csreplica"
    installed = tmp_path / "lib" / "python3" / "site-packages"
    private = ["assignments/a.py", "course/course.json", "src/notes.txt"]
    private += ["src/csreplica/_sources/n.py", installed / "csreplica" / "l1.py"]
    public = [package / "__init__.py", package / "classroom" / "a.py", package / "l1.py"]
    for name in [*private, *public, installed / "library.py"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(sandbox, "PACKAGE", package)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(package.parent), str(installed)])
    code = (
        f"import os\nfor top in {str(tmp_path), sandbox.MOUNT}:\n"
        "    for _, _, names in os.walk(top): print(*names)"
    )
    arguments, environment = sandbox.command(code, sandbox.Limits(), withhold, "")
    seen = subprocess.check_output(arguments, env=environment, text=True).split()
    assert sorted(seen) == ["__init__.py", "a.py", *["l1.py"][withhold:], "library.py"]


def test_many_processes_share_one_limit(new_class):
    room = new_class(["a"])
    answer = "import subprocess\n[p.wait() for p in [subprocess.Popen(['sleep', '20']) for _ in range(40)]]"  # noqa: E501
    room.hand_in("a", double_answer=answer)
    assert room.grade()["a"]["scaled"] == "2"
    assert "too many processes" in room.feedback("a")


@pytest.mark.parametrize("bwrap", [None, shutil.which("false")])
def test_grading_stops_without_a_sandbox(new_class, monkeypatch, capsys, bwrap):
    room = new_class(["a"])
    room.hand_in("a")
    monkeypatch.setattr(shutil, "which", lambda name: bwrap)
    assert main(["class", "grade", str(room.folder), str(room.inbox)]) == 1
    assert "--no-sandbox" in capsys.readouterr().err
    assert not (room.folder / "grades.csv").exists()


def test_a_course_among_the_libraries_is_refused(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    with pytest.raises(ValueError, match="can read"):
        sandbox.require_sandbox([Path(tmp_path, "lib", "course")])

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

import csreplica
from csreplica.cli import main

ROOT = Path(__file__).parents[1]
PACKAGES = sorted(path.parent for path in (ROOT / "src").rglob("__init__.py"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_there_is_one_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    number = csreplica.__version__
    assert capsys.readouterr().out == f"csreplica {number}\n"
    assert version("csreplica") == yaml.safe_load(text("CITATION.cff"))["version"] == number
    assert f"## {number}" in text("CHANGELOG.md")
    assert f"version = {{{number}}}" in text("book/bibliography.md")


def test_the_books_pins_are_some_of_the_tests_and_hold_no_tool():
    book, tests = (
        {line.split(" ;")[0] for line in text(name).splitlines()}
        for name in ("requirements.txt", "requirements-dev.txt")
    )
    assert book < tests
    tools = {"pytest", "mypy", "ruff", "playwright", "jupyterlab", "nbgrader", "distributed"}
    assert not tools & {pin.split("==")[0] for pin in book}


def test_conda_has_the_same_lowest_versions():
    *conda, pip = yaml.safe_load(text("environment.yml"))["dependencies"]
    assert set(PROJECT["dependencies"]) <= {n.replace("-base", "") for n in conda + pip["pip"]}


@pytest.mark.parametrize("folder", PACKAGES, ids=lambda folder: folder.name)
def test_a_package_is_small_says_what_it_holds_and_is_in_the_picture(folder):
    assert len(list(folder.glob("*.py"))) <= 15
    about = ast.get_docstring(ast.parse((folder / "__init__.py").read_text(encoding="utf-8")))
    assert len(about.splitlines()) == 2
    assert folder.name in text("book/_static/architecture.svg")


def test_the_tests_are_collected_without_the_modules_that_windows_lacks():
    # Libraries choose by platform, so only our own imports are refused.
    script = """if True:
        import builtins, sys, pytest
        real = builtins.__import__
        def refusing(name, scope=None, *rest, **named):
            ours = (scope or {}).get("__name__", "").startswith(("csreplica", "tests"))
            if ours and name in ("resource", "fcntl", "pwd", "grp", "termios", "pty"):
                raise ModuleNotFoundError(name)
            return real(name, scope, *rest, **named)
        builtins.__import__ = refusing
        sys.exit(pytest.main(["--collect-only", "--quiet", "-p", "no:cacheprovider"]))
    """
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-2000:]

"""The command that starts Python with nothing in view but its own libraries."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from csreplica.sweeps.installation import PACKAGE

MOUNT = "/opt/course"  # only the package goes here, never the checkout around it
SCRATCH_BYTES = 256 * 2**20
SYSTEM = (
    "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /etc/alternatives "
    "/etc/ld.so.cache /usr/share/zoneinfo"
)
SETTINGS = {
    "PATH": "/usr/bin:/bin",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MALLOC_ARENA_MAX": "2",  # each arena counts against the memory limit
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
WITHOUT = (
    "Students' code would run with your rights, so nothing was graded. Install bubblewrap 0.8 or "
    "later on Linux (`sudo apt install bubblewrap`), or pass --no-sandbox on a machine that holds "
    "nothing private."
)


@dataclass(frozen=True)
class Limits:
    """Seconds for each cell or test, and megabytes for each submission."""

    seconds: float = 60
    megabytes: int = 2048
    sandbox: bool = True


def libraries() -> list[Path]:
    """What the sandbox shows. A venv and the Python it was made from each give only `lib`."""
    prefixes = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)}
    found = {prefix / name for prefix in prefixes for name in ("lib", "lib64")}
    found |= {path for path in import_path() if path.name in ("site-packages", "dist-packages")}
    found |= {Path(name) for name in SYSTEM.split()}
    return sorted(path for path in found if path.exists())


def import_path() -> list[Path]:
    return [Path(entry).resolve() for entry in sys.path if entry]


def package_mounts(shown: list[Path], withhold: bool) -> list[str]:
    # An installed copy holds the chapters, and would get around `withhold`.
    patterns = ("csreplica", "python3*/*-packages/csreplica")
    copies = {copy for folder in shown for pattern in patterns for copy in folder.glob(pattern)}
    mounts = []
    for copy in sorted(copy for copy in copies if copy.is_dir()):
        mounts += ["--tmpfs", str(copy), "--remount-ro", str(copy)]
    everything = [path.name for path in PACKAGE.iterdir() if path.name != "_sources"]
    for name in ("__init__.py", "classroom") if withhold else everything:
        mounts += ["--ro-bind", str(PACKAGE / name), f"{MOUNT}/csreplica/{name}"]
    return mounts


def command(
    code: str, limits: Limits, withhold: bool, home: str
) -> tuple[list[str], dict[str, str]]:
    """The arguments and the whole environment that run `code`. `home` is for no sandbox only."""
    if not limits.sandbox:
        places = {"HOME": home, "TMPDIR": home, "PYTHONPATH": ":".join(map(str, import_path()))}
        return [sys.executable, "-c", code], SETTINGS | places
    shown, python = libraries(), str(Path(sys.executable).resolve())
    arguments = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    arguments += ["--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
    arguments += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):  # first, since Python itself may live under /tmp
        arguments += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    for path in map(str, shown):
        arguments += ["--ro-bind", path, path]
    if not any(Path(python).is_relative_to(path) for path in shown):
        arguments += ["--ro-bind", python, python]
    arguments += package_mounts(shown, withhold)
    arguments += ["--dir", "/tmp/work", "--chdir", "/tmp/work"]
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", python, "-c", code]
    inside = [str(p) for p in import_path() if any(p.is_relative_to(path) for path in shown)]
    return arguments, SETTINGS | {"HOME": "/tmp/work", "PYTHONPATH": ":".join([MOUNT, *inside])}


def require_sandbox(private: Iterable[Path]) -> None:
    """Stop unless the sandbox starts here and hides each of the `private` paths."""
    if not shutil.which("bwrap"):
        raise RuntimeError(f"there is no sandbox: `bwrap` was not found. {WITHOUT}")
    for path in private:
        for shown in (*libraries(), PACKAGE):
            if path.resolve().is_relative_to(shown.resolve()):
                raise ValueError(f"students' code can read {shown}; move {path} out of it")
    arguments, environment = command(
        "import csreplica.classroom.isolation.values", Limits(), True, ""
    )
    trial = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if trial.returncode:
        raise RuntimeError(f"the sandbox does not start here ({trial.stderr[-300:]}). {WITHOUT}")

"""Where the package is, and whether it has changed since some work was done."""

import hashlib
import sys
from importlib.metadata import distributions
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def environment_digest() -> str:
    """Changes whenever the package's code, Python or an installed library does."""
    digest = hashlib.sha256(sys.version.encode())
    for path in sorted(PACKAGE.rglob("*")):
        is_code = {"__pycache__", "_sources"}.isdisjoint(path.relative_to(PACKAGE).parts)
        if is_code and path.is_file():
            digest.update(path.name.encode() + path.read_bytes())
    digest.update(repr(sorted(f"{d.name} {d.version}" for d in distributions())).encode())
    return digest.hexdigest()

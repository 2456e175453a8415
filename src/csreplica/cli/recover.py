"""`csreplica recover`."""

from __future__ import annotations

import sys
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csreplica.files import System
    from csreplica.l1 import Recovery

UNDETERMINED = 3  # the exit status when the data do not single out a signal
LISTED = 12


def add_commands(commands: Any) -> None:
    summary = "recover a 0/1 signal from a matrix and its measurements"
    parser = commands.add_parser("recover", help=summary, description=summary)
    parser.set_defaults(run=recover)
    add = parser.add_argument
    add("matrix", metavar="MATRIX", help=".npy, .npz, .mat, .xlsx or text; FILE:NAME picks a part")
    add("measurements", metavar="MEASUREMENTS", help="the same; one value for each row")
    add("--out", type=Path, metavar="FILE", help="one 0 or 1 a line (default: standard output)")
    add("--tolerance", type=float, default=0.0, help="the most that a measurement can be off")
    add("--header", action=BooleanOptionalAction, help="the matrix's first row is a numbering")
    add("--index", action=BooleanOptionalAction, help="the matrix's first column is a numbering")
    add("--solver", choices=("auto", "cvxpy"), default="auto", help="default: auto")
    add("--overwrite", action="store_true", help="replace FILE if it holds something else")


def listing(system: System, chosen: Iterable[bool]) -> str:
    """The chosen entries by name, or by position counted from 1."""
    places = [place for place, flag in enumerate(chosen) if flag]
    names = [system.names[place] if system.names else str(place + 1) for place in places[:LISTED]]
    shown = ", ".join(name if name.isprintable() else repr(name) for name in names)
    more = f" and {len(places) - LISTED} more" if len(places) > LISTED else ""
    return shown + more + ("" if system.names else " (counting from 1)")


def why_undetermined(system: System, result: Recovery) -> str:
    from csreplica.l1.algorithms.advice import estimate_measurements

    x, other = result.x, result.alternative
    if other is not None:
        binary = result.signal is not None and (other == other.round()).all()
        kind = "signals" if binary else "solutions"
        reason = f"several {kind} fit equally well, and two of them differ at entries "
        reason += listing(system, abs(other - x) > 1e-6)
    elif result.signal is not None:
        return (
            f"the signal with ones at {listing(system, result.signal)} fits, but the search for a "
            "second one within the tolerance ran out of time"
        )
    elif (distance := abs(x - x.round())).max() < 0.01:
        miss = abs(system.A @ x.round() - system.y).max()
        return (
            f"no signal fits exactly, but one misses y by only {miss:.2g}. If the data are rounded "
            "or noisy, pass a --tolerance above that"
        )
    else:
        reason = (
            f"the best fit has {(distance > 1e-9).sum()} of its {x.size} entries between 0 and 1"
        )
    if needed := estimate_measurements(system.A, result.objective):
        reason += f". About {needed} such measurements, if exact, would be enough"
    return f"these {system.y.size} measurements do not determine the signal: {reason}"


def recover(options: Namespace) -> int:
    from csreplica import l1
    from csreplica.files import read_system

    system = read_system(
        options.matrix, options.measurements, header=options.header, index=options.index
    )
    result = l1.recover(system.A, system.y, solver=options.solver, tolerance=options.tolerance)
    if result.signal is None or not result.unique:
        print(f"csreplica: {why_undetermined(system, result)}", file=sys.stderr)
        return UNDETERMINED

    text = "".join(f"{entry}\n" for entry in result.signal)
    if options.out is None:
        print(text, end="")
    else:
        kept = options.out.is_file() and not options.overwrite
        if kept and options.out.read_text(errors="replace") not in ("", text):
            raise ValueError(f"{options.out} holds something else; pass --overwrite to replace it")
        options.out.parent.mkdir(parents=True, exist_ok=True)
        options.out.write_text(text)
    ones = f", with ones at {listing(system, result.signal)}" if result.objective else ", all 0"
    print(
        f"Recovered {result.x.size} entries from {system.y.size} measurements{ones}. No other "
        f"signal with as few ones fits. Largest residual: {result.residual:.2g}.",
        file=sys.stderr,
    )
    if (unmeasured := abs(system.A).sum(axis=0) == 0).any():
        names = listing(system, unmeasured.flat)
        print(f"No measurement involves entries {names}; their 0 is a default.", file=sys.stderr)
    return 0

"""`csreplica recover`."""

from __future__ import annotations

import math
import sys
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csreplica.files import System
    from csreplica.l1 import Recovery

UNDETERMINED = 3  # the exit status when the data are not shown to single out a signal
LISTED = 12
NOISE_BELOW = 0.5  # of the shortest column: no wrong entry would cause so small a misfit


def add_commands(commands: Any) -> None:
    summary = "recover a 0/1 signal from a matrix and its measurements"
    parser = commands.add_parser("recover", help=summary, description=summary)
    parser.set_defaults(run=recover)
    add = parser.add_argument
    add(
        "matrix",
        metavar="MATRIX",
        help=".npy, .npz, .mat, .mtx, .xlsx or text; FILE:NAME for a part",
    )
    add("measurements", metavar="MEASUREMENTS", help="the same; one value for each row")
    add("--out", type=Path, metavar="FILE", help="one entry a line (default: standard output)")
    add("--tolerance", type=float, default=0.0, help="the most that a measurement can be off")
    add(
        "--levels",
        type=float,
        nargs=2,
        default=(0, 1),
        metavar=("USUAL", "OTHER"),
        help="the signal's two values (default: 0 1)",
    )
    add("--certain", type=Path, metavar="FILE", help="each entry that is certain, or else ?")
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


def rarer(options: Namespace) -> str:
    return "ones" if options.levels[1] == 1 else f"the value {options.levels[1]:g}"


def why_no_signal(system: System, result: Recovery, options: Namespace) -> str:
    import numpy as np

    from csreplica.l1.algorithms import advice
    from csreplica.l1.algorithms.recovery import NONE_FITS

    usual, other = options.levels
    share = (result.x - usual) / (other - usual)
    miss = system.A @ (usual + (other - usual) * share.round()) - system.y
    shortest = abs(other - usual) * advice.shortest_column(system.A)
    nearly = np.linalg.norm(miss) < NOISE_BELOW * shortest
    if nearly or result.reason == NONE_FITS:
        worst = f" One signal misses y by at most {abs(miss).max():.2g}." if nearly else ""
        return (
            f"{result.reason} within a tolerance of {options.tolerance:g}.{worst} If the data are "
            "noisy, pass the most that a measurement can be off as --tolerance."
        )
    inside = (abs(share - share.round()) > 1e-9).sum()
    said = (
        f"{result.reason}: its best fit to these {system.y.size} measurements has {inside} of its "
        f"{share.size} entries between {usual:g} and {other:g}."
    )
    if options.tolerance:
        return f"{said} Noise may be the obstacle: exact measurements tell far more."
    needed = advice.estimate_measurements(system.A, result.objective)
    return said + (
        f" About {needed} such measurements, if exact, would be enough." if needed else ""
    )


def why_undetermined(system: System, result: Recovery, options: Namespace) -> str:
    if result.signal is None:
        return why_no_signal(system, result, options)
    if (rival := result.rival) is None:
        found = listing(system, result.signal == options.levels[1])
        return f"a signal fits, with {rarer(options)} at {found}, but {result.reason}."
    said = (
        f"these {system.y.size} measurements do not determine the signal: several signals fit, and "
        f"two of them differ at entries {listing(system, rival != result.signal)}."
    )
    if (unmeasured := abs(system.A).sum(axis=0) == 0).any():
        said += f" No measurement involves entries {listing(system, unmeasured.flat)}."
    if (
        options.tolerance
        and abs(system.A @ (rival - result.signal)).max() > 1e-9 * options.tolerance
    ):
        said += " Noise is the obstacle: exact measurements would tell these two apart."
    return said


def what_is_certain(system: System, result: Recovery, options: Namespace) -> str:
    usual, other = (result.certain == level for level in options.levels)
    if not (count := (usual | other).sum()):
        return "No entry was shown to be certain."
    said = f"Certain all the same: {count} of the {usual.size} entries, "
    said += (
        f"with {rarer(options)} at {listing(system, other)}."
        if other.any()
        else f"all {options.levels[0]:g}."
    )
    if count < usual.size:
        said += f" Not settled: {listing(system, ~(usual | other))}."
    return said + ("" if options.certain else " --certain FILE lists every entry.")


def as_lines(values: Iterable[float]) -> str:
    return "".join("?\n" if math.isnan(value) else f"{value:.15g}\n" for value in values)


def write(texts: dict[Path, str], overwrite: bool) -> None:
    for path, text in texts.items():
        if path.is_file() and not overwrite and path.read_text(errors="replace") not in ("", text):
            raise ValueError(f"{path} holds something else; pass --overwrite to replace it")
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def recover(options: Namespace) -> int:
    from csreplica import l1
    from csreplica.files import read_system

    system = read_system(
        options.matrix, options.measurements, header=options.header, index=options.index
    )
    result = l1.recover(
        system.A,
        system.y,
        solver=options.solver,
        tolerance=options.tolerance,
        levels=options.levels,
    )
    files = [options.certain, options.out if result.determined else None]
    write({path: as_lines(result.certain) for path in files if path}, options.overwrite)
    if not result.determined:
        print(f"csreplica: {why_undetermined(system, result, options)}", file=sys.stderr)
        print(what_is_certain(system, result, options), file=sys.stderr)
        if options.out and options.out.exists():
            print(f"{options.out} is from an earlier run, and was left as it is.", file=sys.stderr)
        return UNDETERMINED

    if options.out is None:
        print(as_lines(result.x), end="")
    found = listing(system, result.x == options.levels[1])
    print(
        f"Recovered {result.x.size} entries from {system.y.size} measurements, "
        + (
            f"with {rarer(options)} at {found}"
            if result.objective
            else f"all {options.levels[0]:g}"
        )
        + f". Largest residual: {result.residual:.2g}.\n{result.reason.capitalize()}.",
        file=sys.stderr,
    )
    return 0

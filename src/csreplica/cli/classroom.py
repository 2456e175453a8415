"""`csreplica class release` and `csreplica class grade`."""

import sys
from argparse import Namespace
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def add_commands(commands: Any) -> None:
    summary = "hand out an assignment, and grade it"
    group = commands.add_parser("class", help=summary, description=summary)
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    summary = "write one notebook for each student"
    parser = actions.add_parser("release", help=summary, description=summary)
    parser.set_defaults(run=release)
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="an assignment, with its solutions")
    add("--roster", type=Path, required=True, metavar="FILE", help="a CSV or .xlsx file")
    add("--out", type=Path, required=True, metavar="DIR", help="the course folder")
    add("--id-column", default="id", metavar="NAME", help="the roster's column (default: id)")
    add("--encoding", metavar="NAME", help="the roster's, if not Unicode or Windows-1252")
    add("--no-check", action="store_true", help="do not grade the solution first")

    summary = "write grades.csv and a feedback page for each student"
    parser = actions.add_parser("grade", help=summary, description=summary)
    parser.set_defaults(run=grade)
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the course folder")
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder or zip file of notebooks")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="per cell (default: 60)")
    add("--memory", type=int, default=2048, metavar="MB", help="per submission (default: 2048)")
    add("--workers", type=int, metavar="K", help="submissions at once (default: one for each core)")
    add("--fresh", action="store_true", help="run even the submissions that have not changed")
    add("--no-sandbox", action="store_true", help="run students' code with your own rights")


def require_extra() -> None:
    if sys.platform == "win32":
        raise RuntimeError("`csreplica class` needs Linux; on Windows, run it in WSL")
    if not find_spec("nbgrader"):
        raise RuntimeError(
            "nbgrader is missing; in the project's folder, run: pip install '.[classroom]'"
        )


def warn(message: str) -> None:
    print(f"csreplica: warning: {message}", file=sys.stderr)


def release(options: Namespace) -> None:
    require_extra()
    from csreplica.classroom.roster import read_roster

    roster = read_roster(options.roster, options.id_column, options.encoding)
    if not (options.encoding or roster.encoding.startswith("utf")):
        warn(
            f"{options.roster} was read as {roster.encoding}; if accents are wrong, give --encoding"
        )

    from csreplica.classroom.release import release as release_class

    course = release_class(options.source, roster, options.out, check=not options.no_check)
    if gone := len(course.students) - len(roster.names):
        warn(f"students kept from an earlier roster, though not on this one: {gone}")
    print(f"Notebooks written to {options.out / 'students'}: {len(course.students)}")
    print(f"Give each student their own. The rest of {options.out} is private: it holds solutions.")


def grade(options: Namespace) -> None:
    require_extra()
    from csreplica.classroom.grading import grade_class
    from csreplica.classroom.isolation.sandbox import Limits

    if options.no_sandbox:
        warn("students' code runs with your rights, and can read the solutions and your files")
    report = grade_class(
        options.folder,
        options.submissions,
        Limits(options.timeout, options.memory, sandbox=not options.no_sandbox),
        workers=options.workers,
        fresh=options.fresh,
        progress=True,
    )
    for warning in report.warnings:
        warn(warning)
    for entry in report.grades:
        if entry.score is None:
            note = "".join(c if c.isprintable() else " " for c in entry.note)
            warn(f"{entry.student.id} has no score: {entry.status}. {note}".strip())
    counts = Counter(entry.status for entry in report.grades)
    print(", ".join(f"{status}: {count}" for status, count in counts.most_common()))
    print(f"Wrote {options.folder / 'grades.csv'} and {options.folder / 'feedback'}")
    if counts["needs marks"]:
        print(f"Enter the remaining marks in {options.folder / 'marks.csv'}, then run this again.")

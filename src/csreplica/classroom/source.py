"""An instructor's source, in nbgrader's format, checked and split into its two versions."""

import copy
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode
from nbgrader import preprocessors, utils

from csreplica.classroom.course import Assignment, Cell, parameter_line
from csreplica.files.records import column_key, tidy

MARKERS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
LIKE_A_MARKER = re.compile(
    r"^\s*[#=]*\s*(BEGIN|END)[ _-]*(SOLUTION|HIDDEN|MARK)\w*( \w+)?\W*$", re.I
)
RESERVED = {"student", "name", "score", "max score", "status", "note", "comment"}  # CSV columns
Ranges = dict[str, list[float]]


@dataclass(frozen=True)
class Source:
    """`ranges` holds the lowest and highest value of each parameter that differs by student."""

    assignment: Assignment
    ranges: Ranges


def check_markers(text: str) -> None:
    """nbgrader passes over a misspelt marker, which would hand out what it was meant to hide."""
    exact = [f"{end} {marker}" for marker in MARKERS for end in ("BEGIN", "END")]
    for line in text.splitlines():
        if LIKE_A_MARKER.match(line) and not any(marker in line for marker in exact):
            raise ValueError(f"{line.strip()!r} must be one of {', '.join(exact)}")
        if re.match(r"\s*### (HASHED )?AUTOTEST", line):
            raise ValueError("AUTOTEST is not supported; write the assertion out")
    for marker in MARKERS:
        if text.count(f"BEGIN {marker}") != text.count(f"END {marker}"):
            raise ValueError(f"each BEGIN {marker} needs one END {marker}")


def role_of(cell: NotebookNode) -> Any:
    if utils.is_solution(cell):
        return "answer"
    if utils.is_task(cell) or (utils.is_grade(cell) and cell.cell_type != "code"):
        return "task"
    if utils.is_grade(cell):
        return "test"
    if cell.cell_type != "code":
        return "text"
    return "parameters" if "parameters" in cell.metadata.get("tags", []) else "given"


def convert(cell: NotebookNode, number: int, heading: str) -> Cell:
    check_markers(cell.source)
    settings = cell.metadata.get("nbgrader", {})
    role, points = role_of(cell), None
    name = settings.get("grade_id", f"given-{number}" if role in ("text", "given") else "")
    name = name or ("parameters" if role == "parameters" else "")
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        raise ValueError(f"grade_id must be 1 to 64 letters, digits, _ or -, got {name!r}")
    if utils.is_grade(cell) or utils.is_task(cell):
        points = settings.get("points")
        if not isinstance(points, int | float) or not 0 <= points < 1e6:
            raise ValueError(f"points must be a number that is not negative, got {points!r}")
        if column_key(name) in RESERVED:
            raise ValueError(f"{name!r} names a column of grades.csv; choose another grade_id")
    cleared, silent = copy.deepcopy(cell), logging.Logger("nbgrader", logging.CRITICAL)
    for step in ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme"):
        clear = getattr(preprocessors, step)(log=silent)
        cleared, _ = clear.preprocess_cell(cleared, {"language": "python"}, number)
    return Cell(name, role, cell.cell_type, cell.source, cleared.source.rstrip(), points, heading)


def checked_ranges(ranges: Any, cells: list[Cell]) -> Ranges:
    text = "\n".join(cell.source for cell in cells if cell.role == "parameters")
    if not isinstance(ranges, dict):
        raise ValueError(f"parameters must map names to [low, high], got {ranges!r}")
    for name, ends in ranges.items():
        numbers = isinstance(ends, list) and all(isinstance(end, int | float) for end in ends)
        if not (numbers and len(ends) == 2 and ends[0] < ends[1]):
            raise ValueError(f"the parameter {name} must have a range [low, high], got {ends!r}")
        if not parameter_line(name).search(text):
            raise ValueError(f"the cell tagged `parameters` needs a line `{name} = NUMBER`")
    seed: Ranges = {"seed": [0, 2**31 - 1]} if parameter_line("seed").search(text) else {}
    return seed | ranges


def read_source(path: Path) -> Source:
    """Read a notebook, or any text form of one that jupytext knows."""
    try:
        notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt=path.suffix)
    except OSError:
        raise
    except Exception as error:  # jupytext passes on the errors of each parser that it uses
        raise ValueError(f"{path} is not a notebook or a jupytext file: {error}") from None
    cells: list[Cell] = []
    headings: list[str] = []
    for number, cell in enumerate(notebook.cells, 1):
        try:
            if "incorrectly_encoded_metadata" in cell.metadata:
                raise ValueError("its metadata is not valid JSON")
            cells.append(convert(cell, number, tidy(headings[-1]) if headings else ""))
            if column_key(cells[-1].id) in [column_key(other.id) for other in cells[:-1]]:
                raise ValueError(f"the grade_id {cells[-1].id!r} is used twice")
        except (ValueError, RuntimeError) as error:
            start = cell.source.partition("\n")[0]
            raise ValueError(f"{path}, cell {number} (starting {start!r}): {error}") from None
        if cells[-1].role == "text":
            headings += re.findall(r"^#+ (.+)", cells[-1].visible, re.MULTILINE)
    settings = notebook.metadata.get("csreplica", {})
    if unknown := set(settings) - {"parameters", "withhold"}:
        raise ValueError(f"{path}: csreplica takes parameters and withhold, got {min(unknown)!r}")
    title = headings[0] if headings else path.stem
    assignment = Assignment(path.stem, title, bool(settings.get("withhold")), cells)
    if not assignment.questions:
        raise ValueError(f"{path} has no cell with nbgrader points, so there is nothing to grade")
    return Source(assignment, checked_ranges(settings.get("parameters", {}), cells))

"""Marks given by hand: a row for each student and a column for each question."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from csreplica.classroom.course import Course
from csreplica.classroom.roster import encoding_of
from csreplica.files.records import column_key, read_records, write_table

MARKS = "marks.csv"


@dataclass(frozen=True)
class HandMarks:
    points: dict[str, float] = field(default_factory=dict)
    comment: str = ""


def offer_marks(folder: Path, course: Course) -> None:
    """Write the empty table, unless the instructor has begun to fill it in."""
    path = folder / MARKS
    try:
        rows = read_records(path, "student", encoding_of(path)).values() if path.exists() else []
        if any(row[key] for row in rows for key in set(row) - {"student", "name"}):
            return
    except ValueError:  # begun, with a slip that grading will name
        return
    by_hand = [cell.id for cell in course.assignment.questions if cell.role != "test"]
    empty = [[s.id, s.name, *[""] * len(by_hand), ""] for s in course.students]
    # Excel needs the byte-order mark to read accents.
    write_table(path, [["student", "name", *by_hand, "comment"], *empty], "utf-8-sig")


def whose(written: str, course: Course) -> str:
    """The id that was meant, even if a spreadsheet has dropped its leading zeros."""
    ids = [student.id for student in course.students]
    found = [s for s in ids if s.casefold() == written.casefold()]
    if not found and written.isdigit():
        found = [s for s in ids if s.lstrip("0") == written.lstrip("0")]
    if len(found) != 1:
        raise ValueError(f"the id {written!r} must be that of one student on the roster")
    return found[0]


def number_in(text: str) -> float:
    """NaN if it is not a number. A comma is a decimal mark: no question is worth a thousand."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def row_marks(row: dict[str, str], course: Course) -> HandMarks:
    questions = {column_key(cell.id): cell for cell in course.assignment.questions}
    points = {}
    for key, value in row.items():
        if key in ("student", "name", "comment") or not value:
            continue
        mark = number_in(value)
        if key not in questions:
            if math.isnan(mark):  # the instructor's own notes; a number may be a mark gone astray
                continue
            names = ", ".join(cell.id for cell in questions.values())
            raise ValueError(f"the column {key!r} must be student, name, comment or one of {names}")
        cell = questions[key]
        if not 0 <= mark <= (cell.points or 0):
            raise ValueError(f"{cell.id} must be a number from 0 to {cell.points:g}, got {value!r}")
        points[cell.id] = mark
    return HandMarks(points, row.get("comment", ""))


def read_marks(path: Path, course: Course) -> dict[str, HandMarks]:
    """The marks by student id. An empty cell means not marked, and never 0."""
    marks: dict[str, HandMarks] = {}
    for line, row in read_records(path, "student", encoding_of(path)).items():
        try:
            student = whose(row["student"], course)
            if student in marks:
                raise ValueError(f"the id {student!r} has a second row")
            marks[student] = row_marks(row, course)
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
    return marks

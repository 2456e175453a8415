"""A student's grade, and the tables that hold the class's."""

import csv
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from csreplica.classroom.course import Assignment, Student
from csreplica.classroom.examination import Examination, Mark
from csreplica.classroom.marks import HandMarks
from csreplica.classroom.repair import Repaired
from csreplica.classroom.submissions import Submission
from csreplica.files.records import write_table

STATE = ".csreplica"  # results kept for the next run; safe to delete


@dataclass(frozen=True)
class Grade:
    """`score` is None when there was nothing to grade. A question without a mark is absent."""

    student: Student
    status: str
    score: float | None
    marks: dict[str, Mark]
    note: str
    comment: str


def combine(
    assignment: Assignment,
    student: Student,
    submission: Submission,
    notebook: Repaired,
    result: Examination,
    by_hand: HandMarks,
) -> Grade:
    status = submission.status or ("failed" if result.failure else "")
    marks = {}
    for question in assignment.questions:
        if question.id in by_hand.points:
            marks[question.id] = Mark(by_hand.points[question.id], "Marked by hand.")
        elif question.id in result.marks:
            marks[question.id] = result.marks[question.id]
        elif question.id in notebook.untouched and not status:
            marks[question.id] = Mark(0, "No answer.")
    complete = len(marks) == len(assignment.questions)
    score = None if status and not complete else sum(mark.points for mark in marks.values())
    status = "graded" if complete else status or "needs marks"
    note = " ".join(filter(None, [submission.note, result.failure, *notebook.notes]))
    return Grade(student, status, score, marks, note, by_hand.comment)


def number(points: float | None) -> str:
    return "" if points is None else f"{points:.10g}"


def scores_lost(path: Path, grades: Sequence[Grade]) -> int:
    """How many students have a score in the table at `path`, and no submission this time."""
    with path.open(newline="", encoding="utf-8") as file:
        scored = {row["student"] for row in csv.DictReader(file) if row["score"]}
    return sum(grade.status == "missing" and grade.student.id in scored for grade in grades)


def write_grades(folder: Path, assignment: Assignment, grades: Sequence[Grade]) -> list[str]:
    """Write grades.csv and failures.csv. Returns any warning for the instructor."""
    path, seal, warnings = folder / "grades.csv", folder / STATE / "grades.sha256", []

    def digest() -> str:
        return hashlib.sha256(path.read_bytes()).hexdigest()

    if path.exists() and not (seal.exists() and seal.read_text() == digest()):
        edited = path.replace(folder / f"grades.edited-{digest()[:8]}.csv")
        warnings.append(
            f"grades.csv may have been edited, so it is kept as {edited.name}; "
            "only marks in marks.csv count"
        )
    elif path.exists() and (lost := scores_lost(path, grades)):
        earlier = path.replace(folder / f"grades.earlier-{digest()[:8]}.csv")
        warnings.append(
            f"students who had a score and are now missing: {lost}; grade the whole class's "
            f"submissions together. The earlier grades are kept as {earlier.name}"
        )
    names = [question.id for question in assignment.questions]
    rows = [["student", "score", "max_score", "status", "name", *names, "note"]]
    failures = [["student", "question", "detail"]]
    for grade in grades:
        student, marks = grade.student, grade.marks
        totals = [number(grade.score), number(assignment.max_score)]
        points = [number(marks[name].points) if name in marks else "" for name in names]
        rows.append([student.id, *totals, grade.status, student.name, *points, grade.note])
        failures += [[student.id, name, mark.detail] for name, mark in marks.items() if mark.detail]
    write_table(path, rows)
    write_table(folder / "failures.csv", failures)
    seal.write_text(digest())
    return warnings

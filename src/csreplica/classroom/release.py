"""`csreplica class release`: one notebook for each student."""

import hmac
import secrets
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4
from nbgrader import preprocessors

from csreplica.classroom.course import (
    RECORD,
    Assignment,
    Course,
    Student,
    personal,
    read_course,
    write_course,
)
from csreplica.classroom.examination import examine
from csreplica.classroom.isolation.sandbox import Limits
from csreplica.classroom.marks import MARKS, offer_marks
from csreplica.classroom.roster import Roster
from csreplica.classroom.source import Ranges, read_source

OUR_NAMES = ("students", "feedback", "grades.csv", "failures.csv", MARKS)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def draw_parameters(secret: str, assignment: str, student: str, ranges: Ranges) -> dict[str, float]:
    """Values that nobody can predict without the secret. Two integer ends give an integer."""
    drawn: dict[str, float] = {}
    for name, (low, high) in ranges.items():
        digest = hmac.digest(secret.encode(), f"{assignment}\n{student}\n{name}".encode(), "sha256")
        number = int.from_bytes(digest[:8])
        if isinstance(low, int) and isinstance(high, int):
            drawn[name] = low + number % (high - low + 1)
        else:
            drawn[name] = min(high, max(low, float(f"{low + (high - low) * number / 2**64:.5g}")))
    return drawn


def student_notebook(assignment: Assignment, student: Student) -> NotebookNode:
    """Built afresh from the visible text, so no output or metadata of the source can leak."""
    make = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}
    cells = []
    for cell in (personal(cell, student) for cell in assignment.cells):
        if not (cell.visible or cell.points or cell.role == "answer"):
            continue
        settings = {
            "schema_version": 3,
            "grade_id": cell.id,
            "solution": cell.role == "answer",
            "task": cell.role == "task",
            "grade": cell.points is not None and cell.role != "task",
            "locked": cell.role != "answer",
        } | ({} if cell.points is None else {"points": cell.points})
        cells.append(make[cell.kind](cell.visible, id=cell.id, metadata={"nbgrader": settings}))
    owner = {"assignment": assignment.name, "student": student.id}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL, "csreplica": owner})
    for step in (preprocessors.LockCells(), preprocessors.ComputeChecksums()):
        notebook, _ = step.preprocess(notebook, {})
    return notebook


def check_solution(assignment: Assignment, student: Student) -> None:
    """The instructor's own code is trusted, so this works where there is no sandbox."""
    cells = [personal(cell, student) for cell in assignment.cells]
    result = examine(cells, assignment.withhold, Limits(sandbox=False), solution=True)
    faults = [result.failure] if result.failure else []
    faults += [f"{name}: {mark.detail}" for name, mark in result.marks.items() if mark.detail]
    faults += [f"{name}: {shown.error}" for name, shown in result.outputs.items() if shown.error]
    if faults:
        raise ValueError(
            f"the solution fails its own tests, so nothing was released. {' '.join(faults)}"
        )


def release(source: Path, roster: Roster, out: Path, *, check: bool = True) -> Course:
    """Write `out/students/ID/NAME.ipynb` for each student, and the record that grading needs.

    Releasing into the same folder again keeps the secret, the marks, and every student with their
    parameters. So it can add a late student or mend a hidden test.

    Parameters
    ----------
    check
        First grade the solution, with the first student's parameters, and stop if it loses points.
    """
    read = read_source(source)
    assignment, secret = read.assignment, secrets.token_hex(32)
    students: dict[str, Student] = {}
    if (out / RECORD).exists():
        earlier = read_course(out)
        if earlier.assignment.name != assignment.name:
            raise ValueError(f"{out} holds {earlier.assignment.name}; choose another --out")
        secret, students = earlier.secret, {s.id.casefold(): s for s in earlier.students}
    elif taken := [name for name in OUR_NAMES if (out / name).exists()]:
        raise ValueError(f"{out / taken[0]} was not made by this command; choose another --out")
    for given, name in roster.names.items():
        old = students.get(given.casefold(), Student(given, name, {}))
        drawn = draw_parameters(secret, assignment.name, old.id, read.ranges)
        students[given.casefold()] = Student(old.id, name, drawn | old.parameters)
    course = Course(secret, assignment, list(students.values()))
    if check:
        check_solution(assignment, course.students[0])
    out.mkdir(parents=True, exist_ok=True)
    write_course(out, course)
    for student in course.students:
        folder = out / "students" / student.id
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(student_notebook(assignment, student), folder / f"{assignment.name}.ipynb")
    offer_marks(out, course)
    return course

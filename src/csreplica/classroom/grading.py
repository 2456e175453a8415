"""`csreplica class grade`: a whole class, each submission apart from the others."""

import contextlib
import hashlib
import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from csreplica import arguments
from csreplica.classroom import feedback
from csreplica.classroom.course import Student, read_course
from csreplica.classroom.examination import Examination, Mark, Output, examine
from csreplica.classroom.grades import STATE, Grade, combine, write_grades
from csreplica.classroom.isolation.sandbox import Limits, require_sandbox
from csreplica.classroom.marks import MARKS, HandMarks, read_marks
from csreplica.classroom.repair import Repaired, repair
from csreplica.classroom.submissions import collect
from csreplica.sweeps.installation import environment_digest
from csreplica.sweeps.workers import run_in_threads, worker_count


@dataclass(frozen=True)
class Report:
    """A grade for each student in the roster's order, and what the instructor should look at."""

    grades: list[Grade]
    warnings: list[str]


def recall(path: Path, key: str) -> Examination | None:
    with contextlib.suppress(OSError, ValueError):  # anything unreadable is just run again
        kept = json.loads(path.read_bytes())
        if kept["key"] == key:
            outputs = {name: Output(**output) for name, output in kept["outputs"].items()}
            return Examination(outputs, {name: Mark(**m) for name, m in kept["marks"].items()})
    return None


def grade_class(
    folder: Path,
    submissions: Path,
    limits: Limits = Limits(),  # noqa: B008  (frozen)
    *,
    workers: int | None = None,
    fresh: bool = False,
    progress: bool = False,
) -> Report:
    """Write `grades.csv`, `failures.csv` and `feedback/ID.html` into the course `folder`.

    A submission is not run again if its cells, the tests, the limits and the installed libraries
    are unchanged, unless `fresh` is set or it reached a limit last time.
    """
    arguments.between("timeout", limits.seconds, 0.1, 86_400)
    arguments.integer("memory", limits.megabytes, 512, 2**24)
    course, threads = read_course(folder), worker_count(workers)
    assignment = course.assignment
    if folder.resolve().is_relative_to(submissions.resolve()):
        raise ValueError(f"{submissions} holds the course folder; keep the submissions apart")
    by_hand = read_marks(folder / MARKS, course) if (folder / MARKS).exists() else {}
    found, warnings = collect(submissions, course)
    if limits.sandbox:
        require_sandbox([folder, submissions])
    (folder / STATE).mkdir(mode=0o700, exist_ok=True)
    (folder / "feedback").mkdir(exist_ok=True)
    environment, cancel = environment_digest(), threading.Event()

    def result_of(student: Student, notebook: Repaired) -> Examination:
        inputs = (environment, limits, assignment.withhold, notebook.cells)
        key = hashlib.sha256(ascii(inputs).encode()).hexdigest()
        path = folder / STATE / f"{student.id}.json"
        if not fresh and (result := recall(path, key)):
            return result
        result = examine(notebook.cells, assignment.withhold, limits, cancel=cancel)
        path.unlink(missing_ok=True)
        if not (result.stopped or result.failure):
            path.write_text(json.dumps({"key": key} | asdict(result)), encoding="utf-8")
        return result

    def grade_one(student: Student) -> Grade:
        submission = found[student.id]
        notebook, result = Repaired([], set(), []), Examination()
        if not submission.status:
            notebook = repair(assignment, student, submission.cells)
            result = result_of(student, notebook)
        marks = by_hand.get(student.id, HandMarks())
        grade = combine(assignment, student, submission, notebook, result, marks)
        if not cancel.is_set():
            html = feedback.page(assignment, grade, notebook, result)
            (folder / "feedback" / f"{student.id}.html").write_text(html, "utf-8", "replace")
        return grade

    grades = run_in_threads(
        grade_one, course.students, threads, "student" if progress else "", cancel
    )
    return Report(grades, warnings + write_grades(folder, assignment, grades))

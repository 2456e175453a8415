"""Finding each student's notebook in a folder or a zip file. Nothing is unpacked or changed."""

import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from csreplica.classroom.course import Assignment, Course
from csreplica.classroom.roster import MAX_ID_BYTES
from csreplica.files.records import tidy
from csreplica.limits import SUBMISSION_BYTES, SUBMISSION_CELLS

# A browser's count of downloads, Moodle's own number for a student, and Blackboard's time stamp.
NOBODYS_NUMBER = r"\(\d+\)|_\d+_assignsubmission|_attempt_\d{4}(-\d\d){5}"
UNREADABLE = (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Written:
    """A submitted cell. Its outputs are never read."""

    id: str
    kind: str
    source: str


@dataclass(frozen=True)
class Submission:
    """`status` is empty for a notebook that can be graded. `owner` is whom it was released to."""

    file: str = ""
    status: str = ""
    note: str = ""
    owner: str = ""
    cells: list[Written] = field(default_factory=list)


def files_in(place: Path) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    """Each file's name and a way to open it. Links are skipped: one could lead to the solution."""
    if place.is_dir():
        for path in sorted(place.rglob("*")):
            if path.is_file() and path.resolve() == place.resolve() / path.relative_to(place):
                yield path.relative_to(place).as_posix(), partial(io.FileIO, path)
        return
    try:
        with zipfile.ZipFile(place) as archive:
            for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
                name = entry.filename
                if not entry.flag_bits & 0x800:  # many tools write UTF-8 names without saying so
                    name = name.encode("cp437", "replace").decode("utf-8", "replace")
                yield name.replace("\\", "/"), partial(archive.open, entry)
    except (FileNotFoundError, zipfile.BadZipFile):
        raise ValueError(f"the submissions must be a folder or a zip file, got {place}") from None


def written(cell: Any) -> Written:
    metadata = cell.get("metadata", {})
    plain = "parameters" if "parameters" in metadata.get("tags", []) else cell.get("id", "")
    name = metadata.get("nbgrader", {}).get("grade_id", plain)
    return Written(str(name), str(cell["cell_type"]), "".join(cell["source"]))


def read_submission(name: str, opener: Callable[[], IO[bytes]], task: Assignment) -> Submission:
    if not name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt")):
        return Submission(name, "wrong file", f"{name} is not a notebook.")
    try:
        with opener() as file:
            data = file.read(SUBMISSION_BYTES + 1)
        if len(data) > SUBMISSION_BYTES:
            return Submission(name, "corrupt", f"{name} is over {SUBMISSION_BYTES // 2**20} MB.")
        notebook = json.loads(data)
        cells = [written(cell) for cell in notebook["cells"]]
        released = notebook.get("metadata", {}).get("csreplica", {})
        owner, assignment = (
            str(released.get("student", ""))[:MAX_ID_BYTES],
            released.get("assignment", task.name),
        )
    except (ValueError, KeyError, TypeError, AttributeError, *UNREADABLE):
        return Submission(name, "corrupt", f"{name} cannot be read as a notebook.")
    if len(cells) > SUBMISSION_CELLS:
        return Submission(name, "corrupt", f"{name} has over {SUBMISSION_CELLS} cells.", owner)
    ours = {cell.id for cell in task.cells if cell.role == "answer" or cell.points}
    if assignment != task.name or not ours & {cell.id for cell in cells}:
        return Submission(name, "wrong file", f"{name} is not the notebook of {task.name}.", owner)
    return Submission(name, owner=owner, cells=cells)


def candidates(submission: Submission, course: Course) -> list[str]:
    """The students whose file this may be. The place where it was handed in counts most."""
    ids = {student.id.casefold(): student.id for student in course.students}
    path = PurePosixPath(tidy(submission.file).casefold())
    for part in (*path.parent.parts, path.stem):
        if part in ids:
            return [ids[part]]
    text = str(path.with_suffix("")).replace(course.assignment.name.casefold(), " ")
    text = re.sub(NOBODYS_NUMBER, " ", text)
    named = [key for key in ids if re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", text)]
    named = [ids[key] for key in named if not any(key != o and key in o for o in named)]
    if submission.owner not in ids.values():
        return named
    return [submission.owner] if submission.owner in named else [*named, submission.owner]


def choose(student: str, found: list[Submission]) -> Submission:
    if not found:
        return Submission(status="missing")
    usable = [submission for submission in found if not submission.status]
    if not usable:
        status = min(submission.status for submission in found)
        return Submission(found[0].file, status, " ".join(s.note for s in found))
    if len(usable) > 1:
        files = ", ".join(submission.file for submission in usable)
        return Submission(status="duplicate", note=f"Keep one of {files}.")
    chosen = usable[0]
    notes = [f"Not graded: {other.note}" for other in found if other.status]
    if chosen.owner and chosen.owner != student:
        notes.append(f"This notebook was released to {chosen.owner}.")
    return Submission(chosen.file, note=" ".join(notes), cells=chosen.cells)


def collect(place: Path, course: Course) -> tuple[dict[str, Submission], list[str]]:
    """One entry for each student, and a line on each file that belongs to no one student."""
    found: dict[str, list[Submission]] = {student.id: [] for student in course.students}
    strays, doubts = [], dict.fromkeys(found, "")
    for name, opener in files_in(place):
        parts = [part for part in name.split("/") if part.strip(".")]
        if not parts or any(part.startswith((".", "__MACOSX", "__pycache__")) for part in parts):
            continue
        submission = read_submission(name, opener, course.assignment)
        match candidates(submission, course):
            case [student]:
                found[student].append(submission)
            case []:
                strays.append(f"{name!r} matches no id on the roster")
            case several:
                strays.append(f"{name!r} could belong to {' or '.join(several)}")
                for student in several:
                    doubts[student] += (
                        f" {name} may be theirs; if so, put it in a folder {student}."
                    )
    chosen = {student: choose(student, files) for student, files in found.items()}
    return {s: replace(e, note=(e.note + doubts[s]).strip()) for s, e in chosen.items()}, strays

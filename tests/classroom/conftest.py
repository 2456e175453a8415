import csv
from pathlib import Path

import nbformat
import pytest

from csreplica.classroom.grading import grade_class
from csreplica.classroom.isolation.sandbox import Limits, require_sandbox
from csreplica.classroom.release import release
from csreplica.classroom.roster import Roster

TINY = Path(__file__).parent / "data" / "tiny.py"
NEED_THE_SANDBOX = (
    "test_assignments.py",
    "test_grading.py",
    "test_sandbox.py",
    "test_submissions.py",
)


def skip_without_a_sandbox():
    """`make test` must pass with only Python and make. `.ci/run` insists on a sandbox."""
    try:
        require_sandbox([])
    except RuntimeError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module", autouse=True)
def sandbox_if_needed(request):
    if request.path.name in NEED_THE_SANDBOX:
        skip_without_a_sandbox()


class Class:
    """A released assignment, and a folder to hand it in to."""

    def __init__(self, root, names, source=TINY):
        self.folder, self.inbox = root / "course", root / "inbox"
        self.inbox.mkdir(parents=True)
        self.folder.mkdir()
        names = names if isinstance(names, dict) else dict.fromkeys(names, "")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("secrets.token_hex", lambda size: "0")
            self.course = release(source, Roster(names, "utf-8"), self.folder, check=False)
        self.solution = {c.id: c.source for c in self.course.assignment.cells if c.role == "answer"}

    def notebook(self, student, solved=True, **sources):
        path = self.folder / "students" / student / f"{self.course.assignment.name}.ipynb"
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            cell.source = ((self.solution if solved else {}) | sources).get(cell.id, cell.source)
        return notebook

    def hand_in(self, student, notebook=None, name=None, **sources):
        path = self.inbox / (name or f"{student}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        text = nbformat.v4.writes(notebook or self.notebook(student, **sources))
        path.write_text(text, encoding="utf-8")
        return path

    def grade(self, **limits):
        if limits.get("sandbox", True):
            skip_without_a_sandbox()
        self.report = grade_class(self.folder, self.inbox, Limits(**limits))
        return self.rows()

    def rows(self):
        with (self.folder / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def feedback(self, student):
        return (self.folder / "feedback" / f"{student}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def new_class(tmp_path_factory):
    return lambda *args: Class(tmp_path_factory.mktemp("class"), *args)


@pytest.fixture(scope="session")
def tiny():
    return TINY

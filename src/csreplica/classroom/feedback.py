"""A student's feedback page: one file, with no script, in which their text stays text."""

import re

import jinja2

from csreplica.classroom.course import Assignment, Cell
from csreplica.classroom.examination import Examination, Output
from csreplica.classroom.grades import Grade, number
from csreplica.classroom.repair import Repaired

TEMPLATE = jinja2.Environment(
    loader=jinja2.PackageLoader("csreplica.classroom", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
).get_template("feedback.html")


def label_of(question: Cell, assignment: Assignment) -> str:
    """Its heading without the points, and its id too where the heading does not tell it apart."""
    label = re.sub(r" \([\d.]+ points?\)$", "", question.heading)
    headings = [other.heading for other in assignment.questions]
    return label if label and headings.count(question.heading) == 1 else f"{label} [{question.id}]"


def answer_in(cell: Cell) -> str:
    """What the student wrote. An instructor's `source` is never shown."""
    text = cell.visible if cell.role == "answer" and cell.visible.strip() else ""
    # As in Markdown, a line break within a paragraph is a space.
    return text if cell.kind == "code" else re.sub(r"(?<=\S)\n(?=[^\W\d])", " ", text)


def page(assignment: Assignment, grade: Grade, notebook: Repaired, result: Examination) -> str:
    return TEMPLATE.render(
        assignment=assignment,
        grade=grade,
        questions=[(cell, label_of(cell, assignment)) for cell in assignment.questions],
        notes=notebook.notes,
        work=[(c, answer_in(c), result.outputs.get(c.id, Output())) for c in notebook.cells],
        number=number,
    )

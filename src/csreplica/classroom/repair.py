"""The notebook that is graded: the instructor's cells, with the student's answers put in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from csreplica.classroom.course import Assignment, Cell, Student, personal
from csreplica.classroom.submissions import Written


@dataclass(frozen=True)
class Repaired:
    """The `visible` text of each answer is the student's. A cell they added has no `source`."""

    cells: list[Cell]
    untouched: set[str]
    notes: list[str]


def original_of(entry: Written, originals: dict[str, Cell]) -> Cell | None:
    """The released cell of which this is a copy; None for a cell that the student added."""
    by_id, text = originals.get(entry.id), entry.source.rstrip()
    if not text or (by_id and (by_id.role == "answer" or by_id.visible == text)):
        return by_id
    # An editor can lose ids, and a later release can give a numbered id to another cell.
    by_text = [c for c in originals.values() if c.role != "answer" and c.visible == text]
    return by_text[-1] if by_text else by_id


def is_extra_work(text: str, original: Cell, earlier: list[str]) -> bool:
    """Whether this copy holds work that restoring the original would lose."""
    if text == original.visible:
        return False
    if original.role == "answer":  # the first answer takes the cell, and a second runs after it
        return original.kind == "code" and any(copy != original.visible for copy in earlier)
    # A given cell may have gained an import, and an answer may have been typed into a question.
    return original.role in ("given", "text")


def match_cells(
    originals: dict[str, Cell], submitted: Sequence[Written]
) -> tuple[dict[str, list[str]], dict[str, list[Cell]]]:
    """By each released cell's id: the texts of its copies, and the student's cells after it."""
    copies: dict[str, list[str]] = defaultdict(list)
    added: dict[str, list[Cell]] = defaultdict(list)
    # Added cells wait for the setup, so that a fault in the setup is never the student's.
    first_answer = next((i for i, c in enumerate(originals.values()) if c.role == "answer"), 0)
    setup = list(originals)[:first_answer] or [""]  # "" stands for the top of the notebook
    after = setup[-1]
    for entry in submitted:
        text, original = entry.source.rstrip(), original_of(entry, originals)
        keep = is_extra_work(text, original, copies[original.id]) if original else bool(text)
        if original:
            if not copies[original.id]:
                after = setup[-1] if original.id in setup else original.id
            copies[original.id].append(text)
        if keep:
            name = f"{after}+{len(added[after])}"
            added[after].append(Cell(name, "answer", entry.kind, "", entry.source, None, ""))
    return copies, added


def with_answer(cell: Cell, texts: list[str]) -> Cell:
    """Of several copies, those that were worked on count: the first of code, and all of prose."""
    answers = list(dict.fromkeys([text for text in texts if text != cell.visible] or texts))
    return replace(cell, visible="\n\n".join(answers[:1] if cell.kind == "code" else answers))


def repair(assignment: Assignment, student: Student, submitted: Sequence[Written]) -> Repaired:
    """Restore every cell that is not an answer, and keep added cells where they were."""
    originals = {cell.id: personal(cell, student) for cell in assignment.cells}
    copies, added = match_cells(originals, submitted)
    cells, untouched, notes = list(added[""]), set(), []
    for name, cell in originals.items():
        texts = copies[name]
        as_released = set(texts) == {cell.visible}
        if cell.role == "answer":
            if len(texts) != 1:
                notes.append(f"The cell {name} was {'duplicated' if texts else 'deleted'}.")
            if as_released and not any(added.values()):  # any added cell may be the answer
                untouched.add(name)
            cell = with_answer(cell, texts)
        elif cell.kind == "code" and cell.visible and not as_released:
            notes.append(f"The cell {name} was {'edited' if texts else 'deleted'}, and restored.")
        cells += [cell, *added[name]]
    return Repaired(cells, untouched, notes)

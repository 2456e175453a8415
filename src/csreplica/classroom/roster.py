"""The list of students, as a spreadsheet or a course system exports it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from csreplica.files.arrays import split_name
from csreplica.files.cells import SHEETS
from csreplica.files.records import column_key, read_records

MAX_ID_BYTES = 120
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
WHOLE_NAMES = ("name", "full name", "student name", "student")
NAME_PARTS = ("first name", "firstname", "given name", "last name", "lastname", "surname")


@dataclass(frozen=True)
class Roster:
    """Each student's name by id, and the encoding in which the file was read."""

    names: dict[str, str]
    encoding: str


def encoding_of(path: Path) -> str:
    """Course systems and Excel export Unicode of any kind, or Windows-1252."""
    if split_name(str(path))[0].suffix.lower() in SHEETS:
        return "utf-8"
    found = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    return found.original_encoding or "utf-8"


def id_fault(student: str) -> str | None:
    """Why this id cannot name a folder on every system, if it cannot."""
    if not student:
        return "is empty"
    if ROUNDED_NUMBER.fullmatch(student):
        return "was rounded by a spreadsheet; format the column as text"
    if not student[0].isalnum() or student[-1] in ". ":
        return "must start with a letter or digit, and not end with a dot"
    if any(unicodedata.category(c)[0] not in "LMN" and c not in " ._-@+'" for c in student):
        return "may hold only letters, digits, spaces and . _ - @ + '"
    if len(student.encode()) > MAX_ID_BYTES:
        return f"is longer than {MAX_ID_BYTES} bytes"
    return "is a reserved name on Windows" if WINDOWS_DEVICE.fullmatch(student) else None


def name_in(row: dict[str, str]) -> str:
    whole = [row[key] for key in WHOLE_NAMES if row.get(key)]
    return whole[0] if whole else " ".join(row[key] for key in NAME_PARTS if row.get(key))


def is_canvas_extra(row: dict[str, str]) -> bool:
    """Canvas adds rows under the header, and a dummy student for previewing the course."""
    if name := name_in(row):
        return name in ("Points Possible", "Student, Test", "Test Student")
    return set(row.values()) <= {"", "Manual Posting", "Muted"}


def read_roster(path: Path, id_column: str = "id", encoding: str | None = None) -> Roster:
    """Read a CSV file or a worksheet. One error names every id that is repeated or unusable."""
    encoding = encoding or encoding_of(path)
    rows = read_records(path, id_column, encoding, hint="; name the ids' column with --id-column")
    names: dict[str, str] = {}
    first_lines: dict[str, int] = {}
    faults = []
    for line, row in rows.items():
        student = row[column_key(id_column)]
        if not student and is_canvas_extra(row):
            continue
        if "end-of-line indicator" in row:  # Brightspace writes # before each id
            student = student.removeprefix("#")
        # Ids that differ only in case would share a folder on Windows and macOS.
        first = first_lines.setdefault(student.casefold(), line)
        if fault := id_fault(student) or (first != line and f"repeats line {first}"):
            faults.append(f"line {line}: the id {student!r} {fault}")
        names[student] = name_in(row)
    if faults or not names:
        raise ValueError(f"{path}: {'; '.join(faults) or 'no students are listed'}")
    return Roster(names, encoding)

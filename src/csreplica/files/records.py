"""CSV files that people open and save in spreadsheets."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

# Terminal colour codes, control characters other than spaces, and marks of zero width.
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Table:
    """The rows under a header, by line number. Their keys have been through `column_key`."""

    rows: dict[int, dict[str, str]]
    encoding: str


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents and single, plain spaces."""
    visible = INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def column_key(heading: str) -> str:
    return tidy(heading.replace("_", " ")).casefold()


def records(text: str, delimiter: str, strict: bool = False) -> dict[int, list[str]]:
    """The rows that are not blank, by the line on which each ends."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    numbered = [(reader.line_num, [tidy(cell) for cell in row]) for row in reader]
    return {line: row for line, row in numbered if any(row)}


def rows_from_header(text: str, column: str, hint: str) -> dict[int, list[str]]:
    """The header is the widest row that holds `column`, which also settles the separator."""
    readings = {delimiter: records(text, delimiter) for delimiter in ",;\t|"}
    headers = [
        (-len(row), line, delimiter)
        for delimiter, rows in readings.items()
        for line, row in rows.items()
        if column_key(column) in map(column_key, row)
    ]
    if not headers:
        first = max((next(iter(rows.values()), []) for rows in readings.values()), key=len)
        raise ValueError(f"no column is called {column!r}; the first row is {first[:12]}{hint}")
    _, start, delimiter = min(headers)
    # Only the strict reader objects to an open quotation mark, which swallows the rows below it.
    rows = records(text, delimiter, strict=True)
    return {line: row for line, row in rows.items() if line >= start}


def read_table(path: Path, column: str, encoding: str | None = None, hint: str = "") -> Table:
    """Read the table under the header that holds `column`. If none does, `hint` ends the error."""
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{path} is a workbook; save it as CSV UTF-8")
    try:
        if encoding:
            text = data.decode(encoding)
        else:
            decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
            text, encoding = decoded.unicode_markup or "", decoded.original_encoding
        (start, header), *rows = rows_from_header(text, column, hint).items()
    except csv.Error as error:
        raise ValueError(f"{path} is not valid CSV ({error}); check its quotation marks") from None
    except (ValueError, LookupError) as error:
        raise ValueError(f"{path}: {error}") from None
    keys = [column_key(heading) for heading in header]
    if keys.count(column_key(column)) > 1:
        raise ValueError(f"{path}, line {start}: two columns are called {column!r}")
    keys = [f"{key} (again)" if key in keys[:i] else key for i, key in enumerate(keys)]
    for line, row in rows:
        if any(row[len(keys) :]):
            raise ValueError(
                f"{path}, line {line}: more values than the header has columns, in {row}; "
                "put quotes around a value that holds the separator"
            )
    padded = {line: row + [""] * len(keys) for line, row in rows if row != header}
    table = {line: dict(zip(keys, row, strict=False)) for line, row in padded.items()}
    return Table(table, encoding or "utf-8")


def as_text(value: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the value as a formula."""
    line = " ".join(value.split())
    return f"'{line}" if line.startswith(FORMULA_STARTS) else line


def write_table(path: Path, rows: Iterable[Sequence[str]], encoding: str = "utf-8") -> None:
    with path.open("w", newline="", encoding=encoding, errors="replace") as file:
        csv.writer(file).writerows([as_text(value) for value in row] for row in rows)

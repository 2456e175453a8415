"""Cells as people lay them out -> a block of numbers, with its header and row labels."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from csreplica.arguments import Array
from csreplica.files.cells import SEPARATORS, Cells, split_rows

WORDS = {"true": "1", "false": "0"}
MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
COMMENT = re.compile(r"#(?![A-Z]|\d+$)|%|```")  # but not #DIV/0!, nor a label such as #3
TOTALS = ("total", "totals", "sum")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
FRACTION = re.compile(r"-?\d*[.,]\d*[1-9].*")
INDEX_TITLE = re.compile(r"|#|(.*[ _])?(id|index|idx|row|pool)|unnamed: 0")


@dataclass(frozen=True)
class Table:
    values: Array
    header: list[str] | None = None
    labels: list[str] | None = None
    from_cells: bool = False  # if so, a numbering may still be among the values


def number(cell: str) -> float | None:
    """The cell's value, or None if it is text. Commas are dealt with by `numbers_in`."""
    cell = WORDS.get(cell.lower(), cell).replace("\N{MINUS SIGN}", "-").replace(",", ".")
    try:
        return None if "_" in cell else float(cell)
    except ValueError:
        return None


def is_text(cell: str) -> bool:
    """Words, as in a title or a label; not a blank, a missing value or a mistyped number."""
    return (
        number(cell) is None and cell.lower() not in MISSING and bool(re.search(r"[^\W\d]", cell))
    )


def could_be_keys(values: Array) -> bool:
    """Whether these are whole numbers, all different."""
    return bool((values == values.round()).all()) and np.unique(values).size == values.size


def counts_up(values: Array) -> bool:
    return values.size > 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def separator_of_data(lines: Iterable[str]) -> str:
    """The data decide the separator, so a title or a header may hold any punctuation."""
    tail = deque((line.strip() for line in lines if line.strip()[:1] not in ("", "#")), maxlen=40)
    sample = list(tail)[len(tail) // 2 :]
    common = (mark for mark in SEPARATORS if 2 * sum(mark in t for t in sample) >= len(sample))
    return next(common, " ")


def is_pandas_header(row: list[str]) -> bool:
    """A blank corner, perhaps an old index's title, and then the columns' numbers."""
    rest = np.array([number(cell) for cell in row[1:] if not is_text(cell)], dtype=float)
    return row[:1] == [""] and (
        (counts_up(rest) and rest[0] == 0) or (rest.size > 2 and could_be_keys(rest))
    )


def filled_span(row: list[str]) -> range:
    places = [place for place, cell in enumerate(row) if cell]
    return range(places[0], places[-1] + 1)


def find_header(cells: Cells) -> tuple[list[str], int, range]:
    """The last row of words at the top, the line before the data, and the last rows' columns."""
    tail = deque((line for line in cells.lines() if re.search(r"\w", line)), maxlen=40)
    ending = [row for _, row in split_rows(tail, cells.separator) if not COMMENT.match(row[0])]
    left = min((filled_span(row).start for row in ending), default=0)
    header: list[str] = []
    before = 0
    for line, row in split_rows(cells.lines(), cells.separator):
        filled = [cell for cell in row if cell]
        if ending and not COMMENT.match(row[0] or filled[0]):
            end = len(ending[-1])
            is_words = is_text(filled[-1]) and all(number(cell) is None for cell in filled)
            is_sentence = len(row) != end and sum(map(is_text, row)) > 1
            # Under a full header, a line that looks like the data is data, however it is mistyped.
            under_header = 1 < end - left == sum(map(bool, header)) and len(row) == end
            if under_header or not (is_words or is_sentence or is_pandas_header(row[left:])):
                return header, before, range(left, end)
            header = row
        before = line
    raise ValueError("it holds no numbers")


def are_names(cells: list[str]) -> bool:
    return all(cell and number(cell) is None and cell.lower() not in MISSING for cell in cells)


def as_words(column: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip() for cell in column]


def numbers_in(text: pd.DataFrame) -> Array:
    """The slow way, for cells that are not plain numbers. It names the first that is none."""
    rows = [as_words(row) for row in text.to_numpy()]
    commas = [(at, c) for at, row in zip(text.index, rows, strict=True) for c in row if "," in c]
    # A comma inside a number is a decimal comma, unless it may be grouping thousands.
    if commas and (
        all(THOUSANDS.fullmatch(cell) for _, cell in commas)
        or any("." in cell for row in rows for cell in row)
    ):
        at, cell = commas[0]
        raise ValueError(f"line {at}: is the comma in {cell!r} a decimal point? Use only points")
    values = np.array([list(map(number, row)) for row in rows], dtype=float)
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        found = f"{rows[i][j][:40]!r} is not a finite number" if rows[i][j] else "the cell is empty"
        raise ValueError(f"line {text.index[i]}, column {text.columns[j] + 1}: {found}")
    return values


def data_below(cells: Cells, before: int, columns: range, header: list[str]) -> pd.DataFrame:
    """Without comments, and without the blank columns on either side that have no heading."""
    labels_as_text = {columns.start: lambda cell: cell.strip() or None}
    body = cells.below(before, converters=labels_as_text, float_precision="round_trip")
    starts = zip(as_words(body[0]), as_words(body[columns.start]), strict=True)
    body = body[[not COMMENT.match(margin or cell) for margin, cell in starts]]
    filled, headed = body.notna().to_numpy(), filled_span(header) if header else columns[:1]
    left = min(filled.argmax(axis=1).min(), headed.start, columns.start)
    ends = body.shape[1] - filled[:, ::-1].argmax(axis=1)
    for odd in np.flatnonzero((ends != ends[0]) & (ends.max() > headed.stop))[:1]:
        (first, at), (usual, found) = body.index[[0, odd]], ends[[0, odd]] - left
        raise ValueError(f"line {at} has {found} cells, but line {first} has {usual}")
    return body.iloc[:, left : max(ends.max(), min(headed.stop, columns.stop))]


def table_from(cells: Cells, index: bool | None = None) -> Table:
    header, before, columns = find_header(cells)
    body = data_below(cells, before, columns, header)
    if header:
        header = header[body.columns[0] : max(body.columns[-1] + 1, filled_span(header).stop)]
    width, first, last = body.shape[1], as_words(body.iloc[:, 0]), as_words(body.iloc[:, -1])
    if header and are_names(last) and 1 < len(set(last)) == len(last) and not is_text(first[0]):
        # The labels are in the last column.
        header, first, body = header[-1:] + header[:-1], last, body[np.roll(body.columns, 1)]
    if len(header) == width - 1 and all(header) and width > 2:
        header = ["", *header]  # R leaves the corner out
    if len(header) != width or not all(header[1:]):
        header = []  # only a title
    titled = header and INDEX_TITLE.fullmatch(header[0].lower()) and index is not False
    is_key = len(set(first)) == len(first) and not any(map(FRACTION.fullmatch, first))
    skip = int(width > 1 and (are_names(first) or bool(titled and is_key)))
    if first[-1].lower() in TOTALS or (header and width > 2 and header[-1].lower() in TOTALS):
        raise ValueError("its last row or column is labelled as a total; remove it")
    body = body.iloc[:, skip:]
    try:
        values = np.asarray_chkfinite(body.to_numpy(dtype=float))
    except ValueError:
        values = numbers_in(cells.below(before, dtype=object).loc[body.index, body.columns])
    return Table(values, header[skip:] or None, first if skip else None, from_cells=True)

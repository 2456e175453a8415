"""Cells as people lay them out -> a block of numbers, with its header and row labels."""

import re
from dataclasses import dataclass

import numpy as np

from csreplica.arguments import Array
from csreplica.files.arrays import Lines

WORDS = {"true": "1", "false": "0"}
MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
COMMENT = re.compile(r"#(?![A-Z]|\d+$)|%|```")  # but not #DIV/0!, nor a label such as #3
TOTALS = ("total", "totals", "sum")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
INDEX_TITLE = re.compile(r"|#|(.*[ _])?(id|index|idx|row|pool)|unnamed: 0")


@dataclass(frozen=True)
class Table:
    values: Array
    header: list[str] | None = None
    labels: list[str] | None = None
    from_cells: bool = False  # if so, a numbering may still be among the values


def number(cell: str) -> float | None:
    """The cell's value, or None if it is text. Commas are dealt with by `table_from`."""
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


def trimmed(lines: Lines) -> Lines:
    """Without blank lines, comments, and the blank columns on either side of the table."""
    lines = [(at, [cell.strip() for cell in row]) for at, row in lines]
    lines = [(at, row) for at, row in lines if any(row) and not COMMENT.match(row[0])]
    left = min((next(j for j, cell in enumerate(row) if cell) for _, row in lines), default=0)
    right = max(
        (len(row) - next(j for j, c in enumerate(row[::-1]) if c) for _, row in lines), default=0
    )
    return [(at, row[left:right]) for at, row in lines]


def is_pandas_header(row: list[str]) -> bool:
    """A blank corner, perhaps an old index's title, and then the columns' numbers."""
    rest = np.array([number(cell) for cell in row[1:] if not is_text(cell)], dtype=float)
    return row[0] == "" and (
        (counts_up(rest) and rest[0] == 0) or (rest.size > 2 and could_be_keys(rest))
    )


def split_header(lines: Lines) -> tuple[list[str] | None, Lines]:
    """Lines without numbers at the top are titles; the last of them names the columns."""
    header, width = None, len(lines[-1][1])
    for start, (_, row) in enumerate(lines):
        filled = [cell for cell in row if cell]
        is_words = is_text(filled[-1]) and all(number(cell) is None for cell in filled)
        is_sentence = len(row) != width and sum(map(is_text, row)) > 1
        # Under a full header, a line that looks like the data is data, however it is mistyped.
        under_header = (
            header is not None and width > 1 and sum(map(bool, header)) == width == len(row)
        )
        if under_header or not (is_words or is_sentence or is_pandas_header(row)):
            return header, lines[start:]
        header = row
    raise ValueError("it holds no numbers")


def are_names(cells: list[str]) -> bool:
    return all(cell and number(cell) is None and cell.lower() not in MISSING for cell in cells)


def numbers_in(lines: Lines, skip: int) -> Array:
    values = np.empty((len(lines), len(lines[0][1]) - skip))
    for target, (at, row) in zip(values, lines, strict=True):
        if len(row) != len(lines[0][1]):
            raise ValueError(
                f"line {at} has {len(row)} cells, but line {lines[0][0]} has {len(lines[0][1])}"
            )
        try:
            target[:] = list(map(float, row[skip:]))
        except ValueError:
            target[:] = np.array(list(map(number, row[skip:])), dtype=float)
        if (bad := np.flatnonzero(~np.isfinite(target))).size:
            cell = row[bad[0] + skip]
            found = f"{cell[:40]!r} is not a finite number" if cell else "the cell is empty"
            raise ValueError(f"line {at}, column {bad[0] + skip + 1}: {found}")
    return values


def refuse_unclear_commas(lines: Lines, skip: int) -> None:
    """A comma inside a number is a decimal comma, unless it may be grouping thousands."""
    commas = [(at, cell) for at, row in lines for cell in row[skip:] if "," in cell]
    if commas and (
        all(THOUSANDS.fullmatch(cell) for _, cell in commas)
        or any("." in cell for _, row in lines for cell in row[skip:])
    ):
        at, cell = commas[0]
        raise ValueError(f"line {at}: is the comma in {cell!r} a decimal point? Use only points")


def table_from(lines: Lines, index: bool | None = None) -> Table:
    if not (lines := trimmed(lines)):
        raise ValueError("it holds no numbers")
    header, lines = split_header(lines)
    width, last = len(lines[0][1]), [row[-1] for _, row in lines]
    if (
        header
        and are_names(last)
        and 1 < len(set(last)) == len(last)
        and not is_text(lines[0][1][0])
    ):
        header = header[-1:] + header[:-1]  # the labels are in the last column
        lines = [(at, row[-1:] + row[:-1]) for at, row in lines]
    first = [row[0] for _, row in lines]
    if header is not None and len(header) == width - 1 and all(header) and width > 2:
        header = ["", *header]  # R leaves the corner out
    if header is not None and (len(header) != width or not all(header[1:])):
        header = None  # only a title
    titled = header is not None and INDEX_TITLE.fullmatch(header[0].lower()) and index is not False
    is_key = len(set(first)) == len(first) and not any(
        re.fullmatch(r"-?\d*[.,]\d*[1-9].*", c) for c in first
    )
    skip = int(width > 1 and (are_names(first) or bool(titled and is_key)))
    if first[-1].lower() in TOTALS or (header and width > 2 and header[-1].lower() in TOTALS):
        raise ValueError("its last row or column is labelled as a total; remove it")
    refuse_unclear_commas(lines, skip)
    return Table(
        numbers_in(lines, skip),
        header and header[skip:],
        first if skip else None,
        from_cells=True,
    )

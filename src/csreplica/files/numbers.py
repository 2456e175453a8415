"""Cells as numbers: what counts as one, and a table's body as an array."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from csreplica.arguments import Array, Indices, Mask
from csreplica.files.cells import Cells, split_rows

TRUTH = {"true": "1", "false": "0"}
MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
COMMENT = re.compile(r"#(?![A-Z]|\d\w*(\n|$))|%|```")  # but not #DIV/0!, nor a label such as #3b
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
WORDS_PER_LINE, SPARE_WORDS = 20, 100_000  # far more than labels and notes need


def number(cell: str) -> float | None:
    """The cell's value, or None if it is text. Commas are dealt with by `check_commas`."""
    cell = TRUTH.get(cell.lower(), cell).replace("\N{MINUS SIGN}", "-").replace(",", ".")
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


def is_comment(first: str, may_be_label: bool) -> bool:
    """By a row's first cell. Where all labels start with #, one word before data is a label."""
    return bool(COMMENT.match(first)) and not (
        may_be_label and re.fullmatch(r"#( \d)?\S*", first) and first != "#"
    )


def as_words(column: pd.Series) -> list[str]:
    return [str(cell).strip() for cell in np.where(pd.isna(column), "", np.asarray(column, object))]


def not_a_number(line: int, column: int, cell: str) -> ValueError:
    found = f"{cell[:40]!r} is not a finite number" if cell else "the cell is empty"
    return ValueError(f"line {line}, column {column + 1}: {found}")


@dataclass
class Body:
    """The rows below a header, without comments."""

    values: Array  # NaN where a cell is empty or is no number
    lines: Indices
    words: dict[int, dict[int, str]]  # by column and row: the cells that are kept as written
    yes_no: Mask  # the columns that hold a TRUE or a FALSE
    commas: Mask  # and those that hold a number with a comma

    def text(self, column: int) -> list[str]:
        written, values = self.words.get(column, {}), self.values[:, column]
        return [
            written.get(row) or ("" if math.isnan(value) else f"{value:.15g}")
            for row, value in enumerate(values.tolist())
        ]

    def filled(self) -> Mask:
        filled = self.values == self.values
        for column, written in self.words.items():
            filled[list(written), column] = True
        return np.asarray(filled)

    def numbers(self, columns: slice) -> Array:
        """These columns, or else an error that names their first cell that is not a number."""
        finite = np.isfinite(self.values[:, columns])
        if not finite.all():
            row, column = divmod(int(finite.argmin()), finite.shape[1])
            column += columns.start
            raise not_a_number(self.lines[row], column, self.text(column)[row])
        return self.values[:, columns]

    def take(self, frame: pd.DataFrame, start: int, first: int) -> None:
        """Fill in rows from `start`. Column `first` is kept as written: it may hold labels."""
        block = self.values[start : start + len(frame)]
        self.lines[start : start + len(frame)] = frame.index
        plain = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
        block[:, plain] = frame.loc[:, plain].to_numpy(dtype=float)
        others = np.flatnonzero(~plain)
        codes, distinct = pd.factorize(frame.iloc[:, others].to_numpy(dtype=object).ravel())
        codes, cells = codes.reshape(len(frame), -1), [*as_words(distinct), ""]  # code -1: empty
        numbers = np.array([number(cell) for cell in cells], dtype=float)
        block[:, others], is_number = numbers[codes], np.isfinite(numbers)
        self.yes_no[others] |= np.array([cell.lower() in TRUTH for cell in cells])[codes].any(0)
        self.commas[others] |= (is_number & ["," in cell for cell in cells])[codes].any(axis=0)
        kept = np.array([bool(cell) for cell in cells])[codes] & (
            ~is_number[codes] | (others == first)
        )
        if kept.sum() > WORDS_PER_LINE * len(frame) + SPARE_WORDS:
            row, place = np.argwhere(kept[:, 2:])[0] + (0, 2)
            raise not_a_number(frame.index[row], others[place], cells[codes[row, place]])
        for place in np.flatnonzero(kept.any(axis=0)):
            rows = np.flatnonzero(kept[:, place])
            written = (cells[code] for code in codes[rows, place].tolist())
            self.words.setdefault(others[place], {}).update(
                zip((start + rows).tolist(), written, strict=True)
            )


def body_below(cells: Cells, before: int, first: int, hashed: bool) -> Body:
    """Read in parts into one array, so that little more than that array is ever held."""
    shape, done = cells.shape_below(before), 0
    body = Body(np.empty(shape), np.empty(shape[0], np.int64), {}, *np.zeros((2, shape[1]), bool))
    as_written = {first: lambda cell: cell.strip() or None}
    for frame in cells.below(before, shape, converters=as_written, float_precision="round_trip"):
        among_data = hashed & (frame.notna().to_numpy().sum(axis=1) > 1)
        starts = zip(as_words(frame[0]), as_words(frame[first]), among_data, strict=True)
        kept = [not is_comment(margin or cell, label) for margin, cell, label in starts]
        if len(frame := frame.loc[kept]):
            body.take(frame, done, first)
            done += len(frame)
    body.values, body.lines = body.values[:done], body.lines[:done]
    return body


def check_commas(cells: Cells, body: Body, columns: slice) -> None:
    """A comma inside a number is a decimal comma, unless it may be grouping thousands."""
    if not body.commas[columns].any():
        return
    example, only_thousands, has_point = None, True, False
    for line, row in split_rows(cells.lines(), cells.separator):
        for cell in row[columns] if line >= body.lines[0] else []:
            if number(cell) is not None:
                has_point |= "." in cell
                if "," in cell:
                    example = example or f"line {line}: is the comma in {cell!r} a decimal point?"
                    only_thousands &= bool(THOUSANDS.fullmatch(cell))
    if only_thousands or has_point:
        raise ValueError(f"{example} Use only points")

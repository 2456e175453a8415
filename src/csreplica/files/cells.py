"""A text file or a worksheet as cells. Every table that users bring is read through this."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd

from csreplica import limits

SEPARATORS = ";\t|,"
SHEETS = (".xlsx", ".xlsm")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
BYTES_PER_CELL = 60  # more than a sheet's XML takes for a number
PARTS, CELLS_IN_A_PART = 16, 1_000_000  # pandas holds each part several times over


def choose(names: list[str], asked: str | None, usual: tuple[str, ...]) -> str:
    """The name asked for, else the only one, else the only one of the usual names."""
    if asked is not None:
        matches = [name for name in names if name == asked]
    else:
        matches = names if len(names) == 1 else [name for name in names if name.lower() in usual]
    if len(matches) != 1:
        raise ValueError(
            f"it holds {', '.join(map(repr, names)) or 'nothing'}; choose one as FILE:NAME"
        )
    return matches[0]


def filled_rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """Each row with a value, and its line. Cells that are only formatted do not count."""
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.values):
        if row and (end := max((i + 1 for i, v in enumerate(row) if v is not None), default=0)):
            yield line, row[:end]


def sheet_as_csv(path: Path, asked: str | None, usual: tuple[str, ...]) -> str:
    import openpyxl

    what, rows, width = "cells in the sheet (use .npy)", {}, 0
    with zipfile.ZipFile(path) as archive:
        largest = max((item.file_size for item in archive.infolist()), default=0)
    limits.check(what, largest / BYTES_PER_CELL, limits.SHEET_CELLS)
    with (
        warnings.catch_warnings(action="ignore"),  # about styles, which we do not read
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        filled = [sheet.title for sheet in book.worksheets if any(filled_rows(sheet))]
        for line, row in filled_rows(book[choose(filled, asked, usual)]):
            rows[line], width = row, max(width, len(row))
            limits.check(what, len(rows) * width, limits.SHEET_CELLS)
    text = io.StringIO()
    padded = (
        (*rows[i], *[None] * (width - len(rows[i]))) if i in rows else () for i in range(line + 1)
    )
    csv.writer(text, lineterminator="\n").writerows(padded)
    return text.getvalue()


def split_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it ends: for finding a header."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


class Cells:
    """A table's lines, in which to find its header, and the cells below that, parsed by pandas.

    `separator_of` picks a text file's separator from its lines; " " stands for any run of spaces.
    """

    def __init__(
        self,
        path: Path,
        separator_of: Callable[[Iterable[str]], str],
        *,
        sheet: str | None = None,
        usual: tuple[str, ...] = (),
        encoding: str | None = None,
    ) -> None:
        self._open: Callable[[], IO[str]]
        if path.suffix.lower() in SHEETS:
            self._open, self.separator = partial(io.StringIO, sheet_as_csv(path, sheet, usual)), ","
        else:
            limits.check("bytes of text (use .npy)", path.stat().st_size, limits.TEXT_BYTES)
            with path.open("rb") as file:
                if file.read(4) in WORKBOOK_SIGNATURES:
                    raise ValueError("it is a workbook; save it as .xlsx or as CSV UTF-8")
            errors = "strict" if encoding else "replace"
            self._open = partial(path.open, encoding=encoding or "utf-8-sig", errors=errors)
            self.separator = separator_of(self.lines())

    def lines(self) -> Iterator[str]:
        with self._open() as file:
            for line in file:
                if "\0" in line.rstrip("\0\n"):  # pandas would silently cut the cell there
                    raise ValueError("it is not UTF-8 text; save it as CSV UTF-8 or as .xlsx")
                yield line.lstrip("\ufeff")

    def shape_below(self, line: int) -> tuple[int, int]:
        """At most how many rows and columns follow this line."""
        spaces, rows, widest = self.separator == " ", 0, 1
        for text in islice(self.lines(), line, None):
            rows += bool(text.strip())
            widest = max(widest, len(text.split()) if spaces else text.count(self.separator) + 1)
        limits.check("cells", rows * widest, 2 * limits.PROGRAM_ENTRIES)
        return rows, widest

    def below(self, line: int, shape: tuple[int, int], **options: Any) -> Iterator[pd.DataFrame]:
        """The rows after this line that are not blank, in parts, indexed by line. Empty is NaN."""
        with self._open() as file, warnings.catch_warnings(action="ignore"):  # of mixed columns
            for _ in range(line):
                file.readline()
            for frame in pd.read_csv(
                file,
                sep=r"\s+" if self.separator == " " else self.separator,
                names=range(shape[1]),
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=["", "\t", "\N{NO-BREAK SPACE}"],
                chunksize=max(shape[0] // PARTS, CELLS_IN_A_PART // shape[1]) + 1,
                **options,
            ):
                frame.index += line + 1
                yield frame.copy().dropna(how="all")  # the copy joins the columns: far quicker

"""A text file or a worksheet as cells. Every table that users bring is read through this."""

import csv
import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd

from csreplica import limits

SEPARATORS = ";\t|,"
SHEETS = (".xlsx", ".xlsm")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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


def sheet_as_csv(path: Path, asked: str | None, usual: tuple[str, ...]) -> str:
    # The warnings are about styles, which we do not read.
    with warnings.catch_warnings(action="ignore"), pd.ExcelFile(path, engine="openpyxl") as file:
        sheets = file.book.worksheets
        filled = [s.title for s in sheets if any(v is not None for row in s.values for v in row)]
        sheet = file.book[choose(filled, asked, usual)]
        size = (sheet.max_row or 1) * (sheet.max_column or 1)
        limits.check("cells in the sheet (use .npy)", size, limits.SHEET_CELLS)
        frame = file.parse(sheet.title, header=None, dtype=object, keep_default_na=False)
    return str(frame.to_csv(header=False, index=False, na_rep="#ERROR", lineterminator="\n"))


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

    def below(self, line: int, **options: Any) -> pd.DataFrame:
        """The rows after this line that are not blank, indexed by line. An empty cell is NaN."""
        spaces = self.separator == " "
        widths = [len(t.split()) if spaces else t.count(self.separator) + 1 for t in self.lines()]
        widest = max(widths[line:], default=1)
        limits.check("cells", (len(widths) - line) * widest, 2 * limits.PROGRAM_ENTRIES)
        with self._open() as file, warnings.catch_warnings(action="ignore"):  # of mixed columns
            for _ in range(line):
                file.readline()
            frame = pd.read_csv(
                file,
                sep=r"\s+" if spaces else self.separator,
                names=range(widest),
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=["", "\t", "\N{NO-BREAK SPACE}"],
                **options,
            )
        frame.index += line + 1
        return frame.copy().dropna(how="all")  # the copy joins the columns, which is far quicker

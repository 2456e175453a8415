"""Each file format, read by its own library: binary ones as an array, the others as cells."""

import csv
import io
import math
import zipfile
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import scipy

from csreplica.model.problem import check_size

# Each non-blank line's number, and its cells.
Lines: TypeAlias = list[tuple[int, list[str]]]

MAX_TEXT_BYTES = 300_000_000
MAX_SHEET_CELLS = 20_000_000
BINARY = (".npy", ".npz", ".mat")
SHEETS = (".xlsx", ".xlsm")


def split_name(location: str) -> tuple[Path, str | None]:
    """`FILE:NAME` names an array or a sheet inside FILE."""
    file, _, name = location.rpartition(":")
    if Path(file).suffix.lower() in (*BINARY, *SHEETS) and not Path(location).exists():
        return Path(file), name
    return Path(location), None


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


def read_array(path: Path, asked: str | None, usual: tuple[str, ...]) -> Any:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        array = np.lib.format.open_memmap(path, mode="r")  # refuses pickles, and reads nothing yet
        check_size(array.shape)
        return array
    if suffix == ".mat":
        listed = {name: (shape, kind) for name, shape, kind in scipy.io.whosmat(path)}
        name = choose(list(listed), asked, usual)
        check_size(listed[name][0], 0 if listed[name][1] in ("sparse", "logical") else None)
        return scipy.io.loadmat(path, variable_names=[name], spmatrix=False)[name]
    with zipfile.ZipFile(path) as archive:
        check_size((max((item.file_size for item in archive.infolist()), default=0) // 8 - 100,))
    with np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays.files):
            return scipy.sparse.load_npz(path)
        return arrays[choose(arrays.files, asked, usual)]


def read_sheet(path: Path, asked: str | None, usual: tuple[str, ...]) -> Lines:
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        filled = [
            s.title for s in book.worksheets if any(v is not None for row in s.values for v in row)
        ]
        sheet = book[choose(filled, asked, usual)]
        if math.prod((sheet.max_row or 1, sheet.max_column or 1)) > MAX_SHEET_CELLS:
            raise ValueError(f"a sheet may have {MAX_SHEET_CELLS:,} cells at most; use .npy")
        sheet.reset_dimensions()  # some programs write them wrongly
        rows = [["" if value is None else str(value) for value in row] for row in sheet.values]
    finally:
        book.close()
    width = max(map(len, rows))
    return [(number, row + [""] * (width - len(row))) for number, row in enumerate(rows, 1)]


def read_text(path: Path) -> Lines:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(f"a text file may have {MAX_TEXT_BYTES:,} bytes at most; use .npy")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError("it is not UTF-8 text; save it as CSV UTF-8, .xlsx, .npy, .npz or .mat")
    # The data decide the separator, so a title or a header may hold any punctuation.
    data = [line.strip() for line in text.split("\n") if line.strip()[:1] not in ("", "#")]
    sample = data[len(data) // 2 :][:20]
    separator = next(
        (
            mark
            for mark in ";\t|,"
            if 2 * sum(mark in line for line in sample) >= max(1, len(sample))
        ),
        " ",
    )
    if separator == " ":
        text = text.replace("\t", " ")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = [(reader.line_num, row) for row in reader]
    if separator == " ":
        lines = [(number, [cell for cell in row if cell]) for number, row in lines]
    return lines

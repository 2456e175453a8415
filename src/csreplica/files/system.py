"""A matrix file and a measurements file, read and matched with each other."""

import csv
import math
import zipfile
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.files.arrays import ARRAYS, kind_of, read_array, split_name
from csreplica.files.cells import Cells
from csreplica.files.layout import (
    INDEX_TITLE,
    Table,
    could_be_keys,
    counts_up,
    separator_of_data,
    table_from,
)
from csreplica.files.numbers import number
from csreplica.matrices import Matrix, dense, is_whole
from csreplica.model.labels import row_order
from csreplica.model.problem import NOT_SUMS

MATRIX_NAMES, MEASUREMENT_NAMES = ("a", "matrix", "design"), ("y", "b", "measurements")
# What the libraries raise for a file that is damaged or of another kind.
UNREADABLE = (ValueError, EOFError, KeyError, IndexError, csv.Error, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class System:
    A: Matrix
    y: Array
    names: list[str] | None  # of A's columns, if the file gave them


def read_table(location: str, usual: tuple[str, ...], index: bool | None = None) -> Table:
    path, name = split_name(location)
    try:
        if (kind := kind_of(path)) in ARRAYS:
            array = read_array(path, kind, name, usual)
            values = array if scipy.sparse.issparse(array) else arguments.real_array("it", array)
            return Table(values, yes_no=array.dtype == bool)
        return table_from(Cells(path, separator_of_data, sheet=name, usual=usual), index)
    except OSError as error:
        raise ValueError(f"{location}: {error.strerror or error}") from None
    except (*UNREADABLE, scipy.io.matlab.MatReadError) as error:
        raise ValueError(f"{location}: {error}") from None


def as_labels(values: Array) -> list[str]:
    return [f"{value:.15g}" for value in values]


def has_index_title(table: Table) -> bool:
    return bool(table.header and INDEX_TITLE.fullmatch(table.header[0]))


def as_vector(table: Table, location: str, matrix: Table) -> tuple[Array, list[str] | None]:
    """The measurements as a row or a column, perhaps beside a numbering; and their labels."""
    if table.yes_no:
        raise ValueError(f"{location}: it holds TRUE and FALSE. {NOT_SUMS}")
    limits.check(
        f"measurements in {location}", math.prod(table.values.shape), limits.PROGRAM_ENTRIES
    )
    values = np.atleast_1d(dense(table.values))
    if values.squeeze().ndim <= 1:
        return values.ravel(), table.labels if len(values) == values.size else table.header
    if values.shape[1:] == (2,) and has_index_title(table):
        return values[:, 1], as_labels(values[:, 0])
    if table.from_cells and table.labels is None:
        rows = set(matrix.labels or (as_labels(matrix.values[:, 0]) if matrix.from_cells else []))
        for keys, y in (pair for pair in (values.T, values) if len(pair) == 2):
            # "1,5" is a key and a value only if something shows that it is not one and a half.
            shown = (
                table.header
                or (y != y.round()).any()
                or (keys.size > 2 and counts_up(np.sort(keys)) and not table.bare_commas)
                or (keys.size > 2 and set(as_labels(keys)) == rows)
            )
            if could_be_keys(keys) and shown and (keys.size > 2 or counts_up(keys)):
                return y, as_labels(keys)
    raise ValueError(
        f"{location}: the measurements must be one row or one column, got shape {values.shape}"
        + (". If its commas are decimal points, replace them" if values.shape[1] == 2 else "")
    )


def without_numbered_header(table: Table, y: Array, location: str, header: bool | None) -> Table:
    """Take off a first row that only numbers the columns. Ask when that is not clear."""
    values, top = table.values, table.values[0]
    if table.header is not None:
        return table
    if header is None:
        one_too_many = len(values) == y.size + 1 and top.size > 1
        from_pandas = top.size > 2 and counts_up(top) and top[0] == 0 == y[0]
        header = from_pandas or (
            one_too_many and could_be_keys(top[top.size > 3 :]) and (counts_up(top) or top.size > 3)
        )
        if not header and top.size > 2 and counts_up(top) and (top[0] == 0 or top.size > 3):
            raise ValueError(f"{location}: is its first row a header? Pass --header or --no-header")
    if not header:
        return table
    return replace(
        table, values=values[1:], header=as_labels(top), labels=table.labels and table.labels[1:]
    )


def stands_out(column: Array, rest: Array) -> bool:
    """Whether most of a column is neither 0 nor 1, beside a design of nothing else."""
    odd = np.count_nonzero((column != 0) & (column != 1))
    return bool(min(rest.shape) > 2 and 2 * odd > column.size and ((rest == 0) | (rest == 1)).all())


def may_number_rows(table: Table) -> bool:
    left, rest = table.values[:, 0], table.values[:, 1:]
    if has_index_title(table) or stands_out(left, rest) or (left.size > 2 and counts_up(left)):
        return True
    # Keys, but for a few that are repeated:
    are_keys = is_whole(left) and np.unique(left).size >= max(0.8 * left.size, 2)
    unlike_the_rest = are_keys and (
        not is_whole(rest) or (left.size > 2 and left.max() > rest.max())
    )
    return table.labels is None and unlike_the_rest


def without_numbered_index(
    table: Table, labels: list[str] | None, location: str, index: bool | None
) -> Table:
    """The same for a first column that only numbers the rows."""
    left, rest = table.values[:, 0], table.values[:, 1:]
    if index is None and rest.size:
        shared = set(map(number, labels or [])) == set(left.tolist()) and np.unique(left).size > 2
        if shared and table.labels is None:
            index = True
        elif may_number_rows(table):
            raise ValueError(
                f"{location}: does its first column number the rows? Pass --index or --no-index"
            )
    if index and (table.labels is None or may_number_rows(table)):
        table = Table(rest, table.header and table.header[1:], table.labels or as_labels(left))
    if (
        index is not False
        and table.values.size
        and stands_out(table.values[:, -1], table.values[:, :-1])
    ):
        raise ValueError(
            f"{location}: its last column is unlike the others, which hold only 0 and 1. "
            "Remove it, or pass --no-index if it is part of the matrix"
        )
    return table


def read_system(
    matrix: Any, measurements: Any, *, header: bool | None = None, index: bool | None = None
) -> System:
    """Read A and y. Whatever is unclear raises a ValueError that names the file and the place.

    Parameters
    ----------
    matrix, measurements
        Paths of .npy, .npz, .mat, .mtx, .xlsx or text files. ``FILE:NAME`` picks an array or a
        sheet.
    header, index
        Whether a first row or column of the matrix that holds only numbers is a numbering.
    """
    matrix, measurements = str(matrix), str(measurements)
    table = read_table(matrix, MATRIX_NAMES, index)
    of_y = read_table(measurements, MEASUREMENT_NAMES)
    y, labels = as_vector(of_y, measurements, table)
    if table.from_cells and y.size:
        table = without_numbered_header(table, y, matrix, header)
        table = without_numbered_index(table, labels, matrix, index)
        # pandas heads a column "0", as it heads the matrix's first.
        both_from_pandas = (
            of_y.from_cells and of_y.header is None and (table.header or [""])[0] == "0"
        )
        if both_from_pandas and y.size == len(table.values) + 1 and y[0] == 0:
            y = y[1:]
    shape = table.values.shape
    if len(shape) != 2 or shape[0] != y.size:
        hint = " (blank lines and headings are not counted)"
        if len(shape) == 2 and y.size == shape[0] + 1 and y[0] == 0:
            hint = ". If the first 0 is a header, give the column a name instead"
        elif shape[-1:] == (y.size,):
            hint = ". The matrix needs one row for each measurement: is it transposed?"
        raise ValueError(
            f"{matrix} has shape {shape}, but {measurements} has {y.size} values{hint}"
        )
    if labels and len(labels) == y.size:
        y = y[row_order(labels, table.labels, measurements)]
    return System(table.values, y, table.header)

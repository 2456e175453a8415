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
from csreplica.files.header import separator_of_data
from csreplica.files.layout import INDEX_TITLE, Table, table_from
from csreplica.files.numbers import could_be_keys, counts_up, number
from csreplica.matrices import Matrix, dense, is_whole
from csreplica.model.labels import row_order
from csreplica.model.problem import NOT_SUMS

SAMPLED_COLUMNS = 500
MATRIX_NAMES, MEASUREMENT_NAMES = ("a", "matrix", "design"), ("y", "b", "measurements")
# What the libraries raise for a file that is damaged or of another kind.
UNREADABLE = (
    ValueError,
    OverflowError,
    EOFError,
    KeyError,
    IndexError,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
)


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


def as_vector(table: Table, location: str, matrix: Table) -> tuple[Array, list[list[str]]]:
    """The measurements as a row or a column, perhaps beside a numbering; and their labels."""
    if table.yes_no:
        raise ValueError(f"{location}: it holds TRUE and FALSE. {NOT_SUMS}")
    size = math.prod(table.values.shape)
    limits.check(f"measurements in {location}", size, limits.PROGRAM_ENTRIES)
    values = np.atleast_1d(dense(table.values))
    if values.squeeze().ndim <= 1:
        in_a_row = [table.header] if table.header else []
        return values.ravel(), table.labels if len(values) == size else in_a_row
    if values.shape[1:] == (2,) and has_index_title(table):
        return values[:, 1], [*table.labels, table.first]
    if table.from_cells and not table.labels:
        rows = [set(labels) for labels in (*matrix.labels, matrix.first)]
        for keys, y in (pair for pair in (values.T, values) if len(pair) == 2):
            # "1,5" is a key and a value only if something shows that it is not one and a half.
            shown = (
                table.header
                or (y != y.round()).any()
                or (keys.size > 2 and counts_up(np.sort(keys)) and not table.bare_commas)
                or (keys.size > 2 and set(as_labels(keys)) in rows)
            )
            if could_be_keys(keys) and shown and (keys.size > 2 or counts_up(keys)):
                return y, [as_labels(keys)]
    hint = ". If a column holds labels, put it first under the heading 'pool'"
    if table.bare_commas and not table.header:
        hint += ". If its commas are decimal points, replace them"
    raise ValueError(
        f"{location}: the measurements must be one row or one column, got shape {values.shape}"
        + (hint if values.shape[1] == 2 else "")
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
    labels = [column[1:] for column in table.labels]
    return replace(
        table, values=values[1:], header=as_labels(top), labels=labels, first=table.first[1:]
    )


def stands_out(column: Array, rest: Array) -> bool:
    """Whether a column breaks the pattern of a design whose rows have one value each beside 0."""
    rest = rest[:, :SAMPLED_COLUMNS]
    if min(rest.shape) < 3 or not (value := rest.max(axis=1, keepdims=True)).any():
        return False
    odd = np.count_nonzero((column != 0) & (column != value[:, 0]) & (value[:, 0] != 0))
    return bool(odd >= max(2, column.size / 10) and ((rest == 0) | (rest == value)).all())


def may_number_rows(table: Table) -> bool:
    left, rest = table.values[:, 0], table.values[:, 1:]
    if has_index_title(table) or stands_out(left, rest) or (left.size > 2 and counts_up(left)):
        return True
    # Keys, but for a few that are repeated:
    are_keys = is_whole(left) and np.unique(left).size >= max(0.8 * left.size, 2)
    unlike_the_rest = are_keys and (
        not is_whole(rest) or (left.size > 2 and left.max() > rest.max())
    )
    return not table.labels and bool(unlike_the_rest)


def without_numbered_index(
    table: Table, labels: list[list[str]], location: str, index: bool | None
) -> Table:
    """The same for a first column that only numbers the rows."""
    left, rest = table.values[:, 0], table.values[:, 1:]
    if index is None and rest.size:
        keys = set(left.tolist())
        if not table.labels and len(keys) > 2 and any(set(map(number, c)) == keys for c in labels):
            index = True
        elif may_number_rows(table):
            raise ValueError(
                f"{location}: does its first column number the rows? Pass --index or --no-index"
            )
    if index and (not table.labels or may_number_rows(table)):
        table = Table(rest, table.header and table.header[1:], [*table.labels, table.first])
    if (
        index is not False
        and table.values.size
        and stands_out(table.values[:, -1], table.values[:, :-1])
    ):
        raise ValueError(
            f"{location}: its last column is unlike the others, which look like a design. "
            "Remove it, or pass --no-index if it is part of the matrix"
        )
    return table


def without_own_numbering(labels: list[list[str]], rows: list[list[str]]) -> list[list[str]]:
    """R and pandas number the lines that they write, which says nothing about the matrix's rows."""
    own, *others = labels
    numbers = np.array([number(label) for label in own], dtype=float)
    is_shared = any(set(own) == set(column) for column in rows)
    says_nothing = could_be_keys(numbers) if others else counts_up(numbers) and not is_shared
    return others if says_nothing else labels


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
    if of_y.own_numbering and len(of_y.values) == y.size:
        labels = without_own_numbering(labels, table.labels)
    if labels and len(labels[0]) == y.size:
        y = y[row_order(labels, table.labels, measurements)]
    return System(table.values, y, table.header)

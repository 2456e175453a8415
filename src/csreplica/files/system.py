"""A matrix file and a measurements file, read and matched with each other."""

import csv
import zipfile
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.files.arrays import BINARY, read_array, split_name
from csreplica.files.cells import Cells
from csreplica.files.numbers import Table, could_be_keys, counts_up, separator_of_data, table_from
from csreplica.matrices import Matrix, dense
from csreplica.model.problem import row_order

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
        if path.suffix.lower() in BINARY:
            array = read_array(path, name, usual)
            return Table(
                array if scipy.sparse.issparse(array) else arguments.real_array("it", array)
            )
        return table_from(Cells(path, separator_of_data, sheet=name, usual=usual), index)
    except NotImplementedError:
        raise ValueError(f"{location}: MATLAB 7.3 files cannot be read; save it with -v7") from None
    except OSError as error:
        raise ValueError(f"{location}: {error.strerror or error}") from None
    except (*UNREADABLE, scipy.io.matlab.MatReadError) as error:
        raise ValueError(f"{location}: {error}") from None


def as_labels(values: Array) -> list[str]:
    return [f"{value:.15g}" for value in values]


def as_vector(table: Table, location: str, matrix: Table) -> tuple[Array, list[str] | None]:
    """The measurements as a row or a column, perhaps beside a numbering; and their labels."""
    values = np.atleast_1d(dense(table.values))
    if values.squeeze().ndim <= 1:
        return values.ravel(), table.labels if len(values) == values.size else table.header
    if table.from_cells and table.labels is None:
        rows = set(matrix.labels or (as_labels(matrix.values[:, 0]) if matrix.from_cells else []))
        for keys, y in (pair for pair in (values.T, values) if len(pair) == 2):
            # "1,5" is a key and a value only if something shows that it is not one and a half.
            shown = (
                table.header
                or (y != y.round()).any()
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


def without_numbered_index(
    table: Table, labels: list[str] | None, location: str, index: bool | None
) -> Table:
    """The same for a first column that only numbers the rows."""
    left, rest = table.values[:, 0], table.values[:, 1:]
    if index is None and rest.size and left.size > 1 and could_be_keys(left):
        unlike_the_rest = (rest != rest.round()).any() or (
            left.size > 2 and left.max() > rest.max()
        )
        if table.labels is None and left.size > 2 and set(labels or []) == set(as_labels(left)):
            index = True
        elif (table.labels is None and unlike_the_rest) or (left.size > 2 and counts_up(left)):
            raise ValueError(
                f"{location}: does its first column number the rows? Pass --index or --no-index"
            )
    if not index or (table.labels is not None and not counts_up(left)):
        return table
    return Table(rest, table.header and table.header[1:], table.labels or as_labels(left))


def read_system(
    matrix: Any, measurements: Any, *, header: bool | None = None, index: bool | None = None
) -> System:
    """Read A and y. Whatever is unclear raises a ValueError that names the file and the place.

    Parameters
    ----------
    matrix, measurements
        Paths of .npy, .npz, .mat, .xlsx or text files. ``FILE:NAME`` picks an array or a sheet.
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
    if labels and table.labels and len(labels) == y.size:
        found, wanted = ([label.casefold() for label in side] for side in (labels, table.labels))
        y = y[row_order(found, wanted, measurements)]
    return System(table.values, y, table.header)

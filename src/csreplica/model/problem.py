"""The one check on a matrix and measurements that a user brings."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import scipy

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.matrices import Matrix, dense, is_sparse

NOT_SUMS = "Yes/no results and cycle thresholds are not sums, and cannot be decoded as such"


def row_order(labels: Sequence[Hashable], wanted: Sequence[Hashable], name: str) -> list[int]:
    """Where each wanted row is among `labels`. If they share no label, rows go by position."""
    if not set(labels) & set(wanted):  # one side may hold as text what the other holds as numbers
        labels, wanted = list(map(str, labels)), list(map(str, wanted))
    if list(labels) == list(wanted) or not set(labels) & set(wanted):
        return list(range(len(labels)))
    place = {label: position for position, label in enumerate(labels)}
    if len(place) < len(labels) or len(set(wanted)) < len(wanted):
        raise ValueError(f"{name}: a label is repeated, so the rows cannot be matched")
    if missing := [label for label in wanted if label not in place]:
        raise ValueError(f"{name}: it has no measurement for the matrix's row {missing[0]!r}")
    return [place[label] for label in wanted]


def in_row_order(A: Any, values: Any, name: str = "y") -> Any:
    """The values in the order of A's rows, if both are pandas objects with labels."""
    if not (hasattr(A, "loc") and hasattr(values, "loc")):
        return values
    if values.ndim == 2:
        values = values.iloc[:, 0] if values.shape[1] == 1 else values.squeeze(axis=0)
    unlabelled = any(list(side.index) == list(range(len(side))) for side in (A, values))
    if values.shape != (len(A),) or (unlabelled and set(A.index) != set(values.index)):
        return values
    return values.iloc[row_order(values.index, A.index, name)]


def checked_matrix(A: Any, name: str, most: int) -> Matrix:
    """A as sparse rows, or as an array. One of float32 or float64 is not copied."""
    if scipy.sparse.issparse(A):
        what = f"rows, columns or stored entries in a sparse {name}"
        limits.check(what, max(A.nnz, *A.shape), limits.SPARSE_ENTRIES)
        arguments.real_array(f"{name}'s stored entries", scipy.sparse.coo_array(A).data)
        A = scipy.sparse.csr_array(A, dtype=np.float64, copy=True)
        A.sum_duplicates()
        A.eliminate_zeros()
    else:
        limits.check(f"entries in {name}", math.prod(getattr(A, "shape", ())), most)
        is_float = type(A) is np.ndarray and A.ndim == 2 and A.dtype in (np.float32, np.float64)
        with np.errstate(all="ignore"):  # one quick pass finds a NaN, and the slow one names it
            if not (is_float and np.isfinite(np.vecdot(A, A)).all()):
                A = arguments.real_array(name, A)
    if A.ndim != 2 or 0 in A.shape:
        raise ValueError(f"{name} must be a matrix with at least one entry, got shape {A.shape}")
    return A


def checked_problem(
    A: Any,
    y: Any,
    name: str = "A",
    *,
    sparse: bool = False,
    single: bool = False,
    most: int = limits.MATRIX_ENTRIES,
) -> tuple[Matrix, Array]:
    """The matrix called `name`, and a flat y in the order of its rows.

    The matrix comes back as a float64 array of at most `most` entries, unless the caller can use
    a `sparse` one, or one in `single` precision, as it is.
    """
    matrix, given = checked_matrix(A, name, most), in_row_order(A, y)
    y = arguments.real_array("y", given)
    if isinstance(np.ravel(given)[:1].item() if y.size else None, bool | np.bool_):
        raise ValueError(f"y must hold numbers, got True and False. {NOT_SUMS}")
    rows = matrix.shape[0]
    if y.size != rows or y.squeeze().ndim > 1:
        raise ValueError(
            f"y must have one entry for each of {name}'s {rows} rows, got shape {y.shape}"
        )
    if not (sparse and is_sparse(matrix)):
        limits.check(f"entries in {name}", math.prod(matrix.shape), most)
        matrix = dense(matrix) if single else np.ascontiguousarray(dense(matrix), np.float64)
    return matrix, y.ravel()

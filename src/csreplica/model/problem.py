"""The one check on a matrix and measurements that a user brings."""

import math
from typing import Any

import numpy as np
import scipy

from csreplica import arguments, limits
from csreplica.arguments import Array
from csreplica.matrices import Matrix, dense, is_sparse
from csreplica.model.labels import in_row_order

NOT_SUMS = "Yes/no results and cycle thresholds are not sums, and cannot be decoded as such"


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

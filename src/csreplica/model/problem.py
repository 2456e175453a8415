"""Checks on the matrix and measurements that a user brings."""

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from csreplica import arguments
from csreplica.arguments import Array
from csreplica.matrices import Matrix, dense
from csreplica.model.labels import row_order

MAX_DENSE_ENTRIES = 100_000_000
MAX_SPARSE_ENTRIES = 10_000_000  # stored entries; rows and columns each have the same limit
SPARSE_BELOW = 0.05  # a dense array with a smaller share of non-zeros is treated as sparse


def check_size(shape: tuple[int, ...], stored: int | None = None) -> None:
    """Refuse a dense matrix, or a sparse one with `stored` entries, that is past the limit."""
    if stored is None and math.prod(shape) > MAX_DENSE_ENTRIES:
        raise ValueError(f"A must have at most {MAX_DENSE_ENTRIES:,} entries, got shape {shape}")
    if stored is not None and max(stored, *shape) > MAX_SPARSE_ENTRIES:
        raise ValueError(
            f"a sparse A must have at most {MAX_SPARSE_ENTRIES:,} rows, columns and stored "
            f"entries, got shape {shape} with {stored:,}"
        )


def checked_matrix(A: Any) -> Matrix:
    if scipy.sparse.issparse(A):
        check_size(A.shape, A.nnz)
        arguments.real_array("A's stored entries", scipy.sparse.coo_array(A).data)
        A = scipy.sparse.csr_array(A, dtype=np.float64, copy=True)
        A.sum_duplicates()
        A.eliminate_zeros()
    else:
        check_size(getattr(A, "shape", ()))
        A = np.asarray(arguments.real_array("A", A), order="C")
        if A.ndim == 2 and np.count_nonzero(A != 0) < SPARSE_BELOW * A.size:
            A = scipy.sparse.csr_array(A)
    if A.ndim != 2 or 0 in A.shape:
        raise ValueError(f"A must be a matrix with at least one entry, got shape {A.shape}")
    return A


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


def checked_data(A: Any, y: Any) -> tuple[Matrix, Array]:
    """A, dense or sparse as suits it, and y as a flat array."""
    matrix, y = checked_matrix(A), arguments.real_array("y", in_row_order(A, y))
    rows = matrix.shape[0]
    if y.size != rows or y.squeeze().ndim > 1:
        raise ValueError(f"y must have one entry for each of A's {rows} rows, got shape {y.shape}")
    return matrix, y.ravel()


def checked_system(A: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """The same, for methods that need a dense A."""
    matrix, y = checked_data(A, y)
    check_size(matrix.shape)
    return dense(matrix), y

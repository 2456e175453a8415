"""The few operations that differ between a dense matrix and a SciPy sparse one."""

from typing import Any, TypeAlias

import numpy as np
import scipy

from csreplica.arguments import Array, Indices

Matrix: TypeAlias = Any  # a float64 array, or a `scipy.sparse.csr_array`
EPSILON = float(np.finfo(np.float64).eps)
SMALL_WHOLE = 10_000


def is_sparse(A: Matrix) -> bool:
    return not isinstance(A, np.ndarray)


def dense(A: Matrix) -> Array:
    return np.asarray(A.toarray() if is_sparse(A) else A)


def stored(A: Matrix) -> Array:
    """The entries of an array, or those that a sparse matrix stores."""
    return np.asarray(A.data if is_sparse(A) else A)


def with_stored(A: Matrix, entries: Array) -> Matrix:
    if not is_sparse(A):
        return entries
    return scipy.sparse.csr_array((entries, A.indices, A.indptr), shape=A.shape)


def triplets(A: Matrix) -> tuple[Indices, Indices, Array]:
    """The row, the column and the value of each entry that is not zero."""
    if is_sparse(A):
        return np.arange(A.shape[0]).repeat(np.diff(A.indptr)), A.indices, A.data
    row, column = A.nonzero()
    return row, column, A[row, column]


def is_whole(A: Matrix) -> bool:
    entries = stored(A)
    return all((part == part.round()).all() for part in (entries[:1], entries))  # mostly ends early


def is_small_whole(A: Matrix) -> bool:
    """Whether the entries are whole numbers that no solver's tolerance can blur."""
    return is_whole(A) and bool(abs(stored(A)).max(initial=0) <= SMALL_WHOLE)


def row_ranges(A: Matrix) -> tuple[Array, Array]:
    """The least and the most that each row of A x can be on the unit box."""
    ones = np.ones(A.shape[1])
    least, most = (with_stored(A, side(stored(A), 0)) @ ones for side in (np.minimum, np.maximum))
    return least, most


def row_norms(A: Matrix) -> Array:
    if is_sparse(A):
        return np.asarray(np.sqrt(with_stored(A, A.data**2) @ np.ones(A.shape[1])))
    return np.asarray(np.sqrt(np.vecdot(A, A)))


def column_norms(A: Matrix) -> Array:
    return row_norms(A.T.tocsr() if is_sparse(A) else A.T)


def divide_rows(A: Matrix, divisor: Array) -> Matrix:
    if not is_sparse(A):
        return A / divisor[:, None]
    return with_stored(A, A.data / np.repeat(divisor, np.diff(A.indptr)))


def row_sizes(A: Matrix) -> Array:
    """Each row's norm, however large or small its entries; 1 for a row of zeros."""
    with np.errstate(over="ignore", under="ignore"):
        norm = row_norms(A)
    if not ((norm > 1e-100) & (norm < 1e100)).all():  # a zero row, or squares out of range
        largest = dense(abs(A).max(axis=1)).ravel()
        largest[largest == 0] = 1
        norm = largest * np.maximum(row_norms(divide_rows(A, largest)), 1)
    return norm


def unit_rows(A: Matrix) -> tuple[Matrix, Array]:
    """A with rows of norm 1, so that a tolerance means the same in each; and the divisors."""
    sizes = row_sizes(A)
    return divide_rows(A, sizes), sizes


def with_slack(A: Matrix, width: Array) -> Matrix:
    """A with one more column for each row whose `width` is not zero."""
    if not width.any():
        return A
    slack = scipy.sparse.diags_array(width).tocsr()[:, width != 0]
    if is_sparse(A):
        return scipy.sparse.hstack([A, slack], format="csr")
    return np.hstack([A, slack.toarray()])


def with_sum_row(A: Matrix) -> Matrix:
    ones = np.ones((1, A.shape[1]))
    return scipy.sparse.vstack([A, ones], format="csr") if is_sparse(A) else np.vstack([A, ones])


def smallest_entries(sizes: Matrix) -> Array:
    """The least non-zero entry in each row of a non-negative matrix; 1 where there is none."""
    if is_sparse(sizes):
        row, _, entry = triplets(sizes)
        least = np.full(sizes.shape[0], np.inf)
        np.minimum.at(least, row[entry > 0], entry[entry > 0])
    else:
        least = sizes.min(axis=1, where=sizes > 0, initial=np.inf)
    return np.where(least < np.inf, least, 1)

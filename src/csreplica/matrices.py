"""The few operations that differ between a dense matrix and a SciPy sparse one."""

from typing import Any, TypeAlias

import numpy as np
import scipy

from csreplica.arguments import Array

Matrix: TypeAlias = Any  # a float64 array, or a `scipy.sparse.csr_array`


def is_sparse(A: Matrix) -> bool:
    return not isinstance(A, np.ndarray)


def dense(A: Matrix) -> Array:
    return np.asarray(A.toarray() if is_sparse(A) else A)


def row_norms(A: Matrix) -> Array:
    return np.asarray(np.sqrt((A * A).sum(axis=1) if is_sparse(A) else np.vecdot(A, A)))


def divide_rows(A: Matrix, divisor: Array) -> Matrix:
    if not is_sparse(A):
        return A / divisor[:, None]
    data = A.data / np.repeat(divisor, np.diff(A.indptr))
    return scipy.sparse.csr_array((data, A.indices, A.indptr), shape=A.shape)


def unit_rows(A: Matrix) -> tuple[Matrix, Array]:
    """A with rows of norm 1, so that a tolerance means the same in each; and the divisors."""
    with np.errstate(over="ignore", under="ignore"):
        norm = row_norms(A)
    if not ((norm > 1e-100) & (norm < 1e100)).all():  # a zero row, or squares out of range
        largest = dense(abs(A).max(axis=1)).ravel()
        largest[largest == 0] = 1
        norm = largest * np.maximum(row_norms(divide_rows(A, largest)), 1)
    return divide_rows(A, norm), norm


def with_slack(A: Matrix, width: Array) -> Matrix:
    """A with one more column for each row whose `width` is not zero."""
    slack = scipy.sparse.diags_array(width).tocsr()[:, width != 0]
    if is_sparse(A):
        return scipy.sparse.hstack([A, slack], format="csr")
    return np.hstack([A, slack.toarray()])


def with_sum_row(A: Matrix) -> Matrix:
    ones = np.ones((1, A.shape[1]))
    return scipy.sparse.vstack([A, ones], format="csr") if is_sparse(A) else np.vstack([A, ones])


def smallest_entries(sizes: Matrix) -> Array:
    """The least non-zero entry in each row of a non-negative matrix; 1 where there is none."""
    if not is_sparse(sizes):
        return np.asarray(sizes.min(axis=1, where=sizes > 0, initial=1))
    least = np.ones(sizes.shape[0])
    np.minimum.at(least, sizes.nonzero()[0], sizes.data[sizes.data > 0])
    return least

"""Searching the rows of one sparse matrix by those of another, at a cost that does not grow with their number."""

import numpy as np
from scipy.sparse import csr_array

from linkdisc.runtime.arrays import Array, Mask, Rows, owners, ranges
from linkdisc.runtime.sparse import rows_of, strongest

BUCKETS = 1_000_003
"""Columns for hashed terms."""
RETRIEVED = 5
_LONGEST_POSTING = 200
_AT_ONCE = 1000


def weighted(matrix: csr_array, weights: Array) -> csr_array:
    """With each entry multiplied by its weight."""
    return csr_array(((matrix.data * weights).astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def dots(left: csr_array, one: Rows, right: csr_array, other: Rows) -> Array:
    """`left[one] · right[other]` for each pair. The rows of `left` are short."""
    sizes = np.diff(left.indptr)[one]
    at, pair = ranges(left.indptr[one], sizes), owners(sizes)
    values = right[other[pair], left.indices[at]] if len(at) else np.zeros(0)
    return np.bincount(pair, left.data[at] * values, len(one))


def nearest(queries: csr_array, matrix: csr_array, among: Mask) -> tuple[Rows, Rows]:
    """Pairs of a query and one of the `RETRIEVED` rows that fit it best."""
    rows = np.flatnonzero(among)
    postings = strongest(matrix[rows].T.tocsr(), _LONGEST_POSTING)
    starts = range(0, queries.shape[0], _AT_ONCE)
    found = [strongest(queries[start : start + _AT_ONCE] @ postings, RETRIEVED) for start in starts]
    query = np.concatenate([start + rows_of(best) for start, best in zip(starts, found, strict=True)])
    return query, rows[np.concatenate([best.indices for best in found])]

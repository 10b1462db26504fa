"""Sparse matrices: building, trimming and looking up."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from linkdisc.runtime.arrays import (
    Array,
    Floats,
    Ints,
    Rows,
    Table,
    best_first,
    bounds_of,
    changes,
    distinct,
    falling,
    find,
    numbered,
    owners,
    pair_key,
    pick,
    places_in_runs,
    row_dots,
    stable_order,
    unpair,
)

_UNIT = np.float32(1 / 65_000)


def from_rows(row: Ints, column: Ints, value: Array, shape: tuple[int, int]) -> csr_array:
    """Build a matrix from entries that are sorted by row, with none repeated."""
    bounds = bounds_of(np.bincount(row, minlength=shape[0]))
    index = np.int32 if bounds[-1] < 2**31 else np.int64
    return csr_array((value.astype(np.float32), column.astype(index), bounds.astype(index)), shape=shape)


def rows_of(matrix: csr_array) -> Rows:
    """Return the row of each stored entry."""
    return owners(np.diff(matrix.indptr))


def count_pairs(row: Ints, column: Ints, shape: tuple[int, int]) -> csr_array:
    """Count how often each pair of a row and a column occurs. A column of -1 is left out."""
    keys = np.sort(pair_key(row, column).compress(column >= 0))
    firsts = np.flatnonzero(changes(keys))
    return from_rows(*unpair(keys[firsts]), np.diff(firsts, append=len(keys)), shape)


def strongest(matrix: csr_array, count: int) -> csr_array:
    """Keep each row's `count` greatest positive entries, greatest first."""
    row = rows_of(matrix)
    order = best_first(row, matrix.data)
    kept = order.compress((places_in_runs(row) < count) & (matrix.data[order] > 0))
    return from_rows(row[kept], matrix.indices[kept], matrix.data[kept], matrix.shape)


def best_in_rows(matrix: csr_array, count: int) -> csr_array:
    """Keep each row's `count` greatest entries, of any sign. Ties go to the lower column.

    This is quicker than `strongest` for long rows.
    """
    sizes = np.diff(matrix.indptr)
    least = np.full(len(sizes), -np.inf, matrix.data.dtype)
    for long in np.flatnonzero(sizes > count).tolist():
        least[long] = np.partition(matrix.data[matrix.indptr[long] : matrix.indptr[long + 1]], -count)[-count]
    kept = np.flatnonzero(matrix.data >= least.repeat(sizes))
    row = np.searchsorted(matrix.indptr, kept, "right") - 1
    kept = kept[stable_order(row, falling(matrix.data[kept]), matrix.indices[kept])]
    wanted = places_in_runs(row) < count
    return from_rows(row[wanted], matrix.indices[kept[wanted]], matrix.data[kept[wanted]], matrix.shape)


def scale_rows(matrix: csr_array, power: int = 2) -> csr_array:
    """Scale each row to a length of 1, or with `power` 1, to a sum of 1. Empty rows stay empty."""
    row = rows_of(matrix)
    norm = np.bincount(row, matrix.data**power, matrix.shape[0]) ** (1 / power)
    data = (matrix.data / np.maximum(norm, 1e-12)[row]).astype(np.float32)
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def entries(matrix: csr_array, row: Ints, column: Ints) -> Floats:
    """Return `matrix[row, column]` for each pair."""
    matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
    return pick(matrix.data, find(pair_key(rows_of(matrix), matrix.indices), pair_key(row, column)))


@dataclass(frozen=True)
class DenseRows:
    """A dense copy, for quick look-ups, of a matrix with few rows and entries from 0 to 1. It omits empty columns."""

    column: Ints
    """For each of the matrix's columns, its place in `values`. The empty ones share the first."""
    values: Ints
    """The entries, in units of `_UNIT`."""

    @classmethod
    def of(cls, matrix: csr_array) -> "DenseRows":
        used = distinct(matrix.indices)
        column = np.zeros(matrix.shape[1], np.uint16 if len(used) < 2**16 else np.int32)
        column[used] = np.arange(1, len(used) + 1)
        values = np.zeros((matrix.shape[0], len(used) + 1), np.uint16)
        values[rows_of(matrix), column[matrix.indices]] = matrix.data / _UNIT + 0.5
        return cls(column, values)


@dataclass(frozen=True)
class Profiles(Table):
    """The strongest few entries of each row of a matrix, so that a product with any row has a bounded cost."""

    columns: Ints
    weights: Floats
    """Both of shape (rows, width), padded with weights of 0."""

    @classmethod
    def of(cls, matrix: csr_array, width: int) -> "Profiles":
        top = strongest(matrix, width)
        row = rows_of(top)
        columns, weights = np.zeros((matrix.shape[0], width), np.int32), np.zeros((matrix.shape[0], width), np.float32)
        place = places_in_runs(row)
        columns[row, place], weights[row, place] = top.indices, top.data
        return cls(columns, weights)

    def dot(self, rows: Rows, queries: DenseRows, query: Rows) -> Floats:
        """Return the dot product of each profile in `rows` with the row of `queries` that `query` gives for it."""
        known, row = numbered(rows)
        places = queries.column.take(self.columns.take(known, 0)).astype(np.int64).take(row, 0)
        places += (query * queries.values.shape[1])[:, None]
        return row_dots(queries.values.take(places), self.weights.take(rows, 0)) * _UNIT

    def matrix(self, width: int) -> csr_array:
        """Return the profiles as the rows of a sparse matrix with `width` columns."""
        row, place = np.nonzero(self.weights)
        return from_rows(row, self.columns[row, place], self.weights[row, place], (len(self), width))

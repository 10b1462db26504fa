"""BM25 with every document's weights computed ahead, so that a batch of queries is one sparse product."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from linkdisc.runtime.arrays import Array
from linkdisc.runtime.shards import split
from linkdisc.runtime.sparse import rows_of

K1 = 1.5
B = 0.75
_POSTINGS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Bm25:
    weights: csr_array
    """A row for each term, and a column for each document."""

    @classmethod
    def of(cls, counts: csr_array, idf: Array) -> "Bm25":
        """Robertson's term weights, with whichever inverse document frequency is given."""
        lengths = counts.sum(axis=1)
        damping = K1 * (1 - B + B * lengths / max(lengths.mean(), 1e-9))
        data = idf[counts.indices] * counts.data * (K1 + 1) / (counts.data + damping[rows_of(counts)])
        return cls(csr_array((data.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape).T.tocsr())

    def scores(self, queries: csr_array) -> Iterator[csr_array]:
        """The queries' scores for all documents, a bounded block of rows at a time."""
        postings = np.bincount(rows_of(queries), np.diff(self.weights.indptr)[queries.indices], queries.shape[0])
        for rows in split(np.arange(queries.shape[0]), postings.astype(np.int64) + 1, _POSTINGS_AT_ONCE):
            yield queries[rows] @ self.weights

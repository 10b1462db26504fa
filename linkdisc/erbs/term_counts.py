"""Every document's terms, which full-text search needs and the index does not keep."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from linkdisc.collection.collection import Batch, Collection
from linkdisc.index.terms import idf_of
from linkdisc.runtime.arrays import DocIds, Floats, Keys, Mask, Rows, distinct, find, pick
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import count_pairs, scale_rows
from linkdisc.text.lexicon import Shape


def _count_shard(documents: DocIds, collection: Collection, terms: Keys) -> tuple[csr_array, Rows]:
    batch = collection.batch(documents)
    term = find(terms, batch.terms[0])[batch.terms[1]]
    return count_pairs(batch.owner, term, (len(documents), len(terms))), distinct(
        term[batch.words.shape & Shape.STOP == 0]
    )


@dataclass(frozen=True)
class TermCounts:
    terms: Keys
    counts: csr_array
    """Of shape (documents, terms)."""
    is_content: Mask
    """Whether some spelling of the term is no stop word."""

    @classmethod
    def of(cls, collection: Collection, runner: Runner) -> "TermCounts":
        terms = distinct(collection.entries.stem)
        parts, is_content = [], np.zeros(len(terms), bool)
        for part, content in runner.map(_count_shard, collection.shards(), collection, terms, label="Indexing"):
            parts.append(part)
            is_content[content] = True
        return cls(terms, vstack(parts, format="csr"), is_content)

    @property
    def size(self) -> int:
        return self.counts.shape[0]

    @cached_property
    def frequency(self) -> Rows:
        return np.bincount(self.counts.indices, minlength=len(self.terms))

    @cached_property
    def idf(self) -> Floats:
        return idf_of(self.frequency, self.size)

    def terms_of(self, batch: Batch) -> Rows:
        """Each token's term, or -1 for one that no document of the collection holds."""
        term = find(self.terms, batch.words.stem)
        return np.where(pick(self.frequency, term) > 0, term, -1)

    def weigh(self, counts: csr_array) -> csr_array:
        """Unit tf.idf vectors, without stop words."""
        data = (1 + np.log(counts.data)) * self.idf[counts.indices] * self.is_content[counts.indices]
        return scale_rows(csr_array((data, counts.indices, counts.indptr), shape=counts.shape))

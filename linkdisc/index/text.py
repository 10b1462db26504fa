"""Text knowledge: which stems each document holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from linkdisc.collection.collection import Batch, Collection
from linkdisc.runtime.arrays import Array, changes, distinct, find, pair_key, pick, unpair
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import from_rows, scale_rows
from linkdisc.text.lexicon import Shape


def count_terms(owner: Array, term: Array, shape: tuple[int, int]) -> csr_array:
    """How often each owner holds each term. A term of -1 is unknown, and is left out."""
    keys = np.sort(pair_key(owner, term)[term >= 0])
    firsts = np.flatnonzero(changes(keys))
    return from_rows(*unpair(keys[firsts]), np.diff(firsts, append=len(keys)), shape)


def _count_shard(documents: Array, collection: Collection, term_of_form: Array, terms: int) -> tuple[csr_array, Array]:
    batch = collection.batch(documents)
    term = term_of_form[batch.words.tokens.form]
    return count_terms(batch.owner, term, (len(documents), terms)), distinct(term[batch.words.shape & Shape.STOP == 0])


@dataclass(frozen=True)
class TextIndex:
    terms: Array
    """Sorted stem keys."""
    counts: csr_array
    frequency: Array
    """The number of documents that hold each term."""
    is_content: Array
    """Whether some spelling of the term is no stop word."""

    @classmethod
    def of(cls, collection: Collection, runner: Runner) -> "TextIndex":
        terms = distinct(collection.lexicon.stem)
        term_of_form = find(terms, collection.lexicon.stem)
        parts, is_content = [], np.zeros(len(terms), bool)
        for part, content in runner.map(
            _count_shard, collection.shards(), collection, term_of_form, len(terms), label="Indexing"
        ):
            parts.append(part)
            is_content[content] = True
        counts = vstack(parts, format="csr")
        return cls(terms, counts, np.bincount(counts.indices, minlength=len(terms)).astype(np.int32), is_content)

    @property
    def size(self) -> int:
        return self.counts.shape[0]

    def idf_of(self, frequency: Array) -> Array:
        """Lucene's inverse document frequency, which stays positive in a tiny collection."""
        return np.log1p((self.size - frequency + 0.5) / (frequency + 0.5)).astype(np.float32)

    @cached_property
    def idf(self) -> Array:
        return self.idf_of(self.frequency)

    def frequency_of(self, term: Array) -> Array:
        return pick(self.frequency, term)

    def terms_of(self, batch: Batch) -> Array:
        """Each token's term, or -1 for one that no document of the collection holds."""
        term = find(self.terms, batch.words.stem)
        return np.where(self.frequency_of(term) > 0, term, -1)

    def weigh(self, counts: csr_array) -> csr_array:
        """Unit tf.idf vectors, without stop words."""
        data = (1 + np.log(counts.data)) * self.idf[counts.indices] * self.is_content[counts.indices]
        return scale_rows(csr_array((data, counts.indices, counts.indptr), shape=counts.shape))

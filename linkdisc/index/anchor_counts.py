"""The counts behind equations 1 to 3 of Erbs, Zesch and Gurevych (2011)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.links import anchors_of
from linkdisc.index.text import count_terms
from linkdisc.runtime.arrays import Array, changes, distinct, find, group_max, pair_key, pick, unpair
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import rows_of
from linkdisc.text.phrases import PhraseTable


def _phrases_in(documents: Array, collection: Collection, table: PhraseTable) -> Array:
    batch = collection.batch(documents)
    matches = table.match(batch.words)
    return unpair(distinct(pair_key(batch.owner[matches.first], matches.phrase)))[1]


def document_frequency(collection: Collection, table: PhraseTable, documents: Array | None, runner: Runner) -> Array:
    """For each phrase, how many of the documents hold it."""
    counts = np.zeros(len(table), np.int64)
    for phrases in runner.map(_phrases_in, collection.shards(documents) if len(table) else [], collection, table):
        np.add.at(counts, phrases, 1)
    return counts


@dataclass(frozen=True)
class AnchorCounts:
    table: PhraseTable
    links: csr_array
    """l(p, d): for each phrase and target, the documents that make that link."""
    linked: Array
    strongest: Array
    """The sum and the greatest of l(p, d) over d."""
    documents: Array
    """|D_p|: the documents that hold the phrase."""

    @classmethod
    def of(cls, collection: Collection, links: Links, documents: Array | None, runner: Runner) -> "AnchorCounts":
        anchors, prefixes = anchors_of(collection, links, runner)
        table = PhraseTable.of(anchors.key, prefixes)
        anchors = anchors[np.lexsort((anchors.source, anchors.target, anchors.key))]
        anchors = anchors[changes(anchors.key, anchors.target, anchors.source)]
        counts = count_terms(find(table.keys, anchors.key), anchors.target, (len(table), len(collection.corpus)))
        strongest = group_max(rows_of(counts), counts.data, len(table))
        holders = np.maximum(document_frequency(collection, table, documents, runner), strongest)
        return cls(table, counts, counts.sum(axis=1), strongest, holders)

    def redirected(self, target: Array, size: int) -> "AnchorCounts":
        """For use in another collection, in which each target has this number, or -1."""
        there = target[self.links.indices]
        entries = self.links.data[there >= 0], (rows_of(self.links)[there >= 0], there[there >= 0])
        return replace(self, links=csr_array(entries, shape=(len(self.table), size)))

    def anchor_probability(self, keys: Array) -> Array:
        """Equation 1."""
        return pick(self.linked / self.documents, find(self.table.keys, keys))

    def anchor_strength(self, keys: Array) -> Array:
        """Equation 2."""
        return pick(self.strongest / self.documents, find(self.table.keys, keys))

    def target_strength(self, keys: Array) -> csr_array:
        """Equation 3: a row for each phrase, and a column for each target."""
        place = find(self.table.keys, keys)
        known = np.flatnonzero(place >= 0)
        chooser = csr_array((1 / self.linked[place[known]], (known, place[known])), shape=(len(keys), len(self.table)))
        return chooser @ self.links

"""The counts behind equations 1 to 3 of Erbs, Zesch and Gurevych (2011)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.link_counts import anchors_in
from linkdisc.runtime.arrays import Array, distinct, find, group_max, mix, pair_key, pick, unpair
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import count_pairs, rows_of
from linkdisc.text.phrases import Phrases, PhraseTable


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


def _anchors(documents: Array, collection: Collection, links: Links) -> tuple[PhraseTable, Array, Array]:
    """The documents' anchors, and the phrase and the target of each link, once for a document."""
    batch = collection.batch(documents)
    anchors = anchors_in(batch, links)
    keys = batch.words.keys(anchors)
    once = np.unique(mix(keys, pair_key(anchors.owner, anchors.target)), return_index=True)[1]
    return Phrases.of(batch.words, anchors).table(), keys[once], anchors.target[once]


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
        parts = runner.map(_anchors, collection.shards(distinct(links.source)), collection, links)
        tables, keys, targets = zip(*parts, strict=True)
        table = PhraseTable.union(tables)
        counts = count_pairs(
            find(table.keys, np.concatenate(keys)), np.concatenate(targets), (len(table), len(collection.corpus))
        )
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

"""The index: all that the linker reads, for one collection and one set of links.

Every count is a sum over documents. So an update subtracts what the changed documents gave and adds what they give now,
and the counts are then those of a fresh build. Only the topics of the unchanged documents stay as they were fitted.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.graph import Graph
from linkdisc.index.link_counts import LinkTally, distinct_senses
from linkdisc.index.stats import Contribution, CorpusStats
from linkdisc.index.usage import FIRST_HABIT, HABITS, LINKABLE, Usage, usage_everywhere, usage_in
from linkdisc.runtime.arrays import DocIds, Floats, Keys, Mask, mix, pick
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.spool import TableSpool, on_disk
from linkdisc.runtime.tables import Counts, Posting, Postings, RunningTally, Tally
from linkdisc.text.phrases import Phrases, PhraseTable, Spans, Words

_MOST_CHANGED = 0.05
"""The share of the documents above which building anew is better than updating."""


def _link_tally(documents: DocIds, collection: Collection, links: Links, stats: CorpusStats) -> LinkTally:
    return LinkTally.of(collection.batch(documents), links, collection.corpus.keys, stats.pages.folder)


def _usage(documents: DocIds, collection: Collection, table: PhraseTable, graph: Graph) -> Usage:
    return usage_in(collection.batch(documents), table, graph.has_links)


def _usable(links: Links, collection: Collection) -> Links:
    """Drafts teach nothing, and nor does a link to a page that is no target."""
    is_usable = (links.source < collection.size) & collection.is_target[links.target]
    return links if is_usable.all() else links[is_usable]


def _fingerprints(collection: Collection, links: Links) -> Keys:
    """A key for each document that changes with its text, its names or the targets of its links."""
    corpus, size = collection.corpus, collection.size
    running = np.zeros(len(links) + 1, np.uint64)
    np.cumsum(corpus.keys[links.target], out=running[1:])
    targets = np.diff(running[np.searchsorted(links.source, np.arange(size + 1, dtype=links.source.dtype))])
    text = np.asarray(corpus.digests[:size]).view(np.uint64)[::4]
    return mix(mix(text, corpus.lengths[:size]), corpus.namings[:size] + targets)


@dataclass(frozen=True)
class Index:
    collection: Collection
    links: Links
    """The links that it has learned from."""
    fingerprints: Keys
    stats: CorpusStats
    graph: Graph
    phrases: tuple[PhraseTable, PhraseTable]
    """Every name and anchor: the segment, and those that came since."""
    usage: Counts
    spellings: Counts
    """As in `Usage`."""
    link_counts: Counts
    """By `View`."""
    link_senses: Postings[Posting]
    """The pages to which each phrase has led."""
    updates: int = 0

    @classmethod
    def build(cls, collection: Collection, links: Links, runner: Runner, stats: CorpusStats | None = None) -> "Index":
        """Experiments that try many sets of links on one text pass its `stats`, to build them once."""
        stats, links = stats or CorpusStats.build(collection, runner), _usable(links, collection)
        graph = Graph.of(links, collection.size)
        shards = collection.shards(np.flatnonzero(graph.has_links))
        counts, senses, anchors = RunningTally(), TableSpool(), []
        for tally in runner.map(_link_tally, shards, collection, links, stats):
            counts.add(tally.counts)
            senses.add(tally.senses)
            anchors.append(tally.phrases.table())
        table = PhraseTable.union([stats.phrases, *anchors]).on_disk()
        del anchors

        tables = runner.beside(
            lambda: (Counts.of(counts.total()), Postings.of(distinct_senses(senses.joined(Posting))))
        )
        usage, spellings = np.zeros((len(table), FIRST_HABIT + len(HABITS)), np.int32), RunningTally()
        for part in runner.map(_usage, collection.shards(), collection, table, graph, label="Counting phrases"):
            usage[np.searchsorted(table.keys, part.phrases.keys)] += part.phrases.counts
            spellings.add(part.spellings)
        counted = Counts.of(Tally(table.keys, on_disk(usage))), Counts.of(spellings.total())
        phrases = table, PhraseTable.of(table.keys[:0], table.keys[:0])
        return cls(collection, links, _fingerprints(collection, links), stats, graph, phrases, *counted, *tables())

    def updated(self, collection: Collection, links: Links) -> "Index | None":
        """The index of a later state, at a cost that follows the documents that differ; `None` if they are many."""
        before, links = self.collection, _usable(links, collection)
        if (collection.language, collection.dialect) != (before.language, before.dialect):
            return None
        fingerprints, origin = _fingerprints(collection, links), before.corpus.find(collection.corpus.keys)
        origin = np.where(origin < before.size, origin, -1)[: collection.size]
        origin[pick(self.fingerprints, origin) != fingerprints] = -1
        is_kept = np.zeros(before.size, bool)
        is_kept[origin[origin >= 0]] = True
        index = replace(self, collection=collection, links=links, fingerprints=fingerprints)
        if is_kept.all() and len(origin) == before.size:
            return index
        changed = max((origin < 0).sum(), (~is_kept).sum())
        if changed > _MOST_CHANGED * before.size + 20:
            return None

        old, new = before.batch(np.flatnonzero(~is_kept)), collection.batch(np.flatnonzero(origin < 0))
        come, graph = Contribution.of(new, collection), Graph.of(links, collection.size)
        stats = self.stats.updated(Contribution.of(old, before), come, new, origin)
        unlinked = LinkTally.of(old, self.links, before.corpus.keys, self.stats.pages.folder)
        linked = LinkTally.of(new, links, collection.corpus.keys, stats.pages.folder)

        tables = [table for table in self.phrases if len(table)]
        usage = [-usage_in(old, table, self.graph.has_links) for table in tables]
        usage += [usage_in(new, table, graph.has_links) for table in tables]
        phrases = Phrases.join([come.phrases, linked.phrases])
        unknown = phrases[~(self.phrases[0].holds(phrases.key) | self.phrases[1].holds(phrases.key))].table()
        if len(unknown):
            usage.append(usage_everywhere(unknown, collection, graph.has_links))
        known_senses = self.link_senses.get(linked.senses.key)[1]
        is_new = ~np.isin(mix(linked.senses.key, linked.senses.page), mix(known_senses.key, known_senses.page))
        return replace(
            index,
            updates=self.updates + 1,
            stats=stats,
            graph=graph,
            phrases=(self.phrases[0], PhraseTable.union([self.phrases[1], unknown])),
            usage=self.usage.plus(*(part.phrases for part in usage)),
            spellings=self.spellings.plus(*(part.spellings for part in usage)),
            link_counts=self.link_counts.plus(-unlinked.counts, linked.counts),
            link_senses=self.link_senses.replaced(fingerprints[:0], linked.senses[is_new]),
        )

    @property
    def size(self) -> int:
        return self.collection.size

    def match(self, words: Words) -> tuple[Spans, Keys]:
        """Every occurrence of a name or an anchor, and its key."""
        found = [(table, table.match(words)) for table in self.phrases[: 1 + bool(self.phrases[1])]]
        spans = Spans.join([Spans(matches.first, matches.last) for _, matches in found])
        return spans, np.concatenate([table.keys[matches.phrase] for table, matches in found])

    @cached_property
    def named_by(self) -> Floats:
        """Of shape (documents, 2): about how many other documents mention each page's names, and how many of those have
        links. A name that several pages share counts for each in part."""
        names = np.asarray(self.stats.pages.names)
        page, place = np.nonzero(names)
        keys = names[page, place]
        counts = self.usage[keys][:, : LINKABLE + 1] / np.maximum(self.stats.offers[keys][:, 1:], 1)
        sums = np.column_stack([np.bincount(page, column, self.size) for column in counts.T])
        return np.maximum(sums - [1, 0.5], 0).astype(np.float32)

    @cached_property
    def link_rate(self) -> float:
        """Links for each mention of a page's name, in the documents that have links."""
        is_anchored: Mask = self.links.last > self.links.first
        pairs = len(self.graph.pairs) * is_anchored.sum() / max(len(is_anchored), 1)
        return float(pairs / (self.named_by[self.collection.is_target, 1].sum() + 10))

    @cached_property
    def linked_in_folder(self) -> Floats:
        """How many documents of each one's folder have links."""
        return np.bincount(self.stats.folder, self.graph.has_links).astype(np.float32)[self.stats.folder]

    @cached_property
    def typical_length(self) -> float:
        """The mean logarithm of the documents' lengths."""
        return float(np.log1p(self.collection.corpus.lengths[: self.size]).mean())

    @property
    def is_fresh(self) -> bool:
        """Whether nothing has changed since it was built."""
        return self.updates == 0

    @property
    def drift(self) -> float:
        """The share of the terms, or of the links, that differ from when it was built."""
        return max(self.stats.terms.changed_share, self.link_counts.changed_share)

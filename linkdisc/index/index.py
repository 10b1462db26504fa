"""The index: all that the linker reads, for one collection and one set of links.

Every count is a sum over documents. So an update subtracts what the changed documents gave and adds what they give now,
and the counts are then those of a fresh build. Only the topics of the unchanged documents stay as they were fitted.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.graph import Graph
from linkdisc.index.link_counts import LinkTally, distinct_senses
from linkdisc.index.name_stats import NameStats
from linkdisc.index.stats import Contribution, CorpusStats
from linkdisc.index.usage import CONTEXT_FLAGS, FIRST_FLAG, Usage, usage_everywhere, usage_in
from linkdisc.runtime.arrays import DocIds, Floats, Keys, mix, numbered, pick
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import Profiles
from linkdisc.runtime.spool import TableSpool, on_disk, spooled
from linkdisc.runtime.tables import Counts, Posting, Postings, RunningTally, Tally
from linkdisc.text.phrases import Phrases, PhraseTable, Spans, Words

_MOST_CHANGED = 0.05
"""The share of the documents above which building anew is better than updating."""


def _link_tally(documents: DocIds, collection: Collection, links: Links, stats: CorpusStats) -> LinkTally:
    return LinkTally.of(collection.batch(documents), links, collection.corpus.keys, stats.pages.folder)


def _usage(documents: DocIds, collection: Collection, table: PhraseTable, graph: Graph) -> Usage:
    return usage_in(collection.batch(documents), table, graph.has_links)


def _usable(links: Links, collection: Collection) -> Links:
    """Drop the links that are no evidence: those in drafts, and those to pages that are not targets."""
    is_usable = (links.source < collection.size) & collection.is_target[links.target]
    return links if is_usable.all() else links[is_usable]


def _fingerprints(collection: Collection, links: Links) -> Keys:
    """Return a key for each document that changes with its text, its names or the targets of its links."""
    corpus, size = collection.corpus, collection.size
    running = np.zeros(len(links) + 1, np.uint64)
    np.cumsum(corpus.keys[links.target], out=running[1:])
    targets = np.diff(running[np.searchsorted(links.source, np.arange(size + 1, dtype=links.source.dtype))])
    text = np.asarray(corpus.digests[:size]).view(np.uint64)[::4]
    return mix(
        mix(text, corpus.lengths[:size] + (collection.languages.locale[:size] << 40)), corpus.namings[:size] + targets
    )


@dataclass(frozen=True)
class Index:
    """The names, term statistics and link counts of a collection."""

    collection: Collection
    links: Links
    """The links from which the link counts were made."""
    fingerprints: Keys
    """A key for each document, by which `updated` tells whether it has changed."""
    stats: CorpusStats
    graph: Graph
    phrases: tuple[PhraseTable, PhraseTable]
    """Every name and anchor, in two tables: those known at the build, and those added since."""
    usage: Counts
    """For each phrase, the counts of `Usage.phrases`."""
    spellings: Counts
    """For each exact spelling of a phrase, the count of `Usage.spellings`."""
    link_counts: Counts
    """For each `View` key, the number of documents that make such a link."""
    link_senses: Postings[Posting]
    """For each phrase, the pages that it has been an anchor for."""
    built_name_stats: NameStats
    built_profiles: Profiles
    """`name_stats` and `link_profiles` for every page, computed by `build`. They are not used after an update."""
    link_rate: float
    """The number of links per mention of a page's name, in the documents that have links. Only `build` sets it."""
    updates: int = 0

    @classmethod
    def build(cls, collection: Collection, links: Links, runner: Runner, stats: CorpusStats | None = None) -> "Index":
        """Index a collection with these links. Pass `stats` to reuse them across several sets of links."""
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

        link_tables = runner.beside(
            lambda: (Counts.of(counts.total()), Postings.of(distinct_senses(senses.joined(Posting))))
        )
        usage, spellings = np.zeros((len(table), FIRST_FLAG + len(CONTEXT_FLAGS)), np.int32), RunningTally()
        for part in runner.map(_usage, collection.shards(), collection, table, graph, label="Counting phrases"):
            usage[np.searchsorted(table.keys, part.phrases.keys)] += part.phrases.counts
            spellings.add(part.spellings)
        counted = Counts.of(Tally(table.keys, on_disk(usage)))
        phrases = table, PhraseTable.of(table.keys[:0], table.keys[:0])
        name_stats = spooled(NameStats, (NameStats.of(shard, stats, counted) for shard in collection.shards()))
        anchored = len(graph.pairs) * np.count_nonzero(links.last > links.first) / max(len(links), 1)
        rate = float(anchored / (name_stats.named_by_linkers[collection.is_target].sum() + 10))
        link_counts, link_senses = link_tables()
        return cls(
            collection=collection,
            links=links,
            fingerprints=_fingerprints(collection, links),
            stats=stats,
            graph=graph,
            phrases=phrases,
            usage=counted,
            spellings=Counts.of(spellings.total()),
            link_counts=link_counts,
            link_senses=link_senses,
            built_name_stats=name_stats,
            built_profiles=spooled(Profiles, map(graph.profiles, collection.shards())),
            link_rate=rate,
        )

    def updated(self, collection: Collection, links: Links) -> "Index | None":
        """Return the index of a later state by recounting only the changed documents, or `None` if they are many."""
        before, links = self.collection, _usable(links, collection)
        if (collection.languages.locales, collection.dialect) != (before.languages.locales, before.dialect):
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
        added, graph = Contribution.of(new, collection), Graph.of(links, collection.size)
        stats = self.stats.updated(Contribution.of(old, before), added, new, origin)
        unlinked = LinkTally.of(old, self.links, before.corpus.keys, self.stats.pages.folder)
        linked = LinkTally.of(new, links, collection.corpus.keys, stats.pages.folder)

        tables = [table for table in self.phrases if len(table)]
        usage = [-usage_in(old, table, self.graph.has_links) for table in tables]
        usage += [usage_in(new, table, graph.has_links) for table in tables]
        phrases = Phrases.join([added.phrases, linked.phrases])
        unknown = phrases[~(self.phrases[0].holds(phrases.key) | self.phrases[1].holds(phrases.key))]
        if len(unknown):
            usage.append(usage_everywhere(unknown, collection, stats.terms, graph.has_links))
        known_senses = self.link_senses.get(linked.senses.key)[1]
        is_new = ~np.isin(mix(linked.senses.key, linked.senses.page), mix(known_senses.key, known_senses.page))
        return replace(
            index,
            updates=self.updates + 1,
            stats=stats,
            graph=graph,
            phrases=(self.phrases[0], PhraseTable.union([self.phrases[1], unknown.table()])),
            usage=self.usage.plus(*(part.phrases for part in usage)),
            spellings=self.spellings.plus(*(part.spellings for part in usage)),
            link_counts=self.link_counts.plus(-unlinked.counts, linked.counts),
            link_senses=self.link_senses.replaced(fingerprints[:0], linked.senses[is_new]),
        )

    @property
    def size(self) -> int:
        return self.collection.size

    def match(self, words: Words) -> tuple[Spans, Keys]:
        """Find every occurrence of a name or an anchor. Return the spans and their phrase keys."""
        found = [(table, table.match(words)) for table in self.phrases[: 1 + bool(self.phrases[1])]]
        spans = Spans.join([Spans(matches.first, matches.last) for _, matches in found])
        return spans, np.concatenate([table.keys[matches.phrase] for table, matches in found])

    def name_stats(self, pages: DocIds) -> NameStats:
        """Return the statistics of these pages' names. The row for a page of -1 is meaningless."""
        if self.is_fresh:
            return self.built_name_stats[pages % self.size]
        known, place = numbered(pages % self.size)
        return NameStats.of(known, self.stats, self.usage)[place]

    def link_profiles(self, pages: DocIds) -> Profiles:
        """Return the least linked few targets of each of these pages, weighted by idf."""
        return self.built_profiles[pages] if self.is_fresh else self.graph.profiles(pages)

    @cached_property
    def linked_in_folder(self) -> Floats:
        """For each document, the number of documents in its folder that have links."""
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

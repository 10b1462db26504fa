"""The index: all that the linker reads, for one collection and one set of links.

Every count is a sum over documents. So an update subtracts what the changed documents gave and adds what they give now,
and the counts are then those of a fresh build. Only the topics of the unchanged documents stay as they were fitted.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.graph import Graph
from linkdisc.index.link_counts import LinkTally, distinct_senses
from linkdisc.index.naming import Naming
from linkdisc.index.stats import Contribution, CorpusStats
from linkdisc.index.usage import FIRST_HABIT, HABITS, Usage, usage_everywhere, usage_in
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
    return mix(
        mix(text, corpus.lengths[:size] + (collection.languages.locale[:size] << 40)), corpus.namings[:size] + targets
    )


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
    built_naming: Naming
    built_profiles: Profiles
    """Those of all pages, which serve until the first update."""
    link_rate: float
    """Links for each mention of a page's name, in the documents that have links, when it was built."""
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
        counted = Counts.of(Tally(table.keys, on_disk(usage)))
        phrases = table, PhraseTable.of(table.keys[:0], table.keys[:0])
        naming = spooled(Naming, (Naming.of(shard, stats, counted) for shard in collection.shards()))
        anchored = len(graph.pairs) * np.count_nonzero(links.last > links.first) / max(len(links), 1)
        rate = float(anchored / (naming.named_by_linkers[collection.is_target].sum() + 10))
        (link_counts, link_senses), profiles = tables(), spooled(Profiles, map(graph.profiles, collection.shards()))
        built = counted, Counts.of(spellings.total()), link_counts, link_senses, naming, profiles, rate
        return cls(collection, links, _fingerprints(collection, links), stats, graph, phrases, *built)

    def updated(self, collection: Collection, links: Links) -> "Index | None":
        """The index of a later state, at a cost that follows the documents that differ; `None` if they are many."""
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
        come, graph = Contribution.of(new, collection), Graph.of(links, collection.size)
        stats = self.stats.updated(Contribution.of(old, before), come, new, origin)
        unlinked = LinkTally.of(old, self.links, before.corpus.keys, self.stats.pages.folder)
        linked = LinkTally.of(new, links, collection.corpus.keys, stats.pages.folder)

        tables = [table for table in self.phrases if len(table)]
        usage = [-usage_in(old, table, self.graph.has_links) for table in tables]
        usage += [usage_in(new, table, graph.has_links) for table in tables]
        phrases = Phrases.join([come.phrases, linked.phrases])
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
        """Every occurrence of a name or an anchor, and its key."""
        found = [(table, table.match(words)) for table in self.phrases[: 1 + bool(self.phrases[1])]]
        spans = Spans.join([Spans(matches.first, matches.last) for _, matches in found])
        return spans, np.concatenate([table.keys[matches.phrase] for table, matches in found])

    def naming(self, pages: DocIds) -> Naming:
        if self.is_fresh:
            return self.built_naming[pages % self.size]
        known, place = numbered(pages % self.size)
        return Naming.of(known, self.stats, self.usage)[place]

    def link_profiles(self, pages: DocIds) -> Profiles:
        """The rarest few targets of each of these pages."""
        return self.built_profiles[pages] if self.is_fresh else self.graph.profiles(pages)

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

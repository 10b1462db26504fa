"""The part of the index that no link changes: terms, names and topics."""

from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Batch, Collection
from linkdisc.index.names import FoundNames, Names, names_of
from linkdisc.index.pages import Pages
from linkdisc.index.terms import Bags, tally_terms
from linkdisc.index.titles import Kind
from linkdisc.index.topics import Projection, TermPosting, Topics
from linkdisc.runtime.arrays import DocIds, Floats, Ints, Keys, Rows, falling, numbered
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.rope import merged
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.spool import TableSpool, spooled
from linkdisc.runtime.tables import Counts, Postings, RunningTally, Tally
from linkdisc.text.phrases import Phrases, PhraseTable


@dataclass(frozen=True)
class Contribution:
    """What some documents add to the `CorpusStats`."""

    keys: Keys
    terms: Tally
    names: Names
    phrases: Phrases
    pages: Pages

    @classmethod
    def of(cls, batch: Batch, collection: Collection) -> "Contribution":
        found = FoundNames.of(batch, collection)
        keys, pages = collection.corpus.keys[batch.documents], Pages.of(batch.documents, found, collection)
        return cls(keys, tally_terms(batch), *names_of(batch, found, collection), pages)

    @property
    def full_names(self) -> Names:
        return self.names[self.names.kind & Kind.FULL > 0]

    @property
    def partial_names(self) -> Names:
        return self.names[self.names.kind & Kind.FULL == 0]

    @property
    def offers(self) -> Tally:
        is_full = self.names.kind & Kind.FULL > 0
        return Tally(self.names.key, np.column_stack([np.ones(len(is_full), np.int32), is_full]))


def _contribution(documents: DocIds, collection: Collection) -> Contribution:
    return Contribution.of(collection.batch(documents), collection)


def _topics(documents: DocIds, collection: Collection, terms: Counts, projection: Projection) -> Topics:
    return Topics.of(Bags.of(collection.batch(documents), terms, collection.size), projection)


@dataclass(frozen=True)
class CorpusStats:
    terms: Counts
    """The documents that hold each term."""
    full_names: Postings[Names]
    """Titles, aliases and file names."""
    partial_names: Postings[Names]
    offers: Counts
    """For each phrase, the pages that have it as a name of any kind, and those that have it as a full name."""
    phrases: PhraseTable
    """The names at the time that it was built."""
    pages: Pages
    projection: Projection
    topics: Topics
    term_pages: Postings[TermPosting]
    """For each term, the documents in which it weighs much, the weightiest first."""

    @classmethod
    def build(cls, collection: Collection, runner: Runner) -> "CorpusStats":
        terms, offers, tables = RunningTally(), RunningTally(), []
        full, partial, pages = TableSpool(), TableSpool(), TableSpool()
        for part in runner.map(_contribution, collection.shards(), collection, label="Indexing"):
            terms.add(part.terms)
            offers.add(part.offers)
            full.add(part.full_names)
            partial.add(part.partial_names)
            pages.add(part.pages)
            tables.append(part.phrases.table())
            tables = [PhraseTable.union(tables)] if sum(map(len, tables)) > 2 * len(tables[0]) + 10**6 else tables
        frequencies = Counts.of(terms.total())
        names = runner.beside(lambda: (Postings.of(full.joined(Names)), Postings.of(partial.joined(Names))))
        projection = Projection.fit(collection, frequencies, runner)
        topics = spooled(Topics, runner.map(_topics, collection.shards(), collection, frequencies, projection))
        posted = spooled(TermPosting, (topics[s].postings(collection.corpus.keys[s]) for s in collection.shards()))
        rest = Counts.of(offers.total()), PhraseTable.union(tables).on_disk(), pages.joined(Pages), projection, topics
        full_names, partial_names = names()
        return cls(frequencies, full_names, partial_names, *rest, Postings.of(posted, falling(posted.weight)))

    def updated(self, gone: Contribution, come: Contribution, batch: Batch, origin: Rows) -> "CorpusStats":
        """After the documents of `batch` took the place of others. `origin` is as in `runs_of`."""
        terms, pages = self.terms.plus(-gone.terms, come.terms), gone.keys
        topics = Topics.of(Bags.of(batch, terms, len(origin)), self.projection)
        return CorpusStats(
            terms,
            self.full_names.replaced(pages, come.full_names),
            self.partial_names.replaced(pages, come.partial_names),
            self.offers.plus(-gone.offers, come.offers),
            self.phrases,
            merged(self.pages, come.pages, origin),
            self.projection,
            merged(self.topics, topics, origin),
            self.term_pages.replaced(pages, topics.postings(come.keys)),
        )

    @cached_property
    def folder(self) -> Ints:
        """A number for each document's folder."""
        return numbered(np.asarray(self.pages.folder))[1]

    @cached_property
    def folder_share(self) -> Floats:
        """The share of all documents that lie in each one's folder."""
        return (np.bincount(self.folder) / len(self.folder)).astype(np.float32)[self.folder]

    @cached_property
    def title_size(self) -> Ints:
        return np.count_nonzero(np.asarray(self.pages.title_terms), axis=1)

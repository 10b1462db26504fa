"""The three kinds of knowledge as the paper's methods use them, each built when it is first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from linkdisc.collection.collection import Collection, Links
from linkdisc.erbs.anchor_counts import AnchorCounts
from linkdisc.erbs.bm25 import Bm25
from linkdisc.erbs.term_counts import TermCounts
from linkdisc.index.titles import Kind, title_names
from linkdisc.runtime.arrays import Array, distinct, find, owners
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import Profiles, count_pairs, scale_rows
from linkdisc.text.phrases import PhraseTable, Spans, Words

_TITLES = Kind.TITLE | Kind.ALIAS | Kind.BARE


@dataclass(frozen=True)
class TitleIndex:
    terms: Array
    idf: Array
    weights: csr_array
    """A row for each term, and a unit column for each name."""
    target: Array
    is_bare: Array

    def vectors(self, owner: Array, stem: Array, rows: int) -> csr_array:
        """Unit rows in which a word that is in no title still counts for length."""
        term = find(self.terms, stem)
        counts = count_pairs(owner, np.where(term < 0, len(self.terms), term), (rows, len(self.terms) + 1))
        return scale_rows(csr_array(counts * np.append(self.idf, self.idf.max(initial=1))))[:, :-1]


@dataclass(frozen=True)
class Catalogue:
    """Text and title knowledge, which no set of links changes."""

    collection: Collection
    runner: Runner

    @cached_property
    def literal(self) -> Collection:
        """The collection without stemming: to the paper's anchor methods, `kiln` and `kilns` are two phrases."""
        return self.collection.unstemmed()

    @cached_property
    def forms(self) -> list[str]:
        return self.collection.corpus.forms.tolist()

    @cached_property
    def text(self) -> TermCounts:
        return TermCounts.of(self.collection, self.runner)

    @cached_property
    def bm25(self) -> Bm25:
        return Bm25.of(self.text.counts, self.text.idf)

    @cached_property
    def okapi(self) -> Any:
        from rank_bm25 import BM25Okapi

        counts = self.text.counts
        tokens = np.split(counts.indices.repeat(counts.data.astype(int)), np.cumsum(counts.sum(axis=1, dtype=int))[:-1])
        return BM25Okapi([document.tolist() for document in tokens])

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.of(self.text.weigh(self.text.counts), 48)

    @cached_property
    def _names(self) -> tuple[Words, Spans, Array, Array]:
        words, names = title_names(self.collection)
        names = names[names.kind & _TITLES > 0]
        return words, names, names.target, names.kind

    @cached_property
    def titles(self) -> PhraseTable:
        words, spans, _, _ = self._names
        literal = words.unstemmed()
        return PhraseTable.of(literal.keys(spans), literal.prefixes(spans))

    @cached_property
    def title_index(self) -> TitleIndex:
        words, spans, target, kind = self._names
        stem = words.stem[spans.tokens()]
        terms = distinct(stem)
        counts = count_pairs(owners(spans.last - spans.first), find(terms, stem), (len(spans), len(terms)))
        idf = np.log1p(len(spans) / np.maximum(np.bincount(counts.indices, minlength=len(terms)), 1))
        return TitleIndex(terms, idf, scale_rows(csr_array(counts * idf)).T.tocsr(), target, kind == Kind.BARE)


@dataclass(frozen=True)
class Evidence:
    """A catalogue, with the links in force."""

    catalogue: Catalogue
    links: Links
    documents: Array | None = None
    """The documents over which link counts are taken, if not all."""
    borrowed: AnchorCounts | None = None
    """Link knowledge from another collection, to use in place of this one's."""

    @classmethod
    def of(cls, collection: Collection, links: Links, runner: Runner) -> "Evidence":
        return cls(Catalogue(collection, runner), links)

    @cached_property
    def anchors(self) -> AnchorCounts:
        literal, runner = self.catalogue.literal, self.catalogue.runner
        return self.borrowed or AnchorCounts.of(
            literal, self.links[self.links.source < literal.size], self.documents, runner
        )

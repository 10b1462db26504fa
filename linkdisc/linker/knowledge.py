"""Everything that the ranker's features are read from, for one collection and one set of links."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.links import Anchors, Tally, anchors_of, with_target
from linkdisc.index.titles import Kind
from linkdisc.linker.background import Background
from linkdisc.linker.senses import Senses, list_senses
from linkdisc.linker.usage import Usage, survey
from linkdisc.runtime.arrays import Array, bounds_of, distinct, find, pair_key, pick, rank_within, unpair
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import Profiles, from_rows, rows_of, strongest
from linkdisc.text.phrases import PhraseTable, Words
from linkdisc.text.word_classes import WordClass, pointers

WEAK_SENSES = 3
LINKED_SENSES = 5
LEAST_STRENGTH = 0.005
"""The share of a phrase's documents that must link it to a target, for links alone to make that a candidate."""
_GRAPH_WIDTH = 32
_POSTINGS = 30
_WIDESPREAD = 350
_COMMON = 50
"""A phrase that only headings or marked terms offer as a name is none when more pages than this offer it."""


@dataclass(frozen=True)
class Menu:
    """For each phrase, some of its senses."""

    bounds: Array
    senses: Array

    @classmethod
    def of(cls, phrase: Array, offered: Array, phrases: int) -> "Menu":
        return cls(bounds_of(np.bincount(phrase[offered], minlength=phrases)), np.flatnonzero(offered))


@dataclass(frozen=True)
class Tallies:
    """Documents that link with each anchor, sense, spelling, and so on."""

    phrase: Tally
    phrase_place: Array
    sense: Tally
    sense_place: Array
    folded: Tally
    cased: Tally
    target: Tally
    target_place: Array
    folder_to_target: Tally
    word_before: Tally
    word_after: Tally
    first_word: Tally
    last_word: Tally


@dataclass(frozen=True)
class Graph:
    pairs: Array
    """Sorted (source, target) keys."""
    has_links: Array
    out_degree: Array
    links: Profiles
    naming: Array
    """Sorted (document, page that it names) keys."""
    linkers: Array
    """For each target, the sum of the topic vectors of the documents that link to it."""
    postings: csr_array
    """For each term, the documents with links in which it weighs most."""
    linked_terms: Array
    """For each term, the documents with links that hold it."""
    linked_in_folder: Array
    named_by: Array
    named_by_linked: Array
    rate: float
    """Links for each mention of a page's name, in the documents that have links."""


@dataclass(frozen=True)
class Knowledge:
    background: Background
    table: PhraseTable
    senses: Senses
    usage: Usage
    full: Menu
    """Senses by a page's full name."""
    further: Menu
    """The likeliest senses by any other name, and by links."""
    is_offered: Array
    """Whether a sense is a candidate even without any link."""
    is_open: Array
    """Whether a phrase has such a sense."""
    offers: Array
    """The number of pages that offer each phrase as a name of any kind."""
    tallies: Tallies
    graph: Graph

    @property
    def size(self) -> int:
        return self.background.text.size


def _tally(anchors: Anchors, links: Links, table: PhraseTable, senses: Senses, folder: Array) -> Tallies:
    source = anchors.source
    phrase, target = Tally.of(source, anchors.key), Tally.of(links.source, links.target)
    sense = Tally.of(source, pair_key(find(table.keys, anchors.key), anchors.target))
    return Tallies(
        phrase,
        find(phrase.keys, table.keys).astype(np.int32),
        sense,
        find(sense.keys, senses.key).astype(np.int32),
        Tally.of(source, with_target(anchors.folded, anchors.target)),
        Tally.of(source, anchors.cased),
        target,
        find(target.keys, np.arange(len(folder))).astype(np.int32),
        Tally.of(links.source, pair_key(folder[links.source], links.target)),
        *(
            Tally.of(source, getattr(anchors, name))
            for name in ("word_before", "word_after", "first_word", "last_word")
        ),
    )


def _graph(background: Background, links: Links, has_links: Array, usage: Usage, full: Menu, senses: Senses) -> Graph:
    text, size = background.text, background.text.size
    source, target = unpair(links.pairs)
    adjacency = from_rows(source, target, np.ones(len(source)), (size, size))
    # A name that several pages share counts for the one that uses it most.
    phrase, meant = senses.phrase[full.senses], np.zeros(len(full.bounds) - 1, np.int64)
    foremost = rank_within(phrase, usage.own.count[full.senses] + 1e3 * (senses.kind[full.senses] & Kind.TITLE)) == 0
    meant[phrase[foremost]] = senses.target[full.senses[foremost]]
    naming = distinct(pair_key(usage.namers, meant[usage.named]))
    namer, named = unpair(naming)
    namer, named = namer[namer != named], named[namer != named]
    named_by = np.bincount(named, minlength=size).astype(np.float32)
    named_by_linked = np.bincount(named[has_links[namer]], minlength=size).astype(np.float32)

    profiles = background.topics.profiles
    linked = np.flatnonzero(has_links)
    terms = csr_array(
        (
            profiles.weights[linked].ravel(),
            (profiles.columns[linked].ravel(), linked.repeat(profiles.columns.shape[1])),
        ),
        shape=(max(len(text.terms), 1), size),
    )
    return Graph(
        links.pairs,
        has_links,
        np.diff(adjacency.indptr).astype(np.float32),
        Profiles.of(from_rows(source, target, text.idf_of(np.bincount(target)[target]), (size, size)), _GRAPH_WIDTH),
        naming,
        adjacency.T @ background.topics.vectors,
        strongest(terms, _POSTINGS),
        np.bincount(text.counts.indices[has_links[rows_of(text.counts)]], minlength=len(text.terms)).astype(np.float32),
        np.bincount(background.layout.folder, has_links).astype(np.float32),
        named_by,
        named_by_linked,
        float(len(links[links.last > links.first].pairs) / (named_by_linked.sum() + 10)),
    )


def _offered(senses: Senses, usage: Usage, lengths: Array, offers: Array, is_name: Array) -> Array:
    """Senses by a full name, and of those by a lesser name, the few whose target is most about the phrase.

    The commoner the phrase, the fewer: those that this leaves out are most of the work, and hardly ever links.
    """
    phrase, kind, count = senses.phrase, senses.kind, usage.own.count
    documents, has_page = usage.documents[phrase], is_name[phrase]
    is_particle = (senses.shape & WordClass.FUNCTION > 0) & (senses.letters <= 4) & (documents > _WIDESPREAD)
    weak = (kind > 0) & (kind & Kind.FULL == 0) & ((offers[phrase] <= _COMMON) | (kind & (Kind.PART | Kind.ASIDE) > 0))
    aboutness = count / (count + 1 + lengths[senses.target] / 300)
    merit = aboutness + senses.share + 0.3 * (kind & Kind.HEADING > 0) + 0.2 * (kind & Kind.KEYWORD > 0)
    most = np.where(documents > _WIDESPREAD, 0, np.where(documents > np.where(has_page, 30, 120), 1, WEAK_SENSES))
    return ((kind & Kind.FULL > 0) & ~is_particle) | (weak & (rank_within(phrase, np.where(weak, merit, -1)) < most))


def gather_knowledge(collection: Collection, background: Background, links: Links, runner: Runner) -> Knowledge:
    links = links[(links.source < collection.size) & (links.target < collection.size)]
    links = links[background.is_target[links.target]]
    has_links = np.bincount(links.source, minlength=collection.size) > 0
    anchors, prefixes = anchors_of(collection, links, runner)
    table, senses = list_senses(background.names, anchors, prefixes)
    tallies = _tally(anchors, links, table, senses, background.layout.folder)

    phrase = senses.phrase
    is_full = senses.kind & Kind.FULL > 0
    full = Menu.of(phrase, is_full, len(table))
    is_name, is_anchor = np.diff(full.bounds) > 0, tallies.phrase_place >= 0
    usage = survey(collection, table, senses.key, is_name, is_anchor, has_links, tallies.cased.keys, runner)

    offers = np.bincount(phrase, senses.kind > 0, len(table)).astype(np.float32)
    is_offered = _offered(senses, usage, background.lengths, offers, is_name)
    uses = pick(tallies.sense.counts, tallies.sense_place)
    often_linked = (uses > LEAST_STRENGTH * usage.linked_documents[phrase]) & (
        rank_within(phrase, uses) < LINKED_SENSES
    )
    words, spans = Words.of(pointers(collection.language), collection.language)
    often_linked &= ~np.isin(phrase, find(table.keys, words.keys(spans)))
    further = Menu.of(phrase, (is_offered | often_linked) & ~is_full, len(table))
    graph = _graph(background, links, has_links, usage, full, senses)
    is_open = np.bincount(phrase[is_offered], minlength=len(table)) > 0
    return Knowledge(background, table, senses, usage, full, further, is_offered, is_open, offers, tallies, graph)

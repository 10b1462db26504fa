"""What the index says of some phrases: how they are used, and which pages they may mean."""

from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from linkdisc.index.index import Index
from linkdisc.index.link_counts import View
from linkdisc.index.names import Names
from linkdisc.index.titles import Kind
from linkdisc.index.usage import DOCUMENTS, LINKABLE, MENTIONS
from linkdisc.runtime.arrays import (
    Array,
    DocIds,
    Floats,
    Ints,
    Keys,
    Mask,
    Rows,
    Table,
    distinct,
    find,
    pair_key,
    pick,
    rank_within,
    unpair,
)
from linkdisc.text.lexicon import Locale
from linkdisc.text.phrases import Words
from linkdisc.text.word_classes import WordClass, pointers

PARTIAL_SENSES = 3
LINKED_SENSES = 5
LEAST_STRENGTH = 0.012
"""The share of a phrase's documents that must link it to a target, for links alone to make that a candidate."""
_WIDESPREAD = 350
"""Documents above which a phrase is too common to be a partial name."""
_SPOKEN_FOR = 120
"""The same for a phrase that is some page's full name."""
_LEAST_SHARE = 0.01
"""The share of all its mentions that a page must have, for a word that it only repeats or marks to be its name."""
_COMMON = 50
"""A phrase that only headings or marked terms offer as a name is none when more pages than this offer it."""
_AMPLE_CHANCES = 40


@dataclass(frozen=True)
class Senses(Table):
    """A row for each phrase and each page that it names or has led to, sorted by both."""

    pair: Array
    """The `pair_key` of the phrase's row and the target."""
    name: Rows
    """Its row in `KnowledgeBase.names`, or -1."""
    linked: Floats
    """The documents that link the phrase to the target."""
    by_full_name: Mask
    by_partial_name: Mask
    by_links: Mask
    """On which grounds it is worth scoring."""

    @property
    def is_scored(self) -> Mask:
        return self.by_full_name | self.by_partial_name | self.by_links

    @property
    def phrase(self) -> Rows:
        return unpair(self.pair)[0]

    @property
    def target(self) -> DocIds:
        return unpair(self.pair)[1]


def _best_partial(names: Names, phrase: Rows, lengths: Ints, usage: Floats, offers: Floats) -> Mask:
    """Of the pages that have a phrase as a partial name, the few that are most about it.

    The commoner the phrase, the fewer: those that this leaves out are most of the work, and hardly ever links.
    """
    count, kind = names.own_use[:, 0], names.kind
    is_usable = (offers[phrase, 0] <= _COMMON) | (kind & (Kind.PART | Kind.ASIDE | Kind.SUBJECT) > 0)
    is_usable &= (kind & ~np.uint16(Kind.KEYWORD | Kind.TERM) > 0) | (count >= _LEAST_SHARE * usage[phrase, MENTIONS])
    merit = count / (count + 1 + lengths / 300) + names.share + 0.3 * (kind & (Kind.HEADING | Kind.SUBJECT) > 0)
    merit += 0.2 * (kind & Kind.KEYWORD > 0) + 0.1 * (kind & Kind.OPENING > 0) + (names.page % 1024) / 1e6
    most = np.where(usage[:, DOCUMENTS] > np.where(offers[:, 1] > 0, 30, 120), 1, PARTIAL_SENSES)
    return is_usable & (rank_within(phrase, np.where(is_usable, merit, -1)) < most[phrase])


@dataclass(frozen=True)
class KnowledgeBase:
    keys: Keys
    """The phrases, in order. The next three fields have a row for each."""
    usage: Floats
    offers: Floats
    linked: Floats
    """The documents that make the phrase an anchor."""
    names: Names
    senses: Senses

    @classmethod
    def of(cls, index: Index, keys: Keys) -> "KnowledgeBase":
        stats, corpus = index.stats, index.collection.corpus
        usage, offers = index.usage[keys], stats.offers[keys]
        documents, seen, linked = (
            usage[:, DOCUMENTS],
            usage[:, LINKABLE],
            index.link_counts[View.PHRASE.key(keys)][:, 0],
        )
        named, rare, anchors = (
            np.flatnonzero(offers[:, 1]),
            np.flatnonzero(documents <= np.where(offers[:, 1] > 0, _SPOKEN_FOR, _WIDESPREAD)),
            np.flatnonzero(linked),
        )
        (of_full, full), (of_partial, partial) = stats.full_names.get(keys[named]), stats.partial_names.get(keys[rare])
        of_link, led = index.link_senses.get(keys[anchors])
        names, phrase = (
            Names.join([full, partial]),
            np.concatenate([named[of_full], rare[of_partial], anchors[of_link]]),
        )
        target = corpus.find(np.append(names.page, led.page))
        written = pair_key(phrase, target)
        pair = distinct(written[target >= 0])
        place, (phrase_of, target_of) = find(pair, written), unpair(pair)

        name, count = np.full(len(pair), -1), np.zeros(len(pair), np.float32)
        name[place[: len(names)]] = np.arange(len(names))
        has_led = place[len(names) :][target[len(names) :] >= 0]
        sense_keys = View.PHRASE_AND_TARGET.key(keys[phrase_of[has_led]], corpus.keys[target_of[has_led]])
        count[has_led] = index.link_counts[sense_keys][:, 0]

        # A name that the authors had ample chances to link is left to their links, unless its page is new to them.
        is_open = (seen * min(index.link_rate, 1) < _AMPLE_CHANCES)[phrase_of] | (index.graph.in_degree[target_of] <= 1)
        is_particle = (
            (full.shape & WordClass.FUNCTION > 0) & (full.letters <= 4) & (documents[named[of_full]] > _WIDESPREAD)
        )
        lengths = corpus.lengths[target[len(full) : len(names)]]
        by_full_name, by_partial_name, by_links = np.zeros((3, len(pair)), bool)
        by_full_name[place[: len(full)]] = ~is_particle
        by_partial_name[place[len(full) : len(names)]] = _best_partial(
            partial, rare[of_partial], lengths, usage, offers
        )
        strong = np.flatnonzero(count > LEAST_STRENGTH * seen[phrase_of])
        by_links[strong] = rank_within(phrase_of[strong], count[strong]) < LINKED_SENSES
        by_links &= ~np.isin(keys, _pointer_keys(index.collection.languages.locales))[phrase_of]
        is_used = is_open | (count > LEAST_STRENGTH * seen[phrase_of])
        senses = Senses(pair, name, count, by_full_name & is_used, by_partial_name & is_used, by_links)
        return cls(keys, usage, offers, linked, names, senses)

    def sense_of(self, phrase: Rows, target: DocIds) -> Rows:
        """The row of each sense, or -1."""
        return find(self.senses.pair, pair_key(phrase, target))

    def names_of(self, sense: Rows) -> Names:
        """How each sense's phrase names its target; zeros if it does not."""
        rows = pick(self.senses.name, sense, -1)
        return Names(*(pick(getattr(self.names, field.name), rows) for field in fields(Names)))

    def kind_of(self, phrase: Rows, target: DocIds) -> Array:
        return pick(self.names.kind, pick(self.senses.name, self.sense_of(phrase, target), -1))


@cache
def _pointer_keys(locales: tuple[Locale, ...]) -> Keys:
    texts = [(text, place) for place, locale in enumerate(locales) for text in pointers(locale.language)]
    words, spans = Words.in_locales([text for text, _ in texts], np.array([place for _, place in texts]), locales)
    return words.keys(spans)

"""Link knowledge: what a set of links says of phrases and targets."""

from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.titles import case_keys
from linkdisc.runtime.arrays import Array, Table, distinct, find, pair_key, pick, unpair
from linkdisc.runtime.shards import Runner
from linkdisc.text.characters import Gap
from linkdisc.text.phrases import LONGEST, Spans, extend


@dataclass(frozen=True)
class Tally:
    """How many documents hold each key. It can leave one document out, so that none is evidence for itself."""

    keys: Array
    counts: Array
    holders: Array

    @classmethod
    def of(cls, documents: Array, keys: Array) -> "Tally":
        known = distinct(keys)
        holders = distinct(pair_key(documents, find(known, keys)))
        return cls(known, np.bincount(unpair(holders)[1], minlength=len(known)).astype(np.float32), holders)

    def total(self, keys: Array) -> Array:
        return pick(self.counts, find(self.keys, keys))

    def others(self, documents: Array, keys: Array) -> Array:
        """For each key, the count among documents other than the one beside it."""
        return self.others_at(documents, find(self.keys, keys))

    def others_at(self, documents: Array, places: Array) -> Array:
        counts = pick(self.counts, places)
        held = np.flatnonzero(places >= 0)
        if len(held):
            near = slice(*np.searchsorted(self.holders, [int(documents.min()) << 32, int(documents.max()) + 1 << 32]))
            counts[held] -= find(self.holders[near], pair_key(documents[held], places[held])) >= 0
        return counts


def with_target(keys: Array, target: Array) -> Array:
    return extend(keys, target.astype(np.uint64))


@dataclass(frozen=True)
class Anchors(Table):
    """The links that have an anchor, as keys."""

    source: Array
    target: Array
    key: Array
    folded: Array
    cased: Array
    word_before: Array
    word_after: Array
    first_word: Array
    last_word: Array


def neighbour_words(stem: Array, before: Array, after: Array, spans: Spans) -> tuple[Array, Array]:
    """The stems on each side of the spans, or 0 at a block's edge."""
    left = np.where(before[spans.first] & Gap.BLOCK, np.uint64(0), stem[spans.first - 1])
    right = np.where(after[spans.last - 1] & Gap.BLOCK, np.uint64(0), stem.take(spans.last, mode="clip"))
    return left, right


def _anchors_in(documents: Array, collection: Collection, links: Links) -> tuple[Anchors, Array]:
    batch = collection.batch(documents)
    local, words = batch.local(links), batch.words
    local = local[(local.last > local.first) & (local.last - local.first <= LONGEST)]
    anchors = Anchors(
        documents[local.owner],
        local.target,
        words.keys(local),
        words.keys(local, words.folded),
        words.keys(local, case_keys(words)),
        *neighbour_words(words.stem, words.tokens.before, words.tokens.after, local),
        words.stem[local.first],
        words.stem[local.last - 1],
    )
    return anchors, words.prefixes(local)


def anchors_of(collection: Collection, links: Links, runner: Runner) -> tuple[Anchors, Array]:
    """The links' anchors, and the keys of those anchors' prefixes."""
    parts = list(runner.map(_anchors_in, collection.shards(distinct(links.source)), collection, links))
    return Anchors.join([anchors for anchors, _ in parts]), distinct(np.concatenate([keys for _, keys in parts]))


def thin(links: Links, keep: float, seed: int, by_page: bool = False) -> Links:
    """A random share of the (source, target) pairs, or `by_page`, all the links of a share of the sources.

    For one seed, a smaller share is a subset of a larger.
    """
    units, unit = np.unique(links.source if by_page else pair_key(links.source, links.target), return_inverse=True)
    return links[np.random.default_rng(seed).random(len(units))[unit] < keep]


def without_sources(links: Links, sources: Array) -> Links:
    return links[~np.isin(links.source, sources)]

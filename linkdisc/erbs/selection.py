"""Anchor selection (section II-A). A method gives every occurrence; `select` keeps each phrase's first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Batch
from linkdisc.erbs.catalogue import Evidence
from linkdisc.runtime.arrays import Array, bounds_of, changes
from linkdisc.text import chunks
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import LONGEST, Spans

LONGEST_NGRAM = 3


@dataclass(frozen=True)
class Anchors(Spans):
    """Spans of the collection's tokens, by source."""

    source: Array
    score: Array


def _ngrams(batch: Batch, longest: int) -> Spans:
    is_word, pauses = batch.words.shape & Shape.STOP == 0, bounds_of(batch.words.pause)
    first = np.flatnonzero(is_word).repeat(longest)
    last = first + np.tile(np.arange(1, longest + 1), len(first) // longest)
    spans = Spans(first, last)[last <= len(is_word)]
    return spans[is_word[spans.last - 1] & (pauses[spans.last] == pauses[spans.first + 1])]


def tokens(batch: Batch, _: Evidence) -> Spans:
    """Every token but stop words."""
    return _ngrams(batch, 1)


def ngrams(batch: Batch, _: Evidence) -> Spans:
    """Runs of up to three tokens that cross no punctuation, and neither begin nor end with a stop word."""
    return _ngrams(batch, LONGEST_NGRAM)


def _chunked(grammar: str) -> Callable[[Batch, Evidence], Spans]:
    def method(batch: Batch, evidence: Evidence) -> Spans:
        chunks.check_taggable(evidence.catalogue.collection.language)
        return chunks.chunks(batch.words, evidence.catalogue.forms, grammar)

    return method


def titles(batch: Batch, evidence: Evidence) -> Spans:
    """Titles, with or without their qualifiers, and aliases."""
    return evidence.catalogue.titles.match(batch.words)


def link_anchors(batch: Batch, evidence: Evidence) -> Spans:
    """Phrases that are an anchor somewhere."""
    return evidence.anchors.table.match(batch.words)


SELECTIONS: dict[str, Callable[[Batch, Evidence], Spans]] = {
    "tokens": tokens,
    "ngrams": ngrams,
    "noun-phrases": _chunked(chunks.NOUN_PHRASE),
    "entities": _chunked(chunks.ENTITY),
    "titles": titles,
    "link-anchors": link_anchors,
}


def select(method: str, documents: Array, evidence: Evidence) -> Anchors:
    """Each document's distinct candidates, in order, at the first place where a link could be written."""
    literal, parts = evidence.catalogue.literal, []
    for shard in literal.shards(documents):
        batch = literal.batch(shard)
        found = SELECTIONS[method](batch, evidence)
        spans = Spans(found.first, found.last)[found.last - found.first <= LONGEST]
        spans = spans[batch.may_anchor(spans, batch.local(evidence.links))]
        owner, keys = batch.owner[spans.first], batch.words.keys(spans)
        order = np.lexsort((keys, owner))
        kept = np.sort(order[changes(owner[order], keys[order])])
        spans, shift = spans[kept], batch.shift[owner[kept]]
        parts.append(Anchors(spans.first + shift, spans.last + shift, shard[owner[kept]], np.zeros(len(kept))))
    return Anchors.join(parts)

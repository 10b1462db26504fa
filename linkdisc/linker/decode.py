"""Turn scored candidates into suggestions: drop forbidden and overlapping ones, then apply the threshold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Protocol

import numpy as np

from linkdisc.collection.collection import Collection, Links, Proposals
from linkdisc.collection.excerpts import excerpts, sentences
from linkdisc.linker.linker import Linker
from linkdisc.linker.reasons import PINNED, reason, section_of
from linkdisc.linker.rules import Rules
from linkdisc.records import Alternative, Suggestion
from linkdisc.runtime.arrays import (
    Array,
    DocIds,
    Floats,
    Ints,
    Mask,
    Rows,
    Table,
    best_first,
    falling,
    find,
    pair_key,
    pick,
    places_in_runs,
    stable_order,
)
from linkdisc.runtime.overlaps import greedy
from linkdisc.text.phrases import Spans

ALTERNATIVES = 3
BELOW = 3
DECIMALS = 4


class Proposer(Protocol):
    def propose(self, documents: Array, collection: Collection, links: Links) -> Proposals: ...


class Fate(IntEnum):
    SUGGESTED = 0
    LOW = 1
    """Chosen, but under the threshold."""
    BEATEN = 2
    LINKED = 3
    """The document already links to the target."""
    FORBIDDEN = 4
    CAPPED = 5
    TAKEN = 6
    """The anchor overlaps an unreviewed link."""
    OUTRANKED = 7
    """The anchor overlaps a pinned phrase."""


def proposals_for(
    documents: DocIds, collection: Collection, links: Links, proposer: Proposer, rules: Rules
) -> Proposals:
    """The proposer's, and those of the pins."""
    proposals = proposer.propose(documents, collection, links)
    if rules.pins is None:
        return proposals
    index = proposer.index if isinstance(proposer, Linker) else None
    return Proposals.join([proposals, rules.pins.propose(documents, collection, links, rules.forbids_pages, index)])


def phrase_keys_of(documents: Array, collection: Collection, proposals: Proposals) -> Array:
    batch = collection.batch(documents)
    shift = batch.shift[np.searchsorted(documents, proposals.source)]
    return batch.words.keys(Spans(proposals.first - shift, proposals.last - shift))


def _overlap(spans: Spans, others: Spans) -> Mask:
    tokens = np.sort(others.tokens())
    return np.searchsorted(tokens, spans.first) < np.searchsorted(tokens, spans.last)


def choose(proposals: Proposals) -> Rows:
    """The rows to keep, best first: one link to a target from a document, and no overlaps."""
    order = stable_order(falling(proposals.score), proposals.first - proposals.last, proposals.first, proposals.target)
    order = order[np.argsort(proposals.evidence[order] & PINNED == 0, kind="stable")]
    return greedy(proposals.first, proposals.last, pair_key(proposals.source, proposals.target), order)


def decode(
    proposals: Proposals, documents: DocIds, collection: Collection, written: Links, rules: Rules
) -> tuple[Proposals, Ints]:
    """The proposals for these documents as the decisions rescore them, and the `Fate` of each among `written` links."""
    phrase = phrase_keys_of(documents, collection, proposals) if rules.needs_phrases else None
    if phrase is not None and rules.verdicts:
        proposals = replace(proposals, score=rules.rescored(proposals, phrase))
    written = written[written.rows_of(documents)[0]]
    standing, is_pinned = written.pairs, proposals.evidence & PINNED > 0
    fate = np.where(rules.forbids(proposals, phrase), Fate.FORBIDDEN, Fate.BEATEN).astype(np.int8)
    if is_pinned.any():
        fate[~is_pinned & _overlap(proposals, proposals[is_pinned])] = Fate.OUTRANKED
        fate[proposals.source == proposals.target] = Fate.FORBIDDEN
    fate[_overlap(proposals, written)] = Fate.TAKEN
    fate[find(standing, pair_key(proposals.source, proposals.target)) >= 0] = Fate.LINKED
    open_rows = np.flatnonzero(fate == Fate.BEATEN)
    chosen = open_rows[choose(proposals[open_rows])]
    is_high = np.round(proposals.score[chosen].astype(np.float64), DECIMALS) >= rules.min_score
    fate[chosen] = np.where(is_high | is_pinned[chosen], Fate.SUGGESTED, Fate.LOW)
    if rules.most_links is not None:
        chosen = chosen[np.argsort(proposals.source[chosen], kind="stable")]
        source = proposals.source[chosen]
        has = np.searchsorted(standing >> 32, source, "right") - np.searchsorted(standing >> 32, source)
        fate[chosen[has + places_in_runs(source) >= rules.most_links]] = Fate.CAPPED
    return proposals, fate


@dataclass(frozen=True)
class Alternatives(Table):
    """Other targets of each chosen anchor, best first, padded with -1."""

    target: DocIds
    score: Floats

    @classmethod
    def none(cls, rows: int = 0) -> "Alternatives":
        return cls(np.full((rows, ALTERNATIVES), -1, np.int32), np.zeros((rows, ALTERNATIVES), np.float32))


@dataclass(frozen=True)
class Chosen:
    proposals: Proposals
    alternatives: Alternatives
    below: int
    best_below: Proposals
    """The best few of the `below` that score under the threshold."""


def alternatives_to(chosen: Proposals, proposals: Proposals) -> Alternatives:
    spans = pair_key(chosen.first, chosen.last - chosen.first)
    order = np.argsort(spans)
    row = pick(order, find(spans[order], pair_key(proposals.first, proposals.last - proposals.first)), -1)
    rival = np.flatnonzero((row >= 0) & (proposals.target != pick(chosen.target, row)))
    rival = rival[best_first(row[rival], proposals.score[rival])]
    place = places_in_runs(row[rival])
    rival, place = rival[place < ALTERNATIVES], place[place < ALTERNATIVES]
    alternatives = Alternatives.none(len(chosen))
    alternatives.target[row[rival], place], alternatives.score[row[rival], place] = (
        proposals.target[rival],
        proposals.score[rival],
    )
    return alternatives


def best_of(proposals: Proposals, count: int) -> Proposals:
    return proposals[stable_order(falling(proposals.score))[:count]]


def suggest_shard(
    documents: Array, collection: Collection, links: Links, proposer: Proposer, rules: Rules, to: int | None
) -> Chosen:
    """A shard's suggestions, by source and falling score. They are scored by `links`, but must fit among all."""
    proposals = proposals_for(documents, collection, links, proposer, rules)
    proposals, fate = decode(proposals, documents, collection, collection.links, rules)
    wanted = np.ones(len(fate), bool) if to is None else proposals.target == to
    chosen = proposals[(fate == Fate.SUGGESTED) & wanted]
    chosen = chosen[np.lexsort((chosen.first, -chosen.score, chosen.source))]
    low = proposals[(fate == Fate.LOW) & wanted]
    return Chosen(chosen, alternatives_to(chosen, proposals[fate == Fate.BEATEN]), len(low), best_of(low, BELOW))


def records(collection: Collection, chosen: Proposals, alternatives: Alternatives) -> Iterator[Suggestion]:
    names = collection.ids
    rows = zip(
        excerpts(collection, chosen.source, chosen),
        sentences(collection, chosen.source, chosen),
        chosen.target.tolist(),
        np.round(chosen.score.astype(np.float64), DECIMALS).tolist(),
        chosen.evidence.tolist(),
        alternatives.target.tolist(),
        np.round(alternatives.score.astype(np.float64), DECIMALS).tolist(),
        strict=True,
    )
    for excerpt, sentence, target, score, evidence, targets, scores in rows:
        count = ALTERNATIVES - targets.count(-1)
        others = tuple(map(Alternative, map(names.__getitem__, targets[:count]), scores)) if count else ()
        section = section_of(collection, target, evidence)
        fields: tuple[Any, ...] = *excerpt, names[target], score, others, section, reason(evidence), sentence
        yield Suggestion(*fields)

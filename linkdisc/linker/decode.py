"""Turn scored candidates into suggestions: drop forbidden and overlapping ones, then apply the threshold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Protocol

import numpy as np

from linkdisc.collection.collection import Collection, Links, Proposals
from linkdisc.collection.excerpts import excerpts, sentences
from linkdisc.linker.reasons import reason, section_of
from linkdisc.linker.rules import Rules
from linkdisc.records import Alternative, Suggestion
from linkdisc.runtime.arrays import (
    Array,
    DocIds,
    Floats,
    Ints,
    Rows,
    Table,
    best_first,
    falling,
    find,
    pair_key,
    pick,
    places_in_runs,
    ranges,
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


def _phrase_keys(documents: Array, collection: Collection, proposals: Proposals) -> Array:
    batch = collection.batch(documents)
    shift = batch.shift[np.searchsorted(documents, proposals.source)]
    return batch.words.keys(Spans(proposals.first - shift, proposals.last - shift))


def choose(proposals: Proposals) -> Rows:
    """The rows to keep, best first: one link to a target from a document, and no overlaps."""
    order = stable_order(falling(proposals.score), proposals.first - proposals.last, proposals.first, proposals.target)
    return greedy(proposals.first, proposals.last, pair_key(proposals.source, proposals.target), order)


def decode(
    proposals: Proposals, documents: DocIds, collection: Collection, written: Links, rules: Rules
) -> tuple[Proposals, Ints]:
    """The proposals for these documents as the decisions rescore them, and the `Fate` of each among `written` links."""
    phrase = _phrase_keys(documents, collection, proposals) if rules.needs_phrases else None
    if phrase is not None and rules.verdicts:
        proposals = replace(proposals, score=rules.rescored(proposals, phrase))
    written = written[written.rows_of(documents)[0]]
    standing, labels = written.pairs, np.sort(ranges(written.first, written.last - written.first))
    fate = np.where(rules.forbids(proposals, phrase), Fate.FORBIDDEN, Fate.BEATEN).astype(np.int8)
    fate[np.searchsorted(labels, proposals.first) < np.searchsorted(labels, proposals.last)] = Fate.TAKEN
    fate[find(standing, pair_key(proposals.source, proposals.target)) >= 0] = Fate.LINKED
    open_rows = np.flatnonzero(fate == Fate.BEATEN)
    chosen = open_rows[choose(proposals[open_rows])]
    is_high = np.round(proposals.score[chosen].astype(np.float64), DECIMALS) >= rules.min_score
    fate[chosen] = np.where(is_high, Fate.SUGGESTED, Fate.LOW)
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


@dataclass(frozen=True)
class Chosen:
    proposals: Proposals
    alternatives: Alternatives
    below: int
    best_below: Proposals
    """The best few of the `below` that score under the threshold."""


def _alternatives(proposals: Proposals, chosen: Proposals) -> Alternatives:
    spans = pair_key(chosen.first, chosen.last - chosen.first)
    order = np.argsort(spans)
    row = pick(order, find(spans[order], pair_key(proposals.first, proposals.last - proposals.first)), -1)
    rival = np.flatnonzero((row >= 0) & (proposals.target != pick(chosen.target, row)))
    rival = rival[best_first(row[rival], proposals.score[rival])]
    place = places_in_runs(row[rival])
    rival, place = rival[place < ALTERNATIVES], place[place < ALTERNATIVES]
    alternatives = Alternatives(
        np.full((len(chosen), ALTERNATIVES), -1, np.int32), np.zeros((len(chosen), ALTERNATIVES), np.float32)
    )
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
    proposals, fate = decode(
        proposer.propose(documents, collection, links), documents, collection, collection.links, rules
    )
    wanted = np.ones(len(fate), bool) if to is None else proposals.target == to
    chosen = proposals[(fate == Fate.SUGGESTED) & wanted]
    chosen = chosen[np.lexsort((chosen.first, -chosen.score, chosen.source))]
    low = proposals[(fate == Fate.LOW) & wanted]
    return Chosen(chosen, _alternatives(proposals[fate == Fate.BEATEN], chosen), len(low), best_of(low, BELOW))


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
        others = tuple([Alternative(names[t], s) for t, s in zip(targets, scores, strict=True) if t >= 0])
        section = section_of(collection, target, evidence)
        fields: tuple[Any, ...] = *excerpt, names[target], score, others, section, reason(evidence), sentence
        yield Suggestion(*fields)

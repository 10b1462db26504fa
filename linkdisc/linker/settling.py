"""What becomes of each proposal, and the records of those that are suggested."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Protocol

import numpy as np

from linkdisc.collection.collection import Collection, Links, Proposals
from linkdisc.collection.excerpts import excerpts, sentences
from linkdisc.linker.choosing import choose
from linkdisc.linker.evidence import reason, section_of
from linkdisc.linker.rules import Rules
from linkdisc.records import Alternative, Suggestion
from linkdisc.runtime.arrays import Array, Table, best_first, find, pair_key, pick, places_in_runs, ranges
from linkdisc.text.phrases import Spans

ALTERNATIVES = 3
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


def judge(
    documents: Array, collection: Collection, links: Links, proposer: Proposer, rules: Rules
) -> tuple[Proposals, Array]:
    """A shard's proposals, and the fate of each. They are scored by `links`, but must fit among all links."""
    proposals = proposer.propose(documents, collection, links)
    phrase = _phrase_keys(documents, collection, proposals) if rules.needs_phrases else None
    if phrase is not None and rules.verdicts:
        proposals = replace(proposals, score=rules.rescored(proposals, phrase))
    written = collection.links[collection.links.rows_of(documents)[0]]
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
class Others(Table):
    """Other targets of each chosen anchor, best first, padded with -1."""

    target: Array
    score: Array


@dataclass(frozen=True)
class Chosen:
    proposals: Proposals
    others: Others
    below: int


def _others(proposals: Proposals, chosen: Proposals) -> Others:
    spans = pair_key(chosen.first, chosen.last - chosen.first)
    order = np.argsort(spans)
    row = pick(order, find(spans[order], pair_key(proposals.first, proposals.last - proposals.first)), -1)
    rival = np.flatnonzero((row >= 0) & (proposals.target != pick(chosen.target, row)))
    rival = rival[best_first(row[rival], proposals.score[rival])]
    place = places_in_runs(row[rival])
    rival, place = rival[place < ALTERNATIVES], place[place < ALTERNATIVES]
    others = Others(
        np.full((len(chosen), ALTERNATIVES), -1, np.int32), np.zeros((len(chosen), ALTERNATIVES), np.float32)
    )
    others.target[row[rival], place], others.score[row[rival], place] = proposals.target[rival], proposals.score[rival]
    return others


def settle(
    documents: Array, collection: Collection, links: Links, proposer: Proposer, rules: Rules, to: int | None
) -> Chosen:
    """A shard's suggestions, by source and then by falling score."""
    proposals, fate = judge(documents, collection, links, proposer, rules)
    wanted = np.ones(len(fate), bool) if to is None else proposals.target == to
    chosen = proposals[(fate == Fate.SUGGESTED) & wanted]
    chosen = chosen[np.lexsort((chosen.first, -chosen.score, chosen.source))]
    return Chosen(chosen, _others(proposals[fate == Fate.BEATEN], chosen), int(((fate == Fate.LOW) & wanted).sum()))


def records(collection: Collection, chosen: Proposals, others: Others) -> Iterator[Suggestion]:
    names = collection.ids
    rows = zip(
        excerpts(collection, chosen.source, chosen),
        sentences(collection, chosen.source, chosen),
        chosen.target.tolist(),
        np.round(chosen.score.astype(np.float64), DECIMALS).tolist(),
        chosen.evidence.tolist(),
        others.target.tolist(),
        np.round(others.score.astype(np.float64), DECIMALS).tolist(),
        strict=True,
    )
    for excerpt, sentence, target, score, evidence, targets, scores in rows:
        alternatives = tuple([Alternative(names[t], s) for t, s in zip(targets, scores, strict=True) if t >= 0])
        section = section_of(collection, target, evidence)
        fields: tuple[Any, ...] = *excerpt, names[target], score, alternatives, section, reason(evidence), sentence
        yield Suggestion(*fields)

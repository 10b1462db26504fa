"""Answering `related` on a snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from linkdisc.api.checks import within
from linkdisc.api.options import Location
from linkdisc.api.snapshot import Snapshot
from linkdisc.collection.collection import Collection
from linkdisc.collection.decisions import read_decisions
from linkdisc.editing.requests import Request
from linkdisc.editing.sidecar_lines import rejected_among
from linkdisc.linker.related import PagePairs, related_in_shard, related_records
from linkdisc.linker.rules import Rules
from linkdisc.records import Decision, RelatedPage
from linkdisc.runtime.arrays import DocIds, Ints, falling, pair_key, stable_order

WORTH_SHOWING = 0.05
"""The least score at which another command, such as `suggest --to`, mentions a related page."""


@dataclass(frozen=True, repr=False)
class RelatedPages:
    """Related pages by source and then by falling score, or for one target, by falling score."""

    collection: Collection
    pairs: PagePairs
    searched: int
    """The number of source documents."""

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[RelatedPage]:
        return related_records(self.collection, self.pairs)

    def __repr__(self) -> str:
        return f"<{len(self)} related pages>"


def _rejected_pairs(collection: Collection, decisions: list[Decision]) -> Ints:
    """Return the `pair_key`s of the pages that were rejected as items of a "See also" list."""
    numbers = collection.numbers if decisions else {}
    named = {(item.source, item.target) for item in decisions if item.verdict == "reject"}
    items = [Request(source=s, target=t) for s, t in named if s in numbers and t in numbers]
    rejected = compress(items, rejected_among(collection, items, decisions))
    pairs = np.array([(numbers[item.source], numbers[item.target]) for item in rejected], np.int64).reshape(-1, 2)
    return pair_key(pairs[:, 0], pairs[:, 1])


def page_pairs(snapshot: Snapshot, top: int, min_score: float = 0, targets: DocIds | None = None) -> PagePairs:
    """Return each source's `top` related pages. With `targets`, consider only those pages."""
    collection, to = snapshot.collection, None
    decisions = read_decisions(collection)
    rules = Rules.of(collection, decisions, min_score, learn=False)
    if targets is not None:
        to = np.isin(np.arange(len(collection.corpus)), targets)
    rejected = _rejected_pairs(collection, decisions)
    shared = collection, snapshot.links, collection.links, snapshot.linker(), rules, top, to, rejected
    shards = collection.shards(snapshot.sources)
    return PagePairs.join(list(snapshot.runner.map(related_in_shard, shards, *shared, label="Scoring")))


def related_in(snapshot: Snapshot, top: int = 5, to: Location | None = None, min_score: float = 0) -> RelatedPages:
    """Return the related pages of the snapshot's sources. `linkdisc.related` describes the arguments."""
    within(1, top=top)
    within(0, min_score=min_score)
    narrowed, target = snapshot.towards(to)
    pairs = page_pairs(narrowed, top, min_score, None if target is None else np.array([target]))
    pairs = pairs if target is None else pairs[stable_order(falling(pairs.score))[:top]]
    return RelatedPages(snapshot.collection, pairs, len(snapshot.sources))

"""Suggestions and their explanations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from linkdisc.api.checks import check_methods, within
from linkdisc.api.options import Location, log
from linkdisc.api.snapshot import Snapshot
from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.decisions import read_decisions
from linkdisc.collection.settings import CHECK_MIN_SCORE, DEFAULT_MIN_SCORE
from linkdisc.linker.decode import BELOW, Alternatives, Proposer, best_of, records, suggest_shard
from linkdisc.linker.linker import Linker
from linkdisc.linker.model_cache import TOLERANCE
from linkdisc.linker.rules import Rules
from linkdisc.methods import Methods
from linkdisc.records import Explanation, Suggestion

_CHUNK = 10_000


@dataclass(frozen=True, repr=False)
class Suggestions:
    """Suggestions by source and then by falling score. Each record is built as it is asked for."""

    collection: Collection
    chosen: Proposals
    others: Alternatives
    min_score: float
    below: int
    """How many more score under `min_score`, or were cut by a limit."""
    searched: int
    """The number of source documents."""
    best_below: Proposals

    @property
    def sources(self) -> int:
        """The number of documents with a suggestion."""
        return len(np.unique(self.chosen.source))

    def __len__(self) -> int:
        return len(self.chosen)

    def __iter__(self) -> Iterator[Suggestion]:
        for start in range(0, len(self), _CHUNK):
            rows = slice(start, start + _CHUNK)
            yield from records(self.collection, self.chosen[rows], self.others[rows])

    def near_misses(self) -> list[Suggestion]:
        """The best few that score under `min_score`."""
        none = np.zeros((len(self.best_below), 0), np.int32)
        return list(records(self.collection, self.best_below, Alternatives(none, none.astype(np.float32))))

    def __repr__(self) -> str:
        return f"<{len(self)} suggestions>"


def _method(
    snapshot: Snapshot, methods: Methods | None, min_score: float | None, default: float
) -> tuple[Proposer, Rules]:
    """The paper's methods have scores of their own, to which neither the threshold nor rescoring applies."""
    collection = snapshot.collection
    decisions = read_decisions(collection)
    within(0, min_score=min_score)
    if methods is not None:
        from linkdisc.erbs.catalogue import Evidence
        from linkdisc.erbs.system import System

        check_methods(methods)
        if methods.needs_links and not len(snapshot.links):
            log.warning("these methods learn from links, and the collection has none")
        system = System(Evidence.of(collection, snapshot.links, snapshot.runner), methods)
        return system, Rules.of(collection, decisions, min_score or 0, learn=False)
    threshold = collection.settings.overridden(min_score=min_score).min_score
    rules = Rules.of(collection, decisions, default if threshold is None else threshold, learn=True)
    return snapshot.linker(), rules


def _suggested(snapshot: Snapshot, proposer: Proposer, rules: Rules, target: int | None, searched: int) -> Suggestions:
    collection = snapshot.collection
    # Some of the paper's methods count over the whole collection, which is best done once for all sources.
    shards = collection.shards(snapshot.sources) if isinstance(proposer, Linker) else [snapshot.sources]
    shared = collection, snapshot.links, proposer, rules, target
    parts = list(snapshot.runner.map(suggest_shard, shards, *shared, label="Scoring"))
    chosen, others = Proposals.join([p.proposals for p in parts]), Alternatives.join([p.alternatives for p in parts])
    best_below = best_of(Proposals.join([part.best_below for part in parts]), BELOW)
    return Suggestions(collection, chosen, others, rules.min_score, sum(p.below for p in parts), searched, best_below)


def suggestions_in(
    snapshot: Snapshot,
    to: Location | None = None,
    min_score: float | None = None,
    limit: int | None = None,
    methods: Methods | None = None,
    confident: bool = False,
) -> Suggestions:
    within(1, limit=limit)
    narrowed, target = snapshot.towards(to, narrow=methods is None)
    proposer, rules = _method(narrowed, methods, min_score, CHECK_MIN_SCORE if confident else DEFAULT_MIN_SCORE)
    found = _suggested(narrowed, proposer, rules, target, len(snapshot.sources))
    # A check must not depend on the cache, so a close call is made again by a fresh fit.
    is_close = (np.abs(np.append(found.chosen.score, found.best_below.score) - rules.min_score) < TOLERANCE).any()
    if confident and is_close and isinstance(proposer, Linker) and not proposer.index.is_fresh:
        found = _suggested(narrowed, narrowed.linker(exact=True), rules, target, len(snapshot.sources))
    if limit is not None and limit < len(found):
        best = np.sort(np.argsort(-found.chosen.score, kind="stable")[:limit])
        found = replace(
            found, chosen=found.chosen[best], others=found.others[best], below=found.below + len(found) - limit
        )
    return found


def explanations_in(
    snapshot: Snapshot,
    phrase: str,
    to: Location | None = None,
    min_score: float | None = None,
    methods: Methods | None = None,
) -> list[Explanation]:
    from linkdisc.linker.explanations import explain

    target = snapshot.towards(to, narrow=False)[1]
    proposer, rules = _method(snapshot, methods, min_score, DEFAULT_MIN_SCORE)
    return list(explain(phrase, snapshot.sources, snapshot.collection, snapshot.links, proposer, rules, target))

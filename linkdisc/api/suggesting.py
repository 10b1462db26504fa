"""The main job."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from linkdisc.api.checks import check_methods, within
from linkdisc.api.options import Location, Options, Work, as_list, log, working_on
from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.decisions import read_decisions
from linkdisc.collection.naming import find_document
from linkdisc.collection.settings import CHECK_MIN_SCORE, DEFAULT_MIN_SCORE
from linkdisc.linker import explaining
from linkdisc.linker.rules import Rules
from linkdisc.linker.settling import Others, Proposer, records, settle
from linkdisc.methods import Methods
from linkdisc.records import Explanation, Suggestion
from linkdisc.systems import System

_CHUNK = 10_000


@dataclass(frozen=True, repr=False)
class Suggestions:
    """Suggestions by source and then by falling score. Each record is built as it is asked for."""

    collection: Collection
    chosen: Proposals
    others: Others
    min_score: float
    below: int
    """How many more score under `min_score`, or were cut by a limit."""
    searched: int
    """The number of source documents."""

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

    def __repr__(self) -> str:
        return f"<{len(self)} suggestions>"


def _method(work: Work, methods: Methods | None, min_score: float | None, default: float) -> tuple[Proposer, Rules]:
    """The paper's methods have scores of their own, to which neither the threshold nor rescoring applies."""
    collection = work.collection
    decisions = read_decisions(collection.root)
    within(0, min_score=min_score)
    if methods is not None:
        check_methods(methods)
        if methods.needs_links and not len(work.links):
            log.warning("these methods learn from links, and the collection has none")
        return System(work.evidence(), methods), Rules.of(collection, decisions, min_score or 0, learn=False)
    threshold = collection.settings.overridden(min_score=min_score).min_score
    rules = Rules.of(collection, decisions, default if threshold is None else threshold, learn=True)
    return work.linker(), rules


def _target(work: Work, to: Location | None) -> int | None:
    return None if to is None else find_document(work.collection, as_list(to)[0])


def suggestions_in(
    work: Work,
    to: Location | None = None,
    min_score: float | None = None,
    limit: int | None = None,
    methods: Methods | None = None,
    confident: bool = False,
) -> Suggestions:
    within(1, limit=limit)
    opened, target = work.collection, _target(work, to)
    proposer, rules = _method(work, methods, min_score, CHECK_MIN_SCORE if confident else DEFAULT_MIN_SCORE)
    # Some of the paper's methods count over the whole collection, which is best done once for all sources.
    shards = opened.shards(work.sources) if methods is None else [work.sources]
    parts = list(work.runner.map(settle, shards, opened, work.links, proposer, rules, target, label="Scoring"))
    chosen, others = Proposals.join([part.proposals for part in parts]), Others.join([part.others for part in parts])
    below = sum(part.below for part in parts)
    if limit is not None and limit < len(chosen):
        best = np.sort(np.argsort(-chosen.score, kind="stable")[:limit])
        chosen, others, below = chosen[best], others[best], below + len(chosen) - limit
    return Suggestions(opened, chosen, others, rules.min_score, below, len(work.sources))


def suggest(
    collection: Location,
    documents: Sequence[Location] = (),
    *,
    to: Location | None = None,
    min_score: float | None = None,
    limit: int | None = None,
    methods: Methods | None = None,
    confident: bool = False,
    options: Options | None = None,
) -> Suggestions:
    """Links that `documents`, or all documents, lack.

    `to` keeps those to one page, and `limit` the best so many. `methods` replaces the learned ranker with the paper's.
    `confident` raises the default threshold to that of `--check`.
    """
    with working_on(collection, options, documents) as work:
        return suggestions_in(work, to, min_score, limit, methods, confident)


def explain(
    collection: Location,
    phrase: str,
    documents: Sequence[Location] = (),
    *,
    to: Location | None = None,
    min_score: float | None = None,
    methods: Methods | None = None,
    options: Options | None = None,
) -> list[Explanation]:
    """For each document that holds `phrase`, why it is or is not suggested as an anchor there."""
    with working_on(collection, options, documents) as work:
        opened, target = work.collection, _target(work, to)
        proposer, rules = _method(work, methods, min_score, DEFAULT_MIN_SCORE)
        return list(explaining.explain(phrase, work.sources, opened, work.links, proposer, rules, target))

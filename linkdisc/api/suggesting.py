"""The main job."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from linkdisc.api.options import Location, Options, Work, as_list, working_on
from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.naming import find_document
from linkdisc.collection.settings import DEFAULT_MIN_SCORE
from linkdisc.linker import explaining
from linkdisc.linker.settling import Others, Rules, records, settle
from linkdisc.records import Explanation, Suggestion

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


def _rules(work: Work, min_score: float | None) -> Rules:
    threshold = work.collection.settings.overridden(min_score=min_score).min_score
    return Rules(DEFAULT_MIN_SCORE if threshold is None else threshold)


def _target(work: Work, to: Location | None) -> int | None:
    return None if to is None else find_document(work.collection, as_list(to)[0])


def suggest(
    collection: Location,
    documents: Sequence[Location] = (),
    *,
    to: Location | None = None,
    min_score: float | None = None,
    limit: int | None = None,
    options: Options | None = None,
) -> Suggestions:
    """Links that `documents`, or all documents, lack. `to` keeps those to one page, and `limit` the best so many."""
    with working_on(collection, options, documents) as work:
        opened, rules, target = work.collection, _rules(work, min_score), _target(work, to)
        shared = opened, opened.links, work.linker(), rules, target
        parts = list(work.runner.map(settle, opened.shards(work.sources), *shared, label="Scoring"))
    chosen, others = Proposals.join([part.proposals for part in parts]), Others.join([part.others for part in parts])
    below = sum(part.below for part in parts)
    if limit is not None and limit < len(chosen):
        best = np.sort(np.argsort(-chosen.score, kind="stable")[:limit])
        chosen, others, below = chosen[best], others[best], below + len(chosen) - limit
    return Suggestions(opened, chosen, others, rules.min_score, below, len(work.sources))


def explain(
    collection: Location,
    phrase: str,
    documents: Sequence[Location] = (),
    *,
    to: Location | None = None,
    min_score: float | None = None,
    options: Options | None = None,
) -> list[Explanation]:
    """For each document that holds `phrase`, why it is or is not suggested as an anchor there."""
    with working_on(collection, options, documents) as work:
        opened, rules, target = work.collection, _rules(work, min_score), _target(work, to)
        return list(explaining.explain(phrase, work.sources, opened, opened.links, work.linker(), rules, target))

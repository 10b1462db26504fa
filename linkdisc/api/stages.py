"""The paper's three stages one at a time, over plain records, so that another program can stand in for any."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from linkdisc.anchors import ranking, selection
from linkdisc.anchors.selection import Anchors
from linkdisc.api.options import Location, Options, Work, working_on
from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import excerpts
from linkdisc.errors import LinkdiscError
from linkdisc.formats.tables import Row, field
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import places_in_runs
from linkdisc.targets.retrieval import retrieve
from linkdisc.text.phrases import LONGEST

Record = dict[str, Any]


def select(
    collection: Location, documents: Sequence[Location], methods: Methods, options: Options | None
) -> Iterator[Record]:
    with working_on(collection, options, documents) as work:
        evidence = work.evidence()
        for shard in work.collection.shards(work.sources):
            anchors = selection.select(methods.select, shard, evidence)
            yield from (excerpt._asdict() for excerpt in excerpts(work.collection, anchors.source, anchors))


def _span(row: Row, collection: Collection, source: int, text: str) -> tuple[int, int]:
    start, end, anchor = field(row, "start", int), field(row, "end", int), field(row, "anchor", str, required=False)
    if not 0 <= start < end <= len(text) or anchor not in (None, text[start:end]):
        raise LinkdiscError(f"{row[0]}: {collection.ids[source]} does not have that anchor from {start} to {end}")
    low, high = collection.corpus.bounds[source : source + 2]
    tokens = collection.corpus.tokens
    first, last = tokens.end[low:high].searchsorted(start, "right"), tokens.start[low:high].searchsorted(end)
    if not 0 < last - first <= LONGEST:
        raise LinkdiscError(f"{row[0]}: an anchor must hold from 1 to {LONGEST} words of prose")
    row[1].setdefault("anchor", text[start:end])
    return low + first, low + last


def _anchors(rows: list[Row], work: Work) -> tuple[Work, Anchors, list[Record]]:
    """The records' anchors in order of source, and the records in that order."""
    work = work.with_drafts({field(row, "source", str): row[0] for row in reversed(rows)})
    collection, spans, current = work.collection, [], -1
    rows = sorted(rows, key=lambda row: collection.numbers[row[1]["source"]])
    for row in rows:
        if (source := collection.numbers[row[1]["source"]]) != current:
            current, text = source, collection.corpus.source[source]
        spans.append((*_span(row, collection, source, text), source))
    first, last, sources = np.array(spans, np.int64).reshape(-1, 3).T
    return work, Anchors(first, last, sources, np.zeros(len(rows))), [record for _, record in rows]


def rank(collection: Location, rows: Iterable[Row], methods: Methods, options: Options | None) -> Iterator[Record]:
    with working_on(collection, options) as opened:
        work, anchors, records = _anchors(list(rows), opened)
        anchors = ranking.scored(anchors, work.evidence(), methods)
        order = ranking.ranked_rows(anchors, work.collection, methods.density)
    for row, place in zip(order.tolist(), places_in_runs(anchors.source[order]).tolist(), strict=True):
        yield {**records[row], "score": float(anchors.score[row]), "rank": place + 1}


def targets(
    collection: Location, rows: Iterable[Row], methods: Methods, top: int, options: Options | None
) -> Iterator[Record]:
    """An anchor with no target is dropped. `score` stays the anchor's, where it has one."""
    with working_on(collection, options) as opened:
        work, anchors, records = _anchors(list(rows), opened)
        found = retrieve(anchors, work.evidence(), methods, top)
    ranked: dict[int, list[Record]] = {}
    for anchor, target, score in zip(found.anchor.tolist(), found.target.tolist(), found.score.tolist(), strict=True):
        ranked.setdefault(anchor, []).append({"target": work.collection.ids[target], "score": round(score, 6)})
    for anchor, (best, *others) in ranked.items():
        record = records[anchor]
        score = record.get("score", best["score"])
        yield {
            **record,
            "target": best["target"],
            "score": score,
            "target_score": best["score"],
            "alternatives": others,
        }

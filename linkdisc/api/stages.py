"""The paper's three stages one at a time, over plain records, so that another program can stand in for any."""

import json
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

import numpy as np

from linkdisc.api.options import Location, Options
from linkdisc.api.workspace import working_on
from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import excerpts
from linkdisc.erbs import ranking, selection
from linkdisc.erbs.catalogue import Evidence
from linkdisc.erbs.retrieval import retrieve
from linkdisc.erbs.selection import Anchors
from linkdisc.errors import LinkdiscError
from linkdisc.formats.tables import Row, field
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import places_in_runs, stable_order
from linkdisc.text.phrases import LONGEST

Record = dict[str, Any]
_ANCHORS_AT_ONCE = 50_000


def select(
    collection: Location, documents: Sequence[Location], methods: Methods, options: Options | None
) -> Iterator[Record]:
    with working_on(collection, options, documents) as work:
        evidence = Evidence.of(work.collection, work.links, work.runner)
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


class _Shelf:
    """Records that wait on disk while their anchors, a few numbers each, are worked on."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._places = file, array("q")

    def add(self, record: Record) -> None:
        self._places.append(self._file.tell())
        self._file.write(json.dumps(record).encode() + b"\n")

    def __getitem__(self, number: int) -> Record:
        self._file.seek(self._places[number])
        return json.loads(self._file.readline())


@contextmanager
def _piped(
    collection: Location, rows: Iterable[Row], options: Options | None
) -> Iterator[tuple[Evidence, Anchors, Callable[[int], Record]]]:
    """The records' anchors in order of source, and a function from an anchor's row to its record."""
    with working_on(collection, options) as work, tempfile.TemporaryFile() as file:
        shelf, spans, current = _Shelf(file), array("q"), None
        for row in rows:
            if (name := field(row, "source", str)) != current:
                work = work if name in work.collection.numbers else work.with_drafts({name: row[0]})
                current, source = name, work.collection.numbers[name]
                text = work.collection.corpus.source[source]
            spans.extend((*_span(row, work.collection, source, text), source))
            shelf.add(row[1])
        first, last, sources = np.array(spans, np.int64).reshape(-1, 3).T
        order, evidence = stable_order(sources), Evidence.of(work.collection, work.links, work.runner)
        yield evidence, Anchors(first, last, sources, np.zeros(len(order)))[order], lambda row: shelf[order[row]]


def rank(collection: Location, rows: Iterable[Row], methods: Methods, options: Options | None) -> Iterator[Record]:
    with _piped(collection, rows, options) as (evidence, anchors, record_of):
        anchors = ranking.scored(anchors, evidence, methods)
        order = ranking.ranked_rows(anchors, evidence.catalogue.collection, methods.density)
        for row, place in zip(order, places_in_runs(anchors.source[order]), strict=True):
            yield {**record_of(row), "score": float(anchors.score[row]), "rank": int(place) + 1}


def targets(
    collection: Location, rows: Iterable[Row], methods: Methods, top: int, options: Options | None
) -> Iterator[Record]:
    """An anchor with no target is dropped. `score` stays the anchor's, where it has one."""
    with _piped(collection, rows, options) as (evidence, anchors, record_of):
        ids = evidence.catalogue.collection.ids
        for start in range(0, len(anchors), _ANCHORS_AT_ONCE):
            found = retrieve(anchors[start : start + _ANCHORS_AT_ONCE], evidence, methods, top)
            columns = zip(found.anchor.tolist(), found.target.tolist(), found.score.tolist(), strict=True)
            for anchor, ranked in groupby(columns, itemgetter(0)):
                best, *others = ({"target": ids[target], "score": round(score, 6)} for _, target, score in ranked)
                record = record_of(start + anchor)
                scores = {"score": record.get("score", best["score"]), "target_score": best["score"]}
                yield {**record, "target": best["target"], **scores, "alternatives": others}

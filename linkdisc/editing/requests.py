"""Links that are asked for, and where they belong in a file as it now stands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkdisc.errors import LinkdiscError, Refused
from linkdisc.formats.tables import Row, field
from linkdisc.records import Suggestion
from linkdisc.runtime.overlaps import greedy

_LONGEST_ANCHOR = 2000


@dataclass(frozen=True)
class Request:
    source: str
    start: int
    end: int
    anchor: str
    target: str
    score: float = 0
    digest: str | None = None
    before: str | None = None
    after: str | None = None
    section: str | None = None
    verdict: str | None = None
    """`accept` if a person has looked at the link."""

    @classmethod
    def of(cls, link: Suggestion, verdict: str | None = None) -> "Request":
        where = link.source, link.start, link.end, link.anchor
        return cls(*where, link.target, link.score, link.digest, link.before, link.after, link.section, verdict)

    @classmethod
    def parse(cls, row: Row) -> "Request":
        source, anchor, target = (field(row, name, str) for name in ("source", "anchor", "target"))
        start, end = field(row, "start", int), field(row, "end", int)
        if not 0 <= start < end <= min(start + _LONGEST_ANCHOR, 2**31):
            raise LinkdiscError(f"{row[0]}: {start} to {end} is not the span of an anchor")
        score = min(max(field(row, "score", (int, float), required=False) or 0, -1e300), 1e300)
        optional = (
            field(row, name, str, required=False) for name in ("digest", "before", "after", "section", "verdict")
        )
        return cls(source, start, end, anchor, target, score, *optional)

    def overlaps(self, other: "Request") -> bool:
        return self.start < other.end and other.start < self.end


def locate(request: Request, text: str, digest: str) -> int:
    """Where the anchor begins. In a changed file, it and the text on both sides must stand together exactly once."""
    is_there = text[request.start : request.end] == request.anchor
    if request.digest == digest or (request.digest is request.before is request.after is None):
        if not is_there:
            raise Refused("the anchor is not at its offsets")
        return request.start
    before, after = request.before or "", request.after or ""
    whole = before + request.anchor + after
    if request.digest is None and is_there and text.startswith(whole, request.start - len(before)):
        return request.start
    at = text.find(whole)
    start, end = at + len(before), at + len(whole) - len(after)
    grew = (not before and text[start - 1 : start].isalnum()) or (not after and text[end : end + 1].isalnum())
    if at < 0 or grew or text.find(whole, at + 1) >= 0 or not (before or after):
        raise Refused("the file has changed, and the anchor's place is no longer certain")
    return start


def best_of(requests: Sequence[Request]) -> list[Request]:
    """The best score wins among one document's overlapping anchors, and among its links to one target."""
    start, end = np.array([(request.start, request.end) for request in requests], np.int64).reshape(-1, 2).T
    target = np.unique(np.array([request.target for request in requests], object), return_inverse=True)[1]
    order = np.lexsort((start, start - end, -np.array([request.score for request in requests])))
    return [requests[row] for row in greedy(start, end, target, order).tolist()]

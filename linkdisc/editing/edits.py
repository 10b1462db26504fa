"""An edit as data, and the functions that make edits in a text and in its bytes."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from linkdisc.errors import Refused

Span = tuple[int, int]
Splice = tuple[int, int, str]
"""A range of characters, and what takes its place."""


class Kind(StrEnum):
    LINK = "link"
    """Markup on both sides of the author's words, which stay."""
    DESTINATION = "destination"
    """A link's destination, replaced."""
    ITEM = "item"
    """A new item in a "See also" list."""
    FRAME = "frame"
    """The heading or the tags that a new list needs."""
    DEFINITION = "definition"
    """The line that gives a new reference link its destination."""

    @property
    def is_link(self) -> bool:
        """Whether it makes or mends a link, and does not only go with one that does."""
        return self not in (Kind.FRAME, Kind.DEFINITION)


class Edit(NamedTuple):
    """`opening` takes the place of `text[start:end]`, except that a `LINK` keeps that text between its two parts."""

    start: int
    end: int
    opening: str
    closing: str = ""
    kind: Kind = Kind.LINK

    def splices(self) -> list[Splice]:
        if self.kind == Kind.LINK:
            return [(self.start, self.start, self.opening), (self.end, self.end, self.closing)]
        return [(self.start, self.end, self.opening)]


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """The order that the functions below expect. Insertions at one place keep theirs."""
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def splices_of(edits: Iterable[Edit]) -> list[Splice]:
    return [part for edit in edits for part in edit.splices()]


def spans_after(edits: Iterable[Edit]) -> list[Span]:
    """Where each edit's result stands in the edited text."""
    spans, grown = [], 0
    for edit in edits:
        start = edit.start + grown
        grown += sum(len(new) - (high - low) for low, high, new in edit.splices())
        spans.append((start, edit.end + grown))
    return spans


def link_kinds(edits: Iterable[Edit]) -> list[Kind]:
    """The kind of each edit that makes or mends a link."""
    return [edit.kind for edit in edits if edit.kind.is_link]


def splice(text: str, splices: Sequence[Splice]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, new in splices:
        pieces += (text[done:start], new)
        done = end
    return "".join(pieces) + text[done:]


def splice_bytes(data: bytes, text: str, encoding: str, splices: Sequence[Splice]) -> bytes:
    """The same on the bytes that `text` was decoded from. The old bytes are copied, not encoded again."""
    pieces: list[bytes] = []
    done = at = 0
    try:
        for start, end, new in splices:
            size = len(text[done:start].encode(encoding))
            pieces += (data[at : at + size], new.encode(encoding))
            done, at = end, at + size + len(text[start:end].encode(encoding))
        result = b"".join(pieces) + data[at:]
        if result.decode(encoding) == splice(text, splices):
            return result
    except UnicodeError:
        pass
    raise Refused(f"the change cannot be written in the file's encoding, {encoding}")

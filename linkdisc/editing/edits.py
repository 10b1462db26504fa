"""An edit is two insertions, so the author's own characters are never rewritten."""

from collections.abc import Sequence
from typing import NamedTuple

from linkdisc.errors import Refused

Splice = tuple[int, int, str]
"""A range of characters, and what takes its place."""


class Edit(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str


def insertions(edits: Sequence[Edit]) -> list[Splice]:
    """For edits in order that do not overlap."""
    return [(at, at, text) for edit in edits for at, text in ((edit.start, edit.opening), (edit.end, edit.closing))]


def label_starts(edits: Sequence[Edit]) -> list[int]:
    """Where each anchor begins once the edits are made."""
    starts, grown = [], 0
    for edit in edits:
        starts.append(edit.start + grown + len(edit.opening))
        grown += len(edit.opening) + len(edit.closing)
    return starts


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
    raise Refused(f"the link cannot be written in the file's encoding, {encoding}")

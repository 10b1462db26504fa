"""Changing a link's destination, and no other character."""

import posixpath
import re
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.editing.destinations import DestinationWriter
from linkdisc.editing.edits import Edit, Kind, splice
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.editing.requests import RepairRequest
from linkdisc.editing.verification import ParsedText
from linkdisc.errors import Refused
from linkdisc.records import Document, Syntax

_MARK = re.compile(r"zq(\d+)qz")


class Repair(NamedTuple):
    edit: Edit
    rows: tuple[int, ...]
    """The page's links that take their destination from there: several if it is a definition."""


def _places(text: str, destination: str) -> list[int]:
    """Where the destination stands whole. Alone in single brackets it is the label of a reference."""
    pattern = rf"(?<![\w./%#-])(?!(?<=\[)(?<!\[\[){re.escape(destination)}\]){re.escape(destination)}(?![\w./%#-])"
    return [match.start() for match in re.finditer(pattern, text)] if destination else []


class Repairer:
    """Plans the repairs of one text."""

    def __init__(self, collection: Collection, writer: LinkWriter, document: Document, parsed: ParsedText) -> None:
        self._collection, self._document, self._parsed = collection, document, parsed
        self._writer = DestinationWriter(collection, writer, document)
        self._lines = line_starts(parsed.text)
        self._spellings: dict[str, dict[int, list[int]]] = {}

    def _resolve(self, destination: str, syntax: Syntax) -> int:
        return self._collection.resolver.resolve(self._document.id, destination, syntax)

    def _line(self, offset: int) -> int:
        return line_and_column(self._lines, offset)[0]

    @cached_property
    def _targets_by_line(self) -> set[tuple[int, int]]:
        return {(self._line(link.start), self._resolve(*link[2:])) for link in self._parsed.page.links}

    def look_for(self, destinations: set[str]) -> None:
        """Find where each destination is spelled, and which links take it from there.

        Readers do not tell that, so each place gets a mark of its own, and the text is read again.
        """
        text, links = self._parsed.text, self._parsed.page.links
        self._spellings = {name: {at: [] for at in _places(text, name)} for name in destinations}
        spots = [(name, at) for name, places in self._spellings.items() for at in places]
        ends = {name: len(re.sub(r"\W+$", "", name)) or len(name) for name in destinations}
        marks = sorted((at + ends[name], at + ends[name], f"zq{row}qz") for row, (name, at) in enumerate(spots))
        marked = self._parsed.with_text(splice(text, marks)).page.links
        for row, link in enumerate(marked if spots and len(marked) == len(links) else ()):
            for number in map(int, _MARK.findall(link.destination)):
                name, at = spots[min(number, len(spots) - 1)]
                # A name of several words may hold a shorter one, but so does a template its path.
                if "{" not in link.destination and len(link.destination.split()) > len(name.split()):
                    self._spellings[name].pop(at, None)
                elif at in self._spellings[name]:
                    self._spellings[name][at].append(row)

    def _place(self, request: RepairRequest, is_file: bool) -> int | None:
        """The nearest spelling on the record's line, or else the only one; `None` if it was repaired before."""
        links, spellings = self._parsed.page.links, self._spellings[request.destination]
        at = self._lines[min(max(request.line, 1), len(self._lines)) - 1] + request.column - 1
        distances = {}
        for place, rows in spellings.items():
            if rows or (is_file and not len(self._parsed.tokens_in(place, place + len(request.destination)))):
                offsets = [place, *(links[row].start for row in rows)]
                near = [(abs(offset - at), offset < at) for offset in offsets if self._line(offset) == request.line]
                distances[place] = min(near, default=None)
        if on_line := [(distance, place) for place, distance in distances.items() if distance is not None]:
            return min(on_line)[1]
        if (request.line, self._collection.numbers.get(request.target)) in self._targets_by_line:
            return None
        if is_file and not distances and posixpath.basename(request.target) in unquote(self._parsed.text):
            return None
        if len(distances) != 1:
            raise Refused(f"the file has changed, and the link to {request.destination} is no longer at its place")
        return next(iter(distances))

    def repair(self, request: RepairRequest) -> Repair | None:
        """`None` if the link has been repaired already."""
        is_file = request.target not in self._collection.numbers
        if (at := self._place(request, is_file)) is None:
            return None
        rows = self._spellings[request.destination][at]
        syntax = self._parsed.page.links[rows[0]].syntax if rows else Syntax.FILE
        new = self._writer.respelled(request.destination, syntax, request.problem, request.target, request.section)
        if new == request.destination:
            return None
        return Repair(Edit(at, at + len(request.destination), new, kind=Kind.DESTINATION), tuple(rows))

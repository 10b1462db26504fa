"""`Repairer`: finds a broken link's destination in a text, and plans the edit that replaces it."""

import posixpath
import re
from functools import cached_property, partial
from typing import NamedTuple
from urllib.parse import unquote

from linkdisc.collection.collection import Collection
from linkdisc.editing.destination_writer import DestinationWriter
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
    """The indexes of the page's links that the edit changes. Reference links can share one definition."""


def _places(text: str, destination: str) -> list[int]:
    """Find the offsets of a whole destination. Alone in single brackets it is a reference's label, and is skipped."""
    pattern = rf"(?<![\w./%#-])(?!(?<=\[)(?<!\[\[){re.escape(destination)}\]){re.escape(destination)}(?![\w./%#-])"
    return [match.start() for match in re.finditer(pattern, text)] if destination else []


def _find_spellings(parsed: ParsedText, destinations: set[str]) -> dict[str, dict[int, list[int]]]:
    """Map each destination to its offsets in the text, and each offset to the links that take it from there.

    Readers do not give a destination's offset. So a numbered mark is put into each occurrence, and the text is parsed
    again to see in which links the marks turn up.
    """
    text, links = parsed.text, parsed.page.links
    spellings: dict[str, dict[int, list[int]]] = {name: {at: [] for at in _places(text, name)} for name in destinations}
    spots = [(name, at) for name, places in spellings.items() for at in places]
    ends = {name: len(re.sub(r"\W+$", "", name)) or len(name) for name in destinations}
    marks = sorted((at + ends[name], at + ends[name], f"zq{row}qz") for row, (name, at) in enumerate(spots))
    marked = parsed.with_text(splice(text, marks)).page.links
    for row, link in enumerate(marked if spots and len(marked) == len(links) else ()):
        for number in map(int, _MARK.findall(link.destination)):
            name, at = spots[min(number, len(spots) - 1)]
            # Part of a longer name is not this destination, but the path inside a template is.
            if "{" not in link.destination and len(link.destination.split()) > len(name.split()):
                spellings[name].pop(at, None)
            elif at in spellings[name]:
                spellings[name][at].append(row)
    return spellings


class Repairer:
    """Plans the repairs of the given broken `destinations` in one text."""

    def __init__(
        self, collection: Collection, writer: LinkWriter, document: Document, parsed: ParsedText, destinations: set[str]
    ) -> None:
        self._collection, self._document, self._parsed = collection, document, parsed
        self._writer = DestinationWriter(collection, writer, document)
        self._spellings = _find_spellings(parsed, destinations)

    @cached_property
    def _targets_by_line(self) -> set[tuple[int, int]]:
        resolve = partial(self._collection.resolver.resolve, self._document.id)
        links = self._parsed.page.links
        return {(self._parsed.line_of(link.start), resolve(link.destination, link.syntax)) for link in links}

    def _place(self, request: RepairRequest, is_file: bool) -> int | None:
        """Return the offset of the destination that a request means, or `None` if it has been repaired already.

        That is the nearest occurrence on the request's line, or else the only one in the text.
        """
        links, spellings = self._parsed.page.links, self._spellings[request.destination]
        starts, line_of = self._parsed.line_starts, self._parsed.line_of
        at = starts[min(max(request.line, 1), len(starts)) - 1] + request.column - 1
        distances = {}
        for place, rows in spellings.items():
            if rows or (is_file and not len(self._parsed.tokens_in(place, place + len(request.destination)))):
                offsets = [place, *(links[row].start for row in rows)]
                near = [(abs(offset - at), offset < at) for offset in offsets if line_of(offset) == request.line]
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
        """Return the edit for a request, or `None` if the link has been repaired already."""
        is_file = request.target not in self._collection.numbers
        if (at := self._place(request, is_file)) is None:
            return None
        rows = self._spellings[request.destination][at]
        syntax = self._parsed.page.links[rows[0]].syntax if rows else Syntax.FILE
        new = self._writer.replacement(request.destination, syntax, request.problem, request.target, request.section)
        if new == request.destination:
            return None
        return Repair(Edit(at, at + len(request.destination), new, kind=Kind.DESTINATION), tuple(rows))

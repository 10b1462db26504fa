"""Changing a link's destination, and no other character."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.editing.edits import Edit, Kind, splice
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.editing.requests import RepairRequest
from linkdisc.editing.verification import ParsedText
from linkdisc.errors import Refused
from linkdisc.formats.readers import format_named
from linkdisc.records import Document, Link, Syntax

_MARK = re.compile(r"zq(\d+)qz")
_NAMES = (Syntax.WIKI, Syntax.EMBED)


class Repair(NamedTuple):
    edit: Edit
    rows: tuple[int, ...]
    """The page's links that take their destination from there: several if it is a definition, none for an image."""


def _places(text: str, destination: str) -> list[int]:
    """Where the destination stands whole. Alone in single brackets it is the label of a reference."""
    pattern = rf"(?<![\w./%#-])(?!(?<=\[)(?<!\[\[){re.escape(destination)}\]){re.escape(destination)}(?![\w./%#-])"
    return [match.start() for match in re.finditer(pattern, text)] if destination else []


def _split(destination: str) -> tuple[str, str]:
    """The path, and the query and fragment after it."""
    match = re.search(r"""[#?][^"'{}\]]*$""", destination)
    return (destination[: match.start()], match[0]) if match else (destination, "")


class Repairer:
    """Plans the repairs of one text."""

    def __init__(self, collection: Collection, writer: LinkWriter, document: Document, parsed: ParsedText) -> None:
        self._collection, self._writer, self._document, self._parsed = collection, writer, document, parsed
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

    def _spelled(self, request: RepairRequest, link: Link) -> Iterator[str]:
        """Destinations of the link's own kind for the target. Each is read from a new link that is spelled for it."""
        target = self._collection.numbers[request.target]
        kind, failure = (link.syntax in _NAMES or link.syntax, link.destination.startswith("[[")), None
        for style in ("markdown", "wikilink"):
            for label in ("x", self._collection.corpus.document(target).title):
                try:
                    markup = self._writer.with_style(style).markup(
                        self._document, target, label, request.section, False, syntax=link.syntax
                    )
                except Refused as refusal:
                    failure = refusal
                    continue
                sample = format_named(self._document.format).around_markup(label.join(markup))
                for new in self._parsed.with_text(sample).page.links:
                    if (new.syntax in _NAMES or new.syntax, new.destination.startswith("[[")) == kind:
                        yield new.destination
                        yield from re.findall(r"""["']([^"']+)["']""", new.destination)
        if failure:
            raise failure

    def _to_document(self, request: RepairRequest, link: Link) -> str:
        """The part that was right stays: the path if only the section was wrong, and else the fragment."""
        target, (path, rest) = self._collection.numbers[request.target], _split(request.destination)
        is_section = request.problem == "no-section"
        keeps_path = request.target == self._document.id if not path else is_section
        for new in self._spelled(request, link):
            new_path, fragment = _split(new)
            if request.section and "#" not in new:
                raise Refused(f"{request.target} has no section “{request.section}” that a link can name")
            tail = rest.partition("#")[0] + fragment if request.section or is_section else rest
            for text in (*[path + tail] * keeps_path, new_path + tail):
                whole = link.destination.replace(request.destination, text)
                is_nested = "{" in text and "{" in link.destination.replace(request.destination, "")
                leads = self._resolve(text if whole == link.destination else whole, link.syntax) == target
                if text and not is_nested and (leads or (text[0] == "#" and keeps_path)):
                    return text
        raise Refused(f"no destination of this link's kind leads to {request.target}")

    def _to_file(self, request: RepairRequest, link: Link | None) -> str:
        """For a target that is no page, such as an image."""
        root, (path, rest) = self._collection.root.resolve(), _split(request.destination)
        if not (os.path.isfile(root / request.target) and (root / request.target).resolve().is_relative_to(root)):
            raise Refused(f"its target {request.target} is no file of the collection")
        is_name = link is not None and link.syntax in _NAMES
        escape = str if is_name or " " in path else lambda part: re.sub(r"[ %()<>#?\"']", lambda c: quote(c[0]), part)
        old, new = path.split("/"), request.target.split("/")
        if request.problem == "letter-case":
            for back in range(1, min(len(old), len(new)) + 1):
                old[-back] = (
                    escape(new[-back]) if unquote(old[-back]).casefold() == new[-back].casefold() else old[-back]
                )
            return "/".join(old) + rest
        if is_name:
            return (request.target if "/" in path else new[-1]) + rest
        if path.startswith(("/", "{")):
            raise Refused(f"the address at which {request.target} is served is not known")
        return escape(posixpath.relpath(f"/{request.target}", posixpath.dirname(f"/{self._document.id}"))) + rest

    def repair(self, request: RepairRequest) -> Repair | None:
        """`None` if the link has been repaired already."""
        is_file = request.target not in self._collection.numbers
        if (at := self._place(request, is_file)) is None:
            return None
        rows = self._spellings[request.destination][at]
        link = self._parsed.page.links[rows[0]] if rows else None
        new = self._to_file(request, link) if is_file or link is None else self._to_document(request, link)
        if new == request.destination:
            return None
        return Repair(Edit(at, at + len(request.destination), new, kind=Kind.DESTINATION), tuple(rows))

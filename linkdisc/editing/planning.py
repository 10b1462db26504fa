"""From requests to verified new bytes, without writing anything."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.collection.unreviewed import unreviewed_line
from linkdisc.editing.edits import Edit, insertions, splice_bytes
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.editing.requests import Request, best_of, locate
from linkdisc.editing.verifying import Reading, sound_edits
from linkdisc.errors import Refused, Unreadable
from linkdisc.formats.decoding import decode
from linkdisc.formats.readers import format_named
from linkdisc.records import Refusal
from linkdisc.runtime.progress import progress
from linkdisc.text.prose import Style


@dataclass(frozen=True)
class Change:
    source: str
    old: bytes
    new: bytes
    text: str
    encoding: str
    edits: list[Edit]
    unreviewed: list[str]


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    skipped: int = 0
    """Requests whose target was linked already, or that lost to a better one."""


def editable_bytes(root: Path, name: str) -> bytes:
    """A file's bytes, if it can be replaced without harm."""
    path = root / name
    try:
        if path.is_symlink() or not path.resolve().is_relative_to(root.resolve()):
            raise Refused("it is a symbolic link, or lies outside the collection")
        status = path.stat()
        if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
            raise Refused("the file is read-only")
        if not os.access(path.parent, os.W_OK):
            raise Refused("its folder is read-only")
        if status.st_nlink > 1:
            raise Refused("the file has other hard links, from which writing it safely would part it")
        return path.read_bytes()
    except OSError as error:
        raise Refused(error.strerror) from None


class _Planner:
    def __init__(self, collection: Collection, style: str) -> None:
        self.plan = Plan()
        self._collection, self._writer = collection, LinkWriter(collection, style)

    def _refuse(self, request: Request, reason: str, text: str | None = None, at: int = 0) -> None:
        line = None if text is None else line_and_column(line_starts(text), at)[0]
        self.plan.refusals.append(Refusal(request.source, reason, line, request.anchor))

    def _wanted(self, source: int, requests: list[Request]) -> list[Request]:
        collection = self._collection
        links, text = collection.links, collection.corpus.source[source]
        standing = links.target[slice(*links.source.searchsorted([source, source + 1]))]
        linked = {collection.ids[target] for target in (source, *standing.tolist())}
        done = [request for request in requests if request.target in linked]
        digest = collection.corpus.documents[source].digest
        open_requests = []
        for request in requests:
            is_stale = request.digest not in (None, digest) or text[request.start : request.end] != request.anchor
            if request.target not in collection.numbers:
                self._refuse(request, f"its target {request.target} is no document of the collection")
            # On a second run, what lost to an overlapping link the first time has lost again.
            elif request.target not in linked and not (is_stale and any(map(request.overlaps, done))):
                open_requests.append(request)
        best = best_of(open_requests)
        self.plan.skipped += sum(request.target in collection.numbers for request in requests) - len(best)
        return best

    def _edits(
        self, source: int, requests: list[Request], text: str, before: Reading
    ) -> Iterator[tuple[Edit, Request]]:
        document, taken = self._collection.corpus.documents[source], set[int]()
        for request in requests:
            start = min(request.start, len(text))
            try:
                start = locate(request, text, document.digest)
                end = start + len(request.anchor)
                if obstacle := before.obstacle(start, end) or (
                    not taken.isdisjoint(range(start, end)) and "it overlaps a better anchor"
                ):
                    raise Refused(obstacle)
                in_table = bool(before.under(start, end).style[0] & Style.TABLE)
                target = self._collection.numbers[request.target]
                markup = self._writer.markup(document, target, request.anchor, request.section, in_table)
            except Refused as refusal:
                self._refuse(request, str(refusal), text, start)
                continue
            taken.update(range(start, end))
            yield Edit(start, end, *markup), request

    def add(self, name: str, requests: list[Request]) -> None:
        collection = self._collection
        source = collection.numbers.get(name)
        if source is None:
            raise Refused("it is no document of the collection")
        kind = collection.corpus.documents[source].format
        if format_named(kind).spell is None:
            raise Refused(f"linkdisc writes no links in {format_named(kind).title}, so it cannot be edited")
        if not (wanted := self._wanted(source, requests)):
            return
        data = editable_bytes(collection.root, name)
        text, encoding = decode(data)
        if text != collection.corpus.source[source]:
            raise Refused("the file changed while linkdisc was running")
        before, asked = Reading.of(text, kind, collection.dialect), {}
        for edit, request in self._edits(source, wanted, text, before):
            try:
                (edit.opening + edit.closing).encode(encoding)
                asked[edit] = request
            except UnicodeError:
                self._refuse(
                    request, f"the link cannot be written in the file's encoding, {encoding}", text, edit.start
                )
        made = sound_edits(before, text, list(asked), kind, collection.dialect)
        edits = []
        for edit, request in sorted(asked.items()):
            if (
                edit in made
                and collection.resolver.resolve(name, *made[edit][2:]) == collection.numbers[request.target]
            ):
                edits.append(edit)
            else:
                self._refuse(request, "a link here would change the page's text or structure", text, edit.start)
        if edits:
            new = splice_bytes(data, text, encoding, insertions(edits))
            bulk = [asked[edit] for edit in edits if asked[edit].verdict != "accept"]
            unreviewed = [unreviewed_line(name, request.anchor, request.target) for request in bulk]
            self.plan.changes.append(Change(name, data, new, text, encoding, edits, unreviewed))


def plan(collection: Collection, requests: Iterable[Request], style: str) -> Plan:
    by_source = defaultdict(list)
    for request in requests:
        by_source[request.source].append(request)
    planner = _Planner(collection, style)
    for name in progress(sorted(by_source), "Checking edits"):
        try:
            planner.add(name, by_source[name])
        except (Refused, Unreadable) as refusal:
            planner.plan.refusals.append(Refusal(name, str(refusal)))
    return planner.plan

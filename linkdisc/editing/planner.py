"""From requests for one text to verified edits. Nothing here reads or writes a file, so it serves unsaved texts too."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.collection.folder_rules import may_link
from linkdisc.collection.reading import name_from_path
from linkdisc.editing.anchors import locate_anchor
from linkdisc.editing.edits import Edit, Kind, in_order, splice, splices_of
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.editing.repairs import Repairer
from linkdisc.editing.requests import AnchorRequest, RepairRequest, Request
from linkdisc.editing.see_also import SeeAlso
from linkdisc.editing.verification import ParsedText, effect_of, sound_subset
from linkdisc.errors import Refused
from linkdisc.formats.decoding import digest_of
from linkdisc.formats.format import Markup, References
from linkdisc.formats.lists import ListWriter
from linkdisc.formats.readers import format_named
from linkdisc.index.inner_names import title_of
from linkdisc.records import Link, Refusal
from linkdisc.text.prose import Style


class PlannedLink(NamedTuple):
    request: Request
    edit: Edit
    label: str
    """The link's words, as the text will spell them."""
    rows: tuple[int, ...] = ()
    """For a repair, the page's links that it changes."""
    definition: str = ""
    """For a reference link, the line that the page must gain."""


@dataclass
class TextPlan:
    edits: list[Edit] = field(default_factory=list)
    """In order, and without overlaps."""
    links: list[PlannedLink] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    skipped: int = 0
    """Requests that were carried out already, that lost to a better one, or that name no target."""


class _Planner:
    def __init__(self, collection: Collection, writer: LinkWriter, source: str, text: str) -> None:
        if source not in collection.numbers:
            raise Refused("it is no document of the collection")
        self._collection, self._writer = collection, writer
        self._document = collection.corpus.document(collection.numbers[source])
        self._format = format_named(self._document.format)
        if self._format.spell is None:
            raise Refused(f"linkdisc writes no links in {self._format.title}, so it cannot be edited")
        self._parsed = ParsedText(text, self._document.format, collection.dialect)
        self._linked = {collection.numbers[source], *map(self._resolve, self._parsed.page.links)}
        self.plan = TextPlan()

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self._parsed.text)

    def _resolve(self, link: Link) -> int:
        return self._collection.resolver.resolve(self._document.id, link.destination, link.syntax)

    def _check_folders(self, target: str) -> None:
        if not may_link(self._collection.settings.folders, self._document.id, target):
            raise Refused(f"a folder rule in linkdisc.toml forbids a link to {target}")

    def _target(self, request: Request) -> int:
        if request.target not in self._collection.numbers:
            raise Refused(f"its target {request.target} is no document of the collection")
        self._check_folders(request.target)
        return self._collection.numbers[request.target]

    @cached_property
    def _references(self) -> References | None:
        if self._format.references is None or not self._writer.prefers_references(self._document):
            return None
        return self._format.references(self._parsed.text, self._parsed.page)

    def _spelled(
        self, request: Request, label: str, in_table: bool = False, around: tuple[str, str] = ("", "")
    ) -> tuple[Markup, str]:
        """A new link's markup, and the definition that it needs, if any."""
        markup = self._writer.markup(self._document, self._target(request), label, request.section, in_table, around)
        return self._references.spelled(markup, name_from_path(request.target)) if self._references else (markup, "")

    def refuse(self, request: Request, reason: str, at: int | None = None) -> None:
        line = None if at is None else line_and_column(self._line_starts, min(at, len(self._parsed.text)))[0]
        self.plan.refusals.append(Refusal(request.source, reason, line, getattr(request, "anchor", request.target)))

    def inline_links(self, requests: Sequence[AnchorRequest]) -> Iterator[PlannedLink]:
        """The best score wins among overlapping anchors, and among links to one target."""
        parsed, numbers, digest = self._parsed, self._collection.numbers, digest_of(self._parsed.text)
        done = [request for request in requests if numbers.get(request.target) in self._linked]
        was_taken, taken = {at for request in done for at in range(request.start, request.end)}, set[int]()
        for request in sorted(requests, key=lambda link: (-link.score, link.start - link.end, link.start)):
            start, end = request.start, request.end
            try:
                target = self._target(request)
                is_stale = request.digest not in (None, digest) or parsed.text[start:end] != request.anchor
                # On a second run, what lost to an overlapping link the first time has lost again.
                is_beaten = target in self._linked or (is_stale and not was_taken.isdisjoint(range(start, end)))
                if not is_beaten:
                    start = locate_anchor(request, parsed, digest)
                    end = start + len(request.anchor)
                if is_beaten or not taken.isdisjoint(range(start, end)):
                    self.plan.skipped += 1
                    continue
                if obstacle := parsed.obstacle(start, end):
                    raise Refused(obstacle)
                in_table = bool(parsed.tokens_in(start, end).style[0] & Style.TABLE)
                around = parsed.text[start - 1 : start], parsed.text[end : end + 1]
                markup, definition = self._spelled(request, request.anchor, in_table, around)
            except Refused as refusal:
                self.refuse(request, str(refusal), start)
                continue
            taken.update(range(start, end))
            self._linked.add(target)
            yield PlannedLink(request, Edit(start, end, *markup), request.anchor, definition=definition)

    def repairs(self, requests: Sequence[RepairRequest]) -> Iterator[PlannedLink]:
        """Of several for one destination, as a shared definition has, the best score wins."""
        if not requests:
            return
        repairer, taken = Repairer(self._collection, self._writer, self._document, self._parsed), set[int]()
        repairer.look_for({request.destination for request in requests if request.target})
        for request in sorted(requests, key=lambda link: -link.score):
            try:
                repair = repairer.repair(request) if request.target else None
                if repair:
                    self._check_folders(request.target)
            except Refused as refusal:
                self.plan.refusals.append(Refusal(request.source, str(refusal), request.line, request.anchor))
                continue
            if repair is None or not taken.isdisjoint(range(repair.edit.start, repair.edit.end)):
                self.plan.skipped += 1
                continue
            taken.update(range(repair.edit.start, repair.edit.end))
            self._linked.add(self._collection.numbers.get(request.target, -1))
            yield PlannedLink(request, repair.edit, request.anchor, repair.rows)

    @cached_property
    def _lists(self) -> ListWriter:
        if self._format.lists is None:
            raise Refused(f"linkdisc writes no lists in {self._format.title}")
        return self._format.lists

    @cached_property
    def _see_also(self) -> SeeAlso:
        return SeeAlso(self._parsed, self._lists, self._writer.see_also_title)

    def list_items(self, requests: Sequence[Request]) -> Iterator[PlannedLink]:
        """Best first. Each edit holds the bare link, which `_edits` makes an item of."""
        for request in sorted(requests, key=lambda link: -link.score):
            try:
                if (target := self._target(request)) in self._linked:
                    self.plan.skipped += 1
                    continue
                label, at = self._lists.escape(title_of(self._collection, target)), self._see_also.at
                markup, definition = self._spelled(request, label)
            except Refused as refusal:
                self.refuse(request, str(refusal))
                continue
            self._linked.add(target)
            yield PlannedLink(request, Edit(at, at, label.join(markup), kind=Kind.ITEM), label, definition=definition)

    def _edits(self, links: Sequence[PlannedLink]) -> list[Edit]:
        """One for each link, in the links' order, with the frame of a new list around its items; then definitions."""
        items = [link.edit.opening for link in links if link.edit.kind == Kind.ITEM]
        edits = [link.edit for link in links if link.edit.kind != Kind.ITEM]
        edits += self._see_also.edits(items) if items else []
        return edits + self._definitions([link.definition for link in links if link.definition], edits)

    def _definitions(self, lines: list[str], edits: list[Edit]) -> list[Edit]:
        if not lines or self._references is None:
            return []
        text, end = self._parsed.text, len(self._parsed.text)
        line_end = match[0] if (match := re.search(r"\r\n?|\n", text)) else "\n"
        added = self._references.appended(splice(text, splices_of(in_order(edits))), lines)
        return [Edit(end, end, line.replace("\n", line_end), kind=Kind.DEFINITION) for line in added]

    def _is_sound(self, links: Sequence[PlannedLink]) -> bool:
        edits = self._edits(links)
        effect = effect_of(self._parsed, in_order(edits))
        if effect is None or effect.changed.keys() != {row for link in links for row in link.rows}:
            return False
        for link, edit in zip(links, (edit for edit in edits if edit.kind.is_link), strict=True):
            made = [effect.changed[row] for row in link.rows] if edit.kind == Kind.DESTINATION else [effect.added[edit]]
            # A file that is no page has no number, and a link within its own page need name none.
            target = self._collection.numbers.get(link.request.target)
            if any(target not in (None, self._resolve(new)) and not new.destination.startswith("#") for new in made):
                return False
        return True

    def add(self, proposed: Iterable[PlannedLink], unwritable: Callable[[str], str | None]) -> None:
        """Add to the plan those of the links that can be made together with what it holds."""
        plan, writable = self.plan, []
        for link in proposed:
            if reason := unwritable("".join(edit.opening + edit.closing for edit in self._edits([link]))):
                self.refuse(link.request, reason, link.edit.start)
            else:
                writable.append(link)
        sound = dict.fromkeys(sound_subset(writable, lambda links: self._is_sound(plan.links + links)))
        for link in writable:
            if link not in sound:
                self.refuse(link.request, "a link here would change the page's text or structure", link.edit.start)
        plan.links += sound
        plan.edits = in_order(self._edits(plan.links))


def plan_text(
    collection: Collection,
    writer: LinkWriter,
    source: str,
    text: str,
    requests: Sequence[Request],
    unwritable: Callable[[str], str | None] = lambda _: None,
) -> TextPlan:
    """The verified edits that carry out `requests` in `text`, which is the present text of the document `source`.

    `unwritable` says why some new text cannot be stored, if it cannot. Raises `Refused` or `Unreadable` if the
    document cannot be edited at all.
    """
    planner = _Planner(collection, writer, source, text)
    planner.add(planner.inline_links([item for item in requests if isinstance(item, AnchorRequest)]), unwritable)
    planner.add(planner.repairs([item for item in requests if isinstance(item, RepairRequest)]), unwritable)
    planner.add(planner.list_items([item for item in requests if type(item) is Request]), unwritable)
    return planner.plan

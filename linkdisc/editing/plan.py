"""From requests to the new bytes of every file that they change, without writing anything."""

import os
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from linkdisc.collection.collection import Collection
from linkdisc.collection.decisions import DECISIONS, decision_line, find_rejected, read_decisions
from linkdisc.collection.unreviewed import UNREVIEWED, unreviewed_line
from linkdisc.editing.edits import Edit, Kind, link_kinds, splice_bytes, splices_of
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.editing.planner import PlannedLink, plan_text
from linkdisc.editing.requests import AnchorRequest, RepairRequest, Request
from linkdisc.errors import Refused, Unreadable
from linkdisc.formats.decoding import decode
from linkdisc.formats.readers import format_named
from linkdisc.index.inner_names import title_of
from linkdisc.records import Decision, Outcome, Refusal
from linkdisc.runtime.progress import progress


@dataclass(frozen=True)
class FileChange:
    source: str
    old: bytes
    new: bytes
    encoding: str
    edits: list[Edit]
    records: dict[str, list[str]]
    """The lines that say which of its new links were reviewed, by file in `.linkdisc/`."""


@dataclass
class Plan:
    changes: list[FileChange] = field(default_factory=list)
    rejections: list[Decision] = field(default_factory=list)
    """Those that came with the requests."""
    refusals: list[Refusal] = field(default_factory=list)
    skipped: int = 0
    rejected: int = 0
    without_target: int = 0

    def records(self) -> dict[str, list[str]]:
        """All the lines to add to the files in `.linkdisc/`."""
        lines = {DECISIONS: list(map(decision_line, self.rejections)), UNREVIEWED: []}
        for change in self.changes:
            for name, more in change.records.items():
                lines[name] += more
        return lines

    def outcome(self, patch: str = "") -> Outcome:
        kinds = link_kinds(edit for change in self.changes for edit in change.edits)
        outcome = Outcome(len(kinds), len(self.changes), self.skipped, tuple(self.refusals), patch, self.rejected)
        return replace(outcome, repairs=kinds.count(Kind.DESTINATION), without_target=self.without_target)


def why_not_editable(root: Path, name: str) -> str | None:
    """What keeps a file from being changed without harm, if anything."""
    path = root / name
    try:
        if path.is_symlink() or not path.resolve().is_relative_to(root.resolve()):
            return "it is a symbolic link, or lies outside the collection"
        status = path.stat()
    except OSError as error:
        return error.strerror
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        return "the file is read-only"
    if not os.access(path.parent, os.W_OK):
        return "its folder is read-only"
    return "the file has other hard links, which would change with it" if status.st_nlink > 1 else None


def editable_bytes(root: Path, name: str) -> bytes:
    if reason := why_not_editable(root, name):
        raise Refused(reason)
    try:
        return (root / name).read_bytes()
    except OSError as error:
        raise Refused(error.strerror) from None


def _title(collection: Collection, name: str) -> str:
    return title_of(collection, collection.numbers[name]) if name in collection.numbers else name


def _as_decision(collection: Collection, request: Request) -> Decision:
    """The phrase of an item under "See also" is its target's title."""
    if isinstance(request, AnchorRequest):
        phrase = request.phrase or request.anchor
    else:
        phrase = _title(collection, request.target)
    return Decision("accept" if request.accepted else "", request.source, " ".join(phrase.split()), request.target)


def _records(collection: Collection, links: Iterable[PlannedLink]) -> dict[str, list[str]]:
    """A repaired link is the author's own, and needs none."""
    new = [link for link in links if not isinstance(link.request, RepairRequest)]
    return {
        DECISIONS: [decision_line(_as_decision(collection, request)) for request, *_ in new if request.accepted],
        UNREVIEWED: [
            unreviewed_line(request.source, label, request.target)
            for request, _, label, *_ in new
            if not request.accepted
        ],
    }


def _add_file(plan: Plan, collection: Collection, writer: LinkWriter, name: str, requests: list[Request]) -> None:
    if name not in collection.numbers:
        raise Refused("it is no document of the collection")
    if (kind := format_named(collection.corpus.document(collection.numbers[name]).format)).extract:
        raise Refused(f"linkdisc writes no links in {kind.title}, so it cannot be edited")
    data = editable_bytes(collection.root, name)
    text, encoding, doubt = decode(data)

    def unwritable(new: str) -> str | None:
        # ASCII is the same in every encoding that could have been meant.
        return f"{doubt}, so only ASCII can be written; save the file as UTF-8" if doubt and not new.isascii() else None

    planned = plan_text(collection, writer, name, text, requests, unwritable)
    plan.refusals += planned.refusals
    plan.skipped += planned.skipped
    if planned.edits:
        new = splice_bytes(data, text, encoding, splices_of(planned.edits))
        plan.changes.append(FileChange(name, data, new, encoding, planned.edits, _records(collection, planned.links)))


def with_document_ids(collection: Collection, items: Sequence[Request | Decision]) -> list[Request | Decision]:
    """Respell as documents' ids the paths that come from another system, with backslashes or decomposed accents."""
    names = {name for item in items for name in (item.source, item.target) if name and name not in collection.numbers}
    ids = {unicodedata.normalize("NFC", name): name for name in collection.ids} if names else {}
    known = {name: ids.get(unicodedata.normalize("NFC", name.replace("\\", "/")), name) for name in names}

    def respelled(item: Request | Decision) -> Request | Decision:
        paths = {key: known[name] for key in ("source", "target") if (name := getattr(item, key)) in known}
        return replace(item, **paths) if paths else item  # type: ignore[arg-type]

    return list(map(respelled, items))


def make_plan(collection: Collection, items: Sequence[Request | Decision], style: str) -> Plan:
    """Plan the requests among `items`, but for those that a decision rejects."""
    requests = [item for item in items if isinstance(item, Request)]
    plan = Plan(
        rejections=[
            replace(item, phrase=_title(collection, item.target or "")) if item.source and not item.phrase else item
            for item in items
            if isinstance(item, Decision)
        ]
    )
    links, decisions = [_as_decision(collection, request) for request in requests], read_decisions(collection)
    rejected = find_rejected(links, decisions + plan.rejections, collection.language)
    by_source, writer = defaultdict(list), LinkWriter(collection, style)
    for request, is_rejected in zip(requests, rejected, strict=True):
        if is_rejected and not isinstance(request, RepairRequest):
            plan.rejected += 1
        elif isinstance(request, RepairRequest) and not request.target:
            plan.skipped += 1
            plan.without_target += 1
        else:
            by_source[request.source].append(request)
    for name in progress(sorted(by_source), "Checking edits"):
        try:
            _add_file(plan, collection, writer, name, by_source[name])
        except (Refused, Unreadable) as refusal:
            plan.refusals.append(Refusal(name, str(refusal)))
    return plan

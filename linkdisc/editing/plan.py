"""`Plan`: the new bytes of every file that some requests change. `make_plan` only reads; `write_plan` writes."""

import contextlib
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from linkdisc.collection import sidecar
from linkdisc.collection.collection import Collection
from linkdisc.collection.decisions import find_rejected, read_decisions
from linkdisc.collection.renames import Fingerprints
from linkdisc.editing import sidecar_lines
from linkdisc.editing.editable import editable_bytes, editable_document
from linkdisc.editing.edits import Edit, Kind, link_kinds, splice_bytes, splices_of
from linkdisc.editing.journal import EditedFile, Journal, Run, checksum, pack
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.editing.requests import RepairRequest, Request
from linkdisc.editing.text_plan import plan_text
from linkdisc.errors import LinkdiscError, Refused, Unreadable
from linkdisc.formats.decoding import decode
from linkdisc.records import Decision, Outcome, Refusal
from linkdisc.runtime.files import rewrite_all
from linkdisc.runtime.progress import progress


@dataclass(frozen=True)
class FileChange:
    """The verified edits of one file, with its bytes before and after them."""

    source: str
    old: bytes
    new: bytes
    encoding: str
    edits: list[Edit]
    records: sidecar_lines.Lines
    """The lines for `.linkdisc/` that say which of its new links were reviewed."""


@dataclass
class Plan:
    """What an `apply` would change, and what it would leave undone. The counts are those of `Outcome`."""

    changes: list[FileChange] = field(default_factory=list)
    rejections: list[Decision] = field(default_factory=list)
    """The rejections that came with the requests, and are to be stored."""
    refusals: list[Refusal] = field(default_factory=list)
    skipped: int = 0
    rejected: int = 0
    without_target: int = 0
    guesses: int = 0

    def records(self) -> sidecar_lines.Lines:
        """Return all the lines to add to the files in `.linkdisc/`."""
        return sidecar_lines.joined([change.records for change in self.changes], self.rejections)

    def outcome(self, patch: str = "") -> Outcome:
        kinds = link_kinds(edit for change in self.changes for edit in change.edits)
        outcome = Outcome(len(kinds), len(self.changes), self.skipped, tuple(self.refusals), patch, self.rejected)
        repairs = kinds.count(Kind.DESTINATION)
        return replace(outcome, repairs=repairs, without_target=self.without_target, guesses=self.guesses)


def _add_file(plan: Plan, collection: Collection, writer: LinkWriter, name: str, requests: list[Request]) -> None:
    document, data = editable_document(collection, name), editable_bytes(collection.root, name)
    text, encoding, doubt = decode(data)
    planned = plan_text(collection, writer, document.id, text, requests, doubt)
    plan.refusals += planned.refusals
    plan.skipped += planned.skipped
    if planned.edits:
        new = splice_bytes(data, text, encoding, splices_of(planned.edits))
        # A repaired link is the author's own, so it gets no record.
        links = [(link.request, link.label) for link in planned.links if not isinstance(link.request, RepairRequest)]
        records = sidecar_lines.lines_for(collection, links)
        plan.changes.append(FileChange(name, data, new, encoding, planned.edits, records))


def with_document_ids(collection: Collection, items: Sequence[Request | Decision]) -> list[Request | Decision]:
    """Respell as documents' ids the paths that come from another system, with backslashes or decomposed accents."""
    names = {name for item in items for name in (item.source, item.target) if name and name not in collection.numbers}
    ids = {unicodedata.normalize("NFC", name): name for name in collection.ids} if names else {}
    known = {name: ids.get(unicodedata.normalize("NFC", name.replace("\\", "/")), name) for name in names}

    def respelled(item: Request | Decision) -> Request | Decision:
        paths = {key: known[name] for key in ("source", "target") if (name := getattr(item, key)) in known}
        return replace(item, **paths) if paths else item  # type: ignore[arg-type]

    return list(map(respelled, items))


def rejected_among(collection: Collection, requests: Sequence[Request], decisions: Sequence[Decision]) -> list[bool]:
    """Tell for each request whether a decision rejects it. A repair is judged by its destination and by its words."""
    links = [sidecar_lines.as_decision(collection, request) for request in requests]
    rejected = find_rejected(links, decisions, collection.language)
    anchors = {row: item.anchor for row, item in enumerate(requests) if isinstance(item, RepairRequest) and item.anchor}
    by_anchor = [replace(links[row], phrase=anchor) for row, anchor in anchors.items()]
    for row, is_rejected in zip(anchors, find_rejected(by_anchor, decisions, collection.language), strict=True):
        rejected[row] |= is_rejected
    return rejected


def why_private(collection: Collection, request: Request) -> str | None:
    """Return why a request would lead from a published page to a private one, or `None` if it would not."""
    source, target = collection.numbers.get(request.source), collection.numbers.get(request.target)
    names_it_already = isinstance(request, RepairRequest) and request.problem in ("no-section", "letter-case")
    if source is None or target is None or names_it_already:
        return None
    if collection.is_private[target] and not collection.is_private[source]:
        return f"the site does not publish {request.target}, or does not list it"
    return None


def make_plan(
    collection: Collection, items: Sequence[Request | Decision], style: str, min_score: float | None = None
) -> Plan:
    """Plan the requests among `items`, except those that a stored decision or one among `items` rejects.

    A repair that is only a guess is left out, unless it reaches `min_score`.
    """
    plan, requests = Plan(), []
    for item in items:
        if isinstance(item, Request):
            requests.append(item)
        elif item.source and not item.phrase:
            plan.rejections.append(replace(item, phrase=sidecar_lines.see_also_phrase(collection, item.target or "")))
        else:
            plan.rejections.append(item)
    rejected = rejected_among(collection, requests, read_decisions(collection) + plan.rejections)
    by_source, writer = defaultdict(list), LinkWriter(collection, style)
    for request, is_rejected in zip(requests, rejected, strict=True):
        if isinstance(request, RepairRequest) and not request.target:
            plan.skipped += 1
            plan.without_target += 1
        elif is_rejected:
            plan.rejected += 1
        elif isinstance(request, RepairRequest) and request.is_guess(min_score):
            plan.skipped += 1
            plan.guesses += 1
        elif reason := why_private(collection, request):
            plan.refusals.append(Refusal(request.source, reason, anchor=getattr(request, "anchor", request.target)))
        else:
            by_source[request.source].append(request)
    for name in progress(sorted(by_source), "Checking edits"):
        try:
            _add_file(plan, collection, writer, name, by_source[name])
        except (Refused, Unreadable) as refusal:
            plan.refusals.append(Refusal(name, str(refusal)))
    return plan


def _journal_entry(change: FileChange, old_lines: set[str]) -> EditedFile:
    records = {name: [line for line in lines if line not in old_lines] for name, lines in change.records.items()}
    checksums = checksum(change.old), checksum(change.new)
    return EditedFile(change.source, change.encoding, *checksums, change.edits, pack(change.old), records=records)


def write_plan(collection: Collection, plan: Plan, command: str, own_lines: Iterable[str] = ()) -> Outcome:
    """Write the journal, then the records in `.linkdisc/`, then the files, so that `undo` works after a kill.

    `own_lines` are records that this run has saved already, and that `undo` is to remove with it.
    """
    root, journal = collection.root, Journal(collection.root)
    old_lines = {line for name in sidecar_lines.FILES for line in sidecar.read_lines(root, name)} - set(own_lines)
    files = [_journal_entry(change, old_lines) for change in plan.changes]
    run = Run(command, time.time(), files, pack("\0".join(collection.ids).encode(errors="replace")))
    records = Fingerprints(collection).added_to(plan.records())
    path = journal.write(run) if files else None
    sidecar.update(root, records, {})
    written: dict[str, FileChange] = {}
    refusals = list(plan.refusals)
    reasons = rewrite_all([(root / change.source, change.old, change.new) for change in plan.changes])
    try:
        for change, reason in zip(progress(plan.changes, "Writing"), reasons, strict=True):
            if reason:
                refusals.append(Refusal(change.source, reason))
            else:
                written[change.source] = change
    except OSError as error:
        raise LinkdiscError(
            f"{error.filename}: {error.strerror}; `linkdisc undo` takes back what was written"
        ) from None
    with contextlib.suppress(OSError):
        if path and len(written) < len(files):
            # The records and the journal must not name the files that were refused.
            unwritten = [file.records for file in files if file.source not in written]
            sidecar_lines.remove_lines(root, sidecar_lines.joined(unwritten))
            if written:
                journal.write(replace(run, files=[file for file in files if file.source in written]), path)
            else:
                path.unlink()
        journal.trim()
    return replace(plan, changes=list(written.values()), refusals=refusals).outcome()

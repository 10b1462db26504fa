"""Carrying out a plan, and taking a run back."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from linkdisc.collection import sidecar
from linkdisc.collection.unreviewed import UNREVIEWED
from linkdisc.editing.edits import Splice, splice_bytes
from linkdisc.editing.journal import EditedFile, Journal, WrittenLink, fingerprint
from linkdisc.editing.planning import Plan, editable_bytes
from linkdisc.errors import LinkdiscError, Refused, Unreadable
from linkdisc.formats.decoding import decode
from linkdisc.records import Outcome, Refusal
from linkdisc.runtime.files import remove_leftovers, write_atomically
from linkdisc.runtime.progress import progress

_log = logging.getLogger("linkdisc")
_TELLING = 12
"""Characters of context, blanks apart, that identify a link from one side alone."""


def carry_out(root: Path, plan: Plan) -> Outcome:
    """The whole run is in the journal before the first file is touched."""
    files, refusals = [EditedFile.of(change) for change in plan.changes], list(plan.refusals)
    if not files:
        return Outcome(0, 0, plan.skipped, tuple(refusals))
    journal = Journal(root)
    run, written = journal.begin(files), []
    sidecar.update(root, {UNREVIEWED: [line for file in files for line in file.unreviewed]}, {})
    for change, file in progress(list(zip(plan.changes, files, strict=True)), "Writing"):
        try:
            if editable_bytes(root, change.source) != change.old:
                raise Refused("the file changed while linkdisc was running")
            write_atomically(root / change.source, change.new)
            written.append(file)
        except Refused as refusal:
            refusals.append(Refusal(change.source, str(refusal)))
        except OSError as error:
            so_far = f"{len(written)} files were written before it, and `linkdisc undo` takes those back"
            raise LinkdiscError(
                f"{change.source}: {error.strerror}; {so_far if written else 'nothing was changed'}"
            ) from None
    with contextlib.suppress(OSError):
        if len(written) < len(files):
            journal.write(run, written)
        journal.trim()
    return Outcome(sum(len(file.links) for file in written), len(written), plan.skipped, tuple(refusals))


def _occurrences(text: str, wanted: str) -> Iterator[int]:
    at = text.find(wanted)
    while at >= 0:
        yield at
        at = text.find(wanted, at + 1)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _find_again(text: str, link: WrittenLink) -> tuple[int, int] | None:
    """Where a link stands in a file that was edited since; `None` if it is gone. A like link elsewhere is not ours."""
    anchors = {link.anchor, link.anchor.replace("\r\n", "\n"), link.anchor.replace("\r\n", "\n").replace("\n", "\r\n")}
    before, after = _squeezed(link.before), _squeezed(link.after)
    both_sides, one_side, anywhere = [], [], False
    for whole in (link.opening + anchor + link.closing for anchor in anchors):
        for start in _occurrences(text, whole):
            end, anywhere = start + len(whole), True
            left = _squeezed(text[max(0, start - 3 * len(link.before)) : start]).endswith(before)
            right = _squeezed(text[end : end + 3 * len(link.after)]).startswith(after)
            if left and right:
                both_sides.append((start, end))
            elif (left and len(before) >= _TELLING) or (right and len(after) >= _TELLING):
                one_side.append((start, end))
    places = both_sides or one_side
    if anywhere and len(places) != 1:
        raise Refused(
            f"it was edited since, and the link on “{link.anchor}” can no longer be told from the author's own"
        )
    return places[0] if places else None


def _removals(text: str, file: EditedFile, is_untouched: bool) -> list[Splice]:
    splices = []
    for link in file.links:
        size = len(link.opening + link.anchor + link.closing)
        if place := (link.at, link.at + size) if is_untouched else _find_again(text, link):
            splices += [(place[0], place[0] + len(link.opening), ""), (place[1] - len(link.closing), place[1], "")]
        else:
            _log.warning("%s: the link on “%s” was changed or removed since, and stays so", file.source, link.anchor)
    return sorted(splices)


def _take_back(root: Path, file: EditedFile) -> int | None:
    """The number of links removed, or `None` if the file is as it was before the run."""
    path = root / file.source
    if path.is_file() and fingerprint(path.read_bytes()) == file.old:
        return None
    data = editable_bytes(root, file.source)
    is_untouched = fingerprint(data) == file.new
    text, encoding = (data.decode(file.encoding), file.encoding) if is_untouched else decode(data)
    removals = _removals(text, file, is_untouched)
    if removals:
        write_atomically(path, splice_bytes(data, text, encoding, removals))
    return len(removals) // 2


def undo_last(root: Path, skip: bool) -> Outcome | None:
    """Take back the last run that changed anything. Files that are refused stay in the journal, to be tried again."""
    journal = Journal(root)
    for run in reversed(journal.runs()):
        if skip:
            journal.write(run, [])
            return Outcome(0, 0, 0, ())
        files, counts, refused = journal.read(run), [], {}
        for folder in {(root / file.source).parent for file in files}:
            remove_leftovers(folder)
        for file in progress(files, "Undoing"):
            try:
                counts.append(_take_back(root, file))
            except (Refused, Unreadable) as refusal:
                refused[file.source] = Refusal(file.source, str(refusal))
        lines = [line for file in files if file.source not in refused for line in file.unreviewed]
        sidecar.update(root, {}, {UNREVIEWED: lines})
        journal.write(run, [file for file in files if file.source in refused])
        if refused or any(count is not None for count in counts):
            return Outcome(sum(filter(None, counts)), sum(map(bool, counts)), 0, tuple(refused.values()))
    return None

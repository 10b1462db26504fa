"""Taking back a collection's last run, also after its folder was moved or its pages were renamed."""

import contextlib
import os
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from linkdisc.collection import sidecar
from linkdisc.collection.files import File, find_files
from linkdisc.collection.settings import read_settings
from linkdisc.editing import sidecar_lines
from linkdisc.editing.editable import editable_bytes
from linkdisc.editing.edits import Kind
from linkdisc.editing.journal import EditedFile, Journal, Run, all_journals, checksum, read_run, unpack
from linkdisc.editing.reversal import Reversal, is_found_in, reverse
from linkdisc.editing.verification import ParsedText
from linkdisc.errors import LinkdiscError, Refused, Unreadable
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_in
from linkdisc.records import Outcome, Refusal
from linkdisc.runtime.files import remove_leftovers, rewrite_all
from linkdisc.runtime.progress import progress
from linkdisc.sites.registry import survey_site

_UNSURE = "the text was edited since, and the link can no longer be told from the author's own"


def _bytes_at(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except (OSError, ValueError):
        return None


class _Folder:
    """The collection's folder as it is now. It is listed only if one of the run's files was edited or is missing."""

    def __init__(self, root: Path, run: Run) -> None:
        self._root, self._run = root, run

    @cached_property
    def _files(self) -> list[File]:
        return find_files(self._root, (), [])

    @cached_property
    def _dialect(self) -> Dialect:
        return survey_site(self._root, self._files, read_settings(self._root)).dialect

    @cached_property
    def _new_files(self) -> dict[str, dict[str, bytes]]:
        """The files that were not there at the time of the run, by checksum and then by path."""
        old = {*unpack(self._run.pages).decode().split("\0"), *(file.source for file in self._run.files)}
        found: dict[str, dict[str, bytes]] = defaultdict(dict)
        for file in self._files:
            if file.id not in old and (data := _bytes_at(Path(file.path))):
                found[checksum(data)][file.id] = data
        return dict(found)

    @cached_property
    def _edited_new_files(self) -> dict[str, bytes]:
        known = {digest for file in self._run.files for digest in (file.old, file.new)}
        return {
            name: data for key, files in self._new_files.items() if key not in known for name, data in files.items()
        }

    def path_of(self, file: EditedFile) -> str:
        """Return a file's present path. If it was renamed, that is the only new file that holds its edits."""
        if os.path.lexists(self._root / file.source):
            return file.source
        names = [*self._new_files.get(file.new, ()), *self._new_files.get(file.old, ())]
        names = names or [name for name, data in self._edited_new_files.items() if is_found_in(file, data)]
        # Pages with the same text are told apart by what is left of their paths.
        parts = set(file.source.split("/"))
        shared = {name: len(parts.intersection(name.split("/"))) for name in names}
        if len(names := [name for name in names if shared[name] == max(shared.values())]) != 1:
            raise Refused("the file is gone, and no one file holds its links")
        return names[0]

    def reversal(self, file: EditedFile) -> tuple[Path, bytes, Reversal]:
        """Return the file's present path and bytes, and the result of undoing the run in them."""
        name = self.path_of(file)
        if (data := _bytes_at(self._root / name)) is None or checksum(data) != file.old:
            data = editable_bytes(self._root, name)
        reversal = reverse(file, data, lambda text: ParsedText(text, format_in(self._dialect, name), self._dialect))
        return self._root / name, data, reversal


def _holds_edits(root: Path, run: Run) -> bool:
    """Check whether one of the run's files is in this folder, and still holds one of the run's links."""
    return any((data := _bytes_at(root / file.source)) and is_found_in(file, data) for file in run.files)


def _has_moved_to(root: Path, paths: list[Path]) -> bool:
    """Check whether the collection of another journal was moved to `root`: its links are here, and not there."""
    for path in reversed(paths):
        with contextlib.suppress(LinkdiscError, OSError):
            run = read_run(path)
            # Where paths ignore case, one folder has many.
            if os.path.isdir(run.root) and root.samefile(run.root):
                return True
            if _holds_edits(Path(run.root), run):
                return False
            if _holds_edits(root, run):
                return True
    return False


def _last_run(root: Path, journal: Journal) -> Path | None:
    """Return the file of the collection's newest run, which may be in the journal of its earlier path."""
    own = journal.runs()
    since = own[-1].stat().st_mtime_ns if own else 0
    others = sorted(((runs[-1].stat().st_mtime_ns, runs) for runs in all_journals() if runs != own), reverse=True)
    runs = next((runs for time, runs in others if time > since and _has_moved_to(root, runs)), own)
    return runs[-1] if runs else None


def _forget(path: Path) -> Outcome:
    try:
        name = str(read_run(path))
    except LinkdiscError:
        name = "a run that cannot be read"
    path.unlink()
    return Outcome(0, 0, 0, (), run=name)


def undo_last(root: Path, skip: bool) -> Outcome | None:
    """Take back the last run, or with `skip` only forget it. What is refused stays in the journal for another try."""
    journal = Journal(root)
    if (path := _last_run(root, journal)) is None or skip:
        return _forget(path) if path else None
    run = read_run(path)
    for parent in {root / sidecar.FOLDER, *((root / file.source).parent for file in run.files)}:
        remove_leftovers(parent)
    folder, planned, reasons = _Folder(root, run), {}, dict[str, str | None]()
    for file in progress(run.files, "Undoing"):
        try:
            planned[file.source] = folder.reversal(file)
        except (Refused, Unreadable) as refusal:
            reasons[file.source] = str(refusal)
    writes = {name: (path, old, new.data) for name, (path, old, new) in planned.items() if new.data != old}
    reasons |= zip(writes, rewrite_all(list(writes.values())), strict=True)
    undone, refusals, remaining = [], [], {}
    for file in run.files:
        if reason := reasons.get(file.source):
            refusals.append(Refusal(file.source, reason))
            remaining[file.source] = file
            continue
        _, links, unsure = planned[file.source][2]
        undone.append(links)
        refusals += [Refusal(file.source, _UNSURE, anchor=words) for words in unsure.values()]
        if unsure:
            remaining[file.source] = replace(file, undone=[row for row in range(len(file.edits)) if row not in unsure])
    records = [file.records for file in run.files if file.source not in remaining]
    sidecar_lines.remove_lines(root, sidecar_lines.joined(records))
    if not remaining or journal.write(replace(run, files=list(remaining.values())), path) != path:
        path.unlink()
    repairs = sum(links.count(Kind.DESTINATION) for links in undone)
    return Outcome(sum(map(len, undone)), sum(map(bool, undone)), 0, tuple(refusals), run=str(run), repairs=repairs)

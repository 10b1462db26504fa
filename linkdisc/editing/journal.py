"""The undo journal: for each run that edits a collection, what it put into which files."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from linkdisc.editing.edits import insertions, label_starts, splice
from linkdisc.editing.planning import Change
from linkdisc.errors import LinkdiscError
from linkdisc.runtime.files import write_atomically
from linkdisc.runtime.homes import name_for, private_folder, state_home

FORMAT_VERSION = 1
MOST_RUNS = 100
MOST_BYTES = 200_000_000
"""Over all collections. The newest run stays whatever its size."""
PATIENCE = 600
CONTEXT = 30


def fingerprint(data: bytes) -> str:
    return sha256(data).hexdigest()


@dataclass(frozen=True)
class WrittenLink:
    at: int
    """Where its opening begins in the edited text."""
    opening: str
    anchor: str
    closing: str
    before: str
    after: str


@dataclass(frozen=True)
class EditedFile:
    source: str
    encoding: str
    old: str
    new: str
    """Fingerprints of its bytes before and after."""
    links: list[WrittenLink]
    unreviewed: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, change: Change) -> "EditedFile":
        text, links = splice(change.text, insertions(change.edits)), []
        for edit, label in zip(change.edits, label_starts(change.edits), strict=True):
            anchor, start = change.text[edit.start : edit.end], label - len(edit.opening)
            end = label + len(anchor) + len(edit.closing)
            around = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
            links.append(WrittenLink(start, edit.opening, anchor, edit.closing, *around))
        return cls(
            change.source, change.encoding, fingerprint(change.old), fingerprint(change.new), links, change.unreviewed
        )


def _home() -> Path:
    return private_folder(state_home() / "journal")


@contextmanager
def exclusive(waiting: Callable[[], None]) -> Iterator[None]:
    """One editing run at a time for this user, since one collection may lie inside another."""
    lock = FileLock(_home() / "lock", mode=0o600)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            waiting()
            lock.acquire(timeout=PATIENCE)
    except Timeout:
        raise LinkdiscError("another linkdisc is still editing; nothing was changed") from None
    try:
        yield
    finally:
        lock.release()


class Journal:
    def __init__(self, root: Path) -> None:
        self._root, self._folder = root.resolve(), _home() / name_for(root)

    def runs(self) -> list[Path]:
        """Oldest first."""
        return sorted(self._folder.glob("[0-9]*.json"))

    def begin(self, files: list[EditedFile]) -> Path:
        private_folder(self._folder)
        run = self._folder / f"{max((int(run.stem) for run in self.runs()), default=0) + 1:09}.json"
        self.write(run, files)
        return run

    def write(self, run: Path, files: list[EditedFile]) -> None:
        """Make a run hold these files, or remove it if there are none."""
        if files:
            record = {"format_version": FORMAT_VERSION, "root": str(self._root), "files": list(map(asdict, files))}
            write_atomically(run, json.dumps(record).encode(), 0o600)
        else:
            run.unlink(missing_ok=True)

    def read(self, run: Path) -> list[EditedFile]:
        try:
            record = json.loads(run.read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise LinkdiscError(f"{run}: this journal was written by a newer linkdisc")
            return [
                EditedFile(**file | {"links": [WrittenLink(**link) for link in file["links"]]})
                for file in record["files"]
            ]
        except (ValueError, KeyError, TypeError):
            raise LinkdiscError(f"{run}: the journal is damaged; `undo --skip` passes over this run") from None

    def trim(self) -> None:
        for run in self.runs()[:-MOST_RUNS]:
            run.unlink()
        newest_first = sorted(_home().glob("*/[0-9]*.json"), key=lambda run: (-run.stat().st_mtime_ns, -int(run.stem)))
        total = 0
        for place, run in enumerate(newest_first):
            total += run.stat().st_size
            if place and total > MOST_BYTES:
                run.unlink()

"""What a review keeps between its runs: the accepted links that it has not written yet, and what was skipped."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from linkdisc.editing.journal import Journal
from linkdisc.editing.requests import AnchorRequest
from linkdisc.errors import LinkdiscError
from linkdisc.runtime.files import write_atomically
from linkdisc.runtime.homes import private_folder

FORMAT_VERSION = 1
_MOST_SKIPPED = 10_000


@dataclass
class ReviewState:
    accepted: dict[str, AnchorRequest] = field(default_factory=dict)
    """By the line of the decision that accepts each."""
    own_lines: list[str] = field(default_factory=list)
    """Those of these lines that were not among the decisions before."""
    skipped: list[str] = field(default_factory=list)
    """As the lines that would have accepted them, the oldest first."""


def _path(root: Path) -> Path:
    return Journal(root).folder / "review.json"


def read_state(root: Path) -> ReviewState:
    if not (path := _path(root)).exists():
        return ReviewState()
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise LinkdiscError(f"{path}: this review was begun by a newer linkdisc")
        accepted = {line: AnchorRequest(**fields) for line, fields in record["accepted"].items()}
        return ReviewState(accepted, list(record["own_lines"]), list(record["skipped"]))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise LinkdiscError(f"{path}: the unfinished review is damaged; delete this file to start anew") from None


@contextmanager
def changing_state(root: Path) -> Iterator[ReviewState]:
    """Read the state, and store it when the block ends. The caller holds the editing lock."""
    path, state = _path(root), read_state(root)
    yield state
    state.own_lines = [line for line in state.own_lines if line in state.accepted]
    del state.skipped[:-_MOST_SKIPPED]
    record = {"format_version": FORMAT_VERSION} | vars(state)
    try:
        private_folder(path.parent)
        write_atomically(path, json.dumps(record, default=vars).encode(), 0o600)
    except OSError as error:
        raise LinkdiscError(f"{path}: answers cannot be saved: {error.strerror}") from None

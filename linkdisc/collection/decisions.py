"""Answers given in review: `.linkdisc/decisions.jsonl`.

A line is a whole decision with its own format version, and names a phrase instead of a place. So decisions outlive
edits to the documents, and two people's files merge as the union of their lines.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from linkdisc.errors import LinkdiscError
from linkdisc.formats.decoding import read_text_file
from linkdisc.formats.tables import Row, field, json_records
from linkdisc.records import Decision
from linkdisc.runtime.files import write_atomically

FORMAT_VERSION = 1
_CONFLICT_MARKS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")


def decisions_path(root: Path) -> Path:
    return root / ".linkdisc" / "decisions.jsonl"


def _lines(path: Path) -> list[str]:
    lines = read_text_file(path).replace("\r\n", "\n").replace("\r", "\n").split("\n") if path.exists() else []
    return ["" if line.startswith(_CONFLICT_MARKS) else line.strip() for line in lines]


def _decision(row: Row) -> Decision:
    if field(row, "version", int) > FORMAT_VERSION:
        raise LinkdiscError(f"{row[0]}: this decision was written by a newer linkdisc")
    source, phrase, target = (field(row, name, str, required=False) for name in ("source", "phrase", "target"))
    if (verdict := field(row, "verdict", str)) not in ("accept", "reject"):
        raise LinkdiscError(f"{row[0]}: the verdict must be accept or reject, not {verdict!r}")
    if not (phrase or target) or (source and not (phrase and target)):
        raise LinkdiscError(f"{row[0]}: a decision needs a phrase or a target, and both if it has a source")
    return Decision(verdict, source, phrase, target)


def read_decisions(root: Path) -> list[Decision]:
    path = decisions_path(root)
    return sorted({_decision(row) for row in json_records(_lines(path), str(path))}, key=repr)


def check_writable(root: Path) -> None:
    path = decisions_path(root)
    if path.is_symlink() or path.parent.is_symlink():
        raise LinkdiscError(f"{path}: decisions are not written through a symbolic link")


def add_decisions(root: Path, decisions: Iterable[Decision]) -> None:
    """The lines already there are kept as they are. Sorting spreads new lines out, so that merges seldom meet."""
    check_writable(root)
    records = ({"version": FORMAT_VERSION} | {k: v for k, v in asdict(item).items() if v} for item in decisions)
    if added := {json.dumps(record, ensure_ascii=False) for record in records}:
        path = decisions_path(root)
        lines = sorted({*_lines(path), *added} - {""})
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, "".join(f"{line}\n" for line in lines).encode())
        if not (attributes := path.with_name(".gitattributes")).exists():
            write_atomically(attributes, b"decisions.jsonl merge=union\n")

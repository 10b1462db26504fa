"""A plan as a patch that `git apply` accepts."""

import base64
import difflib
import hashlib
import re
import string
import zlib
from collections.abc import Iterator
from pathlib import Path

from linkdisc.editing.planning import Change

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LENGTHS = string.ascii_uppercase + string.ascii_lowercase


def _quoted(path: str) -> str:
    if not re.search(r'["\\\x00-\x1f\x7f]', path):
        return path
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda match: f"\\{ord(match[0]):03o}", path) + '"'


def _blob(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def _literal(data: bytes) -> Iterator[str]:
    packed = zlib.compress(data)
    yield f"literal {len(data)}\n"
    for start in range(0, len(packed), len(_LENGTHS)):
        piece = packed[start : start + len(_LENGTHS)]
        yield f"{_LENGTHS[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n"
    yield "\n"


def _file_patch(change: Change, path: str) -> Iterator[str]:
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old} {new}\n"
    if change.encoding not in ("utf-8", "ascii"):
        # The patch is UTF-8, so other encodings travel as Git's binary patch.
        yield f"index {_blob(change.old)}..{_blob(change.new)}\nGIT binary patch\n"
        yield from (*_literal(change.new), *_literal(change.old))
        return
    end = "\t" * (" " in path)
    before, after = (_LINE.findall(data.decode()) for data in (change.old, change.new))
    for line in difflib.unified_diff(before, after, old + end, new + end):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def patch_lines(root: Path, changes: list[Change]) -> Iterator[str]:
    """Paths are from the top of the Git repository that holds the collection, or else from the collection."""
    root = root.resolve()
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    for change in changes:
        yield from _file_patch(change, (root.relative_to(top) / change.source).as_posix())

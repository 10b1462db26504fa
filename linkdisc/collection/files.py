"""Finding a folder's documents."""

import contextlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from linkdisc.errors import LinkdiscError
from linkdisc.formats.decoding import read_text_file
from linkdisc.formats.extensions import format_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

UNSETTLED = -1
"""The stamp of a file that was written a moment ago, and so must be read again next time."""
_FINE_TICK = 20_000_000
_COARSE_TICK = 2_100_000_000
_NOT_PROSE = re.compile(r"(LICEN[SC]E|COPYING)\b.*|(robots|CMakeLists|requirements[\w-]*|.*\.rst)\.txt")


class File(NamedTuple):
    id: str
    path: str
    size: int
    stamp: int
    """Changes whenever the file does."""


class _Rules(NamedTuple):
    """Ignore patterns, and how a path in the collection becomes one from the patterns' own folder."""

    spec: "GitIgnoreSpec"
    prefix: str = ""
    cut: int = 0

    def verdict(self, path: str) -> bool | None:
        return self.spec.check_file(self.prefix + path[self.cut :]).include


def compile_patterns(patterns: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise LinkdiscError(f"bad exclusion pattern: {error}") from None


def _gitignore(folder: Path, prefix: str = "", cut: int = 0) -> list[_Rules]:
    path = folder / ".gitignore"
    if not path.is_file():
        return []
    valid = []
    for line in read_text_file(path).splitlines():
        # Git passes over a line that is no valid pattern.
        with contextlib.suppress(LinkdiscError):
            compile_patterns([line])
            valid.append(line)
    return [_Rules(compile_patterns(valid), prefix, cut)]


def _inherited(root: Path) -> list[_Rules]:
    """Rules from above the collection in its Git repository, unless they ignore the collection itself."""
    rules: list[_Rules] = []
    for folder in (root, *root.parents):
        if folder != root:
            rules = _gitignore(folder, root.relative_to(folder).as_posix() + "/") + rules
        if (folder / ".git").exists():
            return [rule for rule in rules if not rule.verdict("") and not rule.verdict("any-name")]
    return []


def _ignored(path: str, rules: list[_Rules]) -> bool:
    for rule in reversed(rules):
        if (verdict := rule.verdict(path)) is not None:
            return verdict
    return False


def file_at(document_id: str, path: str, status: os.stat_result) -> File:
    times = status.st_mtime_ns, status.st_ctime_ns
    # Within one tick of the file system's clock, a file can change again and keep its times.
    tick = _FINE_TICK if max(times) % 10**7 else _COARSE_TICK
    is_settled = all(abs(time.time_ns() - moment) > tick for moment in times)
    return File(
        document_id, path, status.st_size, hash((*times, status.st_ino, status.st_size)) if is_settled else UNSETTLED
    )


def find_files(root: Path, exclude: Sequence[str], notes: list[str]) -> list[File]:
    """The documents below `root`, by id. Symbolic links are not followed, so none leads outside or into a loop."""
    excluded = [_Rules(compile_patterns(exclude))] if exclude else []
    found, waiting = [], [("", _inherited(root.resolve()))]
    while waiting:
        folder, rules = waiting.pop()
        entries = list(_entries(root, folder, notes))
        if any(entry.name == ".gitignore" for entry in entries):
            rules = rules + _gitignore(root / folder, cut=len(folder))
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + "/" * is_folder
            if entry.name[0] == "." or (
                entry.name == "node_modules" if is_folder else _NOT_PROSE.fullmatch(entry.name)
            ):
                continue
            if (rules or excluded) and (_ignored(path, excluded) or _ignored(path, rules)):
                continue
            if is_folder:
                waiting.append((path, rules))
            elif format_of(entry.name) and entry.is_file(follow_symlinks=False):
                try:
                    path.encode()
                    found.append(file_at(path, entry.path, entry.stat()))
                except UnicodeError:
                    notes.append(f"{os.fsencode(path).decode(errors='replace')}: skipped: its name is not UTF-8")
                except OSError as error:
                    notes.append(f"{path}: skipped: {error.strerror}")
            elif entry.is_symlink() and (format_of(entry.name) or os.path.isdir(entry.path)):
                notes.append(f"{path}: skipped: it is a symbolic link")
    return sorted(found)


def _entries(root: Path, folder: str, notes: list[str]) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(root.absolute() / folder) as entries:
            yield from entries
    except OSError as error:
        if not folder:
            raise LinkdiscError(f"{root}: {error.strerror}") from None
        notes.append(f"{folder}: skipped: {error.strerror}")

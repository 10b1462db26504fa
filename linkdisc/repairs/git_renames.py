"""The files that Git knows to have been renamed or deleted."""

import os
import posixpath
from pathlib import Path

from linkdisc.runtime.git import GitFailed, git, repository_of

_MOST_COMMITS = 2000
_SECONDS = 20
_FLAGS = "--relative --name-status -z -M -l2000 --diff-filter=RD --no-ext-diff --no-textconv"


def _changes(root: Path, command: str) -> list[str]:
    try:
        output = git(root, *f"{command} {_FLAGS} -- .".split(), timeout=_SECONDS, GIT_NO_LAZY_FETCH="1")
    except GitFailed:
        return []
    return os.fsdecode(output).split("\0")


def git_renames(root: Path) -> dict[str, str]:
    """Map each renamed file's old path from `root` to its latest one, and each deleted file's to an empty string.

    A staged rename counts. One that is not staged is left out, since Git would take it for a deletion. Without Git or
    a repository the result is empty.
    """
    if not root.is_dir() or repository_of(root) is None:
        return {}
    renames: dict[str, str] = {}
    words = iter(_changes(root, "diff --cached") + _changes(root, f"log --format= -n{_MOST_COMMITS}"))
    # The latest change comes first.
    for status in map(str.strip, words):
        old = next(words, "") if status else ""
        new = next(words, "") if status.startswith("R") else ""
        renames.setdefault(old, new if (root / new).exists() else renames.get(new, new))
    return {posixpath.normpath(old): new for old, new in renames.items() if old}

"""`History`: what Git knows of files that are gone."""

import os
import posixpath
from pathlib import Path

from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.git import GitFailed, git, repository_of

_MOST_COMMITS = 2000
_SECONDS = 20
_CHANGES = "--relative --name-status -z -M -l2000 --diff-filter=RD --no-ext-diff --no-textconv"


class History:
    """Paths count from the collection. Without Git or a repository, nothing is known."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def _git(self, arguments: str) -> list[str]:
        command = f"{arguments} {_CHANGES} -- .".split()
        try:
            return os.fsdecode(git(self._root, *command, timeout=_SECONDS, GIT_NO_LAZY_FETCH="1")).split("\0")
        except GitFailed:
            return []

    @cached_property
    def fates(self) -> dict[str, str]:
        """For each path that was renamed, the last of its later names; for one that was deleted, nothing.

        A rename that is staged counts, and one that is not is a deletion to Git, so it is left out.
        """
        root = self._root.resolve()
        if not root.is_dir() or repository_of(root) is None:
            return {}
        fates: dict[str, str] = {}
        words = iter(self._git("diff --cached") + self._git(f"log --format= -n{_MOST_COMMITS}"))
        # The latest change comes first.
        for status in map(str.strip, words):
            old = next(words, "") if status else ""
            new = next(words, "") if status.startswith("R") else ""
            fates.setdefault(old, new if (root / new).exists() else fates.get(new, new))
        return {posixpath.normpath(old): new for old, new in fates.items() if old}

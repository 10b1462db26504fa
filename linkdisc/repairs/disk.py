"""`Disk`: the files of any kind in and around a collection, with their names' letter case as it is stored."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from linkdisc.runtime.cached import cached_property
from linkdisc.sites.site import lower_case

_MOST_FILES = 500_000


class Disk:
    """Paths count from the collection's folder, and may lead out of it. Only folders are read, never a file."""

    def __init__(self, root: Path, top: str, restored: Sequence[str], removed: Sequence[str]) -> None:
        """`top` is the relative path up to the folder below which `named` searches.

        The `restored` files are taken to exist, whether or not they do, and the `removed` ones to be gone.
        """
        self._restored, self._removed = restored, {root.resolve() / name for name in removed}
        self._restored_in: dict[str, set[str]] = defaultdict(set)
        for path in (Path(os.path.normpath(root.resolve() / name)) for name in restored):
            for step in (path, *path.parents)[:-1]:
                self._restored_in[str(step.parent)].add(step.name)
        self._root, self._top = root, top
        self._listings: dict[str, dict[str, list[str]]] = {}
        self._stems: dict[str, dict[str, list[str]]] = {}

    def _present(self, folder: Path, names: Iterable[str]) -> list[str]:
        """Sort the names in a folder, and leave out those of the removed files."""
        if not self._removed:
            return sorted(names)
        place = Path(os.path.realpath(folder))
        return sorted(name for name in names if place / name not in self._removed)

    def _listing(self, folder: str) -> dict[str, list[str]]:
        """Return the names in a folder, by their lower-case form."""
        if folder not in self._listings:
            names = self._listings[folder] = {}
            stored: set[str] = set()
            with suppress(OSError, ValueError):
                stored |= self._restored_in[os.path.realpath(self._root / folder)] if self._restored else set()
                stored.update(os.listdir(self._root / folder))
            for name in self._present(self._root / folder, stored):
                names.setdefault(lower_case(name), []).append(name)
        return self._listings[folder]

    def find(self, path: str) -> str | None:
        """Return the path as it is stored, which may differ in letter case, or `None` if nothing is there."""
        stored = ""
        for step in posixpath.normpath(path).split("/"):
            names = [step] if step in (".", "..") else self._listing(stored).get(lower_case(step))
            if not names:
                return None
            stored = posixpath.join(stored, step if step in names else names[0])
        return stored

    def with_any_extension(self, path: str) -> list[str]:
        """Return the files from which a generator could build `path`: `a.njk` or `a/index.tsx` for `a`."""
        found = []
        for folder, stem in (posixpath.split(path), (path, "index"), (path, "_index")):
            if folder not in self._stems:
                self._stems[folder] = defaultdict(list)
                for key, names in self._listing(folder).items():
                    self._stems[folder][key.rpartition(".")[0]] += names
            found += [posixpath.join(folder, name) for name in self._stems[folder].get(lower_case(stem), ()) if stem]
        return found

    def beside(self, path: str) -> list[str]:
        """Return the files that differ from `path` only in their extension."""
        stem = posixpath.splitext(path)[0]
        return [other for other in self.with_any_extension(stem) if posixpath.dirname(other) == posixpath.dirname(path)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths, count = defaultdict(list), 0
        for folder, folders, names in os.walk(self._root / self._top):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
            way = Path(os.path.relpath(folder, self._root)).as_posix()
            for name in self._present(Path(folder), names):
                paths[lower_case(name)].append(f"{way}/{name}".removeprefix("./"))
            if (count := count + len(names)) > _MOST_FILES:
                break
        for path in self._restored:
            paths[lower_case(posixpath.basename(path))].append(path)
        return paths

    def named(self, name: str) -> list[str]:
        """Return the files of this name, in any folder and any letter case."""
        return self._by_name.get(lower_case(name), [])

"""Which document a written link leads to."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from typing import Final
from urllib.parse import unquote

import numpy as np

from linkdisc.collection.corpus import Corpus
from linkdisc.collection.reading import INDEX_NAMES
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Syntax
from linkdisc.runtime.arrays import Array
from linkdisc.text.lexicon import fold

EXTERNAL: Final = -1
"""Another site, or a file that is no document."""
BROKEN: Final = -2
NOWHERE: Final = -3
"""A place in the same page, or a reference whose definition is not in the collection."""

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_ASSET = re.compile(r"\.(?!html?$)[A-Za-z][A-Za-z0-9]{0,4}$")
_PATH_END = re.compile(r"[#?]")


def route_of(path: str) -> str:
    """A path without what differs between spellings of it: case, extension, and the name of an index page."""
    path = fold(without_extension(path.strip("/")))
    folder, _, name = path.rpartition("/")
    return folder if name in INDEX_NAMES or name == "." else path


def name_key(name: str) -> str:
    """A page's name without what differs between spellings of it: case, extension, escapes and underscores."""
    return " ".join(fold(without_extension(unquote(name))).replace("_", " ").split())


class Resolver:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._ids = {name: number for number, name in enumerate(corpus.ids)}

    def resolve_all(self) -> Array:
        corpus, known = self._corpus, {}
        folders = [posixpath.dirname(name) for name in corpus.ids]
        targets = []
        for source, destination, syntax in zip(
            corpus.link_sources.tolist(), corpus.destinations.tolist(), corpus.links.syntax.tolist(), strict=True
        ):
            key = folders[source], destination, syntax
            if key not in known:
                known[key] = self.resolve(*key)
            targets.append(known[key])
        return np.array(targets, np.int32)

    def resolve(self, folder: str, destination: str, syntax: int) -> int:
        """The number of the document that a link in `folder` leads to, or `EXTERNAL`, `BROKEN` or `NOWHERE`."""
        return self._by_name(folder, destination) if syntax == Syntax.WIKI else self._by_url(folder, destination)

    def named(self, name: str) -> list[int]:
        """The documents whose whole path this is, or else whose path ends so, or whose title or alias it is."""
        key = name_key(name).strip("/")
        matches = self._suffixes.get(key) or self._titles.get(key, [])
        return [number for number in matches if name_key(self._corpus.ids[number]) == key] or sorted(set(matches))

    def _by_url(self, folder: str, url: str) -> int:
        if _SCHEME.match(url):
            return EXTERNAL
        path = unquote(_PATH_END.split(url, maxsplit=1)[0])
        if not path:
            return NOWHERE
        path = posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
        found = self._ids.get(path)
        if found is None:
            found = self._routes.get(route_of(path))
        return _missing(path) if found is None else found

    def _by_name(self, folder: str, name: str) -> int:
        name = name.partition("#")[0].strip()
        if not name:
            return NOWHERE
        key = name_key(posixpath.normpath(posixpath.join(folder, name)) if name.startswith(("./", "../")) else name)
        matches = self._suffixes.get(key.strip("/")) or self._titles.get(name_key(name))
        if not matches:
            return _missing(name)
        return min(matches, key=lambda number: self._distance(folder, key, number))

    def _distance(self, folder: str, key: str, number: int) -> tuple[bool, bool, int]:
        """Of pages that share a name, the one whose whole path it is wins, then a neighbour, then the shallowest."""
        path = self._corpus.ids[number]
        return name_key(path) != key.strip("/"), posixpath.dirname(path) != folder, path.count("/")

    @cached_property
    def _routes(self) -> dict[str, int]:
        return {route_of(name): number for name, number in reversed(self._ids.items())}

    @cached_property
    def _suffixes(self) -> dict[str, list[int]]:
        suffixes = defaultdict(list)
        for name, number in self._ids.items():
            parts = name_key(name).split("/")
            for cut in range(len(parts)):
                suffixes["/".join(parts[cut:])].append(number)
        return suffixes

    @cached_property
    def _titles(self) -> dict[str, list[int]]:
        titles = defaultdict(list)
        for number, document in enumerate(self._corpus.documents):
            for name in (document.title, *document.aliases):
                titles[name_key(name)].append(number)
        return titles


def _missing(path: str) -> int:
    is_asset = _ASSET.search(path) and without_extension(path) == path
    return EXTERNAL if is_asset or path.startswith("../") else BROKEN

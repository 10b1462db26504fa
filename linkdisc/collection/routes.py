"""The addresses at which a site serves its pages, worked out from the pages and the links between them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from linkdisc.collection.corpus import Corpus
from linkdisc.collection.reading import INDEX_NAMES
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Document
from linkdisc.text.lexicon import fold

Mount = tuple[str, str]
"""The start of an address, and the start of the routes that it stands for: `("docs/", "content/en/")`."""
_MOST_NAMESAKES = 30


def route_of(path: str) -> str:
    """A path without what differs between spellings of it: case, extension, and the name of an index page."""
    path = fold(without_extension(path.strip("/")))
    folder, _, name = path.rpartition("/")
    return folder if name in INDEX_NAMES or name == "." else path


def declared_paths(document: Document) -> Iterator[str]:
    """Where a page says that it is served, the likeliest first."""
    properties, (folder, name) = document.properties, posixpath.split(without_extension(document.id))
    yield from (properties[key] for key in ("permalink", "url") if properties.get(key, "").startswith("/"))
    if "permalink" in properties:
        yield properties["permalink"]
    if slug := properties.get("slug"):
        yield slug if "/" in slug else posixpath.join(posixpath.dirname(folder) if name == "index" else folder, slug)
        yield slug


class Routes:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def of_files(self) -> dict[str, int]:
        ids = self._corpus.ids
        # `README.md` serves for a folder only where there is no `index.md`, and no page of the folder's name.
        order = sorted(range(len(ids)), key=lambda number: -len(ids[number]))
        return {route_of(ids[number]): number for number in order}

    @cached_property
    def served(self) -> dict[str, int]:
        documents = enumerate(self._corpus.documents)
        return {route_of(document.address): number for number, document in documents if document.address}

    @cached_property
    def _all(self) -> dict[str, int]:
        routes = self.of_files | self.served
        for number, document in enumerate(self._corpus.documents):
            for path in (*(() if document.address else declared_paths(document)), *document.routes):
                routes.setdefault(route_of(path), number)
        return routes

    def find(self, route: str) -> int | None:
        """A file's own path comes first."""
        found = self.of_files.get(route)
        return self._all.get(route) if found is None else found

    def find_mounted(self, route: str, mounts: Iterable[Mount]) -> int | None:
        for address, place in (*mounts, ("", "")):
            if f"{route}/".startswith(address):
                found = self._all.get((place + route[len(address) :]).rstrip("/"))
                if found is not None:
                    return found
        return None

    def learn_mounts(self, addresses: set[str]) -> list[Mount]:
        """The mounts that explain these root-relative routes: the commonest, and any that most of its addresses fit."""
        by_name = defaultdict(list)
        for route in self._all if addresses else ():
            by_name[route.rpartition("/")[2]].append(route)
        votes: Counter[Mount] = Counter()
        for address in sorted(addresses):
            routes = [address] if address in self._all else by_name[address.rpartition("/")[2]][:_MOST_NAMESAKES]
            mounts = [_mount_between(address, route) for route in routes]
            shortest = min((len(mount[0]) for mount in mounts), default=0)
            votes.update({mount for mount in mounts if len(mount[0]) == shortest})
        ranked = sorted(votes, key=lambda mount: (-votes[mount], len(mount[1]), mount))[:20]
        under = {mount: sum(address.startswith(mount[0]) for address in addresses) for mount in ranked}
        # Below the main mount's address, an address that fits no page is of a part of the site that is not here.
        others = [mount for mount in ranked[1:] if not (ranked[0][0] and mount[0].startswith(ranked[0][0]))]
        return ranked[:1] + [mount for mount in others if votes[mount] >= max(2, under[mount] / 2)]


def _mount_between(address: str, route: str) -> Mount:
    one, other = address.split("/"), route.split("/")
    while one and other and one[-1] == other[-1]:
        del one[-1], other[-1]
    return "".join(f"{part}/" for part in one), "".join(f"{part}/" for part in other)

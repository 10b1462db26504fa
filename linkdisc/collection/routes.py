"""The addresses at which a site serves its pages, worked out from the pages and the links between them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from linkdisc.collection.corpus import Corpus
from linkdisc.collection.reading import INDEX_NAMES
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Document
from linkdisc.sites.site import Site, lower_case

Mount = tuple[str, str]
"""The start of an address, and the start of the routes that it stands for: `("docs/", "content/en/")`."""
_MOST_NAMESAKES = 30
_FEWEST_AGAINST_SETTINGS = 3


@lru_cache(1 << 16)
def route_of(path: str) -> str:
    """A path without what differs between spellings of it: case, extension, and the name of an index page."""
    path = lower_case(without_extension(path.strip("/")))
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


def own_mounts(site: Site) -> list[Mount]:
    """Links are written with the site's base address, or without it where the generator adds it."""
    return [(f"{route_of(site.base)}/", ""), ("", "")] if site.base else [("", "")]


class Routes:
    def __init__(self, corpus: Corpus, site: Site) -> None:
        self._corpus, self._site = corpus, site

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
    def of_sources(self) -> dict[str, int]:
        return {self._site.source_path(document): number for number, document in enumerate(self._corpus.documents)}

    @cached_property
    def addresses(self) -> dict[str, int]:
        """Every route to a page. Where the site's settings give a page's address, its file's path is none."""
        documents, site = self._corpus.documents, self._site
        is_settled = [site.base is not None and bool(document.address) for document in documents]
        routes = {route: number for route, number in self.of_files.items() if not is_settled[number]} | self.served
        for number, document in enumerate(documents):
            guesses = () if is_settled[number] else (*declared_paths(document), site.source_path(document))
            for path in (*guesses, *document.routes):
                routes.setdefault(route_of(path), number)
        return routes

    def find(self, route: str) -> int | None:
        """A file's own path comes first."""
        found = self.of_files.get(route)
        return self.addresses.get(route) if found is None else found

    def find_address(self, route: str) -> int | None:
        """The page that is served there, counted from the site's base address."""
        return self.addresses.get(route)

    def find_mounted(self, route: str, mounts: Iterable[Mount]) -> int | None:
        for address, place in (*mounts, *own_mounts(self._site)):
            if f"{route}/".startswith(address):
                found = self.addresses.get((place + route[len(address) :]).rstrip("/"))
                if found is not None:
                    return found
        return None

    def learn_mounts(self, addresses: set[str]) -> list[Mount]:
        """The mounts that explain these root-relative routes. The site's settings come before any guess."""
        if self._site.base is None:
            return self._guess_mounts(addresses, 1)
        votes = Counter(
            (start, place)
            for start, place in own_mounts(self._site)
            for address in addresses
            if f"{address}/".startswith(start) and address[len(start) :] in self.addresses
        )
        return [mount for mount, _ in votes.most_common(1)] or self._guess_mounts(addresses, _FEWEST_AGAINST_SETTINGS)

    def _guess_mounts(self, addresses: set[str], fewest: int) -> list[Mount]:
        """The commonest, and any that most of its addresses fit."""
        by_name = defaultdict(list)
        for route in self.addresses if addresses else ():
            by_name[route.rpartition("/")[2]].append(route)
        votes: Counter[Mount] = Counter()
        for address in sorted(addresses):
            routes = [address] if address in self.addresses else by_name[address.rpartition("/")[2]][:_MOST_NAMESAKES]
            mounts = [_mount_between(address, route) for route in routes]
            shortest = min((len(mount[0]) for mount in mounts), default=0)
            votes.update({mount for mount in mounts if len(mount[0]) == shortest})
        ranked = sorted(
            (mount for mount in votes if votes[mount] >= fewest),
            key=lambda mount: (-votes[mount], len(mount[1]), mount),
        )[:20]
        under = {mount: sum(address.startswith(mount[0]) for address in addresses) for mount in ranked}
        # Below the main mount's address, an address that fits no page is of a part of the site that is not here.
        others = [mount for mount in ranked[1:] if not (ranked[0][0] and mount[0].startswith(ranked[0][0]))]
        return ranked[:1] + [mount for mount in others if votes[mount] >= max(2, under[mount] / 2)]


def _mount_between(address: str, route: str) -> Mount:
    one, other = address.split("/"), route.split("/")
    while one and other and one[-1] == other[-1]:
        del one[-1], other[-1]
    return "".join(f"{part}/" for part in one), "".join(f"{part}/" for part in other)

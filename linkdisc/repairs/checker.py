"""`LinkChecker`: which links the collection's own tool cannot follow. It uses no network."""

import posixpath
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.resolver import ASSET, BROKEN, NOWHERE, SCHEME, url_path
from linkdisc.collection.routes import declared_paths, route_of
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.records import Document, Link, Problem, Syntax
from linkdisc.repairs.disk import Disk
from linkdisc.repairs.sections import Sections
from linkdisc.runtime.arrays import Array, owners, ranges
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.git import repository_of
from linkdisc.sites.site import MARKDOWN, lower_case
from linkdisc.sites.templates import SOURCE_TEMPLATE

_BY_NAME = (Syntax.WIKI, Syntax.EMBED, Syntax.TITLE)
_NEVER_BROKEN = (Syntax.ID, Syntax.HINT, Syntax.TAG)


class Fault(NamedTuple):
    """What is wrong with a destination."""

    problem: Problem
    missing: str
    """The path from the collection, the address or the name that leads nowhere; for a section, the fragment."""
    meant: str = ""
    """The page or file that it plainly means, if there is one."""
    why: str = ""


class DeadLink(NamedTuple):
    source: int
    row: int
    """Its place among the corpus's links."""
    link: Link
    fault: Fault

    @property
    def is_wikilink(self) -> bool:
        return self.link.syntax in _BY_NAME or self.link.destination.startswith("[[")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _steps(path: str) -> list[str]:
    """From the last to the first, without the extension and the name of an index page."""
    steps = _composed(without_extension(path.strip("/"))).split("/")
    return steps[::-1][lower_case(steps[-1]) in ("index", "_index", "readme") :]


def _is_miscased(written: str, spellings: list[str]) -> bool:
    """Whether a path ends as one of a page's own does only when letter case is ignored."""
    verdicts = []
    for spelling in spellings:
        pairs = list(zip(_steps(written), _steps(spelling), strict=False))
        alike = next((n for n, (one, other) in enumerate(pairs) if lower_case(one) != lower_case(other)), len(pairs))
        verdicts.append((alike, all(one == other for one, other in pairs[:alike])))
    return not max(verdicts)[1]


class LinkChecker:
    """The resolver says what a link means, and this whether it works. It costs little until links are checked."""

    def __init__(self, collection: Collection, restored: Sequence[str] = ()) -> None:
        self._collection, self._site, self._resolver = collection, collection.site, collection.resolver
        self._up = "../" * self._site.home.count("/")
        self.disk = Disk(collection.root, self._up, restored)
        self._document = cache(collection.corpus.document)
        self.sections = cache(self._sections)

    def dead_links(self, sources: Array) -> Iterator[DeadLink]:
        corpus, fault_of = self._collection.corpus, cache(self._fault)
        counts = corpus.link_bounds[sources + 1] - corpus.link_bounds[sources]
        rows, owner = ranges(corpus.link_bounds[sources], counts), sources[owners(counts)]
        is_checked = ~np.isin(corpus.links.syntax[rows], _NEVER_BROKEN)
        rows, owner = rows[is_checked], owner[is_checked]
        columns = rows, owner, corpus.links.syntax[rows], self._collection.resolved[rows]
        written = zip(*(column.tolist() for column in columns), corpus.destinations.take(rows).tolist(), strict=True)
        neighbours: dict[str, int] = {}
        current = standing_in = -1
        for row, source, syntax, target, destination in written:
            if source != current:
                # Where only its folder matters, one page stands for all, and each destination is checked once.
                current, folder = source, corpus.names[source].rpartition("/")[0]
                is_alike = not self._site.describes_pages and source < self._collection.size
                standing_in = neighbours.setdefault(folder, source) if is_alike else source
            if fault := fault_of(source if target == NOWHERE else standing_in, destination, syntax, target):
                link = Link(int(corpus.links.start[row]), int(corpus.links.end[row]), destination, Syntax(syntax))
                yield DeadLink(source, row, link, fault)

    def _sections(self, number: int) -> Sections:
        return Sections(self._site, self._document(number), self._collection.corpus.source[number])

    def _fault(self, source: int, destination: str, syntax: int, target: int) -> Fault | None:
        ids = self._collection.ids
        if syntax == Syntax.URL and destination.startswith("[[") and destination.endswith("]]"):
            destination, syntax = destination[2:-2], Syntax.WIKI
        if syntax in _BY_NAME:
            fault = self._name_fault(destination, target)
        elif syntax not in (Syntax.URL, Syntax.FILE):
            fault = Fault("no-page", destination) if target == BROKEN else None
        elif target >= 0:
            is_exact = not self._site.describes_pages and "#" not in destination
            if is_exact and f"/{ids[target]}".endswith("/" + destination.lstrip("./")):
                return None
            fault = self._page_fault(source, destination, target)
        else:
            fault = self._path_fault(source, destination, syntax)
        if fault or "#" not in destination or syntax not in (Syntax.URL, *_BY_NAME):
            return fault
        if target < 0 and (not destination.lstrip().startswith("#") or self._resolver.is_included(ids[source])):
            return None
        return self._section_fault(source if target < 0 else target, destination, syntax)

    def _section_fault(self, page: int, destination: str, syntax: int) -> Fault | None:
        is_wiki = syntax != Syntax.URL or (self._site.urls_are_names != "never")
        name = self._collection.ids[page]
        if SOURCE_TEMPLATE.search(destination) or destination.endswith(("}}", "%}")):
            fragments = [destination.partition("#")[2].partition('"')[0].partition("'")[0].strip()]
        else:
            fragments = self._site.fragments_in(destination, syntax != Syntax.URL) * ("#" not in name)
        dead = next(
            (part for part in fragments if "{" not in part and not self.sections(page).has(part, is_wiki)), None
        )
        return None if dead is None else Fault("no-section", dead, name)

    def _name_fault(self, destination: str, target: int) -> Fault | None:
        name = self._site.name_in(destination)
        if target >= 0 or target == NOWHERE or "://" in name or "{{" in name or self._site.is_built_in(name):
            return None
        # Attachments, and notes that are excluded or lie in another folder of the vault, are found by name too.
        ending = lower_case(name).lstrip("./")
        for spelling in (ending, f"{ending}.md") if self._collection.root.is_dir() else ():
            paths = (path for path in self.disk.named(posixpath.basename(spelling)) if self._is_no_document(path))
            if any(f"/{lower_case(self._from_top(path))}".endswith(f"/{spelling}") for path in paths):
                return None
        return Fault("no-page" if target == BROKEN else "no-file", name)

    def _from_top(self, path: str) -> str:
        return posixpath.normpath(self._site.home + path)

    def _is_no_document(self, path: str) -> bool:
        return path not in self._collection.numbers

    def _page_fault(self, source: int, url: str, target: int) -> Fault | None:
        """For a link whose meaning is plain."""
        site, resolver = self._site, self._resolver
        if site.page_id_in(url) or site.urls_are_names == "always" or resolver.by_link_template(url) is not None:
            return None
        page, origin = self._document(target), self._document(self._showing(source))
        folder = posixpath.dirname(origin.id)
        if page.id in self._unpublished and origin.id not in self._unpublished and origin.address:
            return Fault("no-page", page.id, why="the site does not publish that page")
        if SOURCE_TEMPLATE.search(url):
            return None
        plain, hosted = site.plain_url(folder, url), resolver.own_address(url)
        path = url_path(plain if hosted is None else hosted)
        names_file = format_of(path) in MARKDOWN
        whole = posixpath.normpath(posixpath.join(folder, path))
        if not path or (names_file and url_path(url) != url and posixpath.basename(page.id) in url):
            return None

        def wrong(why: str, problem: Problem = "no-page") -> Fault:
            return Fault(problem, whole, page.id, why)

        if names_file and not site.HAS_ADDRESSES and not self._is_same_file(path, page.id):
            return wrong("the page's file has another name")
        if names_file and site.HAS_ADDRESSES and origin.address:
            if site.FILE_LINKS == "never" and plain == url:
                return wrong("the site does not follow links to files")
            if not self._is_same_file(path, page.id) and not self._is_same_file(path, f"{page.address}.md"):
                return wrong("the page's file has another name")
        is_settled = bool(page.address) and (site.base is not None or site.FILE_LINKS == "always")
        if site.HAS_ADDRESSES and is_settled and not names_file and hosted is None:
            if not path.startswith("/"):
                served = resolver.served_path(origin.id, plain)
                if served and resolver.routes.find_address(route_of(served)) != target:
                    return wrong("a browser counts it from the page's address")
                whole = served or whole
            elif url[0] == "/" and self._needs_base and not f"{path.lower()}/".startswith(f"{site.base}/".lower()):
                return wrong(f"it lacks the base address {site.base}")
        if not site.ignores_case and _is_miscased(whole, self._spellings(page, names_file, is_settled)):
            return wrong("only the letter case differs", "letter-case")
        return None

    @staticmethod
    def _is_same_file(path: str, name: str) -> bool:
        return lower_case(posixpath.basename(path)) == lower_case(posixpath.basename(name))

    def _spellings(self, page: Document, names_file: bool, is_settled: bool) -> list[str]:
        if names_file:
            return [page.id]
        return [page.address, *page.routes, *(() if is_settled else (page.id, *declared_paths(page)))]

    def _showing(self, source: int) -> int:
        return self._collection.numbers[self._resolver.showing_page(self._collection.ids[source])]

    @cached_property
    def _unpublished(self) -> set[str]:
        return self._site.unpublished(self._collection.corpus.documents) if self._site.describes_pages else set()

    @cached_property
    def _needs_base(self) -> bool:
        """The generator may add the base address itself, unless the authors mostly write it out."""
        mounts = self._collection.mounts
        return bool(self._site.base and mounts and mounts[0][0])

    def _path_fault(self, source: int, url: str, syntax: int) -> Fault | None:
        """For a link that leads to no document: it may yet lead to some file, or to a page that is generated."""
        site, collection = self._site, self._collection
        hosted = self._resolver.own_address(url)
        if (hosted is None and SCHEME.match(url)) or not collection.root.is_dir():
            return None
        name = self._resolver.showing_page(collection.ids[source])
        folder = posixpath.dirname(name) if source < collection.size else ""
        if template := SOURCE_TEMPLATE.search(url):
            places = (posixpath.join(top, template[2].lstrip("/")) for top in (folder, *self._tops))
            is_there = any(self.disk.find(place) or self.disk.with_any_extension(place) for place in places)
            return None if is_there or not self._is_whole_site else Fault("no-page", template[2])
        path = url_path(site.plain_url(folder, url) if hosted is None else hosted)
        if not path or "{" in path or path.startswith("(("):
            return None
        is_file = syntax == Syntax.FILE or ASSET.search(path) is not None
        is_file |= not format_of(path) and 1 < len(posixpath.splitext(path)[1]) < 6 and path[-1].isalpha()
        problem: Problem = "no-file" if is_file else "no-page"
        if site.urls_are_names != "never" and self._name_fault(path, BROKEN) is None:
            return None
        if path.startswith("/"):
            address = path if hosted is not None or url[0] == "{" else path.removeprefix(site.base or "") or "/"
            if hosted is None and site.base and address == path and url[0] == "/" and self._needs_base:
                return None
            return self._address_fault(address, problem, is_hosted=hosted is not None)
        whole = posixpath.normpath(posixpath.join(folder, path))
        if stored := self.disk.find(whole):
            if _composed(stored) != _composed(whole) and not site.ignores_case:
                return Fault("letter-case", whole, stored, "only the letter case differs")
            is_reached = site.reaches(whole) or name in self._unpublished
            return None if is_reached else Fault(problem, whole, why="it lies outside the folder that is published")
        if format_of(path) not in MARKDOWN:
            served = self._resolver.served_path(name, site.plain_url(folder, url))
            if (served and self._is_served(served)) or self._others_like(whole, problem):
                return None
            if not is_file and not site.reaches(whole):
                # Another site may be served beside this one.
                return None
        return Fault(problem, whole)

    def _others_like(self, path: str, problem: Problem) -> bool:
        """Whether a file that is no document, such as a template or an excluded page, could be built to `path`."""
        if problem == "no-file" and not path.endswith(".css"):
            return False
        stem = posixpath.splitext(path)[0] if problem == "no-file" else without_extension(path)
        return any(map(self._is_no_document, self.disk.with_any_extension(stem)))

    @cached_property
    def _tops(self) -> list[str]:
        """The folders whose files may be served at the top of the site."""
        folders = [posixpath.normpath(self._up + folder) for folder in self._site.served_folders]
        root = self._collection.root.resolve()
        top = None if self._site.HAS_ADDRESSES else repository_of(root)
        return [*folders, "../" * len(root.relative_to(top).parts)] if top else folders

    def _is_served(self, address: str) -> bool:
        routes, path = self._resolver.routes, address.strip("/")
        if self._site.generates(address, lambda other: routes.find_address(route_of(other)) is not None):
            return True
        problem: Problem = "no-file" if ASSET.search(path) else "no-page"
        places = [posixpath.normpath(posixpath.join(top, path or ".")) for top in self._tops]
        # A page's own files are served below its address.
        if (page := routes.find_address(route_of(posixpath.dirname(path)))) is not None:
            places.append(posixpath.join(posixpath.dirname(self._collection.ids[page]), posixpath.basename(path)))
        is_stored = (self.disk.find(place) == place and self._is_served_file(place) for place in places)
        return any(is_stored) or any(self._others_like(place, problem) for place in places)

    def _is_served_file(self, path: str) -> bool:
        is_listed = not self._site.HAS_ADDRESSES or self._site.LISTS_FOLDERS
        return self._is_no_document(path) and (is_listed or not (self._collection.root / path).is_dir())

    @cached_property
    def _is_whole_site(self) -> bool:
        """Whether the collection holds all of the site's pages, and the settings say where they are served."""
        first = self._document(0)
        is_whole = not self._site.home or self._site.source_path(first) == first.id
        return is_whole and (self._site.base is not None or not self._site.HAS_ADDRESSES)

    @cached_property
    def _served_folders(self) -> set[str]:
        """The addresses, as routes, directly below which the collection has pages. One among very many is too few."""
        pages = {(posixpath.dirname(route), page) for route, page in self._resolver.routes.addresses.items()}
        counts = Counter(folder for folder, _ in pages)
        folders = [folder for folder, count in counts.items() if count > 1 or self._collection.size < 50]
        mounts = self._collection.mounts if self._site.base is None else [("", "")]
        return {
            (start + f"{folder}/"[len(place) :]).strip("/")
            for start, place in mounts
            for folder in folders
            if f"{folder}/".startswith(place)
        }

    def _address_fault(self, address: str, problem: Problem, is_hosted: bool) -> Fault | None:
        """Other things may be served on the same host, so a miss is a fault only where the collection has the say."""
        site, route = self._site, route_of(address)
        if self._is_served(address):
            return None
        stored = next(filter(None, (self.disk.find(posixpath.join(top, address[1:])) for top in self._tops)), "")
        if stored and problem == "no-file" and not site.ignores_case:
            return Fault("letter-case", address, stored, "only the letter case differs")
        is_plain_tree = not site.HAS_ADDRESSES and list(self._collection.mounts) in ([], [("", "")])
        if is_hosted:
            tops = {folder.partition("/")[0] for folder in self._served_folders} - {""}
            is_ours = problem == "no-page" and self._is_whole_site and route.partition("/")[0] in tops
        else:
            is_ours = self._is_whole_site and site.HAS_ADDRESSES and (problem == "no-page" or not site.has_theme)
            is_ours |= is_plain_tree and format_of(address) in MARKDOWN
        if problem == "no-page":
            is_ours |= posixpath.dirname(route) in self._served_folders and (not is_hosted or "/" in route)
        else:
            folders = (self.disk.find(posixpath.join(top, posixpath.dirname(address[1:]))) for top in self._tops)
            is_ours |= "/" in route and not site.has_theme and any(folders)
        return Fault(problem, address) if is_ours else None

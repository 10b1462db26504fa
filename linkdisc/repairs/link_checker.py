"""`LinkChecker`: finds the links that the collection's own tool cannot follow. It uses no network."""

import posixpath
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.page_keys import declared_paths, route_of
from linkdisc.collection.reading import INDEX_NAMES
from linkdisc.collection.resolver import BROKEN, NOWHERE, url_path
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Document, Link, Problem, Syntax
from linkdisc.repairs.faults import BY_NAME, MISCASED, DeadLink, Fault
from linkdisc.repairs.file_checker import FileChecker
from linkdisc.repairs.sections import Sections
from linkdisc.runtime.arrays import DocIds, owners, ranges
from linkdisc.runtime.cached import cached_property
from linkdisc.sites.site import lower_case
from linkdisc.sites.templates import SOURCE_TEMPLATE

_NEVER_BROKEN = (Syntax.ID, Syntax.HINT, Syntax.TAG, Syntax.RESOURCE, Syntax.IMAGE, Syntax.MENU)


def _steps(path: str) -> list[str]:
    """Split a path into its names, last first, without the extension and without the name of an index page."""
    steps = unicodedata.normalize("NFC", without_extension(path.strip("/"))).split("/")
    return steps[::-1][lower_case(steps[-1]) in INDEX_NAMES :]


def _is_miscased(written: str, spellings: list[str]) -> bool:
    """Check whether a written path matches the page's `spellings` best only when letter case is ignored."""
    verdicts = []
    for spelling in spellings:
        pairs = list(zip(_steps(written), _steps(spelling), strict=False))
        alike = next((n for n, (one, other) in enumerate(pairs) if lower_case(one) != lower_case(other)), len(pairs))
        verdicts.append((alike, all(one == other for one, other in pairs[:alike])))
    return not max(verdicts)[1]


def _is_same_file(path: str, name: str) -> bool:
    return lower_case(posixpath.basename(path)) == lower_case(posixpath.basename(name))


def _spellings(page: Document, names_file: bool, has_known_address: bool) -> list[str]:
    if names_file:
        return [page.id]
    return [page.address, *page.routes, *(() if has_known_address else (page.id, *declared_paths(page)))]


class LinkChecker:
    """The resolver is lenient about what a link means. This checks strictly whether the link works."""

    def __init__(self, collection: Collection, restored: Sequence[str] = (), removed: Sequence[str] = ()) -> None:
        self._collection, self._site, self._resolver = collection, collection.site, collection.resolver
        self.files = FileChecker(collection, restored, removed)
        self._document = cache(collection.corpus.document)
        self.sections = cache(self._sections)

    @cached_property
    def all_dead_links(self) -> list[DeadLink]:
        return list(self.dead_links(np.arange(len(self._collection.corpus))))

    def dead_links(self, sources: DocIds) -> Iterator[DeadLink]:
        corpus, fault_of = self._collection.corpus, cache(self._fault)
        counts = corpus.link_bounds[sources + 1] - corpus.link_bounds[sources]
        rows, owner = ranges(corpus.link_bounds[sources], counts), sources[owners(counts)]
        is_checked = ~np.isin(corpus.links.syntax[rows], _NEVER_BROKEN)
        rows, owner = rows[is_checked], owner[is_checked]
        columns = rows, owner, corpus.links.syntax[rows], self._collection.resolved[rows]
        written = zip(*(column.tolist() for column in columns), corpus.destinations.take(rows).tolist(), strict=True)
        first_in_folder: dict[str, int] = {}
        current = representative = -1
        for row, source, syntax, target, destination in written:
            if source != current:
                # If only the folder matters, its first page represents all, so each destination is checked once.
                current, folder = source, corpus.names[source].rpartition("/")[0]
                is_alike = not self._site.describes_pages and source < self._collection.size
                representative = first_in_folder.setdefault(folder, source) if is_alike else source
            if fault := fault_of(source if target == NOWHERE else representative, destination, syntax, target):
                link = Link(int(corpus.links.start[row]), int(corpus.links.end[row]), destination, Syntax(syntax))
                yield DeadLink(source, row, link, fault)

    def _sections(self, number: int) -> Sections:
        return Sections(self._site, self._document(number), self._collection.corpus.source[number])

    def _fault(self, source: int, destination: str, syntax: int, target: int) -> Fault | None:
        ids = self._collection.ids
        if syntax == Syntax.URL and destination.startswith("[[") and destination.endswith("]]"):
            destination, syntax = destination[2:-2], Syntax.WIKI
        if syntax in BY_NAME:
            fault = self.files.name_fault(destination, target)
        elif syntax not in (Syntax.URL, Syntax.FILE):
            fault = self.files.reference_fault(source, destination, syntax) if target == BROKEN else None
        elif target >= 0:
            is_exact = not self._site.describes_pages and "#" not in destination
            if is_exact and f"/{ids[target]}".endswith("/" + destination.lstrip("./")):
                return None
            fault = self._page_fault(source, destination, target)
        else:
            fault = self.files.path_fault(source, destination, syntax)
        if fault or "#" not in destination or syntax not in (Syntax.URL, *BY_NAME):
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
            fragments = [] if "#" in name else self._site.fragments_in(destination, syntax != Syntax.URL)
        dead = next(
            (part for part in fragments if "{" not in part and not self.sections(page).has(part, is_wiki)), None
        )
        return None if dead is None else Fault("no-section", dead, name)

    def _page_fault(self, source: int, url: str, target: int) -> Fault | None:
        """Check a URL that the resolver has matched to a page, but that the site's tool may not follow."""
        site, resolver = self._site, self._resolver
        if site.page_id_in(url) or site.urls_are_names == "always" or resolver.by_link_template(url) is not None:
            return None
        showing = self._collection.numbers[resolver.showing_page(self._collection.ids[source])]
        page, origin = self._document(target), self._document(showing)
        folder = posixpath.dirname(origin.id)
        unpublished = self._collection.unpublished
        if page.id in unpublished and origin.id not in unpublished and origin.address:
            return Fault("no-page", page.id, why="the site does not publish that page")
        if SOURCE_TEMPLATE.search(url):
            return None
        plain, hosted = site.plain_url(folder, url), resolver.own_address(url)
        path = url_path(plain if hosted is None else hosted)
        names_file = site.names_source_file(path)
        whole = posixpath.normpath(posixpath.join(folder, path))
        if not path or ("%" in page.id and posixpath.basename(page.id) in url):
            return None

        def wrong(why: str, problem: Problem = "no-page") -> Fault:
            return Fault(problem, whole, page.id, why)

        if names_file and not site.HAS_ADDRESSES and not _is_same_file(path, page.id):
            return wrong("the page's file has another name")
        if names_file and site.HAS_ADDRESSES and origin.address:
            if site.FILE_LINKS == "never" and plain == url:
                return wrong("the site does not follow links to files")
            if not _is_same_file(path, page.id) and not _is_same_file(path, page.address + site.NOTE_EXTENSION):
                return wrong("the page's file has another name")
        has_known_address = bool(page.address) and (site.base is not None or site.FILE_LINKS == "always")
        if site.HAS_ADDRESSES and has_known_address and not names_file and hosted is None:
            if not path.startswith("/"):
                served = resolver.served_path(origin.id, plain)
                if served and resolver.routes.find_address(route_of(served)) != target:
                    return wrong("a browser counts it from the page's address")
                whole = served or whole
            elif url[0] == "/" and self.files.needs_base and not f"{path.lower()}/".startswith(f"{site.base}/".lower()):
                return wrong(f"it lacks the base address {site.base}")
        if not site.ignores_case and _is_miscased(whole, _spellings(page, names_file, has_known_address)):
            return wrong(MISCASED, "letter-case")
        return None

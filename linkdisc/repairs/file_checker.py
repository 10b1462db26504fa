"""`FileChecker`: checks a link that leads to no document, but may lead to another file or to a generated page."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from linkdisc.collection.collection import Collection
from linkdisc.collection.files import find_files
from linkdisc.collection.page_keys import route_of
from linkdisc.collection.reading import read_files
from linkdisc.collection.resolver import ASSET, BROKEN, NOWHERE, SCHEME, label_key, url_path
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.records import Problem, Syntax
from linkdisc.repairs.disk import Disk
from linkdisc.repairs.faults import MISCASED, Fault
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.git import repository_of
from linkdisc.sites.site import lower_case
from linkdisc.sites.templates import SOURCE_TEMPLATE

_HOST_NAME = re.compile(r"www\.|(?:[a-z0-9-]+\.)+(?:[a-z]{2}/|(?:com|org|net|edu|gov|dev|app)(?:/|$))")


class FileChecker:
    def __init__(self, collection: Collection, restored: Sequence[str], removed: Sequence[str]) -> None:
        self._collection, self._site, self._resolver = collection, collection.site, collection.resolver
        self._up = "../" * self._site.home.count("/")
        self.disk = Disk(collection.root, self._up, restored, removed)

    def name_fault(self, destination: str, target: int) -> Fault | None:
        """Check a wikilink's name. `target` is the resolver's answer for it."""
        name = self._site.name_in(destination)
        if target >= 0 or target == NOWHERE or "://" in name or "{{" in name or self._site.is_built_in(name):
            return None
        # Attachments, and notes that are excluded or lie in another folder of the vault, are found by name too.
        ending = lower_case(name).lstrip("./")
        for spelling in (ending, ending + self._site.NOTE_EXTENSION) if self._collection.root.is_dir() else ():
            paths = (path for path in self.disk.named(posixpath.basename(spelling)) if self._is_no_document(path))
            from_top = (posixpath.normpath(self._site.home + path) for path in paths)
            if any(f"/{lower_case(path)}".endswith(f"/{spelling}") for path in from_top):
                return None
        return Fault("no-page" if target == BROKEN else "no-file", name)

    def reference_fault(self, source: int, destination: str, syntax: int) -> Fault | None:
        """Check a cross-reference, label or term that no document defines. An excluded page may define it."""
        if syntax != Syntax.XREF:
            is_left_out = label_key(destination, syntax) in self._excluded_labels
            return None if is_left_out else Fault("no-page", destination)
        path = self._site.xref_path(posixpath.dirname(self._collection.ids[source]), destination) or destination
        files = filter(None, (self.disk.find(path), *self.disk.with_any_extension(path)))
        pages = (file for file in files if format_of(file) and path in (file, without_extension(file)))
        return None if any(map(self._is_no_document, pages)) else Fault("no-page", path)

    @cached_property
    def _excluded_labels(self) -> set[str]:
        collection = self._collection
        if not (collection.settings.exclude and collection.root.is_dir()):
            return set()
        files = self._site.pages_among(find_files(collection.root, (), []))
        excluded = [file for file in files if self._is_no_document(file.id) and self.disk.find(file.id)]
        pages = read_files(excluded, collection.dialect)[0].documents
        return {label_key(label) for page in pages for label in page.labels}

    def _is_no_document(self, path: str) -> bool:
        return path not in self._collection.numbers

    @cached_property
    def needs_base(self) -> bool:
        """Whether a root-relative link must begin with the site's base address, as most of the authors' do."""
        mounts = self._collection.mounts
        return bool(self._site.base and mounts and mounts[0][0])

    def path_fault(self, source: int, url: str, syntax: int) -> Fault | None:
        """Check a URL against the files on disk and the addresses that the site serves."""
        site, collection = self._site, self._collection
        hosted = self._resolver.own_address(url)
        if (hosted is None and SCHEME.match(url)) or not collection.root.is_dir():
            return None
        name = self._resolver.showing_page(collection.ids[source])
        folder = posixpath.dirname(name) if source < collection.size else ""
        if template := SOURCE_TEMPLATE.search(url):
            places = (posixpath.join(top, template[2].lstrip("/")) for top in (folder, *self._served_roots))
            is_there = any(self.disk.find(place) or self.disk.with_any_extension(place) for place in places)
            return None if is_there or not self._is_whole_site else Fault("no-page", template[2])
        path = url_path(site.plain_url(folder, url) if hosted is None else hosted)
        if not path or "{" in path or path.startswith("(("):
            return None
        is_file = syntax == Syntax.FILE or ASSET.search(path) is not None
        is_file |= not format_of(path) and 1 < len(posixpath.splitext(path)[1]) < 6 and path[-1].isalpha()
        problem: Problem = "no-file" if is_file else "no-page"
        if site.urls_are_names != "never" and self.name_fault(path, BROKEN) is None:
            return None
        if path.startswith("/"):
            address = path if hosted is not None or url[0] == "{" else path.removeprefix(site.base or "") or "/"
            if hosted is None and site.base and address == path and url[0] == "/" and self.needs_base:
                return None
            return self._address_fault(address, problem, is_hosted=hosted is not None)
        whole = posixpath.normpath(posixpath.join(folder, path))
        if stored := self.disk.find(whole):
            if unicodedata.normalize("NFC", stored) != unicodedata.normalize("NFC", whole) and not site.ignores_case:
                return Fault("letter-case", whole, stored, MISCASED)
            is_reached = site.reaches(whole) or name in collection.unpublished
            return None if is_reached else Fault(problem, whole, why="it lies outside the folder that is published")
        if not site.names_source_file(path):
            served = self._resolver.served_path(name, site.plain_url(folder, url))
            if (served and self._is_served(served)) or self._may_be_built(whole, problem):
                return None
            if not is_file and not site.reaches(whole):
                # Another site may be served beside this one.
                return None
        lacks_scheme = _HOST_NAME.match(path) is not None and not site.names_source_file(path)
        return Fault(problem, whole, why="it looks like a web address without its https://" * lacks_scheme)

    def _may_be_built(self, path: str, problem: Problem) -> bool:
        """Check whether a file that is no document, such as a template or an excluded page, could become `path`."""
        if problem == "no-file" and not path.endswith(".css"):
            return False
        stem = posixpath.splitext(path)[0] if problem == "no-file" else without_extension(path)
        return any(map(self._is_no_document, self.disk.with_any_extension(stem)))

    @cached_property
    def _served_roots(self) -> list[str]:
        """The folders whose files may be served at the top of the site, as paths from the collection."""
        folders = [posixpath.normpath(self._up + folder) for folder in self._site.served_folders]
        root = self._collection.root.resolve()
        top = None if self._site.HAS_ADDRESSES else repository_of(root)
        return [*folders, "../" * len(root.relative_to(top).parts)] if top else folders

    def _find_served(self, path: str) -> str | None:
        return next(filter(None, (self.disk.find(posixpath.join(top, path)) for top in self._served_roots)), None)

    def _is_served(self, address: str) -> bool:
        routes, path = self._resolver.routes, address.strip("/")
        if self._site.generates(address, lambda other: routes.find_address(route_of(other)) is not None):
            return True
        problem: Problem = "no-file" if ASSET.search(path) else "no-page"
        places = [posixpath.normpath(posixpath.join(top, path or ".")) for top in self._served_roots]
        # A page's own files are served below its address.
        if (page := routes.find_address(route_of(posixpath.dirname(path)))) is not None:
            places.append(posixpath.join(posixpath.dirname(self._collection.ids[page]), posixpath.basename(path)))
        is_stored = (self.disk.find(place) == place and self._is_served_file(place) for place in places)
        return any(is_stored) or any(self._may_be_built(place, problem) for place in places)

    def _is_served_file(self, path: str) -> bool:
        is_listed = not self._site.HAS_ADDRESSES or self._site.LISTS_FOLDERS
        return self._is_no_document(path) and (is_listed or not (self._collection.root / path).is_dir())

    @cached_property
    def _is_whole_site(self) -> bool:
        """Whether the collection holds all of the site's pages, and the settings say where they are served."""
        first = self._collection.corpus.document(0)
        is_whole = not self._site.home or self._site.source_path(first) == first.id
        return is_whole and (self._site.base is not None or not self._site.HAS_ADDRESSES)

    @cached_property
    def _address_folders(self) -> set[str]:
        """The addresses directly below which the collection has pages. In a large collection, two are needed."""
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
        """Check a root-relative address. A miss counts only in a part of the host that the collection fills."""
        site, route = self._site, route_of(address)
        if self._is_served(address):
            return None
        stored = self._find_served(address[1:])
        if stored and problem == "no-file" and not site.ignores_case:
            return Fault("letter-case", address, stored, MISCASED)
        is_plain_tree = not site.HAS_ADDRESSES and list(self._collection.mounts) in ([], [("", "")])
        if is_hosted:
            tops = {folder.partition("/")[0] for folder in self._address_folders} - {""}
            is_ours = problem == "no-page" and self._is_whole_site and route.partition("/")[0] in tops
        else:
            is_ours = self._is_whole_site and site.HAS_ADDRESSES and (problem == "no-page" or not site.has_theme)
            is_ours |= is_plain_tree and site.names_source_file(address)
        if problem == "no-page":
            is_ours |= posixpath.dirname(route) in self._address_folders and (not is_hosted or "/" in route)
        else:
            is_ours |= "/" in route and not site.has_theme and bool(self._find_served(posixpath.dirname(address[1:])))
        return Fault(problem, address) if is_ours else None

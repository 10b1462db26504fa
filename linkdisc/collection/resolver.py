"""Which document a written link leads to."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Final
from urllib.parse import unquote

import numpy as np

from linkdisc.collection.corpus import Corpus
from linkdisc.collection.routes import Mount, Routes, route_of
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.records import Syntax
from linkdisc.runtime.arrays import Array
from linkdisc.sites.site import Site
from linkdisc.text.lexicon import fold

EXTERNAL: Final = -1
"""Another site, or a file that is no document."""
BROKEN: Final = -2
NOWHERE: Final = -3
"""A place in the same page, or a reference whose definition is not in the collection."""

NAMING_TEMPLATE = re.compile(
    r"""(\{\{[<%]\s*(?:rel)?ref\s+["']?|\{%-?\s*(?:link|post_url)\s+)([^"'#{}%>]+?)(?=["'#]|\s*[->%]*\})"""
)
"""Hugo's and Jekyll's ways to name a page by its source."""
_BASE_TEMPLATE = re.compile(r"""\{\{\s*site\.(?:base)?url\s*\}\}|\{\{\s*["']([^"']*)["']\s*\|\s*\w+_url\s*\}\}""")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_VAULT = re.compile(r"dendron://[^/]*/")
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|pdf|mp[34]|m4a|mov|webm|ogg|wav|zip|gz|xz|tar|json|ya?ml|toml|xml|csv|tsv|"
    r"py|rs|c|cpp|h|js|ts|css|sh|ipynb|canvas|base|excalidraw|docx?|xlsx?|pptx?|epub|edn|lua)$",
    re.I,
)
_PLAIN_PATH = re.compile(r"[\w.][\w./-]*")
_PATH_END = re.compile(r"[#?]")
_LAST_WORD = re.compile(r"[A-Z]?[a-z]+$|[A-Z]+$")


def name_key(name: str) -> str:
    """A page's name without what differs between spellings of it: case, extension, escapes and underscores."""
    return " ".join(fold(without_extension(unquote(name))).replace("___", "/").replace("_", " ").split())


def url_path(url: str) -> str:
    if "{" in url:
        url = _BASE_TEMPLATE.sub(lambda match: "/" + (match[1] or "").lstrip("/"), url).replace("//", "/")
    return unquote(_PATH_END.split(url, maxsplit=1)[0])


class Resolver:
    """`mounts` are learned from the corpus's own links unless they are given."""

    def __init__(self, corpus: Corpus, site: Site, mounts: Sequence[Mount] | None = None) -> None:
        self._corpus, self._dialect, self._given_mounts = corpus, site.dialect, mounts
        self._home = site.home
        self._ids = {name: number for number, name in enumerate(corpus.ids)}
        self._routes = Routes(corpus, site)
        self._serves_elsewhere = site.dialect.name in ("hugo", "jekyll", "docusaurus")

    @cached_property
    def mounts(self) -> Sequence[Mount]:
        if self._given_mounts is not None:
            return self._given_mounts
        written = self._corpus.destinations
        begins = written.data.take(written.bounds[:-1], mode="clip") if len(written.data) else np.zeros(len(written))
        rows = np.flatnonzero((self._corpus.links.syntax == Syntax.URL) & np.isin(begins, list(b"/{")))
        paths = {url_path(url) for url in set(written.take(rows).tolist()) if not url.startswith("//")}
        return self._routes.learn_mounts(
            {route_of(path) for path in paths if path[:1] == "/" and not _ASSET.search(path)}
        )

    def resolve_all(self, corpus: Corpus) -> Array:
        """The targets of the links in `corpus`, which is this one or a few of its documents."""
        from_folder, ids = cache(self._from_folder), corpus.ids
        folders = [posixpath.dirname(name) for name in ids]
        links = corpus.link_sources.tolist(), corpus.destinations.tolist(), corpus.links.syntax.tolist()
        targets = [
            self._resolve(ids[source], folders[source], destination, syntax, from_folder)
            for source, destination, syntax in zip(*links, strict=True)
        ]
        return np.array(targets, np.int32)

    def resolve(self, source: str, destination: str, syntax: int) -> int:
        """The number of the document that a link in `source` leads to, or `EXTERNAL`, `BROKEN` or `NOWHERE`."""
        return self._resolve(source, posixpath.dirname(source), destination, syntax, self._from_folder)

    def _resolve(
        self, source: str, folder: str, destination: str, syntax: int, from_folder: Callable[[str, str, int], int]
    ) -> int:
        if self._serves_elsewhere and (found := self._as_served(source, destination, syntax)) is not None:
            return found
        target = from_folder(folder, destination, syntax)
        return self._from_page(source, destination, syntax) if target == BROKEN else target

    def named(self, name: str) -> list[int]:
        """The documents whose whole path this is, or else whose path ends so, or whose title or alias it is."""
        key = name_key(name).strip("/")
        matches = self._suffixes.get(key) or self._titles.get(key, [])
        return [number for number in matches if name_key(self._corpus.ids[number]) == key] or sorted(set(matches))

    def _as_served(self, source: str, url: str, syntax: int) -> int | None:
        """A browser reads a relative address from where the page is served, which is not where its file lies."""
        if syntax != Syntax.URL or source not in self._ids or _SCHEME.match(url) or url.startswith(("/", "{")):
            return None
        if not (path := url_path(url)) or format_of(path) in ("markdown", "mdx"):
            return None
        address = self._corpus.documents[self._ids[source]].address
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(address), path))
        return self._routes.served.get(route_of(joined)) if address else None

    def _from_folder(self, folder: str, destination: str, syntax: int) -> int:
        if syntax == Syntax.URL:
            return self._by_url(folder, destination)
        if syntax in (Syntax.WIKI, Syntax.EMBED):
            return self._by_name(folder, destination)
        if syntax == Syntax.TITLE:
            title = self._wiki_title(destination)
            return self._wiki_titles.get(title, BROKEN) if title else NOWHERE
        return self._ids.get(destination, EXTERNAL) if syntax == Syntax.ID else self._by_hint(destination)

    def _from_page(self, source: str, url: str, syntax: int) -> int:
        """Other readings of a relative address that leads to no file."""
        path = url_path(url)
        if syntax != Syntax.URL or path.startswith("/"):
            return BROKEN
        if self._dialect.name in ("obsidian", "foam", "silverbullet") and not path.startswith("."):
            return self._by_name(posixpath.dirname(source), path)
        if self._dialect.name not in ("mkdocs", "hugo", "jekyll", "docusaurus") or without_extension(path) != path:
            return BROKEN
        # These generators serve a page as a folder of its own.
        found = self._routes.find(route_of(posixpath.normpath(posixpath.join(route_of(source), path))))
        return BROKEN if found is None else found

    def _by_url(self, folder: str, url: str) -> int:
        if _PLAIN_PATH.fullmatch(url):
            joined = posixpath.normpath(f"./{folder}/{url}")
            if (found := self._ids.get(joined)) is not None:
                return found
            if joined.startswith("../") and not url.endswith("/"):
                return EXTERNAL
        if template := NAMING_TEMPLATE.search(url):
            near = self._routes.find(route_of(posixpath.normpath(posixpath.join(folder, template[2]))))
            return self._by_name(folder, template[2].strip("/")) if near is None else near
        if url.startswith("[[") and url.endswith("]]"):
            return self._by_name(folder, url[2:-2])
        if _SCHEME.match(url):
            return EXTERNAL
        path = url_path(url)
        if not path or "{" in path or path.startswith("(("):
            return NOWHERE
        joined = posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
        found = self._ids.get(joined)
        if found is None and self._serves_elsewhere and path[0] == "/":
            found = self._routes.of_sources.get(joined)
        if found is None and _ASSET.search(joined) and self._routes.of_files.get(route_of(joined)) is None:
            return EXTERNAL
        if found is None:
            route = route_of(joined)
            found = self._routes.find_mounted(route, self.mounts) if path[0] == "/" else self._routes.find(route)
        if found is None:
            found = self._ids.get(posixpath.normpath(posixpath.join(folder, _PATH_END.split(url)[0])))
        is_outside = joined.startswith("../") and not path.endswith("/")
        return found if found is not None else EXTERNAL if is_outside else BROKEN

    def _by_name(self, folder: str, name: str) -> int:
        if (
            _VAULT.match(name)
            and (found := self._routes.served.get(route_of(name.partition("#")[0].strip()))) is not None
        ):
            return found
        name = _VAULT.sub("", name).strip()
        if "://" in name:
            return EXTERNAL
        whole, name = name, name.partition("#")[0].strip()
        if self._dialect.name == "silverbullet":
            name = re.sub(r"^\^|@(?:L?\d+.*)$", "", name)
        if not name:
            return NOWHERE
        key = name_key(
            posixpath.normpath(posixpath.join(folder, name)) if name.startswith(("./", "../")) else name
        ).strip("/")
        matches = (
            (whole != name and self._suffixes.get(name_key(whole)))
            or self._suffixes.get(key)
            or self._titles.get(key)
            or self._suffixes.get(f"{key}/index")
            or self._suffixes.get(f"{key}/readme")
        )
        if not matches:
            return EXTERNAL if _ASSET.search(name) else BROKEN
        return matches[0] if len(matches) == 1 else min(matches, key=lambda number: self._distance(folder, key, number))

    def _distance(self, folder: str, key: str, number: int) -> tuple[bool, bool, int]:
        """Of pages that share a name, the one whose whole path it is wins, then a neighbour, then the shallowest."""
        path = self._corpus.ids[number]
        return name_key(self._home + path) != key, posixpath.dirname(path) != folder, path.count("/")

    def _by_hint(self, hint: str) -> int:
        """`topic kilns` or `Glossary kiln`: the one page of that name in a folder that the first word names."""
        kind, _, name = hint.partition(" ")
        word = _LAST_WORD.search(kind)
        key = name_key(name.partition("#")[0])
        if not word or len(word[0]) < 4 or not key:
            return NOWHERE
        matches = {*self._titles.get(key, ()), *self._suffixes.get(key, ()), *self._suffixes.get(f"{key}/index", ())}
        matches |= {*self._suffixes.get(key.replace(" ", "-"), ())}
        matches = {
            number for number in matches if word[0].lower() in posixpath.dirname(self._corpus.ids[number]).lower()
        }
        return matches.pop() if len(matches) == 1 else NOWHERE

    def _wiki_title(self, title: str) -> str:
        title = " ".join(unicodedata.normalize("NFC", unquote(title.partition("#")[0])).replace("_", " ").split())
        return title[:1].upper() + title[1:] if self._dialect.first_letter else title

    @cached_property
    def _wiki_titles(self) -> dict[str, int]:
        documents = list(enumerate(self._corpus.documents))
        names = [(alias, number) for number, document in documents for alias in document.aliases]
        names += [(document.title, number) for number, document in documents]
        names += [(without_extension(document.id), number) for number, document in documents]
        return {self._wiki_title(name): number for name, number in names}

    @cached_property
    def _suffixes(self) -> dict[str, list[int]]:
        suffixes = defaultdict(list)
        for name, number in self._ids.items():
            name = self._home + name
            parts = name_key(name).split("/")
            # In Logseq a slash is part of the name, and the folder is not.
            cuts = {min(name.count("/"), len(parts) - 1)} if self._dialect.name == "logseq" else range(len(parts))
            for cut in cuts:
                suffixes["/".join(parts[cut:]).strip()].append(number)
        return suffixes

    @cached_property
    def _titles(self) -> dict[str, list[int]]:
        titles = defaultdict(list)
        for number, document in enumerate(self._corpus.documents):
            for key in {name_key(name) for name in (document.title, *document.aliases)}:
                titles[key].append(number)
        return titles

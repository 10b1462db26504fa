"""The markup to put on each side of an anchor, so that the collection's own tool follows it to the target."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from urllib.parse import quote

from linkdisc.collection.collection import Collection
from linkdisc.collection.files import find_files
from linkdisc.collection.resolver import name_key
from linkdisc.editing.link_style import Habits, habits_of
from linkdisc.editing.urls import base_of, urls_to
from linkdisc.errors import Refused
from linkdisc.formats.extensions import without_extension
from linkdisc.formats.format import Markup, NewLink
from linkdisc.formats.fragments import url_fragment, wiki_fragment
from linkdisc.formats.html_base import rebased
from linkdisc.formats.readers import format_named
from linkdisc.records import Document, Heading, Syntax

_NOT_IN_NAME = re.compile(r"[][#|^\r\n]")
_NOT_IN_LABEL = re.compile(r"[][|`*<\\&$\r\n]")


class LinkWriter:
    def __init__(self, collection: Collection, style: str) -> None:
        self._collection, self._style = collection, style
        self._documents, self._dialect = collection.corpus.documents, collection.dialect.name
        self._habits_by_format: dict[str, Habits] = {}

    def _habits(self, source: Document) -> Habits:
        kind = format_named(source.format)
        if kind.title not in self._habits_by_format:
            self._habits_by_format[kind.title] = habits_of(self._collection, kind)
        return self._habits_by_format[kind.title]

    @cached_property
    def _unpublished(self) -> set[str]:
        return self._collection.site.unpublished(self._documents)

    @cached_property
    def _namesakes(self) -> Counter[str]:
        """Counted over the whole vault, of which the collection may be one folder."""
        collection, depth = self._collection, self._collection.site.home.count("/")
        ids = [file.id for file in find_files(collection.root.resolve().parents[depth - 1], (), [])] if depth else []
        paths = {*ids, *map(collection.site.source_path, self._documents)}
        return Counter(name_key(posixpath.basename(path)) for path in paths)

    def markup(self, source: Document, target: int, anchor: str, section: str | None, in_table: bool) -> Markup:
        page = self._documents[target]
        if page.id in self._unpublished:
            raise Refused(f"the site does not publish {page.id}")
        heading = next((heading for heading in page.headings if heading.text == section), None)
        kind = format_named(source.format)
        if kind.spell is None:
            raise Refused(f"{kind.title} cannot be edited")

        def wikilink() -> Markup | None:
            is_wanted = self._style == "wikilink" or (self._style == "auto" and self._habits(source).form == "wiki")
            return self._wikilink(source, target, anchor, heading, "\\|" if in_table else "|") if is_wanted else None

        def url() -> str:
            return self._url(source, target, heading, self._habits(source))

        leads = partial(self._leads, source, target=target)
        return kind.spell(NewLink(source, page, anchor, heading, in_table, leads, url, wikilink))

    def _leads(self, source: Document, destination: str, syntax: Syntax, target: int) -> bool:
        return self._collection.resolver.resolve(source.id, destination, syntax) == target

    def _wiki_names(self, page: Document, habits: Habits) -> Iterator[str]:
        if self._dialect == "logseq":
            yield page.title
            return
        path = self._collection.site.source_path(page)
        path = without_extension(path) if path.lower().endswith(".md") else path
        short = posixpath.basename(path)
        is_unique = self._namesakes[name_key(short)] == 1
        if self._dialect == "dendron":
            yield short if is_unique else page.address
        else:
            yield from (short, path) if is_unique and not habits.whole_path else (path,)

    def _wikilink(self, source: Document, target: int, anchor: str, heading: Heading | None, bar: str) -> Markup | None:
        """`None` where a wikilink cannot hold the name or the anchor, and a Markdown link must do."""
        known = self._wiki_names(self._documents[target], self._habits(source))
        names = (name for name in known if not _NOT_IN_NAME.search(name))
        name = next((name for name in names if self._leads(source, name, Syntax.WIKI, target)), None)
        if name is None:
            return None
        if self._dialect == "logseq":
            return Markup("[[", "]]") if anchor.lower() == name.lower() else Markup("[", f"]([[{name}]])")
        if _NOT_IN_LABEL.search(anchor):
            return None
        if heading and (fragment := wiki_fragment(heading, self._dialect)):
            name += f"#{fragment}"
        if anchor == name and "/" not in name and self._dialect != "dendron":
            return Markup("[[", "]]")
        return Markup("[[", f"{bar}{name}]]") if self._dialect == "dendron" else Markup(f"[[{name}{bar}", "]]")

    def _url(self, source: Document, target: int, heading: Heading | None, habits: Habits) -> str:
        urls, base = urls_to(target, source, self._collection, habits), base_of(source)
        url = next((url for url in urls if self._leads(source, rebased(url, base), Syntax.URL, target)), None)
        if url is None:
            raise Refused("no address leads to the target")
        kind = self._documents[target].format
        fragment = url_fragment(heading, kind, self._dialect, habits.unicode_fragments) if heading else ""
        return f"{url}#{quote(fragment)}" if fragment else url

"""The markup to put on each side of an anchor, so that the collection's own tool follows it to the target."""

import html
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from linkdisc.collection.collection import Collection
from linkdisc.collection.files import find_files
from linkdisc.collection.resolver import name_key
from linkdisc.editing.link_style import Habits, habits_of
from linkdisc.editing.urls import base_of, urls_to
from linkdisc.errors import Refused
from linkdisc.formats.extensions import without_extension
from linkdisc.formats.fragments import url_fragment, wiki_fragment
from linkdisc.formats.html_base import rebased
from linkdisc.records import Document, Heading, Syntax

EDITABLE = ("markdown", "mdx", "html", "wikitext")
_NOT_IN_NAME = re.compile(r"[][#|^\r\n]")
_NOT_IN_LABEL = re.compile(r"[][|`*<\\&$\r\n]")


class Markup(NamedTuple):
    opening: str
    closing: str


class LinkWriter:
    def __init__(self, collection: Collection, style: str) -> None:
        self._collection, self._style = collection, style
        self._documents, self._dialect = collection.corpus.documents, collection.dialect.name

    @cached_property
    def _markdown(self) -> Habits:
        return habits_of(self._collection, ("markdown", "mdx"))

    @cached_property
    def _html(self) -> Habits:
        return habits_of(self._collection, ("html",))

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
        if source.format == "wikitext":
            return self._wikitext(source, target, anchor, heading)
        if source.format == "html":
            return Markup(f'<a href="{html.escape(self._url(source, target, heading, self._html))}">', "</a>")
        wants_wikilink = self._style == "wikilink" or (self._style == "auto" and self._markdown.form == "wiki")
        wikilink = (
            self._wikilink(source, target, anchor, heading, "\\|" if in_table else "|") if wants_wikilink else None
        )
        return wikilink or Markup("[", f"]({self._url(source, target, heading, self._markdown)})")

    def _leads(self, source: Document, destination: str, syntax: Syntax, target: int) -> bool:
        return self._collection.resolver.resolve(source.id, destination, syntax) == target

    def _wikitext(self, source: Document, target: int, anchor: str, heading: Heading | None) -> Markup:
        page = self._documents[target]
        for name in (page.title, without_extension(page.id)):
            if not _NOT_IN_NAME.search(name) and self._leads(source, name, Syntax.TITLE, target):
                if heading and not _NOT_IN_NAME.search(heading.text):
                    return Markup(f"[[{name}#{heading.text}|", "]]")
                is_name = anchor[:1].upper() + anchor[1:] == name and self._leads(source, anchor, Syntax.TITLE, target)
                return Markup("[[" if is_name else f"[[{name}|", "]]")
        raise Refused("no wiki title leads to the target")

    def _wiki_names(self, page: Document) -> Iterator[str]:
        if self._dialect == "logseq":
            yield page.title
            return
        path = self._collection.site.source_path(page)
        path = without_extension(path) if page.format == "markdown" else path
        short = posixpath.basename(path)
        is_unique = self._namesakes[name_key(short)] == 1
        if self._dialect == "dendron":
            yield short if is_unique else page.address
        else:
            yield from (short, path) if is_unique and not self._markdown.whole_path else (path,)

    def _wikilink(self, source: Document, target: int, anchor: str, heading: Heading | None, bar: str) -> Markup | None:
        """`None` where a wikilink cannot hold the name or the anchor, and a Markdown link must do."""
        names = (name for name in self._wiki_names(self._documents[target]) if not _NOT_IN_NAME.search(name))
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

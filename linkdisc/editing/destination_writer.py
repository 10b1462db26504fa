"""`DestinationWriter`: a new destination for an existing link, in that link's own style."""

import html
import os
import posixpath
import re
from difflib import SequenceMatcher
from pathlib import Path
from urllib.parse import unquote

from linkdisc.collection.collection import Collection
from linkdisc.collection.resolver import url_path
from linkdisc.editing.link_style import style_of_link
from linkdisc.editing.link_writer import LinkWriter, heading_named
from linkdisc.editing.urls import base_of
from linkdisc.errors import Refused
from linkdisc.formats.extensions import without_extension
from linkdisc.formats.readers import format_named, read_page
from linkdisc.records import Document, Syntax
from linkdisc.sites.site import lower_case
from linkdisc.sites.templates import PATH, SOURCE_TEMPLATE, counts_from_page, names_post

_FRAGMENT = re.compile(r"""(?<!&)#(?:[^"'#]*(?=["'][^"']*\}\}$)|.*)|\Z""", re.S)
_QUERY_AND_FRAGMENT = re.compile(r"\?.*|(?<!&)#.*|\Z", re.S)
_ADDRESSES = (Syntax.URL, Syntax.FILE)
_NAMES = (Syntax.WIKI, Syntax.EMBED)


class DestinationWriter:
    """Rewrites the destinations of one document, as its text spells them. An impossible one raises `Refused`."""

    def __init__(self, collection: Collection, writer: LinkWriter, source: Document) -> None:
        self._collection, self._site, self._writer, self._source = collection, collection.site, writer, source

    def replacement(self, old: str, syntax: Syntax, problem: str, target: str, section: str | None = None) -> str:
        """Return `old` changed to lead to `target`, a document's id or a file's path. Its correct parts stay."""
        if syntax == Syntax.URL and old.startswith("[[") and old.endswith("]]"):
            return f"[[{self.replacement(old[2:-2], Syntax.WIKI, problem, target, section)}]]"
        page = self._collection.numbers.get(target)
        if page is None:
            return self._to_file(old, syntax, problem, target)
        is_there = old.startswith("#") or self._collection.resolver.resolve(self._source.id, old, syntax) == page
        new = old if is_there and problem == "no-section" else self._to_page(old, syntax, page)
        if section is None and problem != "no-section":
            return new
        if section is None:
            return _FRAGMENT.sub("", new, count=1) or "#"
        document = self._collection.corpus.document(page)
        heading = heading_named(document, section)
        if not (fragment := self._writer.fragment(self._source, document, heading, is_wiki=syntax not in _ADDRESSES)):
            raise Refused(f"{document.id} has no section “{section}” that a link can name")
        path, _, old_fragment = new.partition("#")
        if (parts := self._site.fragments_in(new, syntax in _NAMES)) not in ([], [old_fragment.strip()]):
            # Of a range or a path of headings, only the one part changes.
            part = max(parts, key=lambda part: SequenceMatcher(None, part.lower(), fragment.lower()).ratio())
            return f"{path}#{old_fragment.replace(part, fragment, 1)}"
        return _FRAGMENT.sub(lambda _: f"#{fragment}", new, count=1)

    def _to_page(self, old: str, syntax: Syntax, page: int) -> str:
        link = self._writer.ends(self._source, page)
        if syntax in _ADDRESSES and (template := SOURCE_TEMPLATE.search(old)):
            if names_post(template[1]):
                path = without_extension(posixpath.basename(link.target.id))
            elif counts_from_page(template[1]) and template[2][0] != "/":
                path = link.relative
            else:
                path = "/" * (template[2][0] == "/") + self._site.source_path(link.target)
            return old[: template.start(2)] + path + old[template.end(2) :]
        if syntax in _ADDRESSES:
            style = style_of_link(self._collection, self._writer.style(self._source), old, link.target.id)
            return self._with_tail(self._writer.url(link._replace(escape=style.escape), None, style), old)
        name = self._writer.wiki_name(link, None) if syntax in _NAMES else self._as_a_new_link(page, syntax)
        if not name:
            raise Refused(f"no destination of this link's kind leads to {link.target.id}")
        if syntax == Syntax.XREF and name.startswith("/") != old.startswith("/"):
            alike = (xref for xref in self._site.xrefs(link) if xref.startswith("/") == old.startswith("/"))
            name = next((xref for xref in alike if self._writer.resolves(link, xref, syntax)), name)
        has_fragment = "#" in old and self._site.name_in(old) != old.strip()
        return name.removesuffix("#") + old[old.index("#") :] if has_fragment else name

    def _as_a_new_link(self, page: int, syntax: Syntax) -> str | None:
        """Have the format write a new link in this syntax, and read its destination back."""
        text = "x".join(self._writer.markup(self._source, page, "x", None, False, syntax=syntax))
        text = format_named(self._source.format).around_markup(text)
        links = read_page(text, self._source.format, self._site.dialect).links
        return next((link.destination for link in links if link.syntax == syntax), None)

    def _with_tail(self, url: str, old: str) -> str:
        """Escape a new URL for the source's format, and append the old one's query and fragment."""
        tail = next(_QUERY_AND_FRAGMENT.finditer(old))[0]
        return (html.escape(url) if format_named(self._source.format).is_web_page else url) + tail

    def _to_file(self, old: str, syntax: Syntax, problem: str, target: str) -> str:
        if not os.path.exists(self._collection.root / target):
            raise Refused(f"its target {target} is no file of the collection")
        if syntax not in _ADDRESSES:
            name, mark, fragment = old.partition("#")
            path = posixpath.normpath(self._site.home + target)
            return (path if "/" in name else posixpath.basename(path)) + mark + fragment
        style = style_of_link(self._collection, self._writer.style(self._source), old, target)
        if problem == "letter-case":
            steps, stored = _QUERY_AND_FRAGMENT.split(old)[0].split("/"), target.split("/")
            for back in range(1, min(len(steps), len(stored)) + 1):
                if lower_case(unquote(steps[-back])) == lower_case(stored[-back]):
                    steps[-back] = style.escape(stored[-back])
            return "/".join(steps) + next(_QUERY_AND_FRAGMENT.finditer(old))[0]
        url = style.base_template.replace(PATH, style.escape(self._file_path(old, target)))
        return self._with_tail("./" * (style.dot_slash and url[0] not in "./{") + url, old)

    def _file_path(self, old: str, target: str) -> str:
        """Return a root-relative path if the old one was, or if only that works, and else a relative one."""
        site, folder = self._site, posixpath.dirname(self._collection.resolver.showing_page(self._source.id))
        path = posixpath.normpath(site.home + target)
        folders = (f"{top.rstrip('/')}/".lstrip("/") for top in site.served_folders)
        tops = [top for top in folders if path.startswith(top) and not path.startswith("../")]
        is_apart = site.FILE_LINKS != "always" and not target.startswith(f"{folder}/".lstrip("/"))
        if tops and (url_path(old).startswith("/") or is_apart):
            return (site.base or "") * (old[0] != "{") + "/" + path.removeprefix(max(tops, key=len))
        if old.startswith("{") or base_of(self._source).startswith("/"):
            raise Refused(f"the address at which {target} is served is not known")
        root = self._collection.root.resolve()
        return Path(os.path.relpath(root / target, root / folder / base_of(self._source))).as_posix()

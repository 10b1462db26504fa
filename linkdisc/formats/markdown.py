"""Markdown: CommonMark with tables, footnotes, formulas and wikilinks."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyromark

from linkdisc.errors import Unreadable
from linkdisc.formats.front_matter import read_front_matter
from linkdisc.formats.markdown_templates import find_templates
from linkdisc.formats.page import DEEPEST, Page
from linkdisc.records import Link, Syntax
from linkdisc.text.prose import OBJECT, Style

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_HEADING_ATTRIBUTES
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_WIKILINKS
)
_INLINE = {"Emphasis": Style.EMPHASIS, "Strong": Style.STRONG, "Strikethrough": 0}
_CONTAINERS = {"Item": Style.LIST, "TableCell": Style.TABLE, "BlockQuote": Style.QUOTE, "Heading": Style.HEADING}
_LONE_CR = re.compile(r"\r(?!\n)")
_SEALED_TAG = re.compile(r"<(/?)(a|code|kbd|samp|tt|var|pre|script|style|math|svg|button|textarea)(?=[\s>])", re.I)
_HREF = re.compile(r"""<a\s[^<>]*?\bhref\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))""", re.I)


def _undefined_reference(_: Any) -> tuple[str, str]:
    """Site generators define references elsewhere, so bracketed text is taken for a link that leads nowhere known."""
    return "", ""


def _character_offsets(body: str, shift: int) -> Sequence[int]:
    """For each UTF-8 byte of the body, and for its end, the offset of its character in the file."""
    if body.isascii():
        return range(shift, shift + len(body) + 1)
    begins = np.frombuffer(body.encode() + b" ", np.uint8) & 0xC0 != 0x80
    return (np.cumsum(begins) + (shift - 1)).tolist()


class _Reader:
    def __init__(self, page: Page) -> None:
        self.page, self.prose = page, page.prose
        self.literal: list[tuple[int, int]] = []
        self.headings: list[tuple[str, str, bool]] = []
        """Each heading's level and text, and whether it opens the page."""
        self._heading_from = 0
        self._links: list[tuple[int, dict[str, Any]]] = []
        self._muted = 0
        self._sealed = 0

    def read(self, body: str, shift: int) -> None:
        place, add = _character_offsets(body, shift), self.prose.add
        events: Any = pyromark.events_with_range(body, options=_OPTIONS, broken_link_callback=_undefined_reference)
        for event, span in events:
            start, end = place[span["start"]], place[span["end"]]
            if event.__class__ is str:
                if event == "SoftBreak":
                    add("\n", start, start + 1)
                else:
                    self.prose.add_object(start)
                continue
            ((kind, value),) = event.items()
            if kind == "Text":
                if not self._muted:
                    add(value, start, end, Style.BARRED if self._sealed else 0)
            elif kind == "Start":
                self._start(value, start, end)
            elif kind == "End":
                self._end(value if value.__class__ is str else next(iter(value)), start, end)
            elif not self._muted:
                self._leaf(kind, value, start, end)

    def _start(self, tag: Any, start: int, end: int) -> None:
        name, details = (tag, None) if tag.__class__ is str else next(iter(tag.items()))
        if name == "Link":
            self._links.append((len(self.prose.spans), details))
        elif name in _INLINE:
            self._enter(_INLINE[name])
        elif name == "Image":
            self._muted += 1
            self.prose.add_object(start)
            if "WikiLink" in details["link_type"]:
                self.page.links.append(Link(start, start, details["dest_url"].rstrip("\\"), Syntax.WIKI))
        else:
            self.prose.end_block(start)
            self._sealed = 0
            if name in _CONTAINERS:
                self._enter(_CONTAINERS[name])
                self._heading_from = len(self.prose.texts)
                if name == "Heading":
                    self.headings.append((details["level"], "", not self.prose.texts))
            elif name == "CodeBlock":
                self._muted += 1
                self.literal.append((start, end))

    def _enter(self, style: int) -> None:
        self.prose.enter(style)
        if self.prose.depth > DEEPEST:
            raise Unreadable(f"its markup is nested more than {DEEPEST} deep")

    def _end(self, name: str, start: int, end: int) -> None:
        if name == "Link":
            self._end_link(start)
        elif name in _INLINE:
            self.prose.leave()
        elif name in ("Image", "CodeBlock"):
            self._muted -= 1
        else:
            if name == "Heading":
                level, _, opens_page = self.headings.pop()
                text = "".join(self.prose.texts[self._heading_from :]).replace(OBJECT, " ")
                self.headings.append((level, " ".join(text.split()), opens_page))
            if name in _CONTAINERS:
                self.prose.leave()
            self.prose.end_block(end)

    def _end_link(self, start: int) -> None:
        first_span, details = self._links.pop()
        if self._muted:
            return
        if len(self.prose.spans) == first_span:
            self.prose.add_object(start)
        destination, syntax = details["dest_url"], Syntax.URL
        if "WikiLink" in details["link_type"]:
            # In a table the pipe is escaped, and the parser leaves the backslash on the name.
            destination, syntax = destination.rstrip("\\"), Syntax.WIKI
        elif details["link_type"] == "Email":
            destination = f"mailto:{destination}"
        self.page.links.append(Link(self.prose.spans[first_span], self.prose.spans[-3], destination, syntax))

    def _leaf(self, kind: str, value: Any, start: int, end: int) -> None:
        if kind == "Code":
            self.prose.add(value, start, end, Style.CODE | (Style.BARRED if self._sealed else 0))
            self.literal.append((start, end))
        elif kind in ("InlineHtml", "Html"):
            self.prose.add_object(start)
            if (tag := _SEALED_TAG.match(value)) and not value.endswith("/>"):
                self._sealed = max(0, self._sealed + (-1 if tag[1] else 1))
            if not value.lstrip().startswith("<!--"):
                for href in _HREF.finditer(value):
                    self.page.links.append(Link(start, start, html.unescape(href[href.lastindex or 0]), Syntax.URL))
        elif kind != "TaskListMarker":
            self.prose.add_object(start)
            # `${a}b${c}` parses as a formula, and is two template expressions.
            if kind == "DisplayMath" or not value.startswith("{"):
                self.literal.append((start, end))


def _title(headings: list[tuple[str, str, bool]]) -> str:
    """An H1 is the title when it opens the page, or is the first heading and the only H1."""
    if not headings or headings[0][0] != "H1":
        return ""
    return headings[0][1] if headings[0][2] or sum(level == "H1" for level, _, _ in headings) == 1 else ""


def _outside(hidden: list[tuple[int, int]], link: Link) -> bool:
    before = bisect_right(hidden, (link.start, link.start))
    return not before or link.start >= hidden[before - 1][1]


def read_markdown(text: str) -> Page:
    page = Page()
    start = read_front_matter(text, page)
    reader = _Reader(page)
    reader.read(_LONE_CR.sub("\n", text[start:]), start)
    page.prose.hidden += find_templates(text, start, reader.literal)
    if page.prose.hidden:
        page.links = [link for link in page.links if _outside(page.prose.hidden, link)]
    page.title = page.title or _title(reader.headings)
    return page

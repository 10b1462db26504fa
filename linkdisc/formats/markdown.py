"""Markdown: CommonMark with tables, footnotes, formulas and wikilinks."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyromark

from linkdisc.errors import Unreadable
from linkdisc.formats import myst
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.format import Format, Markup, NewLink
from linkdisc.formats.front_matter import read_front_matter
from linkdisc.formats.lists import LineLists
from linkdisc.formats.markdown_dialects import Masked, extra_syntax, mask, read_directives, read_properties
from linkdisc.formats.markdown_enclosures import find_unrendered
from linkdisc.formats.markdown_references import MarkdownReferences
from linkdisc.formats.markdown_templates import find_generated, find_templates
from linkdisc.formats.page import DEEPEST, Page, Ranges
from linkdisc.records import Link, Syntax
from linkdisc.text.prose import Style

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
_BARRING_TAG = re.compile(r"<(/?)(a|code|kbd|samp|tt|var|pre|script|style|math|svg|button|textarea)(?=[\s>])", re.I)
_MACRO = re.compile(r"""\{\{\s*(\w+)\(\s*["']([^"']+)""")
_EMBED = re.compile(r"\{\{embed \[\[([^][]+)")
_URL = Syntax.URL
# The parser takes the inner brackets of `[a [b] c](d)` for a reference, and then misses the link around them.
_BRACKETS_IN_LABEL = re.compile(r"\[(?:[^][]{0,300}+\[[^][]{0,300}+\]){1,9}+[^][]{0,300}+\](?=[(\[])")
_NO_DETAILS: dict[str, Any] = {}
_HREF = re.compile(r"""<a\s[^<>]*?\bhref\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))""", re.I)
_SOURCE = re.compile(_HREF.pattern.replace("<a", "<img").replace(r"\bhref", r"(?<![\w:-])src"), re.I)


def _undefined_reference(_: Any) -> tuple[str, str]:
    """Take bracketed text for a link with no destination, since site generators define references elsewhere."""
    return "", ""


def _character_offsets(body: str, shift: int) -> Sequence[int]:
    """Map each UTF-8 byte of the body, and its end, to the offset of its character in the file."""
    if body.isascii():
        return np.arange(shift, shift + len(body) + 1).data
    begins = np.frombuffer(body.encode() + b" ", np.uint8) & 0xC0 != 0x80
    return (begins.cumsum() + (shift - 1)).data


class _Reader:
    """Fills a `Page` from the parser's events."""

    def __init__(self, page: Page, masked: Masked, dialect: Dialect) -> None:
        self.page, self.prose, self._masked, self._dialect = page, page.prose, masked, dialect
        self.literal = page.code
        self.opens_with_heading = self.has_undefined_links = False
        self._heading: tuple[int, dict[str, Any]] = 0, {}
        self._links: list[tuple[int, dict[str, Any]]] = []
        self._hidden_depth = 0
        self._barred_depth = 0

    def read(self, shift: int) -> None:
        """Read the body, which begins at `shift`.

        Text, paragraphs, emphasis and plain links are nine events in ten, so for speed the loop handles those itself.
        """
        body, prose = self._masked.text[shift:], self.prose
        place, texts, spans = _character_offsets(body, shift), prose.texts, prose.spans
        links, is_plain = self.page.links, not self._masked.destinations
        events: Any = pyromark.events_with_range(body, options=_OPTIONS, broken_link_callback=_undefined_reference)
        for event, span in events:
            if event.__class__ is str:
                start = place[span["start"]]
                prose.add("\n", start, start + 1) if event == "SoftBreak" else prose.add_object(start)
            elif "Text" in event:
                if not self._hidden_depth:
                    texts.append(event["Text"])
                    style = prose.style | Style.BARRED if self._barred_depth else prose.style
                    spans += (place[span["start"]], place[span["end"]], style, prose.scope)
            elif "Start" in event:
                if (tag := event["Start"]) == "Paragraph":
                    prose.end_block(place[span["start"]])
                    self._barred_depth = 0
                elif tag.__class__ is dict and "Link" in tag:
                    self._links.append((len(spans), tag["Link"]))
                elif tag.__class__ is str and tag in _INLINE:
                    self._enter(_INLINE[tag])
                else:
                    self._start(tag, place[span["start"]], place[span["end"]])
            elif "End" in event:
                if (tag := event["End"]) == "Link":
                    first, details = self._links.pop()
                    if details["link_type"] == "Inline" and len(spans) > first and is_plain and not self._hidden_depth:
                        links.append(tuple.__new__(Link, (spans[first], spans[-3], details["dest_url"], _URL, -1, -1)))
                    else:
                        self._end_link(first, details, place[span["start"]], place[span["end"]])
                elif tag == "Paragraph":
                    prose.end_block(place[span["end"]])
                elif tag.__class__ is str and tag in _INLINE:
                    prose.leave()
                else:
                    name = tag if tag.__class__ is str else next(iter(tag))
                    self._end(name, place[span["start"]], place[span["end"]])
            elif not self._hidden_depth:
                ((kind, value),) = event.items()
                self._leaf(kind, value, place[span["start"]], place[span["end"]])

    def _start(self, tag: Any, start: int, end: int) -> None:
        name, details = (tag, _NO_DETAILS) if tag.__class__ is str else next(iter(tag.items()))
        if name == "Image":
            self._hidden_depth += 1
            self.prose.add_object(start)
            if "WikiLink" in details["link_type"]:
                self.page.links.append(Link(start, start, details["dest_url"].rstrip("\\"), Syntax.EMBED))
            elif self._hidden_depth == 1:
                self._image(start, self._masked.destinations.get(end, details["dest_url"]))
        else:
            self.prose.end_block(start)
            self._barred_depth = 0
            if name in _CONTAINERS:
                self._enter(0 if start in self._masked.false_headings else _CONTAINERS[name])
                if name == "Heading":
                    self._heading = len(self.prose.texts), details
            elif name == "CodeBlock":
                self._hidden_depth += 1
                self.literal.append((start, end))

    def _image(self, at: int, address: str) -> None:
        if address and not address.startswith(("data:", "http:", "https:")):
            self.page.links.append(Link(at, at, address, Syntax.FILE))

    def _enter(self, style: int) -> None:
        self.prose.enter(style)
        if self.prose.depth > DEEPEST:
            raise Unreadable(f"its markup is nested more than {DEEPEST} deep")

    def _end(self, name: str, start: int, end: int) -> None:
        if name in ("Image", "CodeBlock"):
            self._hidden_depth -= 1
        else:
            if name == "Heading" and start - 4 not in self._masked.false_headings:
                first, details = self._heading
                self.opens_with_heading |= not first
                self.page.add_heading(start, int(details["level"][1]), first, details["id"] or "")
            if name in _CONTAINERS:
                self.prose.leave()
            self.prose.end_block(end)

    def _end_link(self, first_span: int, details: dict[str, Any], start: int, end: int) -> None:
        if self._hidden_depth:
            return
        if len(self.prose.spans) == first_span:
            self.prose.add_object(start)
        destination, syntax = self._masked.destinations.get(end, details["dest_url"]), _URL
        if "WikiLink" in details["link_type"]:
            # In a table the pipe is escaped, and the parser leaves the backslash on the name.
            destination, syntax = destination.rstrip("\\"), Syntax.WIKI
            if self._dialect.label_first and details["link_type"]["WikiLink"]["has_pothole"]:
                label, name = destination, self._masked.text[start + 3 + len(details["dest_url"]) : end - 2]
                self.prose.truncate(first_span // 4)
                self.prose.add(label, start + 2, start + 2 + len(label))
                destination = name
        elif details["link_type"] == "ReferenceUnknown":
            destination, syntax = details["id"], Syntax.HINT
        elif details["link_type"] == "Email":
            destination = f"mailto:{destination}"
        self.has_undefined_links |= syntax == Syntax.HINT or not destination
        self.page.links.append(Link(self.prose.spans[first_span], self.prose.spans[-3], destination, syntax))

    def _leaf(self, kind: str, value: Any, start: int, end: int) -> None:
        if kind == "Code":
            is_query = value.startswith(self._dialect.query_prefixes)
            if not (self._dialect.sphinx_roles and myst.add_role(self._masked.text, start, end, self.page)):
                self.prose.add(value, start, end, Style.CODE | (Style.BARRED if self._barred_depth or is_query else 0))
            self.literal.append((start, end))
        elif kind in ("InlineHtml", "Html"):
            self.prose.add_object(start)
            if (tag := _BARRING_TAG.match(value)) and not value.endswith("/>"):
                self._barred_depth = max(0, self._barred_depth + (-1 if tag[1] else 1))
            if not value.lstrip().startswith("<!--"):
                for href in _HREF.finditer(value):
                    self.page.links.append(Link(start, start, html.unescape(href[href.lastindex or 0]), Syntax.URL))
                for source in _SOURCE.finditer(value):
                    self._image(start, html.unescape(source[source.lastindex or 0]))
        elif kind != "TaskListMarker":
            self.prose.add_object(start)
            # `${a}b${c}` parses as a formula, and is two template expressions.
            if kind == "DisplayMath" or not value.startswith("{"):
                self.literal.append((start, end))


def _title(page: Page, opens_with_heading: bool) -> str:
    """Return the first heading's text if it is an H1 that opens the page or is the only H1."""
    tops = [heading for heading in page.headings if heading.level == 1]
    return tops[0].text if tops and tops[0] is page.headings[0] and (opens_with_heading or len(tops) == 1) else ""


def _macro_links(text: str, templates: list[tuple[int, int]]) -> Iterator[Link]:
    """Yield the links that macros and embeds may make, so that they are not suggested again."""
    for start, end in templates:
        if macro := _MACRO.match(text, start, end):
            yield Link(start, start, f"{macro[1]} {macro[2]}", Syntax.HINT)
        elif embed := _EMBED.match(text, start, end):
            yield Link(start, start, embed[1], Syntax.EMBED)


def read_markdown(text: str, dialect: Dialect, is_mdx: bool = False) -> Page:
    page, text = Page(), _LONE_CR.sub("\n", text) if "\r" in text else text
    start = read_front_matter(text, page)
    plain, labels = myst.mask_blocks(text, start, page) if dialect.sphinx_roles else (text, {})
    masked, is_mdx = mask(plain, dialect), is_mdx or dialect.is_mdx
    reader = _Reader(page, masked, dialect)
    reader.read(start)
    if labels:
        myst.label_headings(text, labels, page)
    read_properties(text, start, dialect, page)
    read_directives(text, dialect, reader.literal, page)
    templates = list(find_templates(masked.text, start, reader.literal))
    page.prose.barred += find_generated(text, start, reader.literal)
    page.prose.barred += find_unrendered(text, start, dialect, reader.literal)
    if reader.has_undefined_links:
        page.prose.barred += [label.span() for label in _BRACKETS_IN_LABEL.finditer(masked.text, start)]
    if extra := extra_syntax(masked.text, start, dialect, is_mdx):
        literal = Ranges(reader.literal)
        page.prose.hidden += [span for span in extra if span[0] not in literal]
    if hidden := page.prose.hidden + templates:
        page.prose.hidden, unseen = hidden, Ranges(hidden)
        # A label may open with something hidden, such as an emoji, so the markup before it decides.
        page.links = [link for link in page.links if link.start - (link.end > link.start) not in unseen]
        page.links += _macro_links(text, templates)
    if not page.title and dialect.heading_is_title:
        page.title = _title(page, reader.opens_with_heading)
    return page


def spell_markdown(link: NewLink) -> Markup:
    role = myst.spell_role(link) if link.dialect.sphinx_roles else None
    return role or link.wikilink() or Markup("[", f"]({link.url()})")


escape_markdown = partial(re.compile(r"[][\\`*<{$~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)").sub, r"\\\g<0>")
_LISTS = LineLists(
    heading=lambda new: "- " * new.dialect.is_outline + f"{'#' * new.level} {new.title}\n",
    bullet=lambda dialect: "\t- " if dialect.is_outline else "- ",
    item=r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+",
    escape=escape_markdown,
    trailer=r"\(.+\)=\s*$|\[[^]]+\]:|<!--.*-->\s*$|\{%-? *(?:include|assign) .*%\}\s*$",
)
MARKDOWN = Format(
    "Markdown",
    read_markdown,
    spell_markdown,
    is_site_source=True,
    has_known_ids=True,
    lists=_LISTS,
    references=MarkdownReferences,
)
MDX = replace(MARKDOWN, read=partial(read_markdown, is_mdx=True))

"""Markdown: CommonMark with tables, footnotes, formulas and wikilinks."""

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
from linkdisc.formats.html_links import is_local
from linkdisc.formats.lists import LineLists
from linkdisc.formats.markdown_destinations import Definitions, destination_after
from linkdisc.formats.markdown_dialects import JSX_TAG, Masked, extra_syntax, mask, read_directives, read_properties
from linkdisc.formats.markdown_enclosures import find_unrendered
from linkdisc.formats.markdown_html import HOLDS_NO_LINK, RawHtml, read_raw_html
from linkdisc.formats.markdown_ids import given_ids, may_generate_ids
from linkdisc.formats.markdown_references import MarkdownReferences
from linkdisc.formats.markdown_relabel import escape_markdown, relabel_markdown
from linkdisc.formats.markdown_templates import find_generated, find_templates
from linkdisc.formats.page import DEEPEST, NO_SPAN, Page, Ranges, Span, trimmed
from linkdisc.formats.quarto_references import read_cross_references
from linkdisc.formats.wikilinks import wikilink_parts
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
_BARRING_TAG = re.compile(rf"<(/?)({'|'.join(HOLDS_NO_LINK)})(?=[\s>])", re.I)
_MACRO = re.compile(r"""\{\{\s*(\w+)\(\s*["']([^"']+)""")
_EMBED = re.compile(r"\{\{embed \[\[([^][]+)")
_URL = Syntax.URL
# The parser takes the inner brackets of `[a [b] c](d)` for a reference, and then misses the link around them.
_BRACKETS_IN_LABEL = re.compile(r"\[(?:[^][]{0,300}+\[[^][]{0,300}+\]){1,9}+[^][]{0,300}+\](?=[(\[])")
_NO_DETAILS: dict[str, Any] = {}
_NO_HTML = RawHtml()
_TEMPLATE_COMMENT = re.compile(r"%%|\{/\*|\{%-?\s*(?:comment|highlight)\b")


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

    def __init__(self, page: Page, masked: Masked, shift: int, dialect: Dialect) -> None:
        """Prepare to read the body, which begins at `shift`."""
        self.page, self.prose, self._masked, self._dialect = page, page.prose, masked, dialect
        self._body = masked.text[shift:]
        self._place = _character_offsets(self._body, shift)
        self._definitions = Definitions(masked.text, shift, self._place.__getitem__, _OPTIONS)
        self.literal = page.code
        self.html: list[Span] = []
        self.opens_with_heading = self.has_undefined_links = False
        self._heading: tuple[int, dict[str, Any]] = 0, {}
        self._links: list[tuple[int, dict[str, Any]]] = []
        """For each open link or image, how many numbers the prose's spans had when it opened, and its details."""
        self._hidden_depth = 0
        self._barred_depth = 0

    def read(self) -> None:
        """Text, paragraphs, emphasis and plain links are nine events in ten, so for speed the loop handles those."""
        body, place, prose = self._body, self._place, self.prose
        texts, spans = prose.texts, prose.spans
        links, is_plain = self.page.links, not self._masked.destinations
        events: Any = pyromark.events_with_range(body, options=_OPTIONS, broken_link_callback=_undefined_reference)
        previous: Any = None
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
                    url, last = details["dest_url"], place[span["end"]] - 1
                    # If the words are followed by just enough room for `](url)`, then that is how it is spelled.
                    is_bare = len(spans) > first and (at := spans[-3] + 2) + len(url) == last
                    if is_bare and details["link_type"] == "Inline" and is_plain and not self._hidden_depth:
                        links.append(tuple.__new__(Link, (spans[first], at - 2, url, _URL, at, last)))
                    else:
                        self._end_link(first, details, span, previous)
                elif tag == "Image":
                    self._end_image(self._links.pop()[1], span, previous)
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
            previous = span

    def _start(self, tag: Any, start: int, end: int) -> None:
        name, details = (tag, _NO_DETAILS) if tag.__class__ is str else next(iter(tag.items()))
        if name == "Image":
            self._hidden_depth += 1
            self.prose.add_object(start)
            self._links.append((len(self.prose.spans), details))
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

    def _enter(self, style: int) -> None:
        self.prose.enter(style)
        if self.prose.depth > DEEPEST:
            raise Unreadable(f"its markup is nested more than {DEEPEST} deep")

    def _end(self, name: str, start: int, end: int) -> None:
        if name == "CodeBlock":
            self._hidden_depth -= 1
        else:
            if name == "Heading" and start - 4 not in self._masked.false_headings:
                first, details = self._heading
                self.opens_with_heading |= not first
                self.page.add_heading(start, int(details["level"][1]), first, details["id"] or "")
            if name in _CONTAINERS:
                self.prose.leave()
            self.prose.end_block(end)

    def _written(self, details: dict[str, Any], whole: dict[str, int], last_part: dict[str, int]) -> Link:
        """Return a link or an image as a link without words. The ranges are its own, and those of its last event."""
        text, kind, url = self._masked.text, details["link_type"], details["dest_url"]
        start, end = self._place[whole["start"]], self._place[whole["end"]]
        inside = start + (2 if text[start] == "!" else 1)
        if "WikiLink" in kind:
            name, _ = wikilink_parts(text, inside + 1, end - 2, self._dialect.label_first)
            return Link(start, start, text[slice(*name)], Syntax.WIKI, *name)
        if kind in ("Autolink", "Email"):
            return Link(start, start, f"mailto:{url}" if kind == "Email" else url, _URL, inside, end - 1)
        label_end = text.find("]", inside if last_part == whole else self._place[last_part["end"]], end)
        if kind.endswith("Unknown"):
            names = {"ReferenceUnknown": (label_end + 2, end - 1), "CollapsedUnknown": (inside, end - 1)}
            name = trimmed(text, *names[kind]) if kind in names else NO_SPAN
            return Link(start, start, details["id"], Syntax.HINT, *name)
        if kind == "Inline":
            span = destination_after(text, label_end + 2, end - 1)
        else:
            span = self._definitions.span_of(details["id"])
        return Link(start, start, self._masked.destinations.get(span[0], url), _URL, *span)

    def _end_image(self, details: dict[str, Any], whole: dict[str, int], last_part: dict[str, int]) -> None:
        self._hidden_depth -= 1
        if self._hidden_depth:
            return
        link = self._written(details, whole, last_part)
        if link.syntax == Syntax.WIKI:
            self.page.links.append(link._replace(syntax=Syntax.EMBED))
        elif link.syntax == Syntax.HINT:
            self.page.links.append(link)
        elif is_local(link.destination):
            self.page.links.append(link._replace(syntax=Syntax.FILE))

    def _end_link(self, first: int, details: dict[str, Any], whole: dict[str, int], last_part: dict[str, int]) -> None:
        if self._hidden_depth:
            return
        link, prose = self._written(details, whole, last_part), self.prose
        if link.syntax == Syntax.WIKI and self._dialect.label_first and details["link_type"]["WikiLink"]["has_pothole"]:
            # The parser took the label for the name. In a table, it left the backslash of the escaped bar on it.
            label = details["dest_url"].rstrip("\\")
            prose.truncate(first // 4)
            prose.add(label, link.start + 2, link.start + 2 + len(label))
        if len(prose.spans) == first:
            prose.add_object(link.start)
        self.has_undefined_links |= link.syntax == Syntax.HINT or not link.destination
        self.page.links.append(Link(prose.spans[first], prose.spans[-3], *link[2:]))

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
            self.html.append((start, end))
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
            yield Link(start, start, embed[1], Syntax.EMBED, *embed.span(1))


def _outside_code(text: str, code: list[Span]) -> Ranges:
    """Return where a JSX tag may stand. MDX has no indented code, but what is indented may hold a fence."""
    true_code = Ranges([(start, end) for start, end in code if text[start] in "~$" or "`" in text[start:end]])
    edges = [0, *true_code.edges, len(text)]
    return Ranges(list(zip(edges[::2], edges[1::2], strict=True)))


def _hide(text: str, start: int, dialect: Dialect, is_mdx: bool, page: Page, raw: RawHtml) -> None:
    """Hide the markup that the parser took for text, forget the links in it, and add those of the tags."""
    prose = page.prose
    extra = extra_syntax(text, start, dialect, is_mdx)
    components = [tag.span() for tag in JSX_TAG.finditer(text, start)] if is_mdx else []
    if not (extra or components or prose.hidden or raw.links):
        return
    code = Ranges(page.code)
    prose.hidden += [span for span in extra if span[0] not in code]
    unseen = Ranges(prose.hidden)
    of_tags = [link for link in raw.links if link.start not in unseen]
    prose.hidden += [span for span in components if span[0] not in code]
    unseen = Ranges(prose.hidden)
    # A label may open with something hidden, such as an emoji, so the markup before it decides.
    page.links = [link for link in page.links if link.start - (link.end > link.start) not in unseen] + of_tags


def _read_ids(text: str, start: int, page: Page, raw: RawHtml, templates: list[Span]) -> None:
    page.has_unknown_ids |= may_generate_ids(text, start, [*page.code, *raw.comments])
    if (given := given_ids(text, start)) or raw.ids:
        comments = Ranges([span for span in page.prose.hidden if _TEMPLATE_COMMENT.match(text, span[0])])
        unseen = Ranges([*page.code, *raw.comments, *raw.scripts, *templates])
        # In MDX, a heading's id may stand in a comment, which no `Site` takes for an attribute list.
        of_headings = set() if "{/* #" in text else {heading.fragment for heading in page.headings}
        page.ids += [name for at, name in raw.ids if at not in comments]
        page.ids += [name for at, name in given if at not in unseen and name not in of_headings]


def read_markdown(text: str, dialect: Dialect, is_mdx: bool = False) -> Page:
    page, text = Page(), _LONE_CR.sub("\n", text) if "\r" in text else text
    start = read_front_matter(text, page, dialect.label_first)
    blocks = myst.read_blocks(text, start, page) if dialect.sphinx_roles else None
    masked, is_mdx = mask(blocks.masked if blocks else text, dialect), is_mdx or dialect.is_mdx
    reader = _Reader(page, masked, start, dialect)
    reader.read()
    read_properties(text, start, dialect, page)
    read_directives(text, dialect, reader.literal, page)
    raw = _NO_HTML
    if reader.html or is_mdx:
        raw = read_raw_html(masked.text, start, _outside_code(text, page.code) if is_mdx else Ranges(reader.html))
    templates = list(find_templates(masked.text, start, reader.literal))
    page.prose.barred += raw.barred
    page.prose.barred += find_generated(text, start, reader.literal)
    page.prose.barred += find_unrendered(text, start, dialect, reader.literal)
    if reader.has_undefined_links:
        page.prose.barred += [label.span() for label in _BRACKETS_IN_LABEL.finditer(masked.text, start)]
    page.prose.hidden += templates + raw.scripts
    _hide(masked.text, start, dialect, is_mdx, page, raw)
    page.links += _macro_links(text, templates)
    _read_ids(masked.text, start, page, raw, templates)
    if blocks:
        page.links += blocks.links
        myst.label_headings(text, blocks.labels, page)
    if dialect.cross_references:
        read_cross_references(text, page)
    if not page.title and dialect.heading_is_title:
        page.title = _title(page, reader.opens_with_heading)
    return page


def spell_markdown(link: NewLink) -> Markup:
    role = myst.spell_role(link) if link.dialect.sphinx_roles else None
    return role or link.wikilink() or Markup("[", f"]({link.url()})")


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
    relabel=partial(relabel_markdown, read_markdown, str),
)
MDX = replace(MARKDOWN, read=partial(read_markdown, is_mdx=True))

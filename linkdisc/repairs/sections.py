"""`Sections`: the places in a page that a fragment can lead to."""

import html
import re
from difflib import SequenceMatcher
from urllib.parse import unquote

from linkdisc.formats.readers import format_named
from linkdisc.records import Document, Heading
from linkdisc.runtime.cached import cached_property
from linkdisc.sites.site import MARKDOWN, Site, loose_key

_GIVEN_ID = re.compile(
    r"""(?i:\b(?:id|name))\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>}]+))|\{:?[^{}#\n]{0,200}#([^\s{}]+)"""
    r"|^\(([^()\s]+)\)=|(\^[\w-]+)[ \t\r]*$",
    re.M,
)
"""An element's id, an attribute list, a MyST label, or a block's id."""
_CODE = re.compile(r"^[ \t>]*+(```+|~~~+).*?(?:^[ \t>]*+\1|\Z)|`[^`\n]*+`", re.M | re.S)
_GENERATES_CONTENT = re.compile(r"\{[{%]|^[ \t]*::: +[\w.]+\.|--8<--|@include:|^import .*\.mdx?\b|<script\b", re.M)
_BUILT_IN = re.compile(r"_?top|(?:user-content-)?(?:fn|footnote|cite_).*|L\d+(?:-L\d+)?|[!/].*|.*(?::~:|=).*|", re.I)
"""Fragments that browsers and renderers give a meaning: the top, footnotes, lines, a script's routes, text to find."""
_MOST_COMPARED = 300


class Sections:
    def __init__(self, site: Site, document: Document, text: str) -> None:
        self._site, self._document, self._text = site, document, text
        self._keys: dict[bool, set[str]] = {}

    @cached_property
    def _url_fragments(self) -> list[str]:
        return self._site.url_fragments(self._document, self._text)

    @cached_property
    def _given_ids(self) -> list[str]:
        return [html.unescape(found[found.lastindex or 0]) for found in _GIVEN_ID.finditer(self._text)]

    def _is_known(self, is_wiki: bool) -> bool:
        """Whether every id in the built page can be told from its source."""
        kind = self._document.format
        if format_named(kind).is_web_page:
            return "{{" not in self._text and "{%" not in self._text
        if kind not in (*MARKDOWN, "wikitext") or _GENERATES_CONTENT.search(_CODE.sub("", self._text)):
            return False
        return is_wiki or all(self._url_fragments)

    def has(self, fragment: str, is_wiki: bool) -> bool:
        """True also where that cannot be known."""
        if is_wiki not in self._keys:
            texts = [heading.text for heading in self._document.headings] * is_wiki
            wiki = self._site.wiki_fragments(self._document, self._text) * is_wiki
            places = (*self._url_fragments, *self._given_ids, *texts, *wiki)
            self._keys[is_wiki] = {self._site.fragment_key(place, is_wiki) for place in places}
            self._keys[is_wiki] |= set() if self._is_known(is_wiki) else {"\0"}
        keys = self._keys[is_wiki]
        is_there = any(self._site.fragment_key(spelling, is_wiki) in keys for spelling in (fragment, unquote(fragment)))
        return is_there or "\0" in keys or _BUILT_IN.fullmatch(fragment) is not None

    def likeliest(self, fragment: str, anchor: str) -> tuple[Heading | None, float]:
        """The heading most like the dead fragment or the link's words, and how clearly it is, from 0 to 1."""
        wanted = {loose_key(anchor)[:100]: 0.9, loose_key(unquote(fragment))[:100]: 1.0}
        ranked = []
        for heading in self._document.headings[:_MOST_COMPARED] if not fragment.startswith("^") else ():
            # The words of a link usually name the page, and say nothing of a section then.
            is_title = heading.text == self._document.title
            key = loose_key(heading.text)[:100]
            ratios = (
                weight * SequenceMatcher(None, words, key, autojunk=False).ratio()
                for words, weight in wanted.items()
                if words and (weight == 1 or not is_title)
            )
            ranked.append((max(ratios, default=0), -heading.start, heading))
        ranked.sort(reverse=True)
        if not ranked:
            return None, 0
        best, second = ranked[0][0], next((ratio for ratio, _, other in ranked if other.text != ranked[0][2].text), 0)
        return ranked[0][2], max(0, (best - 0.5) * 2) * min(1, 0.5 + 4 * (best - second)) * 0.99

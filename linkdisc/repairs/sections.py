"""`Sections`: the places in a page that a fragment can lead to."""

import html
import re
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from urllib.parse import unquote

from linkdisc.formats.fragments import heading_source
from linkdisc.formats.readers import format_named
from linkdisc.records import Document
from linkdisc.runtime.cached import cached_property
from linkdisc.sites.site import Site, loose_key

_GIVEN_ID = re.compile(
    r"""(?i:\b(?:id|name))\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>}]+))|\{:?[^{}#\n]{0,200}#([^\s{}]+)"""
    r"|^\(([^()\s]+)\)=|(\^[\w-]+)[ \t\r]*$",
    re.M,
)
"""An id that the author gave: of an element, in an attribute list, as a `(label)=`, or as a `^block`."""
_LITERAL = re.compile(
    r"^[ \t>]*+(```++|~~~++).*?(?:^[ \t>]*+\1|\Z)|`[^`\n]*+`|\$\$[^$]*+\$\$|\$[^$\n]*+\$", re.M | re.S
)
"""Code and formulas."""
_GENERATES_CONTENT = re.compile(r"\{[{%]|^[ \t]*::: +[\w.]+\.|--8<--|@include:|^import .*\.mdx?\b|<script\b", re.M)
_BUILT_IN = re.compile(r"_?top|(?:user-content-)?(?:fn|footnote|cite_).*|L\d+(?:-L\d+)?|[!/].*|.*(?::~:|=).*|", re.I)
"""Fragments that browsers and renderers give a meaning: the top, footnotes, lines, a script's routes, text to find."""
_WORD = re.compile(r"[^\W_]+")
_INNER_NUMBER = re.compile(r"(?:^[\d\W_]+(?=[^\W\d_])|(?<=[^\W\d])[-_]\d$)|(\d+)")
"""Captures the numbers in a heading, except a leading section number and a suffix such as `-1`."""
_MOST_COMPARED = 300
_LONGEST = 100


def _ratio(one: str, other: str) -> float:
    return SequenceMatcher(None, loose_key(one[:_LONGEST]), loose_key(other[:_LONGEST]), autojunk=False).ratio()


def _likeness(old: str, heading: str) -> float:
    """Score two headings from 0 to 1. An added or lost word is a rewording; another word or number is not."""
    if loose_key(old) == loose_key(heading):
        return 1
    if "".join(_INNER_NUMBER.findall(old)) != "".join(_INNER_NUMBER.findall(heading)) or _ratio(old, heading) < 0.5:
        return 0
    ours, theirs = (_WORD.findall(text[:_LONGEST].lower()) for text in (old, heading))
    lost = [word for word in ours if not get_close_matches(word, theirs, 1)]
    gained = [word for word in theirs if not get_close_matches(word, ours, 1)]
    return (2 * _ratio(old, heading) - 1) * (0.6 if lost and gained and len(ours) > 1 else 1)


class Sections:
    def __init__(self, site: Site, document: Document, text: str) -> None:
        self._site, self._document, self._text = site, document, text
        self._is_web_page = format_named(document.format).is_web_page
        self._keys: dict[bool, set[str]] = {}

    @cached_property
    def _url_fragments(self) -> list[str]:
        return self._site.url_fragments(self._document, self._text)

    @cached_property
    def _is_complete(self) -> bool:
        """Whether the source shows every id of the built page, so that no template or include can add one."""
        if self._is_web_page:
            return "{{" not in self._text and "{%" not in self._text
        is_known = format_named(self._document.format).has_known_ids
        return is_known and not _GENERATES_CONTENT.search(_LITERAL.sub("", self._text))

    def _key(self, fragment: str, is_wiki: bool) -> str:
        return fragment if self._is_web_page else self._site.fragment_key(fragment, is_wiki)

    def _places(self, is_wiki: bool) -> Iterator[str]:
        yield from self._url_fragments
        yield from (html.unescape(found[found.lastindex or 0]) for found in _GIVEN_ID.finditer(self._text))
        if is_wiki:
            yield from (heading.text for heading in self._document.headings)
            yield from self._site.wiki_fragments(self._document, self._text)

    def _may_be_unknown_id(self, fragment: str) -> bool:
        """Check whether the fragment resembles a heading whose id is not known, or could transliterate it."""
        headings = zip(self._document.headings, self._url_fragments, strict=True)
        blind = [heading for heading, known in headings if not known and not self._is_web_page]
        unknown = [text for heading in blind for text in (heading.text, heading_source(self._text, heading)[0])]
        return len(unknown) > _MOST_COMPARED or any(
            _ratio(fragment, text) >= 0.5 or not loose_key(text) or (fragment.isascii() and not text.isascii())
            for text in unknown
        )

    def has(self, fragment: str, is_wiki: bool) -> bool:
        """Check whether the page has a place with this fragment. Where that cannot be known, assume so."""
        if is_wiki not in self._keys:
            self._keys[is_wiki] = {self._key(place, is_wiki) for place in self._places(is_wiki)}
        if any(self._key(spelling, is_wiki) in self._keys[is_wiki] for spelling in (fragment, unquote(fragment))):
            return True
        is_open = _BUILT_IN.fullmatch(fragment) is not None or not self._is_complete
        return is_open or (not is_wiki and self._may_be_unknown_id(unquote(fragment)))

    def likeliest(self, fragment: str, anchor: str) -> tuple[str | None, float]:
        """Return the heading most like the dead fragment or the link's words, and a score from 0 to 1."""
        likeness = {}
        for heading in self._document.headings[:_MOST_COMPARED] if not fragment.startswith("^") else ():
            # The words of a link usually name the page, and say nothing of a section then.
            by_anchor = 0.8 * _likeness(anchor, heading.text) if heading.text != self._document.title else 0
            likeness[heading.text] = max(_likeness(unquote(fragment), heading.text), by_anchor)
        best, second, *_ = [*sorted(likeness.values(), reverse=True), 0, 0]
        return max(likeness, key=likeness.__getitem__, default=None), 0.99 * best * min(1, 0.5 + 2 * (best - second))

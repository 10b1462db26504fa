"""`Destinations`: where a link's destination is spelled in its source.

Readers keep only the place of a link's label, since few links ever need more.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from linkdisc.formats.markdown_references import label_key
from linkdisc.records import Link, Syntax
from linkdisc.runtime.cached import cached_property

Span = tuple[int, int]
_REACH = 2000
_LABEL_END = re.compile(r"(?:!\[)?(?:[^][\\]|\\.|\[[^][]{0,300}\](?:\([^()]{0,300}\))?){0,600}+\]", re.S)
_INLINE = re.compile(r"\(\s*<?")
_REFERENCE = re.compile(r"\[([^][]{1,1000})\]")
_DEFINITION = re.compile(r"^[ \t>*+-]*+\[([^][]{1,1000})\]:[ \t]*+(?:\r?\n[ \t>]*+)?<?", re.M)
_BEFORE = frozenset("(<[\"'=|:` \t\r\n")
_AFTER = frozenset(")>][\"'|\\` \t\r\n") | {""}


def _spellings(destination: str) -> re.Pattern[str]:
    """Return a pattern for a destination, any of whose marks may be written with a backslash or as an entity."""
    marks = (
        c if c.isalnum() and c.isascii() else rf"(?:&#?\w{{2,8}};|\\?{re.escape(c)})" for c in destination[:_REACH]
    )
    return re.compile("".join(marks))


class Destinations:
    def __init__(self, text: str, is_web_page: bool = False, label_first: bool = False) -> None:
        self._text, self._is_web_page, self._label_first = text, is_web_page, label_first

    def span(self, link: Link) -> Span | None:
        """Return where a link's destination stands, or `None` if it is not spelled out.

        For a reference link, that is in its definition.
        """
        if not link.destination:
            return None
        is_bracketed = link.syntax in (Syntax.URL, Syntax.FILE) and not self._is_web_page
        has_label = link.end > link.start or self._text.startswith(("[", "!["), link.start)
        if is_bracketed and has_label and (found := self._after_label(link)):
            return found
        near = list(self._occurrences(link.destination, link.start, link.end))
        before = [span for span in near if span[0] <= link.start][-1:]
        after = [span for span in near if span[0] >= link.end][:1]
        if link.start == link.end or (self._label_first and self._text.startswith(("|", "\\|"), link.end)):
            return next(iter(after + before), None)
        if self._is_web_page:
            return next((span for span in reversed(near) if span[1] < link.start), None)
        return min(before + after, key=lambda span: max(span[0] - link.end, link.start - span[1]), default=None)

    def _after_label(self, link: Link) -> Span | None:
        """Find the destination in `](destination)` after a link's label, or in the definition that the link names."""
        text = self._text
        # A link without words begins at its own bracket, or at the image that is its label.
        opener = ("[", "![") if link.syntax == Syntax.URL else "["
        closed = _LABEL_END.match(text, link.end + (link.start == link.end and text.startswith(opener, link.end)))
        if not closed:
            return None
        if (opened := _INLINE.match(text, closed.end())) and (found := self._at(link.destination, opened.end())):
            return found
        named = _REFERENCE.match(text, closed.end())
        label = named[1] if named else text[text.rfind("[", 0, link.start + 2) + 1 : closed.end() - 1]
        places = self._definitions.get(label_key(label), ())
        return next(filter(None, (self._at(link.destination, place) for place in places)), None)

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for definition in _DEFINITION.finditer(self._text):
            places[label_key(definition[1])].append(definition.end())
        return places

    def _at(self, destination: str, start: int) -> Span | None:
        if self._text.startswith(destination, start) and "&" not in destination:
            return start, start + len(destination)
        return found.span() if (found := _spellings(destination).match(self._text, start)) else None

    def _occurrences(self, destination: str, start: int, end: int) -> Iterator[Span]:
        text, low, high = self._text, max(0, start - _REACH), end + _REACH
        is_plain = "&" not in destination and text.find(destination, low, high) >= 0
        pattern = re.compile(re.escape(destination)) if is_plain else _spellings(destination)
        for found in pattern.finditer(text, low, high):
            if text[found.start() - 1 : found.start()] in _BEFORE and text[found.end() : found.end() + 1] in _AFTER:
                yield found.span()

"""Where a Markdown link spells its destination. The parser gives only the range of the whole link or definition."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import pyromark

from linkdisc.formats.markdown_references import label_key
from linkdisc.formats.page import NO_SPAN, Span

_DESTINATION = re.compile(
    r"[ \t]*+(?:\r?\n[ \t>]*+)?+(?:<(?P<bracketed>(?:[^>\\]|\\.)*+)>|(?P<bare>[^ \t\r\n\v\f]*+))", re.S
)
_DEFINED_NAME = re.compile(r"(?:[^]\\]|\\.)*+\]:", re.S)


def destination_after(text: str, start: int, end: int) -> Span:
    """Return the span of the destination that follows a link's `(` or a definition's colon, without any `<` and `>`."""
    found = next(_DESTINATION.finditer(text, start, end))
    return found.span(found.lastgroup or 0)


class Definitions:
    """The reference definitions of the body that begins at `shift`. `place` maps its bytes to offsets in the text."""

    def __init__(self, text: str, shift: int, place: Callable[[int], int], options: pyromark.Options) -> None:
        self._text, self._shift, self._place, self._options = text, shift, place, options

    @cached_property
    def _spans(self) -> dict[str, Span]:
        definitions: Any = pyromark.reference_definitions(self._text[self._shift :], options=self._options)
        spans: dict[str, Span] = {}
        for name, definition in definitions.items():
            start = self._place(definition["span"]["start"])
            end = self._place(definition["span"]["end"])
            if named := _DEFINED_NAME.match(self._text, start, end):
                spans.setdefault(label_key(name), destination_after(self._text, named.end(), end))
        return spans

    def span_of(self, name: str) -> Span:
        """Return the span of the destination in the definition that the parser uses for this name."""
        return self._spans.get(label_key(name), NO_SPAN)

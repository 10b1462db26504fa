"""`Scanner`: the base of the readers of line-based markup, for which no library's parser gives exact offsets."""

import re
from abc import ABC, abstractmethod
from itertools import accumulate

from linkdisc.formats.decoding import BOM
from linkdisc.formats.page import INCLUDES, NO_SPAN, Page, Span
from linkdisc.records import Link, Syntax

HERE = "#"
"""The destination of a link to a place in its own page."""
DEEPEST_INLINE = 20
"""Inline markup that is nested deeper than this is not looked into."""


class Scanner(ABC):
    """Reads a text into a page, one block-level element at a time.

    A row is a line's number, from 0. A method that reads an element takes its first row and returns the row after it.
    One that reads inline markup takes `start`, where the text begins that is not added yet, and `at`, where the markup
    may begin. If it does, the method adds both and returns the offset after them. If not, it returns `None`.
    """

    def __init__(self, text: str) -> None:
        # Offsets stay those of the file, so a CRLF becomes a trailing space and a line feed.
        text = "\n" + text[1:] if text.startswith(BOM) else text
        self.text = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
        lines = self.text.split("\n")
        self.starts = [0, *accumulate([len(line) + 1 for line in lines])]
        self.lines = [*map(str.rstrip, lines), ""]
        """The lines without their trailing blanks, and an empty one after the last."""
        self.page = Page()
        self.prose = self.page.prose
        self.included: list[str] = []
        """The paths of the files that the page includes."""
        self._closers: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    @abstractmethod
    def element(self, row: int) -> int:
        """Read the element that begins in this row, which is not blank, and return the row after it."""

    @abstractmethod
    def inline(self, start: int, end: int) -> None:
        """Add the prose and the links of the inline markup between two offsets."""

    def read_from(self, row: int) -> Page:
        """Read every element from this row to the end."""
        while row < len(self.lines):
            row = self.element(row) if self.lines[row] else row + 1
        self.page.add_lines(INCLUDES, self.included)
        return self.page

    def end_of(self, row: int) -> int:
        return self.starts[row] + len(self.lines[row])

    def skip_code(self, row: int, after: int) -> int:
        """Note the rows from `row` up to `after` as a block of code, and return `after`."""
        self.page.code.append((self.starts[row], self.starts[min(after, len(self.starts) - 1)]))
        return after

    def closer(self, pattern: re.Pattern[str], start: int, end: int) -> re.Match[str] | None:
        """Return the first match from `start` on, if it lies before `end`.

        A search serves every later opener that stands before its match, so unclosed markup takes linear time.
        """
        searched, match = self._closers.get(pattern, (len(self.text) + 1, None))
        if searched > start or (match and match.start() < start):
            match = pattern.search(self.text, start)
            self._closers[pattern] = start, match
        return match if match and match.end() <= end else None

    def add_text(self, start: int, end: int, style: int = 0) -> None:
        if end > start:
            self.prose.add(self.text[start:end], start, end, style)

    def add_link(self, start: int, end: int, destination: str, syntax: Syntax, span: Span = NO_SPAN) -> None:
        """Add a link whose label, from `start` to `end`, is already in the prose. An empty label becomes an object."""
        if start == end:
            self.prose.add_object(start)
        self.page.links.append(Link(start, end, destination, syntax, *span))

    def add_object(self, start: int, at: int, end: int) -> int:
        """Add the text from `start` to `at`, then markup that is no prose and ends at `end`. Return `end`."""
        self.add_text(start, at)
        self.prose.add_object(at)
        return end

    def add_nested(self, start: int, end: int, style: int = 0, is_link: bool = False) -> None:
        """Add the content of an inline element, such as emphasis or a link's label."""
        self.prose.enter(style, is_link)
        self.inline(start, end)
        self.prose.leave()

    def add_block(self, start: int, end: int, style: int) -> None:
        """Add a paragraph, a heading or a cell."""
        self.prose.style = style
        self.inline(start, end)
        self.prose.end_block(end)

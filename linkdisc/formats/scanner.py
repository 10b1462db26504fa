"""What the readers of line-based markup share. No parser of these formats gives exact offsets."""

import re
from itertools import accumulate

from linkdisc.formats.decoding import BOM
from linkdisc.formats.page import Page
from linkdisc.records import Heading, Link, Syntax
from linkdisc.text.prose import OBJECT

HERE = "#"
"""The destination of a link to a place in its own page."""


class Scanner:
    """A text and the page that is read from it. Rows number its lines, and offsets are those of the file."""

    def __init__(self, text: str) -> None:
        text = "\n" + text[1:] if text.startswith(BOM) else text
        self.text = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
        lines = self.text.split("\n")
        self.starts = [0, *accumulate([len(line) + 1 for line in lines])]
        self.lines = [*map(str.rstrip, lines), ""]
        """Without their trailing blanks, and with an empty one after the last."""
        self.page = Page()
        self.prose = self.page.prose
        self._closers: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    def end_of(self, row: int) -> int:
        return self.starts[row] + len(self.lines[row])

    def skip_code(self, row: int, after: int) -> int:
        """Note the rows from `row` up to `after` as a block of code, and return `after`."""
        self.page.code.append((self.starts[row], self.starts[min(after, len(self.starts) - 1)]))
        return after

    def closer(self, pattern: re.Pattern[str], start: int, end: int) -> re.Match[str] | None:
        """The first match from `start` on, if it lies before `end`.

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

    def add_link(self, start: int, end: int, destination: str, syntax: Syntax) -> None:
        """`start` and `end` span a label that was added already. Without one, the link shows as an object."""
        if start == end:
            self.prose.add_object(start)
        self.page.links.append(Link(start, end, destination, syntax))

    def add_heading(self, start: int, level: int, first_piece: int, fragment: str = "") -> str:
        """Make a heading of the pieces from `first_piece` on, and return its text."""
        words = " ".join("".join(self.prose.texts[first_piece:]).replace(OBJECT, " ").split())
        self.page.headings.append(Heading(start, level, words, fragment))
        return words

"""How a format spells a list under a heading, and where in a page one goes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.page import Page
from linkdisc.formats.switches import switches_on
from linkdisc.records import Heading

_LINE = re.compile(r"(?:^|(?<=[\r\n]))[^\r\n]*[^\s\ufeff][^\r\n]*")
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class NewList:
    """A list to be added to a page, or to be made longer."""

    text: str
    page: Page
    dialect: Dialect
    title: str
    level: int
    """The level of its heading, if one has to be written."""
    heading: Heading | None
    """Its heading, if the page has one already."""
    following: Heading | None
    """The heading that it must stay in front of."""


class ListPlace(NamedTuple):
    """What to insert at one offset: `opening`, each item between `bullet` and `item_end`, and `closing`.

    Each part begins with the line ends that it needs, which are `\\n`.
    """

    at: int
    opening: str
    bullet: Callable[[int], str]
    """Gives the start of each new item, by its number from 0."""
    item_end: str = ""
    closing: str = ""


class ListWriter(Protocol):
    """A format's way to write a list of links."""

    def place(self, new: NewList) -> ListPlace:
        """Find where the new items go, and spell what surrounds them."""

    @property
    def escape(self) -> Callable[[str], str]:
        """Spells plain text for a link's label."""


@dataclass(frozen=True)
class LineLists:
    """A `ListWriter` for a format whose lists have an item to a line."""

    heading: Callable[[NewList], str]
    """Spells the heading, with a closing line end if a blank line must follow it."""
    bullet: Callable[[Dialect], str]
    item: str
    """A regular expression for the start of an item, with its indentation."""
    escape: Callable[[str], str] = str
    trailer: str = "(?!)"
    """A regular expression for the lines that stay last in a section, such as link definitions."""

    def _end_of_list(self, lines: list[re.Match[str]], bullet: str) -> tuple[int, str]:
        """Return the offset at which the list in these lines ends, and its last outermost bullet."""
        end, depth = lines[0].end(), len(bullet) - len(bullet.lstrip())
        for line in lines[1:]:
            item, indent = re.match(self.item, line[0]), len(line[0]) - len(line[0].lstrip())
            runs_on = line.string[end : line.start()] in ("\n", "\r\n", "\r") and not re.match(self.trailer, line[0])
            if not (indent >= depth if item else indent > depth or runs_on):
                break
            end = line.end()
            if item and indent == depth and len(item[0].strip()) <= len(bullet.strip()) + item[0][depth].isdigit():
                bullet = item[0]
        return end, bullet

    def place(self, new: NewList) -> ListPlace:
        text, start = new.text, new.heading.start if new.heading else 0
        lines = [line for line in _LINE.finditer(text) if line.end() > start]
        body = [line for line in lines if not new.following or line.end() <= new.following.start]
        items = ((row, re.match(self.item, line[0])) for row, line in enumerate(body) if row and new.heading)
        row, item = next((pair for pair in items if pair[1]), (0, None))
        if item:
            end, last = self._end_of_list(body[row:], item[0])
            return ListPlace(end, "", lambda n: "\n" + _NUMBER.sub(lambda number: str(int(number[0]) + n + 1), last))
        while len(body) > bool(new.heading) and re.match(self.trailer, body[-1][0]) and not switches_on(body[-1][0]):
            body.pop()
        at, gap, bullet = body[-1].end() if body else int(text.startswith("\ufeff")), "\n\n", self.bullet(new.dialect)
        is_tight = len(lines) > len(body) and not re.match(r"\s*?(?:\r\n?+|\n)\s*?[\r\n]", text[at : at + 200])
        if new.dialect.is_outline:
            gap, is_tight = "\n", False
        heading = "" if new.heading else gap * bool(body) + self.heading(new)
        first = gap if new.heading or heading.endswith("\n") else "\n"
        closing = ("\n" if body else gap) * is_tight
        return ListPlace(at, heading.rstrip("\n"), lambda n: ("\n" if n else first) + bullet, closing=closing)

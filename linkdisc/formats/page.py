"""What every reader takes, and returns."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from linkdisc.records import Heading, Link
from linkdisc.text.prose import Prose

LARGEST_PAGE = 10_000_000
LARGEST_UNPACKED = 300_000_000
"""Bytes of a file that is not text, as it is and unpacked."""
DEEPEST = 400
"""Levels of nested markup in a page."""
INCLUDES = "linkdisc.includes"
"""The property that lists the files which a page includes, one a line."""


class Entry(NamedTuple):
    """A document's text, with what its container (a dump, a line of JSON) says of it."""

    id: str
    format: str
    text: str
    title: str = ""
    aliases: tuple[str, ...] = ()
    properties: dict[str, str] | None = None
    links: tuple[Link, ...] = ()
    redirect: Link | None = None
    page: "Page | None" = None
    """Where the text was extracted from a file, and read as that was done."""


class Ranges:
    """Half-open ranges of offsets, which may overlap."""

    def __init__(self, ranges: list[tuple[int, int]]) -> None:
        self.edges: list[int] = []
        for start, end in sorted(ranges):
            if self.edges and start <= self.edges[-1]:
                self.edges[-1] = max(end, self.edges[-1])
            else:
                self.edges += (start, end)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.edges[::2], self.edges[1::2], strict=True))

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self.edges, offset) % 2 == 1


@dataclass(slots=True)
class Page:
    """One document, read alone."""

    prose: Prose = field(default_factory=Prose)
    title: str = ""
    """Empty when the text gives none, and the file's name must serve."""
    aliases: list[str] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    headings: list[Heading] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    code: list[tuple[int, int]] = field(default_factory=list)
    """Source ranges that are shown as they are, so that a comment there is none."""
    redirect: Link | None = None
    is_target: bool = True
    has_front_matter: bool = False
    problems: list[str] = field(default_factory=list)
    """Faults that did not stop the reading."""

    def shown(self) -> Ranges:
        """The parts of the source that the prose was read from."""
        return Ranges(list(zip(self.prose.spans[::4], self.prose.spans[1::4], strict=True)))

    def keep_within(self, ranges: list[tuple[int, int]]) -> None:
        """Forget all that lies outside these ranges of the source, but for the page's main heading."""
        inside, spans = Ranges([(start, end + 1) for start, end in ranges]), self.prose.spans
        kept = [piece for piece in range(len(self.prose.texts)) if spans[4 * piece] in inside]
        self.prose.texts = [self.prose.texts[piece] for piece in kept]
        self.prose.spans = [number for piece in kept for number in spans[4 * piece : 4 * piece + 4]]
        self.links = [link for link in self.links if link.start in inside]
        self.headings = [heading for heading in self.headings if heading.start in inside or heading.level == 1]

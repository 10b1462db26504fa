"""`OpenPage`: what is known of one version of an open buffer. Every answer to the editor is made from it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from linkdisc.api.workspace import Workspace
from linkdisc.collection.collection import Collection
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.index.inner_names import title_of
from linkdisc.records import Link, Suggestion, Syntax
from linkdisc.report.safety import printable
from linkdisc.runtime.cached import cached_property
from linkdisc.server.buffer import Buffer
from linkdisc.server.names import NameList

_MARKUP_BETWEEN = 8
"""Characters that may stand between a link's label and its destination, as `**](` does."""


class PlacedLink(NamedTuple):
    """A written link to another document. Its span holds the label, and the destination too if that is beside it."""

    start: int
    end: int
    link: Link
    target: int


def placed_link(collection: Collection, row: int, text: str) -> PlacedLink:
    """The written link in this row of the corpus. `text` is its document's."""
    written, destination = collection.corpus.links, collection.corpus.destinations[row]
    link = Link(int(written.start[row]), int(written.end[row]), destination, Syntax(written.syntax[row]))
    start, end, reach = link.start, link.end, len(destination) + _MARKUP_BETWEEN
    if text[start:end] != destination:
        if (at := text.find(destination, end, end + reach)) >= 0:
            end = at + len(destination)
        elif (at := text.rfind(destination, max(start - reach, 0), start)) >= 0:
            start = at
    return PlacedLink(start, end, link, int(collection.resolved[row]))


@dataclass(frozen=True)
class OpenPage:
    """It is of use only until the workspace changes."""

    workspace: Workspace
    collection: Collection
    number: int
    buffer: Buffer
    names: NameList
    _writers: dict[str, LinkWriter] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.collection.corpus.names[self.number]

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """Best first."""
        return list(self.workspace.suggest([self.id]))

    @cached_property
    def links(self) -> list[PlacedLink]:
        collection = self.collection
        rows = range(*collection.corpus.link_bounds[self.number : self.number + 2])
        return [placed_link(collection, row, self.buffer.text) for row in rows if collection.resolved[row] >= 0]

    def suggestions_in(self, start: int, end: int) -> list[Suggestion]:
        """Those whose anchors touch this span."""
        return [link for link in self.suggestions if link.start <= end and start <= link.end]

    def link_at(self, offset: int) -> PlacedLink | None:
        return next((link for link in self.links if link.start <= offset <= link.end), None)

    def writer(self, style: str) -> LinkWriter:
        return self._writers.setdefault(style, LinkWriter(self.collection, style))

    def title(self, document: str) -> str:
        return printable(title_of(self.collection, self.collection.numbers[document]))

    def name(self, document: str) -> str:
        """A page as messages give it. Its path tells it from others of the same title."""
        return f"{self.title(document)} ({printable(document)})"

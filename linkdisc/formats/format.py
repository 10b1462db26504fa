"""`Format`: a markup's reader and, if it has links, its way to spell one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.lists import ListWriter
from linkdisc.formats.page import Page
from linkdisc.records import Document, Heading, Link, Syntax

FOLLOWING = 2000
"""How many of the characters after an anchor a speller may look at."""


class Markup(NamedTuple):
    """What goes before and after an anchor to make it a link."""

    opening: str
    closing: str


class Splice(NamedTuple):
    """The text that takes the place of the source from `start` to `end`."""

    start: int
    end: int
    replacement: str


def is_tag(text: str, link: Link, dialect: Dialect) -> bool:
    """Tell whether a link is a tag, as `#kiln` and `#[[wood kiln]]` are, which can have no words but its name."""
    return link.syntax == Syntax.TAG or (dialect.tags_are_links and text.endswith("#[[", 0, link.destination_start))


def replace_destination(text: str, link: Link, destination: str, dialect: Dialect) -> Splice | None:
    """Do `Format.relabel` for a link whose words do not depend on its destination."""
    return Splice(link.destination_start, link.destination_end, destination) if link.destination_start >= 0 else None


@dataclass(frozen=True)
class NewLink:
    """A link to be spelled, and what a format may ask the collection about it."""

    source: Document
    target: Document
    anchor: str
    heading: Heading | None
    """The section to link to."""
    in_table: bool
    neighbours: tuple[str, str]
    """The character before the anchor, and some of the text after it. Empty at the text's edge."""
    dialect: Dialect
    xrefs: list[str]
    """The names of the target's source for the collection's tool, the plainest first."""
    usual: Callable[[Sequence[tuple[str, Syntax]]], tuple[str, Syntax]]
    """Picks the destination most like the authors' among those that lead to the target, or raises `Refused`."""
    leads: Callable[[str, Syntax], bool]
    """Whether a destination, written in the source, would lead to the target."""
    url: Callable[[], str]
    """The target's address as the collection writes addresses, with the heading's fragment."""
    wikilink: Callable[[], Markup | None]
    """The link as a wikilink, where those are wanted and one can hold it."""
    cited_as: Callable[[], str] = str
    """The fragment or the label by which other pages link to the heading. Empty if none does."""


class References(Protocol):
    """Writes one page's links with their destinations defined apart from the prose."""

    def __init__(self, text: str, page: Page) -> None: ...

    @staticmethod
    def is_reference(text: str, label_end: int) -> bool:
        """Tell whether the link whose label ends at this offset is a reference link."""

    def spelled(self, inline: Markup, name: str) -> tuple[Markup, str]:
        """Turn an inline link to the page `name` into a reference, and return the definition that it needs, if any."""

    @staticmethod
    def appended(text: str, definitions: Sequence[str]) -> list[str]:
        """Return the text to add to the end of the page for each definition."""


@dataclass(frozen=True)
class Format:
    title: str
    """The format's name in messages. Formats with one title are variants, and share one style of links."""
    read: Callable[[str, Dialect], Page]
    """Reads a text. Raises `Unreadable` for a text that it cannot take."""
    spell: Callable[[NewLink], Markup] | None = None
    """Spells a link, or raises `Refused` if it cannot. `None` for a format that is only read."""
    is_web_page: bool = False
    """Whether a file is a finished page: served as it is, with its site's menus around it and name in its title."""
    is_plain: bool = False
    """Whether it lacks markup, so that a running head or a licence line looks like any other prose."""
    is_site_source: bool = False
    """Whether site generators and note tools build pages from it, so that their forms of link apply."""
    has_own_labels: bool = False
    """Whether a `LABEL` can name only what the pages define or include, so that one which no page has is dead."""
    lists: ListWriter | None = None
    """How it writes a "See also" list, if it can."""
    references: type[References] | None = None
    """How it writes reference links, if it has them."""
    role: Callable[[str, str], str] | None = None
    """Spells one of Sphinx's roles from its name and its text, if the format has roles."""
    around_markup: Callable[[str], str] = str
    """Wraps a piece of inline markup so that `read` takes it, for a format that needs a whole file."""
    relabel: Callable[[str, Link, str, Dialect], Splice | None] = replace_destination
    """Given a text, one of its links and a new destination, returns the splice that points the link there.

    The destination is spelled as it would stand in the link's destination span, with any escapes. The link shows the
    same words as before: one that showed its destination gets a label, as `[[old]]` becomes `[[new|old]]`. In any
    other, only the span is replaced. The result is `None` if there is no span, or no way to keep the words.
    """
    extract: Callable[[bytes], tuple[str, Page]] | None = None
    """For a binary format, turns a file into its text and a page whose offsets count in that text."""

"""Reading an edited text back, to see that only the intended links have changed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkdisc.editing.edits import Edit, insertions, label_starts, splice
from linkdisc.errors import Unreadable
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.readers import read_page
from linkdisc.records import Link
from linkdisc.runtime.arrays import changes
from linkdisc.text.prose import BLOCK_END, Style
from linkdisc.text.tokens import Tokens, tokenize

_BLANKS = re.compile(r"[ \t\r\n]+")
_LOOK = Style.BARRED * 2 - 1


@dataclass(frozen=True)
class Reading:
    links: list[Link]
    tokens: Tokens
    shown: tuple[Any, ...]
    """All that a reader of the page can tell, but for its links."""

    @classmethod
    def of(cls, text: str, kind: str, dialect: Dialect) -> "Reading":
        page = read_page(text, kind, dialect)
        read = tokenize([page.prose])
        blocks = [block for part in read.visible[0].split(BLOCK_END) if (block := _BLANKS.sub(" ", part).strip())]
        structure = (read.tokens.style & _LOOK).tobytes(), changes(read.tokens.scope).tobytes()
        about = page.title, page.aliases, page.properties, page.redirect, [heading[1:] for heading in page.headings]
        return cls(page.links, read.tokens, (blocks, structure, about))

    def under(self, start: int, end: int) -> Tokens:
        return self.tokens[np.searchsorted(self.tokens.end, start, "right") : np.searchsorted(self.tokens.start, end)]

    def obstacle(self, start: int, end: int) -> str | None:
        """What forbids a link here, of the things that reading it back would not show."""
        tokens = self.under(start, end)
        if not len(tokens):
            return "the anchor is not in the prose"
        if any(link.start < end and start < link.end for link in self.links):
            return "the anchor is in another link"
        if (tokens.style & Style.BARRED).any():
            return "the anchor is in an address, a tag or a property"
        if tokens.scope[0] != tokens.scope[-1]:
            return "the anchor crosses the edge of some markup"
        return None


def new_links(before: Reading, text: str, edits: Sequence[Edit], kind: str, dialect: Dialect) -> list[Link] | None:
    """The link that each edit makes, or `None` if the edits do anything else to the page."""
    try:
        after = Reading.of(splice(text, insertions(edits)), kind, dialect)
    except Unreadable:
        return None
    at = {link.start: link for link in after.links if link.end > link.start}
    made = [at[start] for start in label_starts(edits) if start in at]
    is_exact = [link.end - link.start for link in made] == [edit.end - edit.start for edit in edits]
    expected = Counter(link[2:] for link in (*before.links, *made))
    return (
        made
        if is_exact and after.shown == before.shown and Counter(link[2:] for link in after.links) == expected
        else None
    )


def sound_edits(before: Reading, text: str, edits: list[Edit], kind: str, dialect: Dialect) -> dict[Edit, Link]:
    """As many of the edits as can be made together. Where all cannot, halving finds those at fault."""
    kept: dict[Edit, Link] = {}
    waiting = [edits] if edits else []
    while waiting:
        tried = waiting.pop()
        together = sorted([*kept, *tried])
        if (links := new_links(before, text, together, kind, dialect)) is not None:
            kept = dict(zip(together, links, strict=True))
        elif len(tried) > 1:
            waiting += (tried[len(tried) // 2 :], tried[: len(tried) // 2])
    return kept

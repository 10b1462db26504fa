"""What is shown of the target of a hint or a link. It is plain text, so that no page's words can become markup."""

from lsprotocol.types import Hover, MarkupContent, MarkupKind, Position

from linkdisc.collection.excerpts import opening_of
from linkdisc.report.safety import printable
from linkdisc.server.page import OpenPage

_OPENING = 300


def preview(page: OpenPage, target: str, *more: str) -> MarkupContent:
    """A page's title and first words, and `more` paragraphs."""
    paragraphs = page.name(target), opening_of(page.collection, page.collection.numbers[target], _OPENING), *more
    return MarkupContent(MarkupKind.PlainText, "\n\n".join(printable(text) for text in paragraphs if text))


def hover(page: OpenPage, position: Position) -> Hover | None:
    offset = page.buffer.offset(position)
    if written := page.link_at(offset):
        return Hover(preview(page, page.collection.ids[written.target]), page.buffer.range(written.start, written.end))
    for link in page.suggestions_at(offset, offset):
        section = f"Section: {link.section}" if link.section else ""
        reason = f"Suggested with a score of {link.score:.2f}: {link.why}"
        return Hover(preview(page, link.target, section, reason), page.buffer.range(link.start, link.end))
    return None

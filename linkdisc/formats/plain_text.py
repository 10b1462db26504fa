"""Plain text: paragraphs between blank lines, with no links."""

import re

from linkdisc.formats.decoding import BOM
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.format import Format
from linkdisc.formats.page import Page
from linkdisc.text.prose import Prose

_BLANK_LINE = re.compile(r"(?>\r\n?|\n)[ \t]*+[\r\n]\s*")


def add_paragraphs(prose: Prose, text: str) -> None:
    start = int(text.startswith(BOM))
    for blank in _BLANK_LINE.finditer(text):
        prose.add(text[start : blank.start()], start, blank.start())
        prose.end_block(blank.start())
        start = blank.end()
    prose.add(text[start:], start, len(text))


def read_plain_text(text: str) -> Page:
    page = Page()
    add_paragraphs(page.prose, text)
    return page


def read_lines(text: str, dialect: Dialect) -> Page:
    """Text that was extracted from a file, with a paragraph or more to a line."""
    page = Page()
    for paragraph in re.finditer(r"[^\t\r\n]+", text):
        page.prose.add(paragraph[0], *paragraph.span())
        page.prose.end_block(paragraph.end())
    return page


PLAIN_TEXT = Format("plain text", lambda text, _: read_plain_text(text), is_plain=True)

"""A new writable format is one file, such as this one, and one line in a table."""

import re

import pytest
from conftest import PAGES
from helpers import anchors, linked, opened, snapshot

from linkdisc.formats.extensions import FORMAT_BY_EXTENSION
from linkdisc.formats.format import Format, Markup
from linkdisc.formats.lists import LineLists
from linkdisc.formats.page import Page
from linkdisc.formats.readers import FORMATS
from linkdisc.records import Heading, Link, Syntax
from linkdisc.text.prose import Style


def read_toy(text, dialect):
    """Each line is a block, and `{label>path}` is a link. `@` opens a heading, `+` an item, `!` a line without links."""
    page = Page(comment_opener=";;")
    for line in re.finditer(r"(?m)^(?!;;)[^\r\n]+", text):
        style = {"@": Style.HEADING, "+": Style.LIST, "!": Style.BARRED}.get(line[0][0], 0)
        if style == Style.HEADING:
            page.headings.append(Heading(line.start(), 1, line[0][1:], ""))
            page.title = page.title or line[0][1:]
        for piece in re.compile(r"\{([^{>]+)>([^{}]+)\}|.[^{]*").finditer(text, line.start() + bool(style), line.end()):
            start, end = piece.span(1) if piece[1] else piece.span()
            page.prose.add(text[start:end], start, end, style)
            if piece[1]:
                page.links.append(Link(start, end, piece[2], Syntax.URL))
        page.prose.end_block(line.end())
    return page


LISTS = LineLists(heading=lambda new: f"@{new.title}", bullet=lambda dialect: "+", item=r"\+")
TOY = Format("Toy", read_toy, lambda link: Markup("{", f">{link.url()}}}"), lists=LISTS)


@pytest.fixture(autouse=True)
def line_in_the_table(monkeypatch):
    monkeypatch.setitem(FORMATS, "toy", (f"{__name__}:TOY", "toy"))
    monkeypatch.setitem(FORMAT_BY_EXTENSION, "toy", "toy")


def test_a_toy_format_is_read_written_and_undone(folder, cli):
    root = folder({**PAGES, "log/a.toy": "!A loom.\nSome {tint>../Dye.md} fell on the loom.\n"})
    before = snapshot(root)
    assert linked(opened(root)) == [("log/a.toy", "tint", "Dye.md")]
    found = cli("suggest", root, "log/a.toy", "--min-score", "0", "--format", "jsonl")
    assert cli("apply", root, "-", feed=found.out).status == 0
    assert (root / "log/a.toy").read_text() == "!A loom.\nSome {tint>../Dye.md} fell on the {loom>../Loom.md}.\n"
    assert cli("undo", root).status == 0 and snapshot(root).items() >= before.items()


def test_its_own_comments_switch_links_off(folder):
    root = folder({**PAGES, "a.toy": "A dye.\n;; linkdisc: off\nA loom.\n"})
    assert (anchors(root, "a.toy", "Dye.md"), anchors(root, "a.toy", "Loom.md")) == (["dye"], [])


def test_its_headings_take_no_links_and_it_gets_a_see_also_list(folder, cli):
    root = folder({**PAGES, "a.toy": "@Loom log\nNothing.\n"})
    assert cli("suggest", root, "Loom log", "--mentions", "--format", "jsonl").records == []
    assert cli("apply", root, "-", feed='{"source": "a.toy", "target": "Dye.md"}').status == 0
    assert (root / "a.toy").read_text() == "@Loom log\nNothing.\n\n@See also\n+{Dye>Dye.md}\n"

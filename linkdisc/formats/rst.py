"""reStructuredText, with Sphinx's roles and directives."""

import re
import unicodedata
from typing import NamedTuple

from linkdisc.errors import Refused
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.format import Format, Markup, NewLink
from linkdisc.formats.front_matter import take_properties
from linkdisc.formats.lists import LineLists, NewList
from linkdisc.formats.page import Page
from linkdisc.formats.rst_inline import NAME, RstInline, may_follow, may_precede, reference_name
from linkdisc.formats.scanner import HERE
from linkdisc.formats.sphinx_markup import Body, body_of, role_destinations, role_parts
from linkdisc.formats.switches import LINE_START
from linkdisc.text.prose import Style

_BLANK = -1
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_FIELD = r":(?![: ])((?:[^:\\\n]|\\.|:(?![ `]|$))*+)(?<! ):(?:[ \t]+|$)"
_OPTION = re.compile(rf"\s*{_FIELD}")
_NUMBER = re.compile(r"\(?(?:\d+|#|[A-Za-z]|[ivxlc]+)\)|(?:\d+|#|[A-Za-z]|[ivxlc]+)\.")
_MARKER = re.compile(
    rf"(?P<field>{_FIELD})"
    rf"|(?P<item>(?:[-*+•‣⁃]|(?P<number>{_NUMBER.pattern}))(?:[ \t]+|$))"
    r"|(?P<hanging>\.\. +\[[^\s\]]+\](?: +|$)|\|(?: +|$)|--?[^\W_](?:\S| (?! ))*+  +)"
    rf"|(?P<directive>\.\.[ \t]+(?P<name>{NAME}) ?::(?:[ \t]+|$))"
    r"|(?P<target>\.\.[ \t]+_(?! )(?:`(?P<quoted>[^`]+)`|(?P<label>(?:[^:\\]|\\.|:(?! |$))++)) ?:(?:[ \t]+|$))"
    r"|(?P<comment>(?:\.\.|__)(?:[ \t]|$))"
    r"|(?P<doctest>>>>(?: |$))"
    r"|(?P<table>\+-[-+]+\+$|=+(?: +=+)+$)"
)
_TABLE_RULE = re.compile(r"[-=+| ]*")
_VERSION = re.compile(r"\S*[ \t]*")
_NOT_IN_LABEL = re.compile(r"[`<>]")


class _Container(NamedTuple):
    """An open list item or directive."""

    column: int
    """The least indentation of what it holds."""
    style: int
    directive: str = ""


class _Reader(RstInline):
    """Reads the block structure, which indentation decides."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        lines = [line.expandtabs() for line in self.lines] if "\t" in text else self.lines
        self._indents = [len(line) - len(line.lstrip()) if line else _BLANK for line in lines]
        self._open = [_Container(0, 0)]
        self._adornments: dict[tuple[str, bool], int] = {}
        self._urls: dict[str, str] = {}
        self._label = ""
        """The label of the element that comes next."""
        self._term_column = _BLANK

    def read(self) -> Page:
        page = self.read_from(0)
        page.comment_opener = rf"{LINE_START}\.\."
        for number in self.references:
            link = page.links[number]
            page.links[number] = link._replace(destination=self._urls.get(link.destination, HERE))
        page.title = page.title or next((heading.text for heading in page.headings if heading.level == 1), "")
        return page

    def _text_start(self, row: int) -> int:
        return self.end_of(row) - len(self.lines[row].lstrip())

    def _after_block(self, row: int, column: int) -> int:
        """Return the first row from this one on that is not blank, and is indented no further than `column`."""
        indents = self._indents
        while row < len(indents) and not _BLANK < indents[row] <= column:
            row += 1
        return row

    def _after_lines(self, row: int, column: int = _BLANK) -> int:
        """Return the first row from this one on that is blank, or is indented no further than `column`."""
        while self._indents[row] > column:
            row += 1
        return row

    def _block(self, start: int, end: int, style: int = 0) -> None:
        self.add_block(start, end, self._open[-1].style | style)
        self._label = ""

    def _enter(self, column: int, style: int = 0, directive: str = "") -> None:
        self._open.append(_Container(column, self._open[-1].style | style, directive))

    def element(self, row: int) -> int:
        column, start, end = self._indents[row], self._text_start(row), self.end_of(row)
        while self._open[-1].column > column:
            self._open.pop()
        if after := self._title(row, column):
            return after
        hangs = False
        while start < end and (marker := _MARKER.match(self.text, start, end)):
            kind = marker.lastgroup
            if marker["number"] and self._indents[row + 1] == column and not _NUMBER.match(self.lines[row + 1], column):
                break  # A paragraph that opens like `A. Smith`.
            if kind == "item":
                column, hangs = column + len(marker[0]), False
                self._enter(column, Style.LIST)
            elif kind == "hanging" or (kind == "field" and (self.prose.texts or self._open[1:])):
                hangs = True
            elif kind != "directive":
                return self._takes_no_links(marker, row, column)
            elif after := self._directive(marker, row, column):
                return after
            else:
                hangs = True
            start = marker.end()
            if kind == "directive" and marker["name"].startswith(("version", "deprecated")):
                start = next(_VERSION.finditer(self.text, start, end)).end()
        if start == end:
            return row + 1
        if self._open[-1].directive == "glossary" and self._term_column in (_BLANK, column):
            return self._term(row, start, column)
        return self._paragraph(row, start, column, hangs)

    def _title(self, row: int, column: int) -> int | None:
        """Read a section's title or a transition, or return `None` if the row begins neither."""
        lines = self.lines
        overline = _ADORNMENT.fullmatch(lines[row], column)
        if overline and len(overline[0]) >= 4 and not lines[row + 1]:
            return row + 1
        row += bool(overline and lines[row + 1] and lines[row + 2] == lines[row])
        rule = _ADORNMENT.fullmatch(lines[row + 1], column) if self._indents[row + 1] == column else None
        is_short = rule is not None and len(rule[0]) < len(lines[row]) - column
        if not rule or (is_short and len(rule[0]) < 4) or _ADORNMENT.fullmatch(lines[row], column):
            return None
        level = self._adornments.setdefault((rule[1], bool(overline)), len(self._adornments) + 1)
        first, label = len(self.prose.texts), self._label
        # A title that outgrows its underline draws a warning. The change of style keeps a link from causing one.
        self._block(self._text_start(row), self.end_of(row), Style.HEADING | Style.BARRED * is_short)
        self.page.add_heading(self.starts[row - bool(overline)], min(level, 6), first, label)
        return row + 2

    def _term(self, row: int, start: int, column: int) -> int:
        """Read a term of a glossary, which counts as a heading and as a label."""
        first, self._term_column = len(self.prose.texts), column
        self._block(start, start + len(self.text[start : self.end_of(row)].partition(" : ")[0]), Style.HEADING)
        self.page.labels.append(f"term:{self.page.add_heading(start, 6, first)}")
        return row + 1

    def _paragraph(self, row: int, start: int, column: int, hangs: bool) -> int:
        """Read a paragraph, and the literal block that a closing `::` announces.

        A paragraph that hangs begins after a marker, and goes on at whatever indentation its second line has.
        """
        indents = self._indents
        column = max(column, indents[row + 1]) if hangs else column
        is_continued = not hangs or column > indents[row]
        while is_continued and indents[row + 1] == column and not (hangs and _OPTION.match(self.lines[row + 1])):
            row += 1
        end = self.end_of(row)
        if not self.text.endswith("::", start, end):
            self._block(start, end)
            return row + 1
        self._block(start, end - 1 - (end - 2 == start or self.text[end - 3].isspace()))
        following = self._after_block(row + 1, len(self.text))
        if (
            following < len(indents)
            and indents[following] == column
            and _ADORNMENT.match(self.lines[following], column)
        ):
            # A literal block may be quoted in place of being indented.
            return self.skip_code(following, self._after_lines(following))
        return self.skip_code(row + 1, self._after_block(row + 1, column))

    def _directive(self, marker: re.Match[str], row: int, column: int) -> int | None:
        """Read a directive's head, or return `None` if prose follows on its own line."""
        name, argument = marker["name"].lower(), self.text[marker.end() : self.end_of(row)]
        body, head = body_of(name), self._after_lines(row + 1, column)
        if name == "include":
            self.included.append(argument)
        if body != Body.TEXT:
            options = (_OPTION.match(line) for line in self.lines[row + 1 : head])
            self.page.labels += [item.string[item.end() :] for item in options if item and item[1] == "name"]
        if body == Body.OPAQUE:
            return self.skip_code(row + 1, self._after_block(row + 1, column))
        self._enter(column + 1, {"list-table": Style.TABLE}.get(name, Style.BARRED * (body == Body.UNKNOWN)), name)
        if name == "glossary":
            self._term_column = _BLANK
        if body != Body.TEXT:
            return head
        while not argument and row + 1 < head and _OPTION.match(self.lines[row + 1]):
            row += 1
        return None if argument else row + 1

    def _takes_no_links(self, marker: re.Match[str], row: int, column: int) -> int:
        """Read a drawn table, a doctest, a comment, a field of metadata or a link target."""
        kind, lines = marker.lastgroup, self.lines
        if kind == "table":
            return self._table(row, is_grid=marker[0][0] == "+")
        if kind == "doctest":
            return self._after_lines(row)
        if kind == "comment":
            is_empty = lines[row].strip() == ".." and not lines[row + 1]
            return row + 1 if is_empty else self._after_block(row + 1, column)
        after = self._after_lines(row + 1, column)
        value = self.text[marker.end() : self.end_of(after - 1)]
        if kind == "field":
            # The fields that open a page are its metadata.
            take_properties({marker[2].lower(): value}, self.page)
        elif value:
            self._urls[reference_name(marker["quoted"] or marker["label"])] = (
                HERE if value.endswith("_") else "".join(value.split())
            )
        else:
            self._label = marker["quoted"] or marker["label"]
            self.page.labels.append(self._label)
        return after

    def _table(self, row: int, is_grid: bool) -> int:
        """Read a drawn table. It takes no links, since a longer line would break its columns."""
        lines, last = self.lines, len(self.lines) - 1
        while (row := row + 1) < last and (lines[row] or not is_grid):
            if not _TABLE_RULE.fullmatch(lines[row]):
                self._block(self._text_start(row), self.end_of(row), Style.TABLE | Style.BARRED)
            elif lines[row].endswith("=") and not lines[row + 1]:
                return row + 1
        return row


def read_rst(text: str, dialect: Dialect) -> Page:
    return _Reader(text).read()


def spell_rst(link: NewLink) -> Markup:
    """Spell a link as a role where there are roles, and else as an anonymous hyperlink."""
    if _NOT_IN_LABEL.search(link.anchor):
        raise Refused("inline markup does not nest in reStructuredText")
    if link.dialect.sphinx_roles:
        role, target = role_parts(link.anchor, *link.usual(role_destinations(link)))
        opening, closing = f":{role}:`", f"{target}`"
    else:
        # With one underscore, the label would become a name that no other link in the page may have.
        opening, closing = "`", f" <{link.url()}>`__"
    # An escaped space shows as nothing, and lets markup touch a word.
    before, after = link.neighbours
    return Markup(
        opening if may_precede(before) else f"\\ {opening}", closing if may_follow(after) else f"{closing}\\ "
    )


def _new_heading(new: NewList) -> str:
    """Spell a list's heading, adorned as the page's own of that level are, or else with an unused mark."""
    styles = {}
    for heading in new.page.headings:
        lines = [line.strip() for line in new.text[heading.start : heading.start + 1000].splitlines()[:2]]
        if rules := [row for row, line in enumerate(lines) if _ADORNMENT.fullmatch(line)]:
            styles[heading.level] = lines[rules[0]][0], rules[0] == 0
    mark, has_overline = styles.get(new.level, ("~" if ("-", False) in styles.values() else "-", False))
    rule = mark * sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in new.title)
    return f"{rule}\n" * has_overline + f"{new.title}\n{rule}\n"


_LISTS = LineLists(
    heading=_new_heading,
    bullet=lambda _: "- ",
    item=r" *(?:[-*+]|\d{1,9}\.) +",
    escape=lambda text: text.replace("\\", "\\\\"),
    trailer=r"\.\. (?:_.*:|\[[#*\w]+\] )",
)
RST = Format("reStructuredText", read_rst, spell_rst, lists=_LISTS)

"""MyST: Sphinx's roles, directives and labels in Markdown."""

import re

from linkdisc.formats.format import Markup, NewLink
from linkdisc.formats.page import Page
from linkdisc.formats.sphinx_markup import LINK_ROLES, Body, body_of, role_destinations, role_parts, split_title
from linkdisc.records import Link, Syntax
from linkdisc.text.prose import Style

_LINE = re.compile(
    r"(?<![^\r\n])[ \t>]*+(?P<content>(?P<fence>```+|~~~+|:::+)[ \t]*+(?P<info>(?:\{(?P<name>[\w:-]+)\})?[^\r\n]*)"
    r"|\((?P<label>[^()\r\n]+)\)=[ \t]*(?![^\r\n])|%[^\r\n]*|\+\+\+[^\r\n]*)"
)
_OPTIONS = re.compile(
    r"(?:\r?\n[ \t>]*+:[\w-]+:[^\r\n]*+)++|\r?\n[ \t]*+---(?:\r?\n(?![ \t]*+(?:---|```|:::))[^\r\n]*+)*+(?:\r?\n *---)?"
)
_NAME_OPTION = re.compile(r"^[ \t>]*:?name: +(\S[^\r\n]*)", re.M)
_TERM = re.compile(r"^(\S[^\r\n]*)\r?\n(?=[ \t]*\r?\n)?(?:[ \t]+\S|: )", re.M)
_ROLE = re.compile(r"\{([\w:+.-]{1,60})\}\Z")
_PLAIN = re.compile(r"[^\W_]+(?:[ '’-][^\W_]+)*")


def mask_blocks(text: str, start: int, page: Page) -> tuple[str, dict[int, str]]:
    """Blank out comments, labels and the fences of directives that hold prose.

    The parser then takes such a directive's body for Markdown, and any other fence for a block of code. Returns the
    masked text, and the labels by the offsets at which they end.
    """
    blanks: list[tuple[int, int]] = []
    labels: dict[int, str] = {}
    fences: list[tuple[str, Body, re.Match[str]]] = []
    while line := _LINE.search(text, start):
        start, fence = line.end(), line["fence"]
        if fence and fences and fence.startswith(fences[-1][0]) and not line["info"].strip():
            _, body, opener = fences.pop()
            if body != Body.OPAQUE:
                blanks.append(line.span("content"))
            if body == Body.UNKNOWN or (body == Body.OPAQUE and fence[0] == ":"):
                (page.prose.hidden if body == Body.OPAQUE else page.prose.barred).append((opener.start(), start))
            if opener["name"] == "glossary" and not fences:
                page.labels += [f"term:{term}" for term in _TERM.findall(text[opener.end() : line.start()])]
                page.prose.barred.append((opener.start(), start))
        elif fences and fences[-1][1] == Body.OPAQUE:
            continue
        elif fence:
            body = body_of(line["name"]) if line["name"] else Body.TITLED if fence[0] == ":" else Body.OPAQUE
            fences.append((fence, body, line))
            if body != Body.OPAQUE:
                start = options.end() if (options := _OPTIONS.match(text, start)) else start
                page.labels += _NAME_OPTION.findall(text[line.end() : start])
                blanks.append((line.start("content"), start))
        else:
            blanks.append(line.span("content"))
            if line["label"]:
                labels[start] = line["label"]
    page.labels += labels.values()
    pieces, done = list[str](), 0
    for begin, end in blanks:
        pieces += (text[done:begin], re.sub(r"[^\r\n]", " ", text[begin:end]))
        done = end
    return "".join(pieces) + text[done:], labels


def label_headings(text: str, labels: dict[int, str], page: Page) -> None:
    """Give each heading the label that stands just before it."""
    by_start = {next(re.compile(r"\s*").finditer(text, end)).end(): label for end, label in labels.items()}
    page.headings = [heading._replace(fragment=by_start.get(heading.start, "")) for heading in page.headings]


def add_role(text: str, start: int, end: int, page: Page) -> bool:
    """If the code span from `start` to `end` follows a role's name, add the role in place of both."""
    prose = page.prose
    name = _ROLE.search(prose.texts[-1][-62:]) if prose.texts and prose.spans[-3] == start else None
    if not name:
        return False
    prose.texts[-1] = prose.texts[-1].removesuffix(name[0])
    prose.spans[-3] = max(prose.spans[-4], start - len(name[0]))
    ticks = len(text[start:end]) - len(text[start:end].lstrip("`"))
    start, end = start + ticks, end - ticks
    size, target = split_title(text[start:end])
    syntax = LINK_ROLES.get(name[1].removeprefix("std:"))
    stop = start + size if size or syntax not in (None, Syntax.TERM) else end
    if stop > start and name[1] != "math":
        prose.add(text[start:stop], start, stop, Style.CODE | Style.BARRED if syntax is None else 0)
    else:
        prose.add_object(start)
    if syntax is not None:
        page.links.append(Link(start, stop, target, syntax))
    return True


def spell_role(link: NewLink) -> Markup | None:
    """Spell a link as a role, or return `None` if the authors write Markdown links or a role cannot hold the anchor."""
    if not _PLAIN.fullmatch(link.anchor):
        return None
    destinations = role_destinations(link)
    names_page = destinations[:1] and destinations[0][1] == Syntax.XREF
    destination, syntax = link.usual([*([(link.url(), Syntax.URL)] if names_page else []), *destinations])
    if syntax == Syntax.URL:
        return None
    role, target = role_parts(link.anchor, destination, syntax)
    return Markup(f"{{{role}}}`", f"{target}`")

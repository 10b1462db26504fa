"""The comments `linkdisc: off` and `linkdisc: on`, between which a page gets no new links and no check."""

import re

from linkdisc.formats.page import Page, Ranges

_OPENERS = (
    r"<!--",  # HTML, Markdown, wikitext
    r"/\*",  # MDX, and Hugo's templates
    r"%%|\{#|\{%-? ?comment ?-?%\}",  # Obsidian, Jinja, Liquid
    r"\]: (?:#|<>) [(\"]",  # a reference that Markdown never shows
    r"(?<![^\r\n\ufeff])[ \t]*+(?:\.\.|//|#|%)",  # a line of reStructuredText, AsciiDoc, Org or MyST
)
_SWITCH = re.compile(rf"(?:{'|'.join(_OPENERS)})\s*+(linkdisc)[ \t]*+[:-]?[ \t]*+(off|on)\b", re.I)


def has_switch(text: str) -> bool:
    return "linkdisc" in text.lower() and _SWITCH.search(text) is not None


def switched_off(text: str, page: Page) -> list[tuple[int, int]]:
    """From each `off` to the next `on`, or to the end. One that the page shows, as in a code sample, is no comment."""
    if not has_switch(text):
        return []
    prose, hidden = page.shown(), Ranges(page.prose.hidden)
    code, parts, opened = Ranges(page.code), [], None
    for switch in _SWITCH.finditer(text):
        if (at := switch.start(1)) in code or (at in prose and at not in hidden):
            continue
        if switch[2].lower() == "off":
            opened = at if opened is None else opened
        elif opened is not None:
            parts.append((opened, at))
            opened = None
    return parts if opened is None else [*parts, (opened, len(text))]

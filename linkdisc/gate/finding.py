"""`Finding`: a missing or a broken link, as the gate and the reports for CI see it."""

import re
from typing import Literal, NamedTuple

from linkdisc.records import BrokenLink, Suggestion

Command = Literal["suggest", "repair"]
LINE_END = re.compile(r"\r\n?|\n")
PROBLEMS = {
    "no-page": "no such page",
    "no-section": "no such section",
    "no-file": "no such file",
    "letter-case": "wrong letter case",
}


class Region(NamedTuple):
    """Lines and columns count from 1, in characters. `end_column` is the one after the last."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, line: int, column: int, text: str) -> "Region":
        """The region of a text that begins here."""
        *wrapped, last = LINE_END.split(text)
        return cls(line, column, line + len(wrapped), (1 if wrapped else column) + len(last))


class Finding(NamedTuple):
    source: str
    region: Region
    anchor: str
    subject: str
    """What it is about, wherever in the page it stands: a missing link's target, or a broken link's destination."""
    rule: str
    message: str


def missing_link(link: Suggestion) -> Finding:
    target = f"{link.target} § {link.section}" if link.section else link.target
    reasons = ", ".join(filter(None, (f"score {link.score:.2f}", link.why)))
    message = f"“{link.sentence[1]}” could link to {target} ({reasons})."
    region = Region.of(link.line, link.column, link.anchor)
    return Finding(link.source, region, link.anchor, link.target, "missing-link", message)


def broken_link(link: BrokenLink) -> Finding:
    message = f"{PROBLEMS[link.problem].capitalize()}: {link.destination}"
    if link.target:
        meant = link.replacement or link.target + (f" § {link.section}" if link.section else "")
        message += f". It probably means {meant} (score {link.score:.2f}, {link.why})"
    elif link.why:
        message += f" ({link.why})"
    region = Region.of(link.line, link.column, link.anchor)
    return Finding(link.source, region, link.anchor, link.destination, link.problem, f"{message}.")

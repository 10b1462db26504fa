"""What every reader returns."""

from dataclasses import dataclass, field

from linkdisc.records import Link
from linkdisc.text.prose import Prose

DEEPEST = 200
"""Levels of nested markup in a page."""


@dataclass(slots=True)
class Page:
    """One document, read alone."""

    prose: Prose = field(default_factory=Prose)
    title: str = ""
    """Empty when the text gives none, and the file's name must serve."""
    aliases: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Faults that did not stop the reading."""

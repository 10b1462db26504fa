"""`Fault` and `DeadLink`: what the checkers find, before it becomes a `BrokenLink` record."""

from typing import NamedTuple

from linkdisc.records import Link, Problem, Syntax

BY_NAME = (Syntax.WIKI, Syntax.EMBED, Syntax.TITLE)
"""The syntaxes that give a page's name instead of an address."""
MISCASED = "only the letter case differs"


class Fault(NamedTuple):
    """What is wrong with a destination."""

    problem: Problem
    missing: str
    """The path from the collection, the address or the name that leads nowhere; for a section, the fragment."""
    meant: str = ""
    """The page or file that the link clearly means, if there is one."""
    why: str = ""


class DeadLink(NamedTuple):
    source: int
    row: int
    """Its index among the corpus's links."""
    link: Link
    fault: Fault

    @property
    def is_wikilink(self) -> bool:
        return self.link.syntax in BY_NAME or self.link.destination.startswith("[[")

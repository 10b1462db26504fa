"""The records that pass between stages: frozen, and of no file format."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple


class Syntax(IntEnum):
    """How a link names its target."""

    URL = 0
    WIKI = 1
    ID = 2


class Link(NamedTuple):
    """A link as written. `start` and `end` span its label; they are equal for a link with no anchor in the prose."""

    start: int
    end: int
    destination: str
    syntax: Syntax


@dataclass(frozen=True, slots=True)
class Document:
    """What is known of a document apart from its words and links."""

    id: str
    title: str
    format: str
    digest: str
    aliases: tuple[str, ...] = ()
    properties: dict[str, str] = field(default_factory=dict)
    """The plain values of its front matter, by lower-case key."""
    is_target: bool = True


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another page that an anchor could mean."""

    target: str
    score: float


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A proposed link. `start` and `end` count characters in the decoded source, so `text[start:end] == anchor`."""

    source: str
    start: int
    end: int
    line: int
    column: int
    anchor: str
    before: str
    after: str
    digest: str
    target: str
    score: float
    alternatives: tuple[Alternative, ...] = ()
    why: str = ""
    sentence: tuple[str, str, str] = ("", "", "")
    """The visible text before the anchor, the anchor, and the text after it, without markup."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """What became of a phrase in one document."""

    source: str
    line: int
    column: int
    anchor: str
    reasons: tuple[str, ...]

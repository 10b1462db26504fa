"""`Menu`: a file that is no page but lists pages, such as `mkdocs.yml`, with the place of each entry."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from linkdisc.errors import Unreadable
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_in
from linkdisc.formats.readers import read_page
from linkdisc.records import Document, Link, Syntax

_NOT_A_PATH = re.compile(r"[A-Za-z][\w+.-]*:|[/!]|.*[*{]")
"""An outside address, a plugin's directive or a pattern."""


class Menu(NamedTuple):
    path: str
    """From the collection's folder."""
    text: str
    entries: list[Link]
    page: str
    """The id of a page, which need not exist, in which the entries would work as links."""
    name_of: Callable[[Document], str] | None = None
    """For a menu that names pages in a way of its own, such as by id: a page's name, or an empty string."""
    is_open: bool = False
    """Whether the build may supply a page that is not here."""


def entry_at(text: str, start: int, end: int, syntax: Syntax) -> Link:
    """Return the entry that stands in this span. It has no label."""
    return Link(start, start, text[start:end], syntax, start, end)


def marked_up_entries(path: str, text: str, dialect: Dialect) -> list[Link]:
    """Return the links of a menu that is written in a page's markup."""
    with suppress(Unreadable):
        return [link for link in read_page(text, format_in(dialect, path), dialect).links if link.destination]
    return []


def _values(text: str) -> Iterator[tuple[list[str], yaml.ScalarEvent]]:
    """Yield each plain value of a YAML or JSON text, with the keys that lead to it."""
    # For each open collection: whether it is a mapping, and the key whose value is being read.
    open_nodes: list[tuple[bool, str | None]] = []
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((isinstance(event, yaml.MappingStartEvent), None))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
        if not open_nodes:
            continue
        is_mapping, key = open_nodes[-1]
        if is_mapping and key is None:
            open_nodes[-1] = True, getattr(event, "value", "")
            continue
        if isinstance(event, yaml.ScalarEvent):
            yield [key for _, key in open_nodes if key is not None], event
        open_nodes[-1] = is_mapping, None


def yaml_paths(text: str, under: Container[str], extensions: tuple[str, ...]) -> list[Link]:
    """Return as entries the paths with these extensions that stand anywhere below one of the keys `under`."""
    entries = []
    with suppress(yaml.YAMLError):
        for keys, value in _values(text):
            is_path = value.value.lower().endswith(extensions) and not value.tag and not _NOT_A_PATH.match(value.value)
            if is_path and any(key in under for key in keys) and value.start_mark and value.end_mark:
                # A value with escapes is not spelled out, and is passed over.
                start = text.find(value.value, value.start_mark.index, value.end_mark.index)
                if start >= 0:
                    entries.append(entry_at(text, start, start + len(value.value), Syntax.RESOURCE))
    return entries

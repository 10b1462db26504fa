"""A collection as JSON Lines: a document a line."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from linkdisc.errors import LinkdiscError
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.page import LARGEST_PAGE, Entry
from linkdisc.formats.streams import STREAM_ERRORS, open_stream, trouble
from linkdisc.formats.tables import Row, field, json_records
from linkdisc.records import Link, Syntax

_NAME = (str, int)


def text_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    """Yield the lines of a seekable stream of UTF-8 or UTF-16. Raises `LinkdiscError` for a bad or overlong line."""
    number = 1
    try:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding, "surrogateescape")
        while line := text.readline(LARGEST_PAGE + 1):
            if len(line) > LARGEST_PAGE:
                raise LinkdiscError(f"{name}, line {number}: it is over the limit of {LARGEST_PAGE // 10**6} MB")
            line.encode()  # This fails on the surrogates that stand for bad bytes.
            yield line
            number += 1
    except UnicodeError:
        raise LinkdiscError(f"{name}, line {number}: JSON must be UTF-8 or UTF-16, and this is neither") from None
    except STREAM_ERRORS as error:
        raise LinkdiscError(f"{name}, line {number}: {trouble(error)}") from None


def _lines(path: Path) -> Iterator[str]:
    with open_stream(path) as stream:
        yield from text_lines(stream, str(path))


def _link(place: str, value: object, size: int) -> Link:
    row: Row = place, value if isinstance(value, dict) else {"target": value}
    start, end = (
        field(row, name, int, required="start" in row[1] or "end" in row[1]) or 0 for name in ("start", "end")
    )
    if not 0 <= start <= end <= size:
        raise LinkdiscError(f"{place}: a link from {start} to {end} is not within the text")
    return Link(start, end, str(field(row, "target", _NAME)), Syntax.ID)


def read_entries(path: Path) -> Iterator[Entry]:
    seen: dict[str, str] = {}
    for row in json_records(_lines(path), str(path)):
        place, name, text = row[0], str(field(row, "id", _NAME)), field(row, "text", str)
        if seen.setdefault(name, place) != place:
            raise LinkdiscError(f"{place}: the id {name!r} was used before, on {seen[name].rpartition(', ')[2]}")
        aliases = field(row, "aliases", (list, str), required=False) or []
        label = field(row, "label", _NAME, required=False)
        yield Entry(
            name,
            "text",
            text,
            str(field(row, "title", (*_NAME, float), required=False) or name),
            tuple(map(str, aliases)) if isinstance(aliases, list) else (aliases,),
            {} if label is None else {"label": str(label)},
            tuple(_link(place, link, len(text)) for link in field(row, "links", list, required=False) or ()),
        )


def open_json_lines(path: Path, _: list[tuple[str, str]]) -> tuple[Dialect, Iterator[Entry]]:
    return Dialect(), read_entries(path)

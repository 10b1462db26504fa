"""Small tables that users hand in: TSV, CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from linkdisc.errors import LinkdiscError
from linkdisc.formats.decoding import read_text_file

Row = tuple[str, dict[str, Any]]
"""Where a record stands, for messages, and its fields."""
_HEADER_WITHIN = 10


def json_records(lines: Iterable[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = f"{name}, line {number}"
            if not line.lstrip().startswith(("{", "[")):
                raise LinkdiscError(f"{place}: not JSON Lines, in which each line is one JSON object")
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise LinkdiscError(f"{place}: not JSON: {getattr(error, 'msg', 'too large or too deep')}") from None
            if not isinstance(record, dict):
                raise LinkdiscError(f"{place}: a record must be a JSON object")
            yield place, record


def field(row: Row, name: str, kind: type | tuple[type, ...], required: bool = True) -> Any:
    place, record = row
    value = record.get(name)
    # Data frames write a column of whole numbers as 16.0 once it has a gap.
    value = int(value) if kind is int and isinstance(value, float) and value.is_integer() else value
    if value is None and required:
        raise LinkdiscError(f"{place}: the record has no {name!r}")
    if value is not None and (not isinstance(value, kind) or isinstance(value, bool) or value != value):
        raise LinkdiscError(f"{place}: {name!r} cannot be {json.dumps(value)[:40]}")
    return value


def _separator(lines: list[str]) -> str:
    """The one that parts the most rows; a tab wins a tie, being the least likely inside a name."""
    sample = [line for line in lines if line.strip() and not line.startswith("#")][:50]
    return max("\t;,|", key=lambda mark: sum(len(row) > 1 for row in csv.reader(sample, delimiter=mark)))


def read_table(path: Path, columns: Mapping[str, Sequence[str]]) -> Iterator[Row]:
    """Records with the keys of `columns`, whose values are other headings for them.

    Without a header row, columns are taken in that order. Blank rows and lines that open with `#` are skipped.
    """
    lines = io.StringIO(read_text_file(path), newline=None).readlines()
    headings = {heading: name for name, others in columns.items() for heading in (name, *others)}
    if next(filter(None, map(str.strip, lines)), "").startswith("{"):
        for place, record in json_records(lines, str(path)):
            yield place, {headings.get(key.lower(), key): value for key, value in record.items()}
        return
    try:
        reader = csv.reader(
            ("\n" if line[0] == "#" else line for line in lines), delimiter=_separator(lines), skipinitialspace=True
        )
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise LinkdiscError(f"{path}: {error}") from None
    names: Sequence[str | None] = list(columns)
    for place_in_file, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        found = [headings.get(cell.lower()) for cell in cells]
        if set(found) >= set(list(columns)[:2]):
            names, rows = found, [row for row in rows[place_in_file + 1 :] if row[1] != cells]
            break
    for number, cells in rows:
        yield f"{path}, line {number}", {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}

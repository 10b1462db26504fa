"""`Changes`: the lines of a collection that are new since a revision."""

from collections import Counter

from linkdisc.collection.collection import Collection
from linkdisc.errors import Unreadable
from linkdisc.formats.decoding import BOM, decode
from linkdisc.formats.extensions import format_of
from linkdisc.formats.readers import format_named
from linkdisc.gate.finding import LINE_END, Finding
from linkdisc.gate.revision import Revision, contents, path_key


def _lines(text: str) -> list[str]:
    return [line.strip() for line in LINE_END.split(text.removeprefix(BOM))]


def _counted_lines(name: str, data: bytes) -> Counter[str]:
    extract = format_named(kind).extract if (kind := format_of(name)) else None
    try:
        return Counter(_lines(extract(data)[0] if extract else decode(data).text))
    except Unreadable:
        return Counter()


def changed_lines(old: Counter[str], text: str) -> set[int]:
    """The numbers of the lines that the text has more often than the old one had.

    So a line that only moved, was indented, or got another line end or encoding has not changed.
    """
    lines = _lines(text)
    counts = Counter(lines)
    return {number for number, line in enumerate(lines, 1) if counts[line] > old[line]}


class Changes:
    """Committed or not, tracked or not. A draft from outside the collection is new as a whole."""

    def __init__(self, collection: Collection, revision: Revision) -> None:
        present = set(map(path_key, collection.ids))
        differing = {path: blob for path, blob in revision.files.items() if blob.differs and format_of(path)}
        data = contents(differing.values())
        # A new file may be an old one under another name, whether or not Git has been told.
        removed: Counter[str] = Counter()
        for path, blob in differing.items():
            if path not in present:
                removed.update(_counted_lines(path, data[blob]))
        self.lines: dict[str, set[int]] = {}
        for number, name in enumerate(collection.ids):
            earlier = revision.files.get(path_key(name))
            if earlier is None or earlier.differs:
                old = _counted_lines(name, data[earlier]) if earlier else removed
                self.lines[name] = changed_lines(old, collection.corpus.source[number])

    def touch(self, finding: Finding) -> bool:
        lines = range(finding.region.line, finding.region.end_line + 1)
        return not self.lines.get(finding.source, set()).isdisjoint(lines)

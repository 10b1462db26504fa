"""`Buffer`: one version of a text, and the conversion between its offsets and an editor's positions."""

import re
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from lsprotocol.types import Position, PositionEncodingKind, Range

from linkdisc.collection.excerpts import line_starts
from linkdisc.formats.page import LARGEST_PAGE
from linkdisc.runtime.arrays import Ints, bounds_of
from linkdisc.runtime.cached import cached_property

_SURROGATE = re.compile("[\ud800-\udfff]")
_WIDER_FROM: dict[str, list[int]] = {
    PositionEncodingKind.Utf8: [0x80, 0x800, 0x10000],
    PositionEncodingKind.Utf16: [0x10000],
    PositionEncodingKind.Utf32: [],
}
"""The code points from which a character takes one more code unit."""


@dataclass(frozen=True, eq=False)
class Buffer:
    """An offset counts characters, and a position's column counts code units of `encoding`.

    pygls's own conversion is not used: it also ends a line at a form feed or U+2028, which editors do not.
    """

    uri: str
    text: str
    encoding: str
    version: int | None = None
    """`None` for a file that is not open."""

    @classmethod
    def of(cls, uri: str, text: str, encoding: str, version: int) -> "Buffer":
        """Make a buffer of an editor's text. A lone surrogate, which no file can hold, becomes U+FFFD."""
        return cls(uri, _SURROGATE.sub("\ufffd", text), encoding, version)

    @cached_property
    def is_too_large(self) -> bool:
        """Whether a file with this text would be skipped."""
        return len(self.text.encode(errors="replace")) > LARGEST_PAGE

    @cached_property
    def _starts(self) -> list[int]:
        # Editors hide a file's byte order mark. One that they send is a character like any other.
        starts = line_starts(self.text)
        return starts if self.version is None else [0, *starts[1:]]

    @cached_property
    def _units(self) -> Ints:
        """The number of code units before each offset."""
        points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), "<u4")
        return bounds_of(1 + np.searchsorted(_WIDER_FROM[self.encoding], points, "right"))

    def position(self, offset: int) -> Position:
        line = max(bisect_right(self._starts, offset) - 1, 0)
        return Position(line, max(int(self._units[offset] - self._units[self._starts[line]]), 0))

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def offset(self, position: Position) -> int:
        """Convert a position to an offset. One past the end of its line, or of the text, stands for that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        start, *following = self._starts[position.line : position.line + 2]
        end = start + len(self.text[start : following[0] if following else None].rstrip("\r\n"))
        return min(int(np.searchsorted(self._units, self._units[start] + position.character)), end)

"""Addresses and tags in running text, which look like words and are not."""

import re
from collections.abc import Iterator

# Each pattern opens with a literal, which the regular-expression engine skips to at memory speed.
_TAIL = r"[^\s<>\"\u2029\ufffc\u3000-\u303f\uff01-\uff60]*"
_AROUND = (
    re.compile(rf"://{_TAIL}"),
    re.compile(rf"www\.{_TAIL}"),
    re.compile(rf"\.(?<=\w\.)[a-z]{{2,6}}/{_TAIL}"),
    re.compile(r"@[A-Za-z0-9_][A-Za-z0-9_.-]*"),
)
_TAG = re.compile(r"#(?<![\w#]#)[^\W\d][\w/-]*")
_HEAD = re.compile(r"[A-Za-z0-9_.+%-]*")
_LONGEST_HEAD = 64


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    """The spans of URLs, e-mail addresses, @mentions and #tags."""
    for pattern in _AROUND:
        for match in pattern.finditer(text):
            start = match.start()
            head = _HEAD.match(text[max(0, start - _LONGEST_HEAD) : start][::-1])
            yield start - (head.end() if head else 0), match.end()
    for match in _TAG.finditer(text):
        yield match.span()

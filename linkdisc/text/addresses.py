"""Addresses, tags and long numbers in running text, whose parts look like words and are not."""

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
_HYPHEN_IN_NUMBER = re.compile(r"-(?<=\d-)\w++(?:[-.+]\w++)*+")
_YEARS = re.compile(r"\d{3,4}-\d{3,4}")
_LONGEST_HEAD = 64


def _start_of(match: re.Match[str], text: str) -> int:
    """Return where a match begins once it is extended backwards over letters, digits and their joiners."""
    head = _HEAD.match(text[max(0, match.start() - _LONGEST_HEAD) : match.start()][::-1])
    return match.start() - (head.end() if head else 0)


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of URLs, e-mail addresses, @mentions and #tags."""
    for pattern in _AROUND:
        for match in pattern.finditer(text):
            yield _start_of(match, text), match.end()
    for match in _TAG.finditer(text):
        yield match.span()


def find_numbers(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of dates and versions with hyphens: `2024-03-05`, `1.2-beta`. A range of years is left out."""
    for match in _HYPHEN_IN_NUMBER.finditer(text):
        start = _start_of(match, text)
        number = text[start : match.end()]
        is_compound = "." not in number and not any(map(str.isdigit, match[0]))
        if not (is_compound or _YEARS.fullmatch(number)):
            yield start, match.end()

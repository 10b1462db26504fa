"""Names that look alike and mean different things: opposites, and the members of a series."""

import re
from collections import Counter

_WORD = re.compile(r"[^\W\d_]+|\d+")
_NUMERAL = re.compile(r"\d+|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})|[a-z]|first|second|third|fourth|fifth|last")
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS_OF = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, 1)}
_DATE = re.compile(r"\d{4}-\d\d-\d\d\b")
_EXPORT_ID = re.compile(r" (?=\d*[a-f])(?=[a-f]*\d)[\da-f]{4,}$")
"""The hexadecimal id that an export adds to a file's name."""
_NEGATIONS = frozenset({"not", "no", "non", "without", "anti"})
_PLAIN_PREFIXES = ("un", "non", "anti")
"""These negate even a short word, as in `undo`."""
_NEGATING_PREFIXES = (*_PLAIN_PREFIXES, "dis", "de", "in", "im", "ir", "il", "a", "mis", "非", "不", "无", "無", "反")
_OPPOSITE_PARTS = """
    hyper/hypo in/out in/ex im/ex in/de en/de en/dis up/down pre/post min/max inter/intra micro/macro homo/hetero
    over/under on/off endo/exo sub/super as/de front/back high/low left/right start/stop start/end open/close
    add/remove get/set read/write push/pull send/receive before/after old/new client/server north/south east/west
"""
"""Pairs that are opposites as whole words, and as the start or the end of otherwise equal words."""
_PAIRS = [tuple(pair.split("/")) for pair in _OPPOSITE_PARTS.split()]
_SHORTEST_ROOT = 3
_VERSION = re.compile(r"(?:v|version[-_]?|release[-_]?)\d[\d.x]*|\d+(?:\.[\dx]+)+|next|latest|stable", re.I)


def _turns_into(word: str, other: str) -> bool:
    prefixes = _NEGATING_PREFIXES if len(word) >= _SHORTEST_ROOT else _PLAIN_PREFIXES
    if any(prefix + word == other for prefix in prefixes):
        return True
    for one, two in _PAIRS:
        if word.startswith(one) and two + word.removeprefix(one) == other:
            return True
        if word.endswith(one) and word.removesuffix(one) + two == other:
            return True
    return False


def _words(name: str) -> list[str]:
    """Split a name into words, with each number in one spelling."""
    words = _WORD.findall(_EXPORT_ID.sub("", name.lower()))
    return [_DIGITS_OF.get(word, word.lstrip("0") or "0") for word in words]


def differing_words(one: str, other: str) -> tuple[list[str], list[str], bool]:
    """Return the words that only one name has, those that only the other has, and whether they share any."""
    ours, theirs = (Counter(_words(name)) for name in (one, other))
    return list(ours - theirs), list(theirs - ours), bool(ours & theirs)


def are_opposites(one: str, other: str) -> bool:
    """Tell whether two names differ as `Install` and `Uninstall` do. The word lists are for English."""
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    if any(prefix + shorter == longer for prefix in _PLAIN_PREFIXES):
        return True
    lost, gained, _ = differing_words(one, other)
    if {*lost, *gained} <= _NEGATIONS:
        return bool(lost) != bool(gained)
    return any(_turns_into(word, new) or _turns_into(new, word) for word in lost for new in gained)


def _are_in_series(one: str, other: str) -> bool:
    """Tell whether two names differ only as `Part I` and `Part II` do, or as `Dyeing` and `Dyeing, part 2`."""
    if bool(_DATE.match(one)) != bool(_DATE.match(other)):
        # A post's file has a date that its title lacks.
        one, other = (_DATE.sub("", name, count=1) for name in (one, other))
    lost, gained, shares_words = differing_words(one, other)
    differing = {*lost, *gained} - {"part"}
    if not (shares_words and differing and all(map(_NUMERAL.fullmatch, differing))):
        return False
    return bool(lost and gained) or _words(one if lost else other)[-1] in differing


def are_versions(folder: str, other: str) -> bool:
    """Tell whether two folders hold different versions, as `v1/` and `v2/` do, or `docs/` and `docs/1.0/`."""
    ours, theirs = (set(filter(_VERSION.fullmatch, path.split("/"))) for path in (folder, other))
    return ours != theirs


def are_contrasted(one: str, other: str) -> bool:
    """Tell whether two names are opposites, or members of one series."""
    return are_opposites(one, other) or _are_in_series(one, other)

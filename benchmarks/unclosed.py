"""How each reader's time grows on a page that repeats one piece of markup, which is never closed.

Eight times the text should take about eight times as long, and would take sixty-four in quadratic time.
"""

import sys
import time
from contextlib import suppress
from itertools import product

from kit import PROJECT, table

from linkdisc.errors import Unreadable
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.readers import read_page

sys.path.append(str(PROJECT / "tests"))
from test_reader_properties import PIECES

SIZE = 10_000
DIALECT = Dialect(sphinx_roles=True)


def seconds(kind: str, unit: str, size: int) -> float:
    text, began = unit * (size // len(unit)), time.process_time()
    with suppress(Unreadable):
        read_page(text, kind, DIALECT)
    return time.process_time() - began


def growth(kind: str, unit: str, size: int) -> float:
    return seconds(kind, unit, 8 * size) / max(seconds(kind, unit, size), 0.0005)


def worst(kind: str) -> list[object]:
    pieces = [piece.replace("~", " ") for piece in PIECES[kind].split()]
    units = [piece + rest for piece, rest in product(pieces, ("", "a", "a ", "\n", "a\n", "a\n\n"))]
    # The likeliest are measured again on longer pages, where noise counts for less.
    suspects = sorted(units, key=lambda unit: -growth(kind, unit, SIZE // 4))[:8]
    ranked = sorted(((growth(kind, unit, SIZE), unit) for unit in suspects), reverse=True)
    print(kind, [(round(ratio), unit) for ratio, unit in ranked if ratio > 16], file=sys.stderr)
    return [kind, len(units), f"{ranked[0][0]:.0f}", repr(ranked[0][1])]


if __name__ == "__main__":
    table(["format", "pages", "largest growth", "of"], map(worst, sys.argv[1:] or PIECES))

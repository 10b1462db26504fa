"""Where words begin in Chinese, Japanese, Thai and the other scripts without spaces, by ICU's dictionaries."""

import numpy as np

from linkdisc.runtime.arrays import Ints, Mask, Rows, bounds_of
from linkdisc.text.characters import ALONE, HANGUL, KATAKANA, code_points

_SHORTEST_KATAKANA = 3
_SUFFIXES = code_points("器者员員性化家")
"""Suffixes that make a new word of the one before (`服务器` of `服务`), though the dictionary often splits them off."""
_FUNCTION_WORDS = code_points("的是与與或を")
"""Words that nearly always stand alone, though the dictionary would join some to a term that it does not know."""


def _dictionary_words(points: Ints, inside: Mask) -> tuple[Rows, Ints]:
    """Segment runs of characters, and return each word's start and length.

    `inside` marks all characters of a run but its first. The gap after a run is returned as a word too.
    """
    from icu4py.breakers import WordBreaker

    in_run = inside | np.roll(inside, -1)
    places = np.flatnonzero(in_run | np.roll(in_run, 1))
    runs = np.where(in_run[places], points[places], ord(" ")).astype(np.uint32).tobytes().decode("utf-32-le")
    sizes = np.fromiter(map(len, WordBreaker(runs, "und")), np.int64)
    return places[bounds_of(sizes)[:-1]], sizes


def inside_words(points: Ints, kinds: Ints) -> Mask:
    """Tell for each character whether it continues a word. The text must begin and end with `BLOCK_END`."""
    is_spaceless = kinds & (ALONE | HANGUL | KATAKANA) == ALONE
    is_spaceless[is_spaceless] = ~np.isin(points[is_spaceless], _FUNCTION_WORDS)
    inside = is_spaceless & np.roll(is_spaceless, 1)
    if inside.any():
        starts, sizes = _dictionary_words(points, inside)
        is_suffix = (sizes == 1) & (np.roll(sizes, 1) > 1) & np.isin(points[starts], _SUFFIXES)
        inside[starts[~is_suffix]] = False
    return inside


def compound_joints(points: Ints, kinds: Ints) -> Rows:
    """Return the places where one katakana word follows another without a space: `サービス|メッシュ`."""
    inside = kinds & np.roll(kinds, 1) & KATAKANA > 0
    if not inside.any():
        return np.zeros(0, np.int64)
    starts, sizes = _dictionary_words(points, inside)
    # The dictionary cuts a word that it does not know into scraps.
    return starts[inside[starts] & (np.minimum(sizes, np.roll(sizes, 1)) >= _SHORTEST_KATAKANA)]

"""Title knowledge: the phrases by which each document may be called."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.reading import name_from_path
from linkdisc.records import Document
from linkdisc.runtime.arrays import Array, Table, bounds_of, distinct, owners, ranges
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import LONGEST, Spans, Words
from linkdisc.text.word_classes import WordClass


class Kind:
    """Bits for the ways in which a phrase names a document, the surest first."""

    TITLE: Final = 1
    ALIAS: Final = 2
    BARE: Final = 4
    """The title without its qualifier: `Bat` for `Bat (wheel)`, `Paris` for `Paris, Texas`."""
    FILE: Final = 8
    ASIDE: Final = 16
    """What the title has in brackets."""
    INITIALS: Final = 32
    PART: Final = 64
    HEADING: Final = 128
    TERM: Final = 256
    """Emphasised, or set as code, in the document."""
    KEYWORD: Final = 512

    FULL: Final = TITLE | ALIAS | BARE | FILE


_BRACKETS = re.compile(r"\s*[(（]([^()（）]{1,80})[)）]")
_QUALIFIER = re.compile(r", |: | [-–—] |：")
_NUMBERING = re.compile(r"^(?:Chapter\s+)?\d+(?:\.\d+)*\.\s+")
_DATE_OR_NUMBER = re.compile(r"^[\d\s._-]+(?=\D)")
_LONGEST_PART = 4
_LONGEST_SPACELESS_PART = 12
_LONGEST_NAME = 300


def case_keys(words: Words) -> Array:
    """A hash for each token that tells `set`, `Set` and `SET` apart."""
    return words.folded + 2 * (words.shape & (Shape.CAPITAL | Shape.UPPER | Shape.MIXED)).astype(np.uint64)


@dataclass(frozen=True)
class Names(Table):
    key: Array
    target: Array
    kind: Array
    folded: Array
    cased: Array
    """Keys of the name's spelling, without and with its letter case."""
    shape: Array
    """Of its first token."""
    letters: Array
    share: Array
    """How much of the title a part is."""
    heading: Array
    """For a heading, where it stands in the target's source; otherwise 0."""


@dataclass(frozen=True)
class NameList:
    names: Names
    prefixes: Array

    @classmethod
    def of(cls, words: Words, spans: Spans, target: Array, kind: Array | int, share: Array | float = 1) -> "NameList":
        usable = (spans.last > spans.first) & (spans.last - spans.first <= LONGEST)
        spans = spans[usable]
        letters = bounds_of(words.lexicon.size[words.tokens.form])
        kinds = np.broadcast_to(kind, len(usable))[usable].astype(np.uint16)
        names = Names(
            words.keys(spans),
            target[usable].astype(np.int32),
            kinds,
            words.keys(spans, words.folded),
            words.keys(spans, case_keys(words)),
            words.shape[spans.first],
            (letters[spans.last] - letters[spans.first]).astype(np.int32),
            np.broadcast_to(share, len(usable))[usable].astype(np.float32),
            np.where(kinds == Kind.HEADING, words.tokens.start[spans.first], 0),
        )
        return cls(names, words.prefixes(spans))

    @classmethod
    def join(cls, parts: Sequence["NameList"]) -> "NameList":
        return cls(Names.join([part.names for part in parts]), distinct(np.concatenate([p.prefixes for p in parts])))


def _spellings(document: Document, is_file: bool, is_dotted: bool) -> Iterator[tuple[str, int]]:
    title = document.title[:_LONGEST_NAME]
    yield title, Kind.TITLE
    for alias in document.aliases:
        yield alias[:_LONGEST_NAME], Kind.ALIAS
    bare = _NUMBERING.sub("", _BRACKETS.sub("", title))
    for shorter in sorted({bare, _QUALIFIER.split(bare)[0], bare.rpartition("/")[2]} - {title}):
        yield shorter, Kind.BARE
    for aside in _BRACKETS.findall(title):
        yield aside, Kind.ASIDE
    if is_file:
        name = name_from_path(document.id)
        yield _DATE_OR_NUMBER.sub("", name.rpartition(".")[2] if is_dotted else name), Kind.FILE
    pieces = re.split(r"[\s-]+", bare)
    if 2 <= len(pieces) <= 6 and all(piece.isalpha() for piece in pieces):
        for kept in (pieces, [piece for piece in pieces if len(piece) > 3 or piece[0].isupper()]):
            if len(kept) > 1:
                yield "".join(piece[0] for piece in kept).upper(), Kind.INITIALS
        if len(pieces) == 2:
            yield "".join(pieces), Kind.BARE


def is_filler(shape: Array) -> Array:
    """Whether a token is too slight to begin or end a name."""
    return shape & (WordClass.FUNCTION | Shape.HIRAGANA) > 0


def _parts(words: Words, spans: Spans, target: Array) -> NameList:
    """Runs of words within the spans. In a script without spaces, a run holds two characters or more."""
    sizes = spans.last - spans.first
    first, name = ranges(spans.first, sizes), owners(sizes)
    spaceless = words.shape[first] & Shape.SPACELESS > 0
    counts = np.minimum(spans.last[name] - first, np.where(spaceless, _LONGEST_SPACELESS_PART, _LONGEST_PART))
    which = owners(counts)
    first, name, last = first[which], name[which], ranges(first + 1, counts)
    pauses, content = bounds_of(words.pause), bounds_of(words.shape & (Shape.STOP | Shape.NUMBER) == 0)
    kept = (
        (last - first < sizes[name])
        & (last - first > spaceless[which])
        & (pauses[last] == pauses[first + 1])
        & ((content[last] > content[first]) | (last - first > 1) | (sizes[name] < 4))
        & ~is_filler(words.shape[first])
        & ~is_filler(words.shape[last - 1])
    )
    share = (last - first) / sizes[name]
    return NameList.of(words, Spans(first[kept], last[kept]), target[name[kept]], Kind.PART, share[kept])


def name_words(collection: Collection) -> tuple[Words, Spans, Array, Array]:
    """The words of every name that comes from a title, an alias or a file name; then its span, target and kind."""
    is_file = collection.root.is_dir()
    names = [
        (text, number, kind)
        for number in np.flatnonzero(collection.is_target).tolist()
        for text, kind in _spellings(collection.corpus.documents[number], is_file, collection.dialect.dotted_names)
    ]
    target, kind = np.array([name[1:] for name in names], np.int64).reshape(-1, 2).T
    return *Words.of([name[0] for name in names], collection.language), target, kind


def title_names(collection: Collection, parts: bool = True) -> NameList:
    words, spans, target, kind = name_words(collection)
    whole = NameList.of(words, spans, target, kind)
    if not parts:
        return whole
    divisible = (kind & (Kind.TITLE | Kind.ALIAS) > 0) & (spans.last - spans.first <= LONGEST)
    return NameList.join([whole, _parts(words, spans[divisible], target[divisible])])

"""Working out a file's bytes without the edits of one run."""

import logging
from collections.abc import Callable, Iterator
from typing import NamedTuple

from linkdisc.editing.alignment import Alignment, Missing, SqueezedText, find_excerpt, squeeze
from linkdisc.editing.edits import Edit, Kind, Span, Splice, count_links, spans_after, splice, splice_bytes, splices_of
from linkdisc.editing.journal import EditedFile, checksum, unpack
from linkdisc.editing.verification import ParsedText, effect_of, sound_subset
from linkdisc.errors import Refused, Unreadable
from linkdisc.formats.decoding import decode

_log = logging.getLogger("linkdisc")
_DAMAGED = "the journal's record of it is damaged"


class Reversal(NamedTuple):
    data: bytes
    links: int
    """How many were taken back."""
    unsure: dict[int, str]
    """The edits that cannot be told from the author's own, with their words."""


class _Found(NamedTuple):
    """An edit where it stands now, and the splices that take it back."""

    number: int
    kind: Kind
    splices: list[Splice]


def _old_bytes(file: EditedFile, current: bytes) -> bytes:
    """The file's bytes before the run. Version 1 did not keep them, so there the links are cut out of `current`."""
    if file.content:
        old = unpack(file.content)
    else:
        cuts = [
            cut
            for edit, (start, end) in zip(file.edits, spans_after(file.edits), strict=True)
            for cut in ((start, start + len(edit.opening), ""), (end - len(edit.closing), end, ""))
        ]
        old = splice_bytes(current, current.decode(file.encoding, "replace"), file.encoding, cuts)
    if checksum(old) != file.old:
        raise Refused(_DAMAGED)
    return old


def _places(file: EditedFile, text: str) -> Iterator[tuple[str, Span | Missing]]:
    """For each edit, the text that it replaced, and where it stands in `text`."""
    current = SqueezedText(text)
    if not file.content:
        for edit, (before, anchor, after) in zip(file.edits, file.excerpts, strict=False):
            yield anchor, find_excerpt(current, before, edit.opening + anchor + edit.closing, anchor, after)
        return
    data, splices = _old_bytes(file, b""), splices_of(file.edits)
    old = data.decode(file.encoding, "replace")
    if checksum(splice_bytes(data, old, file.encoding, splices)) != file.new:
        raise Refused(_DAMAGED)
    alignment = Alignment(splice(old, splices), current)
    for edit, span in zip(file.edits, spans_after(file.edits), strict=True):
        yield old[edit.start : edit.end], alignment.find(span, old[edit.start : edit.end])


def is_found_in(file: EditedFile, data: bytes) -> bool:
    """Whether these bytes are the file as the run left it, or hold one of its edits in its place."""
    if checksum(data) == file.new:
        return True
    try:
        text = decode(data).text
        if not any(edit.opening.strip() in text and edit.closing in text for edit in file.edits):
            return False
        places = zip(file.edits, _places(file, text), strict=False)
        return any(edit.kind != Kind.FRAME and not isinstance(place, Missing) for edit, (_, place) in places)
    except (Refused, Unreadable):
        return False


def _skip(text: str, at: int, step: int, count: int) -> int:
    """The offset `count` characters from `at` in the direction `step`, white space apart."""
    while count:
        count -= not text[at if step > 0 else at - 1].isspace()
        at += step
    return at


def _splices(text: str, edit: Edit, replaced: str, span: Span) -> list[Splice]:
    start, end = span
    if edit.kind != Kind.LINK:
        return [(start, end, replaced)]
    label = _skip(text, start, 1, len(squeeze(edit.opening))), _skip(text, end, -1, len(squeeze(edit.closing)))
    return [(start, label[0], ""), (label[1], end, "")]


def _is_sound(text: str, found: list[_Found], parse: Callable[[str], ParsedText]) -> bool:
    """An undo is verified as the apply that would lead from its result to the present text."""
    found, edits, shrunk = sorted(found, key=lambda item: item.splices), [], 0
    for _, kind, splices in found:
        start, end = splices[0][0], splices[-1][1]
        parts = [text[low:high] for low, high, _ in splices]
        size = end - start + sum(len(new) - (high - low) for low, high, new in splices)
        edits.append(Edit(start - shrunk, start - shrunk + size, parts[0], "".join(parts[1:]), kind))
        shrunk += end - start - size
    effect = effect_of(parse(splice(text, [part for item in found for part in item.splices])), edits, styles=False)
    return effect is not None and (not effect.changed or any(edit.kind == Kind.DESTINATION for edit in edits))


def reverse(file: EditedFile, data: bytes, parse: Callable[[str], ParsedText]) -> Reversal:
    """Take the run's edits out of a file's present bytes, and keep all that the author has done since."""
    if checksum(data) == file.old:
        return Reversal(data, 0, {})
    if checksum(data) == file.new:
        return Reversal(_old_bytes(file, data), count_links(file.edits), {})
    text, encoding, _ = decode(data)
    found, unsure, words = [], {}, {}
    for number, (edit, (replaced, place)) in enumerate(zip(file.edits, _places(file, text), strict=False)):
        if number not in file.undone:
            words[number] = replaced if edit.kind == Kind.LINK else edit.opening.strip()
            if place is Missing.UNSURE:
                unsure[number] = words.pop(number)
            elif place is not Missing.GONE:
                found.append(_Found(number, edit.kind, _splices(text, edit, replaced, place)))
    sound = sound_subset(found, lambda some: _is_sound(text, some, parse))
    for number in sorted(words.keys() - {item.number for item in sound}):
        _log.warning("%s: the link “%s” was changed or removed since, and stays so", file.source, words[number])
    splices = sorted(part for item in sound for part in item.splices)
    return Reversal(splice_bytes(data, text, encoding, splices), len(sound), unsure)

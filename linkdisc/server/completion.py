"""Completion of a link's destination, after `[[` or `](`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from lsprotocol import types

from linkdisc.collection.resolver import SCHEME
from linkdisc.editing.edits import Span
from linkdisc.errors import Refused
from linkdisc.formats.readers import read_page
from linkdisc.server.hover import preview
from linkdisc.server.page import OpenPage
from linkdisc.server.targets import target_scores

TRIGGERS = ["[", "("]
MOST_ITEMS = 20
_MOST_TRIED = 200
_LONGEST = 400
_WIKILINK = re.compile(r"(?P<label>)\[\[(?P<typed>[^][|#\r\n]*)\Z")
_INLINE_LINK = re.compile(r"(?<![\\!])\[(?P<label>[^][]*)\]\((?P<typed>[^][()#\r\n]*)\Z")
_WIKILINK_REST = re.compile(r"[^][|#\r\n]*(?=\]\]|[|#][^][\r\n]*\]\])")
_INLINE_REST = re.compile(r"[^][()#\s]*(?=\)|#[^()\s]*\)| [\"'])")


class _Opening(NamedTuple):
    """A link that is being written."""

    is_wiki: bool
    label: Span
    typed: Span
    """Its destination, up to the cursor."""
    end: int | None
    """Where the destination ends, if the link is closed already."""

    @property
    def closing(self) -> str:
        return "]]" if self.is_wiki else ")"


def _opening(text: str, cursor: int) -> _Opening | None:
    for is_wiki, before, after in ((True, _WIKILINK, _WIKILINK_REST), (False, _INLINE_LINK, _INLINE_REST)):
        if match := before.search(text, max(cursor - _LONGEST, 0), cursor):
            rest = after.match(text, cursor, cursor + _LONGEST)
            return _Opening(is_wiki, match.span("label"), match.span("typed"), rest.end() if rest else None)
    return None


def _destination(page: OpenPage, target: int, is_wiki: bool) -> str | None:
    """What stands in a link to the page as `apply` would write it. `None` if this form of link cannot lead there."""
    corpus, writer = page.collection.corpus, page.writer("wikilink" if is_wiki else "markdown")
    title = corpus.document(target).title
    # A tool that names pages by their titles writes no name beside such a label. Some titles cannot be a label.
    for label in (title, "label"):
        try:
            opening, closing = writer.markup(corpus.document(page.number), target, label, None, False)
        except Refused:
            return None
        if is_wiki and opening.startswith("[["):
            return (opening + closing).strip("[]").strip("|") or label
        if not is_wiki and closing.startswith("]("):
            return closing[2:-1]
    return None


def _ranked(page: OpenPage, opening: _Opening, typed: str) -> Iterator[tuple[int, str]]:
    """The pages whose names fit what was typed, with their destinations: by that fit, and then by the sentence."""
    collection = page.collection
    fit = page.names.match(collection, re.sub(r"^[./]*/", "", unquote(typed))) * collection.is_target
    fit[page.number] = 0
    fit[collection.folder_rules.forbid(np.full(len(fit), page.number), np.arange(len(fit)))] = 0
    if not fit.any():
        return
    score = target_scores(page.snapshot.linker(), page.number, opening.label, opening.typed)
    for target in np.lexsort((-score, -fit))[: min(np.count_nonzero(fit), _MOST_TRIED)].tolist():
        if destination := _destination(page, target, opening.is_wiki):
            yield target, destination


def _makes_link(page: OpenPage, opening: _Opening, target: int, destination: str) -> bool:
    """Whether the page's reader would take the finished link for one. In code, for instance, it would not."""
    collection, (start, cursor), text = page.collection, opening.typed, page.buffer.text
    finished = (
        text[:start] + destination + opening.closing + text[opening.end or cursor :].removeprefix(opening.closing)
    )
    links = read_page(finished, collection.corpus.document(page.number).format, collection.dialect).links
    return any(
        collection.resolver.resolve(page.id, link.destination, link.syntax) == target
        for link in links
        if opening.label[0] - 1 <= link.start <= start + len(destination)
    )


def completions(page: OpenPage, position: types.Position) -> types.CompletionList | None:
    text, cursor = page.buffer.text, page.buffer.offset(position)
    if (opening := _opening(text, cursor)) is None:
        return None
    typed, items = text[slice(*opening.typed)], []
    if not opening.is_wiki and SCHEME.match(typed):
        return None
    span = page.buffer.range(opening.typed[0], opening.end or cursor)
    closing, best = "" if opening.end else opening.closing, list(islice(_ranked(page, opening, typed), MOST_ITEMS))
    if best and not _makes_link(page, opening, *best[0]):
        return None
    for rank, (target, destination) in enumerate(best):
        name = page.collection.ids[target]
        title = page.title(name)
        item = types.CompletionItem(
            title,
            kind=types.CompletionItemKind.File,
            detail=destination,
            documentation=preview(page, name).value,
            sort_text=f"{rank:03}",
            # Editors filter and sort by this. All items begin alike, so none is dropped and their order stays.
            filter_text=f"{typed} {title} {destination}".lstrip(),
            text_edit=types.TextEdit(span, destination + closing),
            data={"target": name},
        )
        items.append(item)
    return types.CompletionList(is_incomplete=True, items=items)

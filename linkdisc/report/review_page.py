"""Suggestions as one self-contained page on which to accept and reject them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TextIO

from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.excerpts import opening_of, tidy, visible_spans
from linkdisc.editing.editable import why_not_editable
from linkdisc.formats.readers import format_named
from linkdisc.index.inner_names import titles_of
from linkdisc.records import Suggestion
from linkdisc.report.editing import shell_words
from linkdisc.report.suggestions import as_record
from linkdisc.report.wording import counted
from linkdisc.report.writers import render
from linkdisc.runtime.homes import name_for
from linkdisc.text.prose import BLOCK_END

WHOLE_TEXT = 5_000_000
"""If the sources have more characters than this, the page shows only the paragraphs that hold a suggestion."""


def _paragraphs(visible: str, marks: list[tuple[int, int, int]], is_whole: bool) -> list[list[Any]]:
    """Cut a text into paragraphs for the page's script: lists of strings and of [suggestion number, anchor]."""
    paragraphs: list[list[Any]] = [[]]
    done = 0
    for start, end, number in [*sorted(marks), (len(visible), len(visible), -1)]:
        first, *others = map(tidy, visible[done:start].split(BLOCK_END)) if start > done else [""]
        paragraphs[-1].append(first)
        paragraphs += [[text] for text in others]
        paragraphs[-1] += [[number, tidy(visible[start:end])]] * (number >= 0)
        done = end
    return [parts for parts in paragraphs if len(parts) > 1 or (is_whole and parts[0].strip(" …"))]


def _is_editable(collection: Collection, source: int) -> bool:
    document = collection.corpus.document(source)
    is_own_file = source < collection.size and collection.root.is_dir()
    return (
        is_own_file and bool(format_named(document.format).spell) and not why_not_editable(collection.root, document.id)
    )


def _warning(collection: Collection, read_only: int) -> str:
    if not collection.root.is_dir():
        return "This collection is one file, which cannot be edited in place, so apply will not take your answers."
    pages = f"{counted(read_only, 'page')} here cannot be edited in place"
    return f"{pages} (a read-only file or format, or a draft from outside), and will get no links." * bool(read_only)


def write_review_page(
    out: TextIO, collection: Collection, chosen: Proposals, suggestions: Iterable[Suggestion]
) -> None:
    corpus, links, marks = collection.corpus, list(suggestions), defaultdict(list)
    starts, ends = visible_spans(collection, chosen)
    for number, (source, start, end) in enumerate(
        zip(chosen.source.tolist(), starts.tolist(), ends.tolist(), strict=True)
    ):
        marks[source].append((start, end, number))
    is_whole = sum(corpus.visible.bounds[source + 1] - corpus.visible.bounds[source] for source in marks) <= WHOLE_TEXT
    targets = {name for link in links for name in (link.target, *(other.target for other in link.alternatives))}
    numbers = {name: collection.numbers[name] for name in sorted(targets)}
    titles = titles_of(collection, {number: corpus.document(number) for number in (*numbers.values(), *marks)})
    root, read_only = collection.root, {source for source in marks if not _is_editable(collection, source)}
    data = {
        "links": [as_record(link) | {"phrase": link.sentence[1]} for link in links],
        "targets": [(name, titles[n], opening_of(collection, n, 240)) for name, n in numbers.items()],
        "documents": [
            {
                "title": titles[source],
                "isEditable": source not in read_only,
                "paragraphs": _paragraphs(corpus.visible[source], spans, is_whole),
            }
            for source, spans in marks.items()
        ],
        "storageKey": f"linkdisc-{name_for(root)}",
    }
    command = f"linkdisc apply {shell_words(str(root))}" if root.is_dir() else ""
    warning = _warning(collection, len(read_only))
    out.write(render("review.html", name=root.resolve().name, data=data, command=command, warning=warning))

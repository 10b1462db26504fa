"""Suggestions as one self-contained page on which to tick the ones to apply."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TextIO

from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.excerpts import opening_of, tidy, visible_spans
from linkdisc.records import Suggestion
from linkdisc.report.suggestions import as_record
from linkdisc.report.writers import render
from linkdisc.text.prose import BLOCK_END

WHOLE_TEXT = 5_000_000
"""Characters of all sources, beyond which the page shows only the paragraphs that hold a suggestion."""


def _paragraphs(visible: str, marks: list[tuple[int, int, int]], is_whole: bool) -> list[list[Any]]:
    """Each a list of texts, and of [suggestion number, anchor] pairs."""
    paragraphs: list[list[Any]] = [[]]
    done = 0
    for start, end, number in [*sorted(marks), (len(visible), len(visible), -1)]:
        first, *others = map(tidy, visible[done:start].split(BLOCK_END)) if start > done else [""]
        paragraphs[-1].append(first)
        paragraphs += [[text] for text in others]
        paragraphs[-1] += [[number, tidy(visible[start:end])]] * (number >= 0)
        done = end
    return [parts for parts in paragraphs if len(parts) > 1 or (is_whole and parts[0].strip(" …"))]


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
    data = {
        "links": [as_record(link) for link in links],
        "targets": [(name, corpus.document(n).title, opening_of(collection, n, 240)) for name, n in numbers.items()],
        "documents": [
            {
                "id": corpus.ids[source],
                "title": corpus.document(source).title,
                "links": [number for _, _, number in spans],
                "paragraphs": _paragraphs(corpus.visible[source], spans, is_whole),
            }
            for source, spans in marks.items()
        ],
    }
    out.write(render("review.html", name=collection.root.resolve().name, data=data))

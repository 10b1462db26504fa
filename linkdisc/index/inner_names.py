"""Names that a document gives itself in its body: headings, marked terms and key words."""

import numpy as np

from linkdisc.collection.collection import Batch, Collection
from linkdisc.index.text import TextIndex
from linkdisc.index.titles import Kind, NameList, is_filler
from linkdisc.index.topics import Topics
from linkdisc.runtime.arrays import Array, changes, places_in_runs
from linkdisc.text.characters import Gap
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import Spans
from linkdisc.text.prose import Style

_LONGEST = 6
_LONGEST_SPACELESS = 16
_MOST_HEADINGS = 60
_MOST_TERMS = 40
_KEYWORDS = 2


def _runs(batch: Batch, style: int, most: int) -> Spans:
    """Each document's first `most` short runs of tokens that have this style."""
    tokens, shape = batch.words.tokens, batch.words.shape
    marked = tokens.style & style > 0
    begins = changes(marked) | (tokens.before & Gap.BARRIER > 0)
    if style != Style.HEADING:
        begins |= changes(tokens.scope) | ((tokens.style & (Style.CODE | Style.NO_START)) == Style.CODE)
    edges = np.append(np.flatnonzero(begins), len(tokens))
    runs = Spans(edges[:-1], edges[1:])[marked[edges[:-1]]]
    longest = np.where(shape[runs.first] & Shape.SPACELESS, _LONGEST_SPACELESS, _LONGEST)
    runs = runs[(runs.last - runs.first <= longest) & ~is_filler(shape[runs.last - 1])]
    return runs[places_in_runs(batch.owner[runs.first]) < most]


def _keywords(batch: Batch, text: TextIndex, topics: Topics) -> Spans:
    columns, weights = topics.profiles.columns[batch.documents], topics.profiles.weights[batch.documents]
    first = []
    for place in range(_KEYWORDS if len(text.terms) else 0):
        is_key = (batch.words.stem == text.terms[columns[:, place]][batch.owner]) & (weights[:, place] > 0)[batch.owner]
        found = np.flatnonzero(is_key & (batch.words.shape & (Shape.SPACELESS | Shape.NUMBER) == 0))
        first.append(found[changes(batch.owner[found])])
    start = np.concatenate([np.zeros(0, np.int64), *first])
    return Spans(start, start + 1)


def inner_names(
    documents: Array, collection: Collection, is_target: Array, text: TextIndex, topics: Topics
) -> NameList:
    batch = collection.batch(documents[is_target[documents]])
    found = (
        (_runs(batch, Style.HEADING, _MOST_HEADINGS), Kind.HEADING),
        (_runs(batch, Style.EMPHASIS | Style.STRONG | Style.CODE, _MOST_TERMS), Kind.TERM),
        (_keywords(batch, text, topics), Kind.KEYWORD),
    )
    spans = Spans.join([spans for spans, _ in found])
    kind = np.concatenate([np.full(len(spans), kind) for spans, kind in found])
    return NameList.of(batch.words, spans, batch.documents[batch.owner[spans.first]], kind, 0)

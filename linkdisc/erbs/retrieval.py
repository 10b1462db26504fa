"""Target selection and ranking. A method scores targets for each anchor; `retrieve` keeps the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from linkdisc.collection.collection import Batch
from linkdisc.erbs.catalogue import Catalogue, Evidence
from linkdisc.erbs.ranking import batches, phrase_keys
from linkdisc.erbs.selection import Anchors
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import Array, Table, best_first, changes, owners, pair_key, places_in_runs
from linkdisc.runtime.sparse import DenseRows, best_in_rows, count_pairs, entries, from_rows, rows_of
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import Spans, opens_sentence
from linkdisc.text.prose import Style

LONGEST_SENTENCE = 60
_NAMES_WEIGHED = 40
_CONTEXT_SHARE = 0.1


@dataclass(frozen=True)
class Targets(Table):
    """By anchor, and then by falling score."""

    anchor: Array
    target: Array
    score: Array


def _sentences(batch: Batch, token: Array) -> Spans:
    starts = np.append(np.flatnonzero(opens_sentence(batch.words.tokens.before)), len(batch.words))
    following = np.searchsorted(starts, token, "right")
    first = np.maximum(starts[following - 1], token - LONGEST_SENTENCE)
    return Spans(first, np.minimum(starts[following], token + LONGEST_SENTENCE))


def _opening_tokens(batch: Batch, owner: Array) -> Array:
    """The first token of each document that is in no heading."""
    prose = np.append(np.flatnonzero(batch.words.tokens.style & Style.HEADING == 0), len(batch.words))
    first = prose[np.searchsorted(prose, batch.bounds[owner])]
    return np.where(first < batch.bounds[owner + 1], first, batch.bounds[owner])


def _term_counts(batch: Batch, term: Array, spans: Spans, terms: int) -> csr_array:
    """Each span's terms, without stop words unless it has no others."""
    token, row = spans.tokens(), owners(spans.last - spans.first)
    is_word = batch.words.shape[token] & Shape.STOP == 0
    kept = is_word | (np.bincount(row, is_word, len(spans))[row] == 0)
    return count_pairs(row[kept], term[token[kept]], (len(spans), terms))


def queries_of(anchors: Anchors, catalogue: Catalogue, expand: str) -> csr_array:
    parts, terms = [], len(catalogue.text.terms)
    for batch, spans in batches(anchors, catalogue.collection):
        term = catalogue.text.terms_of(batch)
        query = _term_counts(batch, term, spans, terms)
        if expand != "none":
            token = spans.first if expand == "sentence" else _opening_tokens(batch, batch.owner[spans.first])
            query += _term_counts(batch, term, _sentences(batch, token), terms)
        parts.append(query)
    return vstack(parts, format="csr")


def bm25(anchors: Anchors, evidence: Evidence, methods: Methods, top: int) -> csr_array:
    """Full-text search with the anchor as the query."""
    queries, copies = queries_of(anchors, evidence.catalogue, methods.expand), np.arange(len(anchors))
    if methods.expand == "none":
        _, firsts, copies = np.unique(phrase_keys(anchors, evidence), return_index=True, return_inverse=True)
        queries = queries[firsts]
    return vstack([best_in_rows(block, top) for block in evidence.catalogue.bm25.scores(queries)], format="csr")[copies]


def okapi(anchors: Anchors, evidence: Evidence, methods: Methods, top: int) -> csr_array:
    """The same search by rank-bm25, whose inverse document frequency is Okapi's."""
    queries, holders = queries_of(anchors, evidence.catalogue, methods.expand), evidence.catalogue.bm25.weights
    rows = []
    for row in range(len(anchors)):
        query = queries[[row]]
        scores = evidence.catalogue.okapi.get_scores(query.indices.repeat(query.data.astype(int)).tolist())
        found = np.unique(holders[query.indices].indices)
        rows.append(best_in_rows(from_rows(np.zeros_like(found), found, scores[found], (1, len(scores))), top))
    return vstack(rows, format="csr")


def _by_title(batch: Batch, spans: Spans, catalogue: Catalogue, top: int) -> csr_array:
    index, text = catalogue.title_index, catalogue.text
    query = index.vectors(owners(spans.last - spans.first), batch.words.stem[spans.tokens()], len(spans))
    overlap = best_in_rows(query @ index.weights, max(_NAMES_WEIGHED, top))
    row, target = rows_of(overlap), index.target[overlap.indices]
    match = overlap.data * np.where(index.is_bare[overlap.indices], 0.995, 1)
    order = np.lexsort((-match, pair_key(row, target)))
    best = order[changes(row[order], target[order])]
    # Context can lift a page by its share at the most, so those further behind the leaders need none.
    ahead = best_in_rows(from_rows(row[best], target[best], match[best], (len(spans), text.size)), top)
    least = np.full(len(spans), np.inf)
    np.minimum.at(least, rows_of(ahead), ahead.data)
    best = best[match[best] >= least[row[best]] - _CONTEXT_SHARE / (1 - _CONTEXT_SHARE)]
    row, target, match = row[best], target[best], match[best]

    term, profiles = text.terms_of(batch), catalogue.profiles
    document = text.weigh(count_pairs(batch.owner, term, (len(batch.documents), len(text.terms))))
    sentence = text.weigh(_term_counts(batch, term, _sentences(batch, spans.first), len(text.terms)))
    columns = profiles.columns[target]
    nearby = entries(sentence, row.repeat(columns.shape[1]), columns.ravel()).reshape(columns.shape)
    context = (
        profiles.dot(target, DenseRows.of(document), batch.owner[spans.first][row])
        + (nearby * profiles.weights[target]).sum(1)
    ) / 2
    return from_rows(row, target, (1 - _CONTEXT_SHARE) * match + _CONTEXT_SHARE * context, (len(spans), text.size))


def titles(anchors: Anchors, evidence: Evidence, _: Methods, top: int) -> csr_array:
    """The cosine of the anchor and a title, with homonyms settled by likeness to the sentence and the source."""
    catalogue = evidence.catalogue
    parts = [_by_title(batch, spans, catalogue, top) for batch, spans in batches(anchors, catalogue.collection)]
    return vstack(parts, format="csr")


def links(anchors: Anchors, evidence: Evidence, _: Methods, __: int) -> csr_array:
    return evidence.anchors.target_strength(phrase_keys(anchors, evidence))


RETRIEVALS: dict[str, Callable[[Anchors, Evidence, Methods, int], csr_array]] = {
    "bm25": bm25,
    "okapi": okapi,
    "titles": titles,
    "links": links,
}


def retrieve(anchors: Anchors, evidence: Evidence, methods: Methods, top: int) -> Targets:
    """Each anchor's best targets. Its own document is never one, nor is a page that is no target."""
    if not len(anchors):
        return Targets(anchors.first, anchors.first, anchors.score)
    is_target = evidence.catalogue.collection.is_target
    scores = RETRIEVALS[methods.targets](anchors, evidence, methods, top + 1 + min(int((~is_target).sum()), 10))
    scores.sort_indices()
    found = Targets(rows_of(scores), scores.indices.astype(np.int64), scores.data.astype(np.float64))
    found = found[(found.target != anchors.source[found.anchor]) & is_target[found.target]]
    found = found[best_first(found.anchor, found.score)]
    return found[places_in_runs(found.anchor) < top]

"""The pages that a document should link to, whether or not it has a phrase for them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linkdisc.candidates.sources import Pairs, SourceBatch
from linkdisc.collection.collection import Collection, Links
from linkdisc.features.related import related_features
from linkdisc.linker.decode import DECIMALS, rounded
from linkdisc.linker.linker import Linker
from linkdisc.linker.rules import Rules
from linkdisc.model.network import sigmoid
from linkdisc.records import RelatedPage
from linkdisc.runtime.arrays import DocIds, Floats, Ints, Mask, Table, best_first, find, pair_key, pick, places_in_runs
from linkdisc.runtime.sparse import entries
from linkdisc.text.lexicon import Shape

_TERMS_SHOWN = 2
_REASONS = {
    "named": (0.5, "this page mentions it"),
    "links_back": (0.5, "it links here"),
    "similar_documents_link": (0.45, "similar pages link to it"),
}
"""For each feature that can explain a related page: the value that it must exceed, and the words to show."""


@dataclass(frozen=True)
class PagePairs(Table):
    """Scored pairs of a source and a related page, sorted by source and then by falling score."""

    source: DocIds
    target: DocIds
    score: Floats
    reasons: Mask
    """Which of the `_REASONS` hold. Of shape (pairs, reasons)."""
    words: Ints
    """Of shape (pairs, `_TERMS_SHOWN`): the forms of the shared words with the highest weights, padded with -1."""


def _shared_words(sources: SourceBatch, pairs: Pairs) -> Ints:
    """Return `PagePairs.words` for these pairs."""
    topics, words = sources.index.stats.topics, sources.batch.words
    columns, weights = topics.columns.take(pairs.target, 0), topics.weights.take(pairs.target, 0)
    owner = pairs.owner.repeat(columns.shape[1])
    token = np.flatnonzero((sources.buckets >= 0) & (words.shape & (Shape.NUMBER | Shape.SPACELESS) == 0))
    token = token[words.letters[token] > 1]
    held, first = np.unique(pair_key(sources.batch.owner[token], sources.buckets[token]), return_index=True)
    form = pick(words.tokens.form[token[first]], find(held, pair_key(owner, columns.ravel())), -1).reshape(
        columns.shape
    )
    product = weights * entries(sources.weights, owner, columns.ravel()).reshape(columns.shape) * (form >= 0)
    best = np.argsort(-product, axis=1, kind="stable")[:, :_TERMS_SHOWN]
    return np.where(np.take_along_axis(product, best, 1) > 0, np.take_along_axis(form, best, 1), -1)


def related_in_shard(
    documents: DocIds,
    collection: Collection,
    links: Links,
    written: Links,
    linker: Linker,
    rules: Rules,
    top: int,
    to: Mask | None,
    rejected: Ints | None = None,
) -> PagePairs:
    """Return each document's `top` pages to which no `written` link leads yet.

    `to` masks the allowed targets, and `rejected` holds the `pair_key`s of the pairs to leave out.
    """
    found, chance = linker.score(documents, collection, links)
    pairs, features = related_features(found, chance)
    score = sigmoid(linker.model.related.logits(features))
    source, written = documents[pairs.owner], written[written.rows_of(documents)[0]]
    is_open = (find(written.pairs, pair_key(source, pairs.target)) < 0) & ~rules.forbids_pages(source, pairs.target)
    if rejected is not None:
        is_open &= ~np.isin(pair_key(source, pairs.target), rejected)
    rows = np.flatnonzero(is_open & (np.round(score, DECIMALS) >= rules.min_score) & (to is None or to[pairs.target]))
    rows = rows[best_first(source[rows], score[rows])]
    rows = rows[places_in_runs(source[rows]) < top]
    reasons = np.column_stack([features[name][rows] > least for name, (least, _) in _REASONS.items()])
    return PagePairs(source[rows], pairs.target[rows], score[rows], reasons, _shared_words(found.sources, pairs[rows]))


def related_records(collection: Collection, pairs: PagePairs) -> Iterator[RelatedPage]:
    """Turn scored pairs into `RelatedPage` records, each with its reasons in words."""
    scores = rounded(pairs.score).tolist()
    columns = pairs.source.tolist(), pairs.target.tolist(), scores, pairs.reasons.tolist(), pairs.words.tolist()
    for source, target, score, holds, forms in zip(*columns, strict=True):
        words = " and ".join(collection.corpus.forms[form] for form in forms if form >= 0)
        reasons = [f"both treat {words}"] * bool(words)
        reasons += [why for (_, why), is_so in zip(_REASONS.values(), holds, strict=True) if is_so]
        yield RelatedPage(
            collection.ids[source], collection.ids[target], score, ", ".join(reasons) or "similar subject"
        )

"""Anchor ranking (section II-B). A method scores candidates; ties go to the earlier one."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from linkdisc.collection.collection import Batch, Collection
from linkdisc.erbs.anchor_counts import document_frequency
from linkdisc.erbs.catalogue import Evidence
from linkdisc.erbs.cooccurrence import cooccurrence_graph, occurrences, pagerank
from linkdisc.erbs.selection import Anchors
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import Array, distinct, find, places_in_runs
from linkdisc.text.phrases import PhraseTable, Spans


def batches(anchors: Anchors, collection: Collection) -> Iterator[tuple[Batch, Spans]]:
    """The anchors' documents a shard at a time, with the anchors' spans in each batch."""
    for shard in collection.shards(distinct(anchors.source)) if len(anchors) else ():
        batch, here = (
            collection.batch(shard),
            anchors[slice(*np.searchsorted(anchors.source, [shard[0], shard[-1] + 1]))],
        )
        shift = batch.shift[np.searchsorted(shard, here.source)]
        yield batch, Spans(here.first - shift, here.last - shift)


def phrase_keys(anchors: Anchors, evidence: Evidence) -> Array:
    parts = [batch.words.keys(spans) for batch, spans in batches(anchors, evidence.catalogue.literal)]
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def position(anchors: Anchors, evidence: Evidence, _: Methods) -> Array:
    """The reciprocal of the candidate's place among the document's tokens."""
    return 1 / (1 + anchors.first - evidence.catalogue.collection.corpus.bounds[anchors.source])


def length(anchors: Anchors, _: Evidence, __: Methods) -> Array:
    """The number of tokens."""
    return anchors.last - anchors.first


def tfidf(anchors: Anchors, evidence: Evidence, _: Methods) -> Array:
    """Occurrences in the document, times log(N / documents that hold the phrase)."""
    literal, counts, keys, prefixes = evidence.catalogue.literal, [], [], []
    for batch, spans in batches(anchors, literal):
        _places, node, own, documents = occurrences(batch, spans)
        counts.append(np.maximum(np.bincount(node, minlength=len(documents))[own], 1))
        keys.append(batch.words.keys(spans))
        prefixes.append(batch.words.prefixes(spans))
    table = PhraseTable.of(np.concatenate(keys), np.concatenate(prefixes))
    holders = document_frequency(literal, table, None, evidence.catalogue.runner)[
        find(table.keys, np.concatenate(keys))
    ]
    return np.concatenate(counts) * np.log(literal.size / np.maximum(holders, 1))


def cooccurrence(anchors: Anchors, evidence: Evidence, methods: Methods) -> Array:
    """PageRank in the document's co-occurrence graph, times its number of nodes, so that 1 is average."""
    scores = []
    for batch, spans in batches(anchors, evidence.catalogue.literal):
        places, node, own, graph = occurrences(batch, spans)
        rank = pagerank(cooccurrence_graph(batch, places, node, len(graph), methods.window), graph)
        scores.append((rank * np.bincount(graph)[graph])[own])
    return np.concatenate(scores)


def anchor_probability(anchors: Anchors, evidence: Evidence, _: Methods) -> Array:
    return evidence.anchors.anchor_probability(phrase_keys(anchors, evidence))


def anchor_strength(anchors: Anchors, evidence: Evidence, _: Methods) -> Array:
    return evidence.anchors.anchor_strength(phrase_keys(anchors, evidence))


RANKINGS: dict[str, Callable[[Anchors, Evidence, Methods], Array]] = {
    "position": position,
    "length": length,
    "tfidf": tfidf,
    "cooccurrence": cooccurrence,
    "anchor-probability": anchor_probability,
    "anchor-strength": anchor_strength,
}


def scored(anchors: Anchors, evidence: Evidence, methods: Methods) -> Anchors:
    if not len(anchors):
        return anchors
    return replace(anchors, score=np.round(RANKINGS[methods.rank](anchors, evidence, methods).astype(np.float64), 6))


def ranked_rows(anchors: Anchors, collection: Collection, density: float) -> Array:
    """The rows by source and falling score, cut to `density` anchors for each token of the source, and at least one."""
    order = np.lexsort((anchors.last, anchors.first, -anchors.score, anchors.source))
    source = anchors.source[order]
    quota = np.maximum(np.floor(collection.corpus.lengths[source] * density + 0.5), 1)
    return order if density >= 1 else order[places_in_runs(source) < quota]


def rank(anchors: Anchors, evidence: Evidence, methods: Methods) -> Anchors:
    anchors = scored(anchors, evidence, methods)
    return anchors[ranked_rows(anchors, evidence.catalogue.collection, methods.density)]

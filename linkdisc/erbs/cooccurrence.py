"""PageRank over each document's graph of co-occurring candidates."""

import numpy as np
from scipy.sparse import csr_array

from linkdisc.collection.collection import Batch
from linkdisc.runtime.arrays import Array, find, owners, pair_key, pick, ranges
from linkdisc.text.phrases import PhraseTable, Spans, opens_sentence

DAMPING = 0.85
LONGEST_SENTENCE = 60
"""Tokens within which candidates of one sentence co-occur. It bounds the edges of a text with no full stops."""
_ITERATIONS = 100


def pagerank(weights: csr_array, graph: Array) -> Array:
    """Weighted PageRank of many undirected graphs at once; `graph` numbers each node's, and each sums to 1."""
    size, degree = np.bincount(graph)[graph], weights.sum(axis=1)
    rank = 1 / size
    for _ in range(_ITERATIONS):
        stranded = np.bincount(graph, rank * (degree == 0))[graph]
        rank = DAMPING * (weights @ (rank / np.maximum(degree, 1e-12)) + stranded / size) + (1 - DAMPING) / size
    return rank


def occurrences(batch: Batch, spans: Spans) -> tuple[Spans, Array, Array, Array]:
    """Every place where a document repeats one of its candidates.

    Candidates with one phrase in one document are one node. Returns the places and their nodes, then each candidate's
    node, and each node's document.
    """
    keys = batch.words.keys(spans)
    table = PhraseTable.of(keys, batch.words.prefixes(spans))
    nodes, own = np.unique(pair_key(batch.owner[spans.first], find(table.keys, keys)), return_inverse=True)
    matches = table.match(batch.words)
    node = find(nodes, pair_key(batch.owner[matches.first], matches.phrase))
    return matches[node >= 0], node[node >= 0], own, nodes >> 32


def cooccurrence_graph(batch: Batch, places: Spans, node: Array, nodes: int, window: int) -> csr_array:
    """Edge weights: how often one candidate begins within `window` tokens of another's end, or in its sentence."""
    if window:
        limit = np.minimum(places.last + window, batch.bounds[batch.owner[places.first] + 1])
    else:
        starts = np.append(np.flatnonzero(opens_sentence(batch.words.tokens.before)), len(batch.words))
        limit = np.minimum(places.last + LONGEST_SENTENCE, pick(starts, np.searchsorted(starts, places.last)))
    low = np.searchsorted(places.first, places.last)
    counts = np.searchsorted(places.first, limit) - low
    one, other = node[owners(counts)], node[ranges(low, counts)]
    one, other = one[one != other], other[one != other]
    return csr_array((np.ones(2 * len(one)), (np.append(one, other), np.append(other, one))), shape=(nodes, nodes))

"""From overlapping proposals to a set of links that can all be written."""

import numpy as np

from linkdisc.collection.collection import Proposals
from linkdisc.runtime.arrays import Array, changes, falling, owners, pair_key, ranges, stable_order, unpair


def choose(proposals: Proposals) -> Array:
    """The rows to keep, best first: one link to a target from a document, and no overlaps."""
    order = stable_order(falling(proposals.score), proposals.first - proposals.last, proposals.first, proposals.target)
    return greedy(proposals.first, proposals.last, pair_key(proposals.source, proposals.target), order)


def greedy(first: Array, last: Array, pair: Array, order: Array) -> Array:
    """The rows that a pass in this order keeps, when a row is lost to a kept one that overlaps it or has its pair.

    Each round keeps every row that comes before all it conflicts with, which is the same result without a Python loop
    over rows.
    """
    sizes = (last - first)[order]
    # A row claims each of its places, and its pair.
    token = np.unique(ranges(first[order], sizes), return_inverse=True)[1]
    claim = np.concatenate([token, np.unique(pair[order], return_inverse=True)[1] + len(token)])
    rank = np.concatenate([owners(sizes), np.arange(len(order))])
    claim, rank = unpair(np.sort(pair_key(claim, rank)))
    kept, taken = np.zeros(len(order), bool), np.zeros(len(claim), bool)
    while len(rank):
        beaten = np.zeros(len(order), bool)
        beaten[rank[~changes(claim)]] = True
        wins = ~beaten[rank]
        kept[rank[wins]] = taken[claim[wins]] = True
        settled = np.zeros(len(order), bool)
        settled[rank[taken[claim]]] = True
        claim, rank = claim[~settled[rank]], rank[~settled[rank]]
    return order[kept]

"""From overlapping proposals to a set of links that can all be written."""

import numpy as np

from linkdisc.collection.collection import Proposals
from linkdisc.runtime.arrays import Array, changes, owners, pair_key, ranges


def choose(proposals: Proposals) -> Array:
    """The rows that a greedy pass by falling score keeps: one link to a target from a document, and no overlaps.

    Each round keeps every proposal that is better than all it conflicts with, which is the greedy result without a
    Python loop over proposals.
    """
    sizes = proposals.last - proposals.first
    order = np.lexsort((proposals.target, proposals.first, -sizes, -proposals.score))
    sizes = sizes[order]
    # A proposal claims each of its tokens, and its pair of documents.
    token = np.unique(ranges(proposals.first[order], sizes), return_inverse=True)[1]
    pair = np.unique(pair_key(proposals.source, proposals.target)[order], return_inverse=True)[1]
    claim = np.concatenate([token, pair + len(token)])
    rank = np.concatenate([owners(sizes), np.arange(len(order))])
    by_claim = np.argsort(pair_key(claim, rank))
    claim, rank = claim[by_claim], rank[by_claim]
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

"""Which documents could link to a page, so that only those need be scored."""

import numpy as np

from linkdisc.candidates.knowledge_base import KnowledgeBase
from linkdisc.candidates.sources import SourceBatch
from linkdisc.index.index import Index
from linkdisc.index.link_counts import LinkTally
from linkdisc.index.stats import Contribution
from linkdisc.index.usage import search
from linkdisc.runtime.arrays import DocIds, distinct, unpair
from linkdisc.text.phrases import Phrases

_SMALLEST = 300_000
"""The number of tokens below which every document is scored."""
_MOST_LINKERS = 2000
_NEIGHBOURS = 10


def possible_sources(index: Index, target: int) -> DocIds:
    """Return the documents that could link to the target.

    They mention one of its names or anchors, are similar to it, are linked from it, or lie beside it. So there are
    some even for a page that shares no word with any other.
    """
    collection = index.collection
    if len(collection.corpus.tokens) < _SMALLEST:
        return np.arange(index.size)
    batch, inward = collection.batch(np.array([target])), index.links[index.links.target == target]
    linkers = collection.batch(distinct(inward.source)[:_MOST_LINKERS])
    anchors = LinkTally.of(linkers, inward, collection.corpus.keys, index.stats.pages.folder).phrases
    phrases = Phrases.join([Contribution.of(batch, collection).phrases, anchors])
    knowledge = KnowledgeBase.of(index, distinct(phrases.key))
    senses = knowledge.senses[knowledge.senses.is_scored & (knowledge.senses.target == target)]
    mentioning = search(phrases[np.isin(phrases.key, knowledge.keys[senses.phrase])], collection, index.stats.terms)[1]
    # A page is among those most like its neighbours' neighbours more often than they are among its own.
    similar = SourceBatch(index, batch, batch.local(index.links)).similar.indices
    near = collection.batch(distinct(similar))
    further = SourceBatch(index, near, near.local(index.links)).similar.indices if len(similar) else similar
    linked = unpair(index.graph.pairs[index.graph.bounds[target] : index.graph.bounds[target + 1]])[1]
    beside = np.arange(max(target - _NEIGHBOURS, 0), min(target + _NEIGHBOURS + 1, index.size))
    return distinct(np.concatenate([mentioning, similar, further, linked, beside]))

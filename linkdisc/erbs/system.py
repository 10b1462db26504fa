"""A selection, a ranking and a retrieval method put together, to propose links as the learned ranker does."""

from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Collection, Links, Proposals
from linkdisc.erbs.catalogue import Evidence
from linkdisc.erbs.ranking import rank
from linkdisc.erbs.retrieval import Targets, retrieve
from linkdisc.erbs.selection import Anchors, select
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import Array, changes


def as_proposals(anchors: Anchors, found: Targets) -> Proposals:
    """Each anchor with its best target, at the anchor's score."""
    found = found[changes(found.anchor)]
    anchors = anchors[found.anchor]
    return Proposals(
        anchors.first, anchors.last, anchors.source, found.target, anchors.score, np.zeros(len(found), np.int64)
    )


@dataclass(frozen=True)
class System:
    evidence: Evidence
    methods: Methods

    def propose(self, documents: Array, collection: Collection, links: Links) -> Proposals:
        anchors = rank(select(self.methods.select, documents, self.evidence), self.evidence, self.methods)
        return as_proposals(anchors, retrieve(anchors, self.evidence, self.methods, 1))

"""One system on one fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkdisc.anchors.ranking import scored
from linkdisc.anchors.selection import Anchors, select
from linkdisc.collection.collection import Links, Proposals
from linkdisc.evaluation.splits import Fold
from linkdisc.evaluation.stages import MOST_TARGETS, AnchorTally, judge_anchors, judge_targets
from linkdisc.evaluation.whole_links import Guesses
from linkdisc.index.catalogue import Evidence
from linkdisc.linker.choosing import choose
from linkdisc.linker.linker import Linker, proposals_of
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import Array, best_first, find, pair_key, pick
from linkdisc.runtime.shards import Runner
from linkdisc.systems import as_proposals
from linkdisc.targets.retrieval import Targets, retrieve


@dataclass(frozen=True)
class Trial:
    anchors: AnchorTally
    target_counts: Array
    guesses: Guesses

    @classmethod
    def pool(cls, trials: Sequence["Trial"]) -> "Trial":
        return cls(
            AnchorTally.pool([trial.anchors for trial in trials]),
            np.sum([trial.target_counts for trial in trials], axis=0),
            Guesses.join([trial.guesses for trial in trials]),
        )

    @property
    def accuracy(self) -> list[float]:
        return (self.target_counts[:-1] / max(self.target_counts[-1], 1)).tolist()


def _not_yet_linked(proposals: Proposals, links: Links) -> Proposals:
    return proposals[find(links.pairs, pair_key(proposals.source, proposals.target)) < 0]


def try_methods(methods: Methods, evidence: Evidence, fold: Fold) -> Trial:
    """Whole links are judged with no cut by density, which would only shorten the list."""
    collection = evidence.catalogue.collection
    anchors = scored(select(methods.select, fold.held_out, evidence), evidence, methods)
    judged = judge_anchors(anchors, evidence, fold)
    targets = judge_targets(retrieve(judged.correct, evidence, methods, MOST_TARGETS), judged.targets)
    proposals = _not_yet_linked(as_proposals(anchors, retrieve(anchors, evidence, methods, 1)), evidence.links)
    return Trial(judged.tally, targets, Guesses.of(collection, proposals))


def _targets_among(proposals: Proposals, anchors: Anchors) -> Targets:
    spans = pair_key(anchors.first, anchors.last - anchors.first)
    order = np.argsort(spans)
    anchor = pick(order, find(spans[order], pair_key(proposals.first, proposals.last - proposals.first)), -1)
    found = Targets(anchor, proposals.target, proposals.score)[anchor >= 0]
    return found[best_first(found.anchor, found.score)]


def try_linker(linker: Linker, evidence: Evidence, fold: Fold, runner: Runner, every: bool = True) -> Trial:
    """An anchor has the score of its best target. Unless `every`, beaten proposals are not kept as guesses."""
    collection = evidence.catalogue.collection
    parts = runner.map(proposals_of, collection.shards(fold.held_out), linker, collection, evidence.links)
    proposals = Proposals.join(list(parts))
    proposals = replace(proposals, score=np.round(proposals.score.astype(np.float64), 6))
    judged = judge_anchors(Anchors(proposals.first, proposals.last, proposals.source, proposals.score), evidence, fold)
    targets = judge_targets(_targets_among(proposals, judged.correct), judged.targets)
    proposals = _not_yet_linked(proposals, evidence.links)
    return Trial(judged.tally, targets, Guesses.of(collection, proposals if every else proposals[choose(proposals)]))

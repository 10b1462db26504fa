"""One system on one fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkdisc.collection.collection import Proposals
from linkdisc.erbs.catalogue import Evidence
from linkdisc.erbs.ranking import scored
from linkdisc.erbs.retrieval import Targets, retrieve
from linkdisc.erbs.selection import Anchors, select
from linkdisc.erbs.system import as_proposals
from linkdisc.evaluation.splits import Fold
from linkdisc.evaluation.stages import MOST_TARGETS, AnchorTally, judge_anchors, judge_targets
from linkdisc.evaluation.whole_links import Guesses
from linkdisc.linker.decode import Fate, decode
from linkdisc.linker.linker import Linker
from linkdisc.linker.rules import Rules
from linkdisc.methods import Methods
from linkdisc.runtime.arrays import Array, best_first, distinct, find, pair_key, pick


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


def guesses_of(proposals: Proposals, evidence: Evidence, rules: Rules, every: bool = True) -> Guesses:
    """What the decoder lets through among the links in force. Unless `every`, not what it finds beaten."""
    collection = evidence.catalogue.collection
    proposals, fate = decode(proposals, distinct(proposals.source), collection, evidence.links, rules)
    return Guesses.of(collection, proposals[(fate == Fate.SUGGESTED) | ((fate == Fate.BEATEN) & every)])


def try_methods(methods: Methods, evidence: Evidence, fold: Fold, rules: Rules) -> Trial:
    """Whole links are judged with no cut by density, which would only shorten the list."""
    anchors = scored(select(methods.select, fold.held_out, evidence), evidence, methods)
    judged = judge_anchors(anchors, evidence, fold)
    targets = judge_targets(retrieve(judged.correct, evidence, methods, MOST_TARGETS), judged.targets)
    proposals = as_proposals(anchors, retrieve(anchors, evidence, methods, 1))
    return Trial(judged.tally, targets, guesses_of(proposals, evidence, rules))


def _targets_among(proposals: Proposals, anchors: Anchors) -> Targets:
    spans = pair_key(anchors.first, anchors.last - anchors.first)
    order = np.argsort(spans)
    anchor = pick(order, find(spans[order], pair_key(proposals.first, proposals.last - proposals.first)), -1)
    found = Targets(anchor, proposals.target, proposals.score)[anchor >= 0]
    return found[best_first(found.anchor, found.score)]


def try_linker(linker: Linker, evidence: Evidence, fold: Fold, rules: Rules, every: bool = True) -> Trial:
    """An anchor has the score of its best target."""
    proposals = linker.propose_all(fold.held_out, evidence.links, evidence.catalogue.runner)
    proposals = replace(proposals, score=np.round(proposals.score.astype(np.float64), 6))
    judged = judge_anchors(Anchors(proposals.first, proposals.last, proposals.source, proposals.score), evidence, fold)
    targets = judge_targets(_targets_among(proposals, judged.correct), judged.targets)
    return Trial(judged.tally, targets, guesses_of(proposals, evidence, rules, every))

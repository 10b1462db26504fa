"""What the experiments share: a collection's folds, and the systems that are run on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.evaluation.splits import Fold
from linkdisc.evaluation.trials import Trial, try_linker, try_methods
from linkdisc.index.anchor_counts import AnchorCounts
from linkdisc.index.catalogue import Catalogue, Evidence
from linkdisc.index.titles import Kind, title_names
from linkdisc.linker.background import Background
from linkdisc.linker.linker import Linker
from linkdisc.linker.model import Model
from linkdisc.methods import LEARNED, SYSTEMS
from linkdisc.runtime.arrays import Array, find, pick
from linkdisc.runtime.shards import Runner

ALL_SYSTEMS = (LEARNED, *SYSTEMS)


def borrow_anchors(other: Collection, collection: Collection, runner: Runner) -> AnchorCounts:
    """Another collection's link knowledge. Its targets become the pages here that have the same title."""
    counts = Evidence(Catalogue(other, runner), other.links).anchors
    theirs, ours = (title_names(side, parts=False).names for side in (other, collection))
    theirs, ours = theirs[theirs.kind == Kind.TITLE], ours[ours.kind & (Kind.TITLE | Kind.ALIAS) > 0]
    ours = ours[np.lexsort((ours.kind, ours.folded))]
    target = np.full(len(other.corpus), -1)
    target[theirs.target] = pick(ours.target, find(ours.folded, theirs.folded), -1)
    return counts.redirected(target, collection.size)


@dataclass(frozen=True)
class Bench:
    collection: Collection
    folds: list[Fold]
    model: Model
    runner: Runner
    borrowed: AnchorCounts | None = None

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.collection, self.runner)

    @cached_property
    def background(self) -> Background:
        return Background.of(self.collection, self.runner)

    @cached_property
    def held_out(self) -> Array:
        return np.sort(np.concatenate([fold.held_out for fold in self.folds]))

    @cached_property
    def hidden(self) -> dict[int, set[str]]:
        return {pair: anchors for fold in self.folds for pair, anchors in fold.hidden.items()}

    def evidence(self, fold: Fold, links: Links) -> Evidence:
        # A held-out page whose remaining links are counted must also count among the pages that hold a phrase.
        return Evidence(self.catalogue, links, np.union1d(fold.training, links.source), self.borrowed)

    def trial(self, system: str, fold: Fold, evidence: Evidence, every: bool = True) -> Trial:
        if system != LEARNED:
            return try_methods(SYSTEMS[system], evidence, fold)
        known = evidence.links[:0] if self.borrowed else evidence.links
        linker = Linker.fit(self.collection, self.background, known, self.model, self.runner)
        return try_linker(linker, evidence, fold, self.runner, every)

"""What the experiments share: a collection's folds, and the systems that are run on them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.collection.untitled import without_titles
from linkdisc.erbs.anchor_counts import AnchorCounts
from linkdisc.erbs.catalogue import Catalogue, Evidence
from linkdisc.evaluation.splits import Fold
from linkdisc.evaluation.trials import Trial, try_linker, try_methods
from linkdisc.index.stats import CorpusStats
from linkdisc.index.titles import Kind, title_names
from linkdisc.linker.linker import Linker
from linkdisc.linker.rules import Rules
from linkdisc.methods import LEARNED, SYSTEMS
from linkdisc.model.model import Model
from linkdisc.runtime.arrays import Array, find, pick
from linkdisc.runtime.shards import Runner

ALL_SYSTEMS = (LEARNED, *SYSTEMS)


def borrow_anchors(other: Collection, collection: Collection, runner: Runner) -> AnchorCounts:
    """Another collection's link knowledge. Its targets become the pages here that have the same title."""
    counts = Evidence(Catalogue(other, runner), other.links).anchors
    (their_words, theirs), (our_words, ours) = title_names(other), title_names(collection)
    theirs, ours = theirs[theirs.kind == Kind.TITLE], ours[ours.kind & (Kind.TITLE | Kind.ALIAS) > 0]
    keys = our_words.keys(ours, our_words.folded)
    order, target = np.lexsort((ours.kind, keys)), np.full(len(other.corpus), -1)
    target[theirs.target] = pick(
        ours.target[order], find(keys[order], their_words.keys(theirs, their_words.folded)), -1
    )
    return counts.redirected(target, collection.size)


@dataclass(frozen=True)
class Bench:
    collection: Collection
    folds: list[Fold]
    model: Model
    runner: Runner
    borrowed: AnchorCounts | None = None
    original: Collection | None = None
    """The collection before its titles were taken away. Its settings name pages by them."""

    def with_titles(self, share: float, seed: int) -> "Bench":
        """The same folds, where only this share of the pages keep their titles."""
        return replace(self, collection=without_titles(self.collection, 1 - share, seed), original=self.collection)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.collection, self.runner)

    @cached_property
    def stats(self) -> CorpusStats:
        return CorpusStats.build(self.collection, self.runner)

    @cached_property
    def rules(self) -> Rules:
        """The settings and the pages' opt-outs apply. Decisions do not: the accepted ones are among the answers."""
        return Rules.of(self.original or self.collection, [], -np.inf, learn=False)

    @cached_property
    def held_out(self) -> Array:
        return np.sort(np.concatenate([fold.held_out for fold in self.folds]))

    @cached_property
    def hidden(self) -> dict[int, set[str]]:
        return {pair: anchors for fold in self.folds for pair, anchors in fold.hidden.items()}

    def evidence(self, fold: Fold, links: Links) -> Evidence:
        # A held-out page whose remaining links are counted must also count among the pages that hold a phrase.
        return Evidence(self.catalogue, links, np.union1d(fold.training, links.source), self.borrowed)

    def linker(self, evidence: Evidence) -> Linker:
        known = evidence.links[:0] if self.borrowed else evidence.links
        return Linker.fit(self.collection, known, self.model, self.runner, self.stats)

    def trial(self, system: str, fold: Fold, evidence: Evidence, every: bool = True) -> Trial:
        if system != LEARNED:
            return try_methods(SYSTEMS[system], evidence, fold, self.rules)
        return try_linker(self.linker(evidence), evidence, fold, self.rules, every)

"""Which documents are held out, and which of their links are hidden."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.errors import LinkdiscError
from linkdisc.evaluation.gold import Gold
from linkdisc.runtime.arrays import Array, pair_key

FOLDS = 5
LARGE = 3000
"""Documents from which one tenth, held out once, is enough."""
FEWEST_LINKS = 10


@dataclass(frozen=True)
class Split:
    every: int | None = None
    """Hold out every so-manyth document, as the paper does."""
    seed: int = 0
    hide: float = 1
    """The share of a held-out document's links that it loses."""


@dataclass(frozen=True)
class Fold:
    held_out: Array
    training: Array
    links: Links
    """The links that are left."""
    hidden: dict[int, set[str]]

    @cached_property
    def anchors(self) -> dict[tuple[int, str], set[int]]:
        """The targets of each hidden (source, plain anchor)."""
        targets = defaultdict(set)
        for pair, anchors in self.hidden.items():
            for anchor in anchors:
                targets[pair >> 32, anchor].add(pair & 0xFFFFFFFF)
        return dict(targets)


def _draw(seed: int, *names: str) -> float:
    """A number in [0, 1) that depends on names, not on order, so that adding a document moves no other."""
    return int.from_bytes(blake2b("\0".join([str(seed), *names]).encode(), digest_size=6).digest()) / 2**48


def _parts(collection: Collection, split: Split) -> list[Array]:
    if split.every:
        return [np.arange(split.every - 1, collection.size, split.every)]
    draws = np.array([_draw(split.seed, name) for name in collection.ids])
    if collection.size >= LARGE:
        return [np.flatnonzero(draws < 0.1)]
    return [np.flatnonzero((draws * FOLDS).astype(int) == fold) for fold in range(FOLDS)]


def fold_of(collection: Collection, gold: Gold, held_out: Array, split: Split) -> Fold:
    is_held, ids = np.isin(np.arange(collection.size), held_out), collection.ids
    pairs = gold.links.pairs[is_held[gold.links.pairs >> 32]].tolist()
    if split.hide < 1:
        pairs = [pair for pair in pairs if _draw(split.seed, ids[pair >> 32], ids[pair & 0xFFFFFFFF]) < split.hide]
    left = gold.links[~np.isin(pair_key(gold.links.source, gold.links.target), pairs)]
    return Fold(held_out, np.flatnonzero(~is_held), left, {p: gold.anchors[p] for p in pairs if p in gold.anchors})


def check_enough(folds: list[Fold]) -> None:
    if (count := sum(len(fold.hidden) for fold in folds)) < FEWEST_LINKS:
        raise LinkdiscError(f"too few links to judge by: {count} could be held out, and {FEWEST_LINKS} are needed")


def folds_of(collection: Collection, gold: Gold, split: Split) -> list[Fold]:
    folds = [fold_of(collection, gold, part, split) for part in _parts(collection, split) if len(part)]
    check_enough(folds)
    return folds

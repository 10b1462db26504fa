"""What pretraining learns from: each collection as it is, and as it would be with fewer links, titles or pages.

Features come from the poorer form and labels from all the links, so that with few links or none the model still
answers "would a careful author link this?".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkdisc.candidates.generators import CandidateBatch, find_candidates
from linkdisc.candidates.sources import Pairs, SourceBatch
from linkdisc.collection.collection import Collection, Links
from linkdisc.collection.untitled import without_titles
from linkdisc.index.index import Index
from linkdisc.index.stats import CorpusStats
from linkdisc.model.labels import labels_of
from linkdisc.model.sampling import sample_sources
from linkdisc.runtime.arrays import DocIds, Floats, distinct, find, pair_key
from linkdisc.runtime.shards import Runner


class Regime(NamedTuple):
    """Which links are known when features are computed."""

    keep: float
    """The share of the links that are kept."""
    by_page: bool = False
    """Whether that share is of the pages, each with all its links."""
    standing: bool = False
    """Whether a page keeps its own share: the everyday case of a page that has some links and lacks others."""
    new_share: float = 0
    """As in `SourceBatch`. With `standing`, only the links to such pages are missing, and asked for."""
    emphasis: float = 1
    """A factor on the weights of its examples."""


FULL, BARE = Regime(1, new_share=0.1, emphasis=2), Regime(0, emphasis=2)
REGIMES = (
    FULL,
    Regime(0.5, standing=True),
    Regime(1, standing=True, new_share=0.4, emphasis=0.5),
    Regime(0.1),
    Regime(0.1, by_page=True, emphasis=0.4),
    Regime(0.02),
    BARE,
)
UNTITLED = {1.0: (Regime(0, emphasis=1.4), Regime(1, emphasis=0.3)), 0.5: (Regime(0.05, emphasis=0.3),)}
"""By the share of pages that lose their titles."""
TOKENS = 100_000
PARTS = (10, 10, 10, 25, 25, 60, 200, 1000)
"""Sizes of the small collections that are cut from each large one, so that the model has met a vault of ten notes."""
PART_EMPHASIS = 0.45


@dataclass(frozen=True)
class Lesson:
    """Some documents' candidates under one set of links, with the answers."""

    candidates: CandidateBatch
    label: Floats
    weight: Floats
    links: Links
    """All the links that the authors made."""
    related_weight: float
    """The weight of each of its examples of related pages."""

    @property
    def found(self) -> CandidateBatch:
        """Return a copy of the candidates for one use, so that what the features cache on it is freed with it."""
        return _uncached(self.candidates)


def _uncached(found: CandidateBatch) -> CandidateBatch:
    batch = found.sources.batch
    return replace(found, sources=replace(found.sources, batch=replace(batch, words=replace(batch.words))))


def _sources(index: Index, documents: DocIds, regime: Regime) -> SourceBatch:
    batch = index.collection.batch(documents)
    sources = SourceBatch(
        index, batch, batch.local(index.links if regime.standing else index.links[:0]), regime.new_share
    )
    return replace(sources, links=sources.links[~sources.sees_as_new(Pairs(sources.links.owner, sources.links.target))])


def _lessons(
    collection: Collection, regimes: Sequence[Regime], emphasis: float, runner: Runner, seed: int
) -> Iterator[Lesson]:
    stats, links = CorpusStats.build(collection, runner), collection.links
    for number, regime in enumerate(regimes, seed):
        index, parts = Index.build(collection, links.thinned(regime.keep, number, regime.by_page), runner, stats), []
        for shard in collection.shards(sample_sources(collection, links, TOKENS, number + 10)[0]):
            sources = _sources(index, shard, regime)
            found, standing = find_candidates(sources), distinct(pair_key(sources.links.owner, sources.links.target))
            is_open = find(standing, pair_key(found.candidates.owner, found.candidates.target)) < 0
            label, boost = labels_of(found, links) * is_open, 1.0
            if regime.standing and regime.new_share:
                is_open &= sources.sees_as_new(found.candidates)
            elif regime.standing:
                boost = 1 / (1 - regime.keep)
            parts.append((_uncached(found), label, is_open * np.where(label, boost, 1)))
        # A collection's weight grows with its links, but slowly, so that no one kind of writing prevails.
        scale = emphasis * float(sum(weight @ label for _, label, weight in parts) + 100) ** -0.7 * regime.emphasis
        for found, label, weight in parts:
            yield Lesson(found, label, scale * weight, links, scale * (not regime.standing))


def neighbourhood(collection: Collection, size: int, rng: np.random.Generator) -> DocIds:
    """Return the documents met on a random walk along links. They resemble a small collection on one subject."""
    links = collection.links
    met: dict[int, None] = {}
    for _ in range(20 * size):
        here = list(met)[rng.integers(len(met))] if met and rng.random() > 0.1 else rng.choice(links.source)
        targets = links.target[np.searchsorted(links.source, here) : np.searchsorted(links.source, here, "right")]
        met |= dict.fromkeys([int(here), *rng.choice(targets, min(1, len(targets))).tolist()])
        if len(met) >= size:
            break
    return np.array(sorted(met))


def lessons_from(collection: Collection, runner: Runner, seed: int = 0, emphasis: float = 1) -> list[Lesson]:
    """Return a collection's lessons. With an `emphasis` of 2, they weigh as much as if it had been given twice."""
    lessons, rng = list(_lessons(collection, REGIMES, emphasis, runner, seed)), np.random.default_rng(seed)
    for share, regimes in UNTITLED.items():
        lessons += _lessons(without_titles(collection, share, seed), regimes, emphasis, runner, seed)
    for size in PARTS:
        if 3 * size <= collection.size:
            part = collection.subset(neighbourhood(collection, size, rng))
            lessons += _lessons(part, (FULL, BARE), emphasis * PART_EMPHASIS, runner, seed)
    return lessons

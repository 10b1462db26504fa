"""Pretraining: one model for every density of links.

Features come from a thinned set of links and labels from all of them, so that with few links or none the model still
answers "would a careful author link this?".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.errors import LinkdiscError
from linkdisc.index.links import thin
from linkdisc.linker.background import Background
from linkdisc.linker.candidates import Sources, find_candidates
from linkdisc.linker.features import Described
from linkdisc.linker.knowledge import gather_knowledge
from linkdisc.linker.labels import anchored_sources, labels_of, sample_documents
from linkdisc.linker.model import Model, likely_features
from linkdisc.linker.network import Examples, Network, Schedule, fit
from linkdisc.runtime.arrays import Array, find, pair_key
from linkdisc.runtime.progress import progress
from linkdisc.runtime.shards import Runner

FEWEST_LINKS = 50


class Regime(NamedTuple):
    """Which links are known when features are computed."""

    keep: float
    by_page: bool = False
    standing: bool = False
    """Whether a page keeps its own share: the everyday case of a page that has some links and lacks others."""
    say: float = 1


FULL, BARE = Regime(1), Regime(0, say=2)
REGIMES = (FULL, Regime(0.5, standing=True), Regime(0.1), Regime(0.1, by_page=True, say=0.5), Regime(0.02), BARE)
TOKENS = 120_000
PARTS = (10, 10, 10, 25, 25, 60, 200, 1000)
"""Sizes of the small collections that are cut from each large one, so that the model has met a vault of ten notes."""
PART_SAY = 0.45
FIRST_HIDDEN = (32, 16)
SECOND_HIDDEN = (64, 32)
FIRST = Schedule(1200, 512, 4e-3, 1.5, 0.3)
SECOND = Schedule(2000, 1024, 3e-3, 1.3, 0.3)


@dataclass(frozen=True)
class Lesson:
    """Some documents' candidates under one set of links, with the answers."""

    described: Described
    label: Array
    weight: Array


def _lessons(
    collection: Collection, regimes: Sequence[Regime], say: float, runner: Runner, seed: int
) -> Iterator[Lesson]:
    background, links = Background.of(collection, runner), collection.links
    for number, regime in enumerate(regimes, seed):
        known = thin(links, regime.keep, number, regime.by_page)
        standing = known if regime.standing else links[:0]
        knowledge = gather_knowledge(collection, background, known, runner)
        documents = sample_documents(anchored_sources(links), collection.corpus.lengths, TOKENS, number)
        found = []
        for shard in collection.shards(documents):
            batch = collection.batch(shard)
            scene = find_candidates(Sources(knowledge, batch, batch.local(standing)))
            is_open = find(standing.pairs, pair_key(shard[scene.candidates.owner], scene.candidates.target)) < 0
            label = labels_of(scene, links) & is_open
            found.append((scene, label, is_open * np.where(label, 1 / (1 - regime.keep * regime.standing), 1)))
        # A collection's say grows with its links, but slowly, so that no one kind of writing prevails.
        scale = say * (sum(weight @ label for _, label, weight in found) + 100) ** -0.7 * regime.say
        yield from (Lesson(Described(scene), label, scale * weight) for scene, label, weight in found)


def neighbourhood(collection: Collection, size: int, rng: np.random.Generator) -> Array:
    """Documents met on a random walk along links, which resemble a small collection on one subject."""
    links = collection.links
    met: dict[int, None] = {}
    for _ in range(20 * size):
        here = list(met)[rng.integers(len(met))] if met and rng.random() > 0.1 else rng.choice(links.source)
        targets = links.target[np.searchsorted(links.source, here) : np.searchsorted(links.source, here, "right")]
        met |= dict.fromkeys([int(here), *rng.choice(targets, min(1, len(targets))).tolist()])
        if len(met) >= size:
            break
    return np.array(sorted(met))


def lessons_from(collection: Collection, runner: Runner, seed: int = 0) -> list[Lesson]:
    lessons, rng = list(_lessons(collection, REGIMES, 1, runner, seed)), np.random.default_rng(seed)
    for size in PARTS:
        if 3 * size <= collection.size:
            part = collection.subset(neighbourhood(collection, size, rng))
            lessons += _lessons(part, (FULL, BARE), PART_SAY, runner, seed)
    return lessons


def _examples(values: Array, label: Array, weight: Array) -> Examples:
    return Examples(np.ascontiguousarray(values.T), label, weight.astype(np.float32), np.ones(len(label), np.float32))


def first_examples(lessons: Sequence[Lesson], seed: int) -> tuple[tuple[str, ...], Examples]:
    """The features' names, every link, and a sample of the other candidates, weighted to stand for all."""
    rng, parts = np.random.default_rng(seed), []
    for lesson in progress(lessons, "Describing"):
        candidates = lesson.described.candidates
        is_plausible = candidates["by_full_name"] + candidates["sense_links"]
        share = np.where(lesson.label, 1, np.where(is_plausible, 0.3, 0.05))
        rows = np.flatnonzero(rng.random(len(share)) < share)
        features = lesson.described.first_pass(rows)
        parts.append(_examples(features.values, lesson.label[rows], lesson.weight[rows] / share[rows]))
    return features.names, Examples.join(parts)


def second_examples(lessons: Sequence[Lesson], first: Network, seed: int) -> tuple[tuple[str, ...], Examples]:
    rng, parts = np.random.default_rng(seed), []
    for lesson in progress(lessons, "Training"):
        chance, rows, features = likely_features(first, lesson.described)
        share = np.where(lesson.label[rows], 1, np.clip(chance[rows] * 10, 0.3, 1))
        kept = np.flatnonzero(rng.random(len(share)) < share)
        rows = rows[kept]
        parts.append(_examples(features.take(kept).values, lesson.label[rows], lesson.weight[rows] / share[kept]))
    return features.names, Examples.join(parts)


def _trained(names: Sequence[str], examples: Examples, hidden: Sequence[int], schedule: Schedule, seed: int) -> Network:
    network = Network.fresh(names, examples.values, hidden, seed)
    return fit(network, replace(examples, values=network.standardise(examples.values)), schedule, seed)


def train(lessons: Sequence[Lesson], seed: int = 0) -> Model:
    if sum(lesson.label.sum() for lesson in lessons) < FEWEST_LINKS * len(REGIMES):
        raise LinkdiscError(f"too few links to train on: at least {FEWEST_LINKS} with anchors are needed")
    first = _trained(*first_examples(lessons, seed), FIRST_HIDDEN, FIRST, seed)
    return Model(first, _trained(*second_examples(lessons, first, seed), SECOND_HIDDEN, SECOND, seed))

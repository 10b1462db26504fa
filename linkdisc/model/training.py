"""Pretraining: one model for every density of links, with titles and without."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from linkdisc.candidates.generators import GENERATORS
from linkdisc.errors import LinkdiscError
from linkdisc.features.batch import FeatureBatch
from linkdisc.features.columns import Features
from linkdisc.features.related import related_features
from linkdisc.model.acceptance import Acceptance
from linkdisc.model.lessons import REGIMES, Lesson
from linkdisc.model.model import Model, likely_features
from linkdisc.model.network import Examples, Network, Schedule, fit
from linkdisc.runtime.arrays import Floats, Mask, Rows, find, pair_key
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.spool import TableSpool

FEWEST_LINKS = 50
FIRST = Schedule((32, 16), 5000, 1024, 4e-3, 0.7, 0.25)
SECOND = Schedule((64, 32), 4000, 1024, 3e-3, 1.8, 0.2)
RELATED = Schedule((24, 12), 3000, 1024, 4e-3, 1.0, 0.05)
NamedExamples = tuple[tuple[str, ...], Examples]
"""The names of the features, and examples that have them."""


def _examples(features: Features, label: Floats, weight: Floats) -> NamedExamples:
    return features.names, Examples(np.ascontiguousarray(features.values.T), label, weight.astype(np.float32))


def first_examples(lesson: Lesson, seed: int) -> NamedExamples:
    """Return every link, and a sample of the other candidates that is weighted to stand for all."""
    features = FeatureBatch(lesson.found)
    is_plausible = features.candidates["by_full_name"] + features.candidates["sense_links"]
    share = np.where(lesson.label, 1, np.where(is_plausible, 0.25, 0.04))
    rows = np.flatnonzero(np.random.default_rng([seed, len(share)]).random(len(share)) < share * (lesson.weight > 0))
    return _examples(features.first_pass(rows), lesson.label[rows], lesson.weight[rows] / share[rows])


def second_examples(lesson: Lesson, first: Network, seed: int) -> NamedExamples:
    """Return the same for the candidates that the first pass finds likely."""
    share = np.ones(len(lesson.label))

    def sample(rows: Rows, chance: Floats) -> Mask:
        share[rows] = np.where(lesson.label[rows], 1, np.clip(chance * 8, 0.2, 1))
        return np.random.default_rng([seed, len(share)]).random(len(rows)) < (share * (lesson.weight > 0))[rows]

    _, rows, features = likely_features(first, FeatureBatch(lesson.found), sample)
    return _examples(features, lesson.label[rows], lesson.weight[rows] / share[rows])


def related_examples(lesson: Lesson, model: Model, seed: int) -> NamedExamples:
    found = lesson.found
    pairs, features = related_features(found, model.score(FeatureBatch(found)))
    source = found.sources.batch.documents[pairs.owner]
    label = find(lesson.links.pairs, pair_key(source, pairs.target)) >= 0
    share = np.where(label, 1, 0.3)
    rows = np.flatnonzero(np.random.default_rng([seed, len(share)]).random(len(share)) < share)
    return _examples(features.take(rows), label[rows].astype(np.float32), lesson.related_weight / share[rows])


def trained(parts: Iterable[NamedExamples], origins: Rows, schedule: Schedule, seed: int) -> Network:
    """Fit a network to the examples of all lessons. `origins` numbers the collection that each lesson is from.

    While it learns, the network is told each example's collection. Otherwise it would tell them apart by their pages'
    lengths or their scripts, and apply one collection's habits to a stranger that merely looks like it.
    """
    names, spool, flags = tuple[str, ...](), TableSpool(), np.eye(origins.max() + 1, dtype=np.float32)
    for (given, part), origin in zip(parts, origins.tolist(), strict=True):
        names = given
        spool.add(replace(part, values=np.hstack([part.values, flags[[origin] * len(part)]])))
    examples = spool.joined(Examples)
    network = Network.fresh((*names, *[""] * len(flags)), examples.values, schedule.hidden, seed)
    network = fit(network, replace(examples, values=network.standardise(examples.values)), schedule, seed)
    return network.first_inputs(len(names))


def train(lessons: Sequence[Lesson], acceptance: Acceptance, runner: Runner, seed: int = 0) -> Model:
    """Fit the three networks that learn from links in turn, each on the output of those before it."""
    if sum(lesson.label.sum() for lesson in lessons) < FEWEST_LINKS * len(REGIMES):
        raise LinkdiscError(f"too few links to train on: at least {FEWEST_LINKS} with anchors are needed")
    runner = replace(runner, remote=None)
    roots = [lesson.candidates.sources.index.collection.root for lesson in lessons]
    origins = np.array(list(map(list(dict.fromkeys(roots)).index, roots)))
    first = trained(runner.map(first_examples, lessons, seed, label="First pass"), origins, FIRST, seed)
    second = trained(runner.map(second_examples, lessons, first, seed, label="Second pass"), origins, SECOND, seed)
    model, plain = (
        Model(first, second, second, acceptance, tuple(GENERATORS)),
        [lesson for lesson in lessons if lesson.related_weight],
    )
    examples = runner.map(related_examples, plain, model, seed, label="Related pages")
    return replace(model, related=trained(examples, np.zeros(len(plain), np.int64), RELATED, seed))

"""Adapting the second pass to a collection's own links."""

from dataclasses import replace

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.linker.candidates import Sources, find_candidates
from linkdisc.linker.features import Described
from linkdisc.linker.knowledge import Knowledge
from linkdisc.linker.labels import anchored_sources, labels_of, sample_documents
from linkdisc.linker.model import Model, likely_features
from linkdisc.linker.network import Examples, Schedule, fit
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.shards import Runner

FEWEST_LINKS = 30
TOKENS = 800_000
RATE = 1.5e-3
DECAY = 1.0
EPOCHS = 4
MOST_STEPS = 1200


def _examples(
    documents: Array, collection: Collection, knowledge: Knowledge, links: Links, model: Model
) -> tuple[Examples, Array, Array]:
    batch = collection.batch(documents)
    scene = find_candidates(Sources(knowledge, batch, batch.local(links[:0])))
    _, rows, features = likely_features(model.first, Described(scene))
    label, expected = labels_of(scene, links)[rows], model.second_pass(features)
    share = np.where(label, 1, np.clip(expected * 20, 0.2, 1))
    kept = np.flatnonzero(np.random.default_rng(int(documents[0])).random(len(share)) < share)
    values = features.values[[features.names.index(name) for name in model.second.names]].take(kept, 1)
    examples = Examples(np.ascontiguousarray(values.T), label[kept], 1 / share[kept], np.ones(len(kept), np.float32))
    return examples, expected[kept] / share[kept], documents[scene.candidates.owner[rows[kept]]]


def gather(model: Model, collection: Collection, knowledge: Knowledge, links: Links, runner: Runner):
    documents = sample_documents(anchored_sources(links), collection.corpus.lengths, TOKENS, 0)
    if len(links) < FEWEST_LINKS:
        return None
    parts = list(
        runner.map(_examples, collection.shards(documents), collection, knowledge, links, model, label="Adapting")
    )
    return (
        Examples.join([p[0] for p in parts]),
        np.concatenate([p[1] for p in parts]),
        np.concatenate([p[2] for p in parts]),
    )


def tune(model, found):
    if found is None:
        return model
    examples, expected, source = found
    if examples.label.sum() < FEWEST_LINKS:
        return model
    exposure = min(1, 1.5 * examples.label.sum() / expected.sum())
    examples = replace(examples, exposure=np.full(len(examples), exposure, np.float32))
    steps = int(min(MOST_STEPS, 20 + EPOCHS * examples.label.sum() * 5 / 512))
    return Model(model.first, fit(model.second, examples, Schedule(steps, 512, RATE, DECAY, 0.05), 0, anchored=True))


def adapt(model: Model, collection: Collection, knowledge: Knowledge, links: Links, runner: Runner) -> Model:
    return tune(model, gather(model, collection, knowledge, links, runner))

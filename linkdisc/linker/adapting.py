"""Adapting the second pass to a collection's own links.

A mention that is not linked is no proof that it should not be. So labels are read as a sample of the links that a
careful author would make, taken at a rate, the exposure, which is estimated first (Elkan and Noto 2008).
"""

from dataclasses import dataclass, replace

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.linker.candidates import Sources, find_candidates
from linkdisc.linker.features import Described
from linkdisc.linker.knowledge import Knowledge
from linkdisc.linker.labels import anchored_sources, labels_of, sample_documents
from linkdisc.linker.model import Model, likely_features
from linkdisc.linker.network import Examples, Schedule, fit
from linkdisc.runtime.arrays import Array, find, pair_key
from linkdisc.runtime.shards import Runner

FEWEST_LINKS = 30
TOKENS = 800_000
RATE = 1.5e-3
DECAY = 1.0
EPOCHS = 4
MOST_STEPS = 1200
DROPOUT = 0.05
SLACK = 1.5
"""By this factor a collection may link less than the pretrained model expects, and still count as fully linked."""


@dataclass(frozen=True)
class Cases(Examples):
    """Examples, with what the pretrained model expects of each and the document that it is from."""

    chance: Array
    source: Array


def _cases(documents: Array, collection: Collection, knowledge: Knowledge, links: Links, model: Model) -> Cases:
    batch = collection.batch(documents)
    scene = find_candidates(Sources(knowledge, batch, batch.local(links[:0])))
    _, rows, features = likely_features(model.first, Described(scene))
    label, chance = labels_of(scene, links)[rows], model.second_pass(features)
    source, own = documents[scene.candidates.owner[rows]], links[links.rows_of(documents)[0]]
    # Where a page is embedded or cited, nothing is known of which phrase would have linked to it.
    is_moot = find(own[own.last == own.first].pairs, pair_key(source, scene.candidates.target[rows])) >= 0
    share = np.where(label, 1, np.clip(chance * 10, 0.2, 1) * ~is_moot)
    kept = np.flatnonzero(np.random.default_rng(int(documents[0])).random(len(share)) < share)
    values = features.values[[features.names.index(name) for name in model.second.names]].take(kept, 1)
    exposure = np.ones(len(kept), np.float32)
    return Cases(np.ascontiguousarray(values.T), label[kept], 1 / share[kept], exposure, chance[kept], source[kept])


def exposure_of(made: Array, deserved: Array) -> float:
    """The rate at which deserved links were made, in documents that were chosen because they have one at least.

    It is the maximum-likelihood rate of a Poisson distribution without its zeros, found by halving.
    """
    low, high = 1e-4, 1.0
    for _ in range(20):
        middle = np.sqrt(low * high)
        mean = middle * deserved + 1e-9
        low, high = (middle, high) if (mean / -np.expm1(-mean)).sum() < made.sum() else (low, middle)
    return float(high)


def tuned(model: Model, cases: Cases) -> Model:
    if cases.label.sum() < FEWEST_LINKS:
        return model
    document = np.unique(cases.source, return_inverse=True)[1]
    made, deserved = np.bincount(document, cases.label), np.bincount(document, cases.chance * cases.weight)
    rate = exposure_of(made[made > 0], deserved[made > 0] / SLACK)
    seen = rate / -np.expm1(-rate * deserved - 1e-9)
    cases = replace(cases, exposure=np.minimum(seen, 1).astype(np.float32)[document])[made[document] > 0]
    steps = int(min(MOST_STEPS, 20 + EPOCHS * cases.label.sum() * 5 / 512))
    return Model(model.first, fit(model.second, cases, Schedule(steps, 512, RATE, DECAY, DROPOUT), 0, anchored=True))


def gather_cases(model: Model, collection: Collection, knowledge: Knowledge, links: Links, runner: Runner) -> Cases:
    shards = collection.shards(sample_documents(anchored_sources(links), collection.corpus.lengths, TOKENS, 0))
    return Cases.join(list(runner.map(_cases, shards, collection, knowledge, links, model, label="Adapting")))


def adapt(model: Model, collection: Collection, knowledge: Knowledge, links: Links, runner: Runner) -> Model:
    if (links.last > links.first).sum() < FEWEST_LINKS:
        return model
    return tuned(model, gather_cases(model, collection, knowledge, links, runner))

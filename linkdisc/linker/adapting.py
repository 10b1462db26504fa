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
from linkdisc.linker.model import Model, likely_features, logits_of
from linkdisc.linker.network import Examples, Network, Schedule, fit, sigmoid
from linkdisc.runtime.arrays import Array, find, pair_key
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.spool import Spool

FEWEST_LINKS = 30
TOKENS = 1_200_000
RATE, MOST_RATE = 1.2e-3, 4.8e-3
"""The first is for 1,000 links. It grows with their cube root: a bold change on a few links does harm."""
DECAY = 0.2
EPOCHS = 4
MOST_STEPS = 2200
_OVERSAMPLING = 5
"""Unlinked candidates are sampled at this many times their chance: the unlikely ones teach little."""
SLACK = 1.5
"""By this factor a collection may link less than the pretrained model expects, and still count as fully linked.
The allowance fades as links get scarce, where it would only lower every score."""
SPARES = 3
MEMORABLE = 3000
"""Links below which the network would learn by heart that a document lacks a link, and so hide the very thing that is
sought. There, each document is scored by one of `SPARES` networks that was adapted without it."""


@dataclass(frozen=True)
class Cases(Examples):
    """Examples, with what the pretrained model expects of each and the document that it is from."""

    chance: Array
    source: Array


def _cases(documents: Array, collection: Collection, knowledge: Knowledge, links: Links, model: Model) -> Cases:
    batch = collection.batch(documents)
    scene = find_candidates(Sources(knowledge, batch, batch.local(links[:0])))
    label, source = labels_of(scene, links), documents[scene.candidates.owner]
    own, rng = links[links.rows_of(documents)[0]], np.random.default_rng(int(documents[0]))
    # Where a page is embedded or cited, nothing is known of which phrase would have linked to it.
    is_moot = find(own[own.last == own.first].pairs, pair_key(source, scene.candidates.target)) >= 0
    weight = np.zeros(len(label), np.float32)

    def sample(rows: Array, chance: Array) -> Array:
        share = np.where(label[rows], 1, np.clip(chance * _OVERSAMPLING, 0.2, 1))
        weight[rows] = (rng.random(len(rows)) < share * (label | ~is_moot)[rows]) / share
        return weight[rows] > 0

    _, rows, features = likely_features(model.first, Described(scene), sample)
    rows, features = rows[weight[rows] > 0], features.take(np.flatnonzero(weight[rows]))
    values = model.second.standardise(model.second.inputs(features.names, features.values))
    exposure = np.ones(len(rows), np.float32)
    return Cases(values, label[rows], weight[rows], exposure, sigmoid(logits_of(model.second, features)), source[rows])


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


def _refit(rows: Array | slice, network: Network, cases: Cases) -> Network:
    if not (links := cases.label[rows].sum()):
        return network
    steps = int(min(MOST_STEPS, 20 + EPOCHS * links * 5 / 512))
    rate = min(MOST_RATE, RATE * float(links / 1000) ** (1 / 3))
    return fit(network, cases[rows], Schedule(steps, 512, rate, DECAY), 0, anchored=True)


def tuned(model: Model, cases: Cases, runner: Runner) -> Model:
    if cases.label.sum() < FEWEST_LINKS:
        return model
    document = np.unique(cases.source, return_inverse=True)[1]
    made, deserved = np.bincount(document, cases.label), np.bincount(document, cases.chance * cases.weight)
    rate = exposure_of(made[made > 0], deserved[made > 0])
    rate = min(1, rate * (1 + (SLACK - 1) * SLACK * rate))
    seen = rate / -np.expm1(-rate * deserved - 1e-9)
    exposure = np.minimum(seen, 1).astype(np.float32)[document]
    cases = replace(cases, exposure=exposure, weight=cases.weight * (made[document] > 0))
    parts = [document % SPARES == part for part in range(min(SPARES, len(made))) if made.sum() < MEMORABLE]
    whole, *spares = runner.map(_refit, [slice(None), *(~part for part in parts)], model.second, cases)
    apart = (np.unique(cases.source[part]) for part in parts)
    return Model(model.first, whole, tuple(zip(apart, spares, strict=True)))


def gather_cases(model: Model, collection: Collection, knowledge: Knowledge, links: Links, runner: Runner) -> Cases:
    shards = collection.shards(sample_documents(anchored_sources(links), collection.corpus.lengths, TOKENS, 0))
    # The rows of features are the largest thing in memory, so they are never held twice.
    values, rest = Spool(), []
    for part in runner.map(_cases, shards, collection, knowledge, links, model, label="Adapting"):
        values.add(part.values.ravel())
        rest.append(replace(part, values=part.label))
    return replace(Cases.join(rest), values=values.joined().reshape(-1, len(model.second.names)))


def adapt(model: Model, collection: Collection, knowledge: Knowledge, links: Links, runner: Runner) -> Model:
    if (links.last > links.first).sum() < FEWEST_LINKS:
        return model
    return tuned(model, gather_cases(model, collection, knowledge, links, runner), runner)

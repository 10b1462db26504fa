"""The model: a quick first pass over every candidate, and a fuller second pass over the likely ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkdisc.linker.features import Described, Features
from linkdisc.linker.network import Network, sigmoid
from linkdisc.runtime.arrays import Array, distinct, find, pair_key

LIKELY = 0.012
"""The first pass's chance below which a candidate is not looked at again."""
SLOPE, SHIFT = 0.85, -0.25
"""Platt scaling of the second pass, which is too sure of documents unlike those that it learned from."""


def first_pass(network: Network, described: Described) -> Array:
    """Each candidate's chance. A wording's features are multiplied out once for all its targets."""
    inflow = network.inflow(described.candidates.names, described.candidates.values)
    inflow += network.inflow(described.wordings.names, described.wordings.values).take(
        described.scene.candidates.wording, 0
    )
    return sigmoid(network.logits(inflow))


def likely_features(
    network: Network, described: Described, sample: Callable[[Array, Array], Array] | None = None
) -> tuple[Array, Array, Features]:
    """The first pass's chances, the rows that get a second, and their features.

    `sample` says, of the likely rows and their chances, which are needed. By default those are that could be
    suggested, their target not being linked yet. The other targets of a needed row's wording come with it.
    """
    chance = first_pass(network, described)
    rows = np.flatnonzero(chance >= LIKELY)
    likely, standing = described.scene.candidates[rows], described.scene.sources.links
    if sample is None:
        needed = find(distinct(pair_key(standing.owner, standing.target)), pair_key(likely.owner, likely.target)) < 0
    else:
        needed = sample(rows, chance[rows])
    wanted = np.flatnonzero(np.bincount(likely.wording, needed)[likely.wording])
    return chance, rows[wanted], described.second_pass(rows, chance[rows], wanted)


def logits_of(network: Network, features: Features) -> Array:
    return network.logits(network.inflow(features.names, features.values))


@dataclass(frozen=True)
class Model:
    first: Network
    second: Network
    spares: tuple[tuple[Array, Network], ...] = ()
    """Some sorted documents, with a second pass that was adapted without them and that scores them."""

    def score(self, described: Described) -> Array:
        chance, rows, features = likely_features(self.first, described)
        logits, scene = logits_of(self.second, features), described.scene
        for documents, spare in self.spares:
            own = np.flatnonzero(find(documents, scene.sources.batch.documents)[scene.candidates.owner[rows]] >= 0)
            logits[own] = logits_of(spare, features.take(own))
        chance[rows] = sigmoid(SLOPE * logits + SHIFT)
        return chance

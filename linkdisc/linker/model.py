"""The model: a quick first pass over every candidate, and a fuller second pass over the likely ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkdisc.linker.features import Described, Features
from linkdisc.linker.network import Network, sigmoid
from linkdisc.runtime.arrays import Array, distinct, find, pair_key

LIKELY = 0.012
"""The first pass's chance below which a candidate is not looked at again."""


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


@dataclass(frozen=True)
class Model:
    first: Network
    second: Network

    def second_pass(self, features: Features) -> Array:
        return sigmoid(self.second.logits(self.second.inflow(features.names, features.values)))

    def score(self, described: Described) -> Array:
        chance, rows, features = likely_features(self.first, described)
        chance[rows] = self.second_pass(features)
        return chance

"""The model: a quick first pass over every candidate, and a fuller second pass over the likely ones."""

from dataclasses import dataclass

import numpy as np

from linkdisc.linker.features import Described, Features
from linkdisc.linker.network import Network, sigmoid
from linkdisc.runtime.arrays import Array

LIKELY = 0.012
"""The first pass's chance below which a candidate is not looked at again."""


def first_pass(network: Network, described: Described) -> Array:
    """Each candidate's chance. A wording's features are multiplied out once for all its targets."""
    inflow = network.inflow(described.candidates.names, described.candidates.values)
    inflow += network.inflow(described.wordings.names, described.wordings.values).take(
        described.scene.candidates.wording, 0
    )
    return sigmoid(network.logits(inflow))


def likely_features(network: Network, described: Described) -> tuple[Array, Array, Features]:
    """The first pass's chances, the likely rows, and those rows' features for the second pass."""
    chance = first_pass(network, described)
    rows = np.flatnonzero(chance >= LIKELY)
    return chance, rows, described.second_pass(rows, chance[rows])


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

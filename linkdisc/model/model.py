"""The model: a quick first pass over every candidate, a fuller second pass over the likely ones, and related pages."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkdisc.features.batch import FeatureBatch
from linkdisc.features.columns import Features
from linkdisc.model.heads import Heads
from linkdisc.model.network import Network, sigmoid
from linkdisc.runtime.arrays import Floats, Mask, Rows, distinct, find, pair_key

LIKELY = 0.015
"""The first pass's chance below which a candidate is not looked at again."""
SLOPE, SHIFT = 0.85, -0.25
"""Platt scaling of the second pass, which is too sure of documents unlike those that it learned from."""


def first_pass(network: Network, features: FeatureBatch) -> Floats:
    """Return each candidate's chance. A surface form's features are multiplied out once for all its targets."""
    inflow = network.inflow(features.candidates)
    inflow += network.inflow(features.forms).take(features.found.candidates.form, 0)
    return sigmoid(network.layers(inflow)[-1][:, 0])


def second_share(chance: Floats) -> Floats:
    """Return how much the second pass counts. It grows from nothing, so that no score jumps at the threshold."""
    return np.minimum(chance / LIKELY - 1, 1)


def likely_features(
    network: Network, features: FeatureBatch, sample: Callable[[Rows, Floats], Mask] | None = None
) -> tuple[Floats, Rows, Features]:
    """Return the first pass's chances, the rows that get a second pass, and the features of those rows.

    `sample` picks among the likely rows, given their chances. By default it picks those whose target the source
    does not link to yet.
    """
    chance = first_pass(network, features)
    rows = np.flatnonzero(chance >= LIKELY)
    likely, standing = features.found.candidates[rows], features.found.sources.links
    if sample is None:
        needed = find(distinct(pair_key(standing.owner, standing.target)), pair_key(likely.owner, likely.target)) < 0
    else:
        needed = sample(rows, chance[rows])
    wanted = np.flatnonzero(needed)
    return chance, rows[wanted], features.second_pass(rows, chance[rows], chance[rows] - LIKELY, wanted)


@dataclass(frozen=True)
class Model:
    first: Network
    second: Network
    related: Network
    generators: tuple[str, ...]
    """The names of the generators whose candidates it was trained on."""
    heads: Heads | None = None

    def is_from(self, other: "Model") -> bool:
        """Whether it is the other model, fine-tuned or not."""
        pairs = (self.first, other.first), (self.second, other.second), (self.related, other.related)
        return all(ours.digest == theirs.digest for ours, theirs in pairs) and self.generators == other.generators

    def score(self, features: FeatureBatch) -> Floats:
        """Return for each candidate the chance that an author would make that link."""
        chance, rows, likely = likely_features(self.first, features)
        if self.heads is None:
            logits = SLOPE * self.second.logits(likely)
        else:
            mixture = self.heads.mixture(features.found.sources).take(features.found.candidates.owner[rows], 0)
            logits = self.heads.logits(self.second, likely, mixture)
        chance[rows] += second_share(chance[rows]) * (sigmoid(logits + SHIFT) - chance[rows])
        return chance

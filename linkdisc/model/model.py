"""The model: two passes that predict an author's links, an editor's acceptance of them, and related pages."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkdisc.candidates.generators import CandidateBatch
from linkdisc.features.batch import FeatureBatch
from linkdisc.features.columns import Features
from linkdisc.model.acceptance import POSSIBLE, Acceptance, Estimate
from linkdisc.model.heads import Heads
from linkdisc.model.network import Network, logit, sigmoid
from linkdisc.runtime.arrays import Floats, Mask, Rows, distinct, find, group_max, numbered_pairs, pair_key

LIKELY = 0.015
"""The first pass's chance below which a candidate is not looked at again."""
_NEAR_BEST = 0.5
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


def _is_open(found: CandidateBatch, rows: Rows) -> Mask:
    """Tell for each of these candidates whether its source does not link to its target yet."""
    standing, some = found.sources.links, found.candidates[rows]
    return find(distinct(pair_key(standing.owner, standing.target)), pair_key(some.owner, some.target)) < 0


def _possible_rows(found: CandidateBatch, chance: Floats) -> Rows:
    """Return the likely candidates, and of the merely possible ones, the best wordings for each page."""
    rows = np.flatnonzero(chance >= POSSIBLE)
    pair = numbered_pairs(found.candidates.owner[rows], found.candidates.target[rows])[2]
    best = group_max(pair, chance[rows], len(rows))[pair]
    return rows[chance[rows] >= np.minimum(_NEAR_BEST * best, LIKELY)]


def likely_features(
    network: Network, features: FeatureBatch, sample: Callable[[Rows, Floats], Mask] | None = None, wide: bool = False
) -> tuple[Floats, Rows, Features]:
    """Return the first pass's chances, the rows that get a second pass, and the features of those rows.

    `sample` picks among the likely rows, given their chances. By default it picks those whose target the source
    does not link to yet. `wide` adds the rows that are not likely, but that an editor might accept.
    """
    chance = first_pass(network, features)
    rows = _possible_rows(features.found, chance) if wide else np.flatnonzero(chance >= LIKELY)
    wanted = np.flatnonzero(_is_open(features.found, rows) if sample is None else sample(rows, chance[rows]))
    excess = np.maximum(chance[rows] - LIKELY, 0)
    return chance, rows[wanted], features.second_pass(rows, chance[rows], excess, wanted)


@dataclass(frozen=True)
class Model:
    first: Network
    second: Network
    related: Network
    acceptance: Acceptance
    generators: tuple[str, ...]
    """The names of the generators whose candidates it was trained on."""
    heads: Heads | None = None

    @property
    def _networks(self) -> tuple[Network, ...]:
        return self.first, self.second, self.related, self.acceptance.network

    def is_from(self, other: "Model") -> bool:
        """Whether it is the other model, fine-tuned or not."""
        pairs = zip(self._networks, other._networks, strict=True)
        return all(ours.digest == theirs.digest for ours, theirs in pairs) and self.generators == other.generators

    def _second_pass(self, found: CandidateBatch, first: Floats, rows: Rows, likely: Features) -> Floats:
        """Return the first pass's chances, with those of the likely `rows` made better."""
        if self.heads is None:
            logits = SLOPE * self.second.logits(likely)
        else:
            mixture = self.heads.mixture(found.sources).take(found.candidates.owner[rows], 0)
            logits = self.heads.logits(self.second, likely, mixture)
        chance = first.copy()
        chance[rows] += second_share(first[rows]) * (sigmoid(logits + SHIFT) - first[rows])
        return chance

    def score(self, features: FeatureBatch) -> Floats:
        """Return for each candidate the chance that an author would make that link."""
        return self._second_pass(features.found, *likely_features(self.first, features))

    def estimate(self, features: FeatureBatch) -> Estimate:
        """Return the `score`, with all that the acceptance network needs of the two passes."""
        first, rows, possible = likely_features(self.first, features, wide=True)
        likely = np.flatnonzero(first[rows] >= LIKELY)
        chance = self._second_pass(features.found, first, rows[likely], possible.take(likely))
        opinions = Features.of([{"pretrained": self.second.logits(possible), "fine_tuned": logit(chance[rows])}])
        return Estimate(features.found, first, chance, rows, (possible, opinions))

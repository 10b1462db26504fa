"""The model: a quick first pass over every candidate, a fuller second pass over the likely ones, and related pages."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkdisc.features.batch import FeatureBatch
from linkdisc.features.columns import Features
from linkdisc.model.network import Network, sigmoid
from linkdisc.runtime.arrays import Floats, Keys, Mask, Rows, distinct, find, pair_key, uniform

LIKELY = 0.012
"""The first pass's chance below which a candidate is not looked at again. The second pass's say grows from there."""
SLOPE, SHIFT = 0.85, -0.25
"""Platt scaling of the second pass, which is too sure of documents unlike those that it learned from."""
GATES = 24
_GATE_SCALE = np.float32(0.3)


def first_pass(network: Network, features: FeatureBatch) -> Floats:
    """Each candidate's chance. A form's features are multiplied out once for all its targets."""
    inflow = network.inflow(features.candidates.names, features.candidates.values)
    inflow += network.inflow(features.forms.names, features.forms.values).take(features.found.candidates.form, 0)
    return sigmoid(network.layers(inflow)[-1][:, 0])


def likely_features(
    network: Network, features: FeatureBatch, sample: Callable[[Rows, Floats], Mask] | None = None
) -> tuple[Floats, Rows, Features]:
    """The first pass's chances, the rows that get a second, and their features.

    `sample` says which are needed of the likely rows, given their chances. By default those are that could be
    suggested, their target not being linked yet.
    """
    chance = first_pass(network, features)
    rows = np.flatnonzero(chance >= LIKELY)
    likely, standing = features.found.candidates[rows], features.found.sources.links
    if sample is None:
        needed = find(distinct(pair_key(standing.owner, standing.target)), pair_key(likely.owner, likely.target)) < 0
    else:
        needed = sample(rows, chance[rows])
    wanted = np.flatnonzero(needed)
    sure = chance[rows[wanted]]
    own = Features(("first_pass",), np.log(sure / (1 - sure + 1e-4))[None])
    return chance, rows[wanted], Features.join([features.second_pass(rows, chance[rows] - LIKELY, wanted), own])


def _activations(network: Network, inflow: Floats) -> tuple[Floats, Floats, Floats]:
    ones, layers = np.ones((len(inflow), 1), np.float32), network.layers(inflow)
    gates = _GATE_SCALE * np.tanh(2 * (inflow[:, :GATES] + network.biases[0][:GATES]))
    return layers[-1][:, 0], np.hstack([*layers[-2:], ones]), np.hstack([gates, ones])


def head_inputs(network: Network, features: Features) -> tuple[Floats, Floats, Floats]:
    """The second pass's logits, and the two things that fine-tuning reads, with a row for each example.

    Those are its inputs and last activations, and some of its first activations as smooth gates.
    """
    values = network.inputs(features.names, features.values)
    logits, last, gates = _activations(network, values @ network.weights[0])
    return logits, np.hstack([values, last]), gates


def _tuned_logits(network: Network, head: Floats, features: Features) -> Floats:
    """The logits plus `inputs @ head @ gates`, with the inputs multiplied out in one go with the first layer."""
    size, width = network.weights[0].shape
    inflow = network.inflow(features.names, features.values, np.hstack([network.weights[0], head[:size]]))
    logits, last, gates = _activations(network, inflow[:, :width])
    return logits + np.einsum("ij,ij->i", inflow[:, width:] + last @ head[size:], gates)


def fold_of(pages: Keys, folds: int) -> Rows:
    return (uniform(pages, 3) * folds).astype(np.int64)


@dataclass(frozen=True)
class Model:
    first: Network
    second: Network
    related: Network
    generators: tuple[str, ...]
    """Those whose candidates it was trained on."""
    heads: Floats | None = None
    """From fine-tuning, of shape (folds, inputs, gates): what to add to the logits for the pages of each fold.
    A fold's head never saw its pages, so it cannot learn that a page lacks a link and then hide just that."""

    def is_from(self, other: "Model") -> bool:
        """Whether it is the other model, fine-tuned or not."""
        pairs = (self.first, other.first), (self.second, other.second), (self.related, other.related)
        return all(ours.digest == theirs.digest for ours, theirs in pairs) and self.generators == other.generators

    def score(self, features: FeatureBatch) -> Floats:
        chance, rows, likely = likely_features(self.first, features)
        if self.heads is None:
            logits = self.second.logits(likely.names, likely.values)
        else:
            logits = np.empty(len(rows), np.float32)
            folds = fold_of(features.found.sources.keys, len(self.heads))[features.found.candidates.owner[rows]]
            for fold in distinct(folds).tolist():
                own = np.flatnonzero(folds == fold)
                logits[own] = _tuned_logits(
                    self.second, self.heads[fold], likely if len(own) == len(rows) else likely.take(own)
                )
        say = np.minimum(chance[rows] / LIKELY - 1, 1)
        chance[rows] += say * (sigmoid(SLOPE * logits + SHIFT) - chance[rows])
        return chance

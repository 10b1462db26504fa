"""The heads that fine-tuning puts on the second pass.

A head is a linear model of products: each input of the network, times each of a few gates. A gate is a direction among
the first layer's activations, so a head can weigh a feature differently for different kinds of candidate.
"""

from dataclasses import dataclass

import numpy as np

from linkdisc.candidates.sources import SourceBatch
from linkdisc.features.columns import Features
from linkdisc.model.network import Network
from linkdisc.model.sampling import fold_of, in_sample
from linkdisc.runtime.arrays import Floats, row_dots

TRUST = 0.6
"""The factor on the pretrained logits under a head, which learns the rest from the collection itself."""
GATES = 48
_GATE_SCALE, _OPEN_GATE = 1.5, 1.0


def activations(network: Network, inflow: Floats) -> tuple[Floats, Floats, Floats]:
    """Return what fine-tuning reads of the second pass, with a row for each example.

    These are the logits to start from, the last two layers, and the first layer under a smooth activation. The latter
    two end with a column of ones.
    """
    ones, layers = np.ones((len(inflow), 1), np.float32), network.layers(inflow)
    smooth = np.tanh(inflow + network.biases[0])
    return TRUST * layers[-1][:, 0], np.hstack([*layers[-2:], ones]), np.hstack([smooth, ones])


def gate_axes(smooth: Floats) -> Floats:
    """Return the map from the smooth activations to the gates: their principal components, whitened, and a constant.

    The components fade out towards the last, so that it matters little when two of them change places.
    """
    mean = smooth.mean(0, np.float64)
    variances, axes = np.linalg.eigh(smooth.T @ smooth / len(smooth) - np.outer(mean, mean))
    variances, axes = variances[::-1][: GATES + 1].clip(1e-4), axes[:, ::-1][:, : GATES + 1]
    share = 1 - (variances[-1] / variances) ** 2
    axes *= _GATE_SCALE * np.sqrt(share / variances / (share.sum() + 1e-9))
    # The last activation is always 1. It centres the gates, and alone feeds the last of them.
    axes[-1] -= mean @ axes
    axes[-1, -1] = _OPEN_GATE
    return axes.astype(np.float32)


@dataclass(frozen=True)
class Heads:
    """What fine-tuning adds to the logits: `inputs @ head @ gates`, with one head for each fold of the pages.

    A fold's head never saw its pages, so it cannot learn that a page lacks a link and then hide just that.
    """

    gate_axes: Floats
    """The map from the smooth activations to the gates."""
    weights: Floats
    """Of shape (inputs, folds, gates). The inputs are the features, and then the last two layers."""
    page_share: float
    """The share of the pages with links that they learned from."""

    def mixture(self, sources: SourceBatch) -> Floats:
        """Return each head's say for each source: only its own fold's if it was learned from, else all alike."""
        folds, seen = self.weights.shape[1], (sources.counted * in_sample(sources.keys, self.page_share))[:, None]
        return (seen * np.eye(folds)[fold_of(sources.keys, folds)] + (1 - seen) / folds).astype(np.float32)

    def logits(self, network: Network, features: Features, mixture: Floats) -> Floats:
        """Return the second pass's logits, with a row of `mixture` for each example."""
        (size, width), heads = network.weights[0].shape, self.weights.reshape(len(self.weights), -1)
        inflow = network.inflow(features, np.hstack([network.weights[0], heads[:size]]))
        start, last, smooth = activations(network, inflow[:, :width])
        outputs = (inflow[:, width:] + last @ heads[size:]).reshape(-1, *self.weights.shape[1:])
        return start + row_dots(np.einsum("ijk,ik->ij", outputs, smooth @ self.gate_axes), mixture)

"""A small multi-layer perceptron in numpy. scikit-learn's takes a second to import, and has no dropout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from xxhash import xxh3_128_digest

from linkdisc.features.columns import Features
from linkdisc.runtime.arrays import Floats, Table
from linkdisc.runtime.cached import cached_property

_DRAWN_BY_WEIGHT = 0.5


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def logit(chance: Floats) -> Floats:
    """Return the log odds, held a little away from infinity."""
    return np.log((chance + 1e-6) / (1 - chance + 1e-6))


@dataclass(frozen=True)
class Examples(Table):
    values: Floats
    """A row of features for each example. `fit` takes them standardised."""
    label: Floats
    """From 0 to 1."""
    weight: Floats


@dataclass(frozen=True)
class Network:
    names: tuple[str, ...]
    mean: Floats
    scale: Floats
    low: Floats
    high: Floats
    """Inputs are held within the range seen in training, since a perceptron extrapolates without limit."""
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    @classmethod
    def fresh(cls, names: Sequence[str], values: Floats, hidden: Sequence[int], seed: int) -> "Network":
        rng, sample = np.random.default_rng(seed), values[:: max(1, len(values) // 200_000)]
        shapes = list(pairwise([len(names), *hidden, 1]))
        weights = tuple(rng.standard_normal(shape, np.float32) * np.float32(shape[0] ** -0.5) for shape in shapes)
        biases = tuple(np.zeros(width, np.float32) for _, width in shapes)
        scale = np.maximum(sample.std(0), np.float32(0.2))
        return cls(tuple(names), sample.mean(0), scale, sample.min(0), sample.max(0), weights, biases)

    @cached_property
    def digest(self) -> bytes:
        arrays = self.mean, self.scale, self.low, self.high, *self.weights, *self.biases
        return xxh3_128_digest(" ".join(self.names).encode() + b"".join(array.tobytes() for array in arrays))

    def first_inputs(self, count: int) -> "Network":
        """Return the network with only its first `count` inputs, as if the others always stood at their mean."""
        mean, scale, low, high = (column[:count] for column in (self.mean, self.scale, self.low, self.high))
        weights = self.weights[0][:count], *self.weights[1:]
        return Network(self.names[:count], mean, scale, low, high, weights, self.biases)

    def _matched(self, features: Features) -> tuple[list[int], Floats]:
        """Return the network's place for each feature that it knows, and their values, clipped to their range."""
        places = {name: place for place, name in enumerate(self.names)}
        known = [row for row, name in enumerate(features.names) if name in places]
        own = [places[features.names[row]] for row in known]
        values = features.values if len(known) == len(features.names) else features.values[known]
        return own, np.clip(values, self.low[own, None], self.high[own, None])

    def inputs(self, features: Features) -> Floats:
        """Return a standardised row for each example. A feature that is not given stands at its mean."""
        own, values = self._matched(features)
        inputs = np.zeros((len(self.names), values.shape[1]), np.float32)
        inputs[own] = (values - self.mean[own, None]) / self.scale[own, None]
        return inputs.T

    def standardise(self, values: Floats) -> Floats:
        """Clip, centre and scale rows of features, in place."""
        np.clip(values, self.low, self.high, out=values)
        values -= self.mean
        values /= self.scale
        return values

    def inflow(self, features: Features, layer: Floats | None = None) -> Floats:
        """Return what these features add to the first hidden layer, or to another `layer` on the same inputs.

        It equals `inputs(features) @ layer`, but standardises the few weights instead of the many values.
        """
        own, values = self._matched(features)
        weights = (self.weights[0] if layer is None else layer)[own] / self.scale[own, None]
        inflow = values.T @ weights
        inflow -= self.mean[own] @ weights
        return inflow

    def layers(self, inflow: Floats) -> list[Floats]:
        """Return the activations of each hidden layer, and last the logits, as a column."""
        layers: list[Floats] = [inflow + self.biases[0]]
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            layers.append(np.maximum(layers[-1], 0, out=layers[-1]) @ weights + bias)
        return layers

    def logits(self, features: Features) -> Floats:
        return self.layers(self.inflow(features))[-1][:, 0]


@dataclass(frozen=True)
class Schedule:
    """A network's shape, and how it is trained."""

    hidden: tuple[int, ...]
    steps: int
    batch: int
    rate: float
    decay: float
    """How strongly weights are drawn to zero."""
    dropout: float = 0


def _gradients(weights: list[Floats], biases: list[Floats], inputs: Floats, batch: Examples) -> list[Floats]:
    layers = [inputs]
    for matrix, bias in zip(weights[:-1], biases[:-1], strict=True):
        inflow = layers[-1] @ matrix
        inflow += bias
        layers.append(np.maximum(inflow, 0, out=inflow))
    chance = sigmoid(layers[-1] @ weights[-1] + biases[-1])[:, 0]
    error: Floats = ((chance - batch.label) * batch.weight / len(chance)).astype(np.float32)[:, None]
    for_weights, for_biases = list[Floats](), list[Floats]()
    for depth in reversed(range(len(weights))):
        for_weights.append(layers[depth].T @ error)
        for_biases.append(np.ones(len(error), np.float32) @ error)
        if depth:
            error = error * weights[depth].T if error.shape[1] == 1 else error @ weights[depth].T
            error *= layers[depth] > 0
    return for_weights[::-1] + for_biases[::-1]


def _views(flat: Floats, like: Sequence[Floats]) -> list[Floats]:
    parts = np.split(flat, np.cumsum([array.size for array in like])[:-1])
    return [part.reshape(array.shape) for part, array in zip(parts, like, strict=True)]


def fit(network: Network, examples: Examples, schedule: Schedule, seed: int) -> Network:
    """Train the network by Adam, with decoupled decay and a falling rate."""
    rng, depth, arrays = np.random.default_rng(seed), len(network.weights), [*network.weights, *network.biases]
    flat = np.concatenate([array.ravel() for array in arrays])
    values, decayed = _views(flat, arrays), flat[: sum(matrix.size for matrix in network.weights)]
    speed, spread = np.zeros_like(flat), np.zeros_like(flat)
    # Weighty examples are drawn more often and count for less each, which makes the steps less noisy.
    size, odds = min(schedule.batch, len(examples)), examples.weight.astype(np.float64) ** _DRAWN_BY_WEIGHT
    draws = rng.choice(len(examples), (schedule.steps, size), p=odds / odds.sum())
    weight = examples.weight ** (1 - _DRAWN_BY_WEIGHT) * odds.sum() / examples.weight.sum()
    examples = replace(examples, weight=weight.astype(np.float32))
    # Each step takes a window of one long mask, since drawing a mask costs as much as the step itself.
    cells = size * len(network.names)
    mask = (rng.random(8 * cells * bool(schedule.dropout), np.float32) >= schedule.dropout) / np.float32(
        1 - schedule.dropout
    )
    for step, rows in enumerate(draws, 1):
        batch = examples[rows]
        inputs = batch.values
        if schedule.dropout:
            inputs *= mask[rng.integers(7 * cells) :][:cells].reshape(inputs.shape)
        slopes = _gradients(values[:depth], values[depth:], inputs, batch)
        gradient = np.concatenate([slope.ravel() for slope in slopes])
        speed += 0.1 * (gradient - speed)
        spread += 0.01 * (gradient * gradient - spread)
        rate = schedule.rate * min(step / 10, 1) * (1 - (step - 1) / schedule.steps)
        decayed -= rate * schedule.decay * decayed
        flat -= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * speed / (np.sqrt(spread) + 1e-7)
    return replace(network, weights=tuple(values[:depth]), biases=tuple(values[depth:]))

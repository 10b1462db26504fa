"""Fine-tuning to a collection's own links: a ridge logistic regression for each of the model's heads.

It has one optimum, and examples are drawn by their content, so the fit moves little when the collection does.

A mention that is not linked is no proof that it should not be. So labels are read as a sample of the links that a
careful author would make, taken at a rate, the exposure, which is estimated first (Elkan and Noto 2008).
"""

from dataclasses import dataclass, replace

import numpy as np

from linkdisc.candidates.generators import find_candidates
from linkdisc.candidates.sources import SourceBatch
from linkdisc.features.batch import FeatureBatch
from linkdisc.index.index import Index
from linkdisc.model.heads import Heads, activations, gate_axes
from linkdisc.model.labels import labels_of
from linkdisc.model.model import Model, likely_features, second_share
from linkdisc.model.network import Examples, sigmoid
from linkdisc.model.sampling import fold_of, in_sample, sample_sources
from linkdisc.runtime.arrays import (
    Array,
    DocIds,
    Floats,
    Keys,
    Mask,
    Rows,
    find,
    mix,
    numbered,
    pair_key,
    row_dots,
)
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.spool import spooled

FEWEST_LINKS = 30
TOKENS = 450_000
"""About how much text the examples are taken from."""
RIDGE = 250.0
FOLDS = 5
MANY_CASES = 35_000
"""From so many, two folds are enough, and four times less work."""
STEPS = 7
"""Of conjugate gradients, which end near the optimum."""
NEW_SHARE = 0.12
"""The share of targets that are shown as new pages, so that "never linked" is not learned as "not worth a link"."""
SLACK = 1.5
"""By this factor a collection may link less than the pretrained model expects, and still count as fully linked.
The allowance fades as links get scarce, where it would only lower every score."""
_BLOCK = 8192
_OVERSAMPLING, _LEAST_SHARE = 4, 0.15
"""Where there is text to spare, unlinked candidates are sampled at this many times their chance."""


@dataclass(frozen=True)
class Cases(Examples):
    """Examples, with the pretrained model's `activations` for each and the document that it is from."""

    smooth: Floats
    logit: Floats
    source: DocIds
    orphan: DocIds
    """The target, if nothing in the collection links to it; otherwise -1."""


def _cases(documents: DocIds, index: Index, model: Model, page_share: float) -> Cases:
    """Take a shard's links away, and return its likely candidates, labelled by whether they were among those links."""
    batch, links = index.collection.batch(documents), index.links
    found = find_candidates(SourceBatch(index, batch, batch.local(links[:0]), NEW_SHARE), model.generators)
    rows, own = found.candidates, batch.local(links)
    label, weight = labels_of(found, links), np.zeros(len(rows), np.float32)
    # Where a page is embedded or cited, nothing is known of which phrase would have linked to it.
    is_unknown = (
        find(np.sort(pair_key(own.owner, own.target)[own.last == own.first]), pair_key(rows.owner, rows.target)) >= 0
    )
    of_page = in_sample(found.sources.keys, page_share)

    def sample(likely: Rows, chance: Floats) -> Mask:
        some, is_link = rows[likely], label[likely] > 0
        content = mix(
            mix(found.sources.keys[some.owner], found.forms.folded[some.form]),
            index.collection.corpus.keys[some.target],
        )
        share = np.where(is_link, 1, np.clip(chance * _OVERSAMPLING, max(page_share, _LEAST_SHARE), 1))
        drawn = in_sample(content, share) / share * of_page[some.owner]
        weight[likely] = drawn * second_share(chance) * (is_link | ~is_unknown[likely])
        return weight[likely] > 0

    _, kept, features = likely_features(model.first, FeatureBatch(found), sample)
    values = model.second.inputs(features)
    logit, last, smooth = activations(model.second, values @ model.second.weights[0])
    orphan = np.where(index.graph.in_degree[rows.target[kept]] == 0, rows.target[kept], -1)
    return Cases(
        np.hstack([values, last]), label[kept], weight[kept], smooth, logit, documents[rows.owner[kept]], orphan
    )


def exposure_of(made: Array, deserved: Array) -> float:
    """Estimate the rate at which deserved links were made, from documents that each have one at least.

    It is the maximum-likelihood rate of a Poisson distribution without its zeros, found by halving.
    """
    low, high = 1e-4, 1.0
    for _ in range(20):
        middle = np.sqrt(low * high)
        mean = middle * deserved + 1e-9
        low, high = (middle, high) if (mean / -np.expm1(-mean)).sum() < made.sum() else (low, middle)
    return float(high)


def exposures(cases: Cases) -> tuple[Floats, Floats]:
    """Return each case's exposure and weight. A case with a new target weighs little."""
    document = numbered(cases.source)[1]
    made = np.bincount(document, cases.label > 0)
    deserved = np.bincount(document, sigmoid(cases.logit) * cases.weight)
    rate = exposure_of(made[made > 0], deserved[made > 0])
    rate = min(1, rate * (1 + (SLACK - 1) * SLACK * rate))
    exposure = np.minimum(rate / -np.expm1(-rate * deserved - 1e-9), 1).astype(np.float32)
    # The more links a page should have had by now, the likelier it has none just because it is new.
    missing = np.bincount(cases.orphan + 1, sigmoid(cases.logit) * cases.weight * exposure[document])[cases.orphan + 1]
    is_settled = np.where(cases.orphan < 0, 1, 1 / (1 + missing**3))
    return exposure[document], (cases.weight * (made[document] > 0) * is_settled).astype(np.float32)


def _gram(columns: Floats, root: Floats) -> Floats:
    """Return the Gram matrix of the rows, each scaled by its `root`, without copying them all at once."""
    blocks = (columns[at : at + _BLOCK] * root[at : at + _BLOCK] for at in range(0, len(root), _BLOCK))
    return np.sum([block.T @ block for block in blocks], axis=0)


def fit_head(cases: Cases, gates: Floats) -> Floats:
    """Fit a head by conjugate gradients.

    The preconditioner takes the Hessian for a Kronecker product of two small ones (Martens and Grosse 2015).
    """
    inputs, (exposure, weight) = cases.values, exposures(cases)

    def slope_and_curvature(logits: Floats) -> tuple[Floats, Floats]:
        """Of the log loss of `exposure * chance`. At an exposure of 1, the slope is the usual `chance - label`."""
        chance = sigmoid(logits)
        made = chance * exposure
        factor = weight * (1 - chance + 1e-6) / (1 - made + 1e-6)
        return (made - cases.label) * factor, made * (1 - chance) * factor

    root = np.sqrt(slope_and_curvature(cases.logit)[1])[:, None]
    (sizes, axes), (gate_sizes, gate_axes) = (np.linalg.eigh(_gram(side, root)) for side in (inputs, gates))
    scale = np.outer(sizes.clip(0), gate_sizes.clip(0)) / ((root**2).sum() + 1e-9) + RIDGE
    head = direction = last_gradient = np.zeros(scale.shape, np.float32)
    logits, last_progress = cases.logit, np.inf
    for _ in range(STEPS):
        slope, curvature = slope_and_curvature(logits)
        gradient = inputs.T @ (gates * slope[:, None]) + RIDGE * head
        descent = axes @ (axes.T @ gradient @ gate_axes / scale) @ gate_axes.T
        direction = max(float(np.vdot(descent, gradient - last_gradient)) / last_progress, 0) * direction - descent
        last_gradient, last_progress = gradient, float(np.vdot(descent, gradient)) + 1e-12
        change = row_dots(inputs @ direction, gates)
        step = -np.vdot(gradient, direction) / (curvature @ change**2 + RIDGE * np.vdot(direction, direction) + 1e-12)
        # Far from the optimum the curvature here says little of that there.
        step /= max(1, step * np.sqrt(np.average(change**2, weights=weight + 1e-9)))
        head, logits = head + step * direction, logits + step * change
    return head


def fit_heads(cases: Cases, pages: Keys, page_share: float, runner: Runner) -> Heads:
    """Fit a head without each fold. `pages` has the key of each case's document."""
    axes, folds = gate_axes(cases.smooth), FOLDS if len(cases) < MANY_CASES else 2
    fold = fold_of(pages, folds)

    def without(number: int) -> Floats:
        rest = cases[fold != number]
        if not rest.label.any():
            return np.zeros((cases.values.shape[1], axes.shape[1]), np.float32)
        return fit_head(rest, rest.smooth @ axes)

    heads = list(replace(runner, remote=None).map(without, range(folds)))
    return Heads(axes, np.stack(heads, axis=1, dtype=np.float32), page_share)


def finetune(model: Model, index: Index, runner: Runner) -> Model:
    """Return the model adjusted to the index's links, or as it is if they are too few."""
    if (index.links.last > index.links.first).sum() < FEWEST_LINKS:
        return model
    documents, share = sample_sources(index.collection, index.links, TOKENS)
    parts = runner.map(_cases, index.collection.shards(documents), index, model, share, label="Fine-tuning")
    cases = spooled(Cases, parts)
    if not cases.label.any():
        return model
    return replace(model, heads=fit_heads(cases, index.collection.corpus.keys[cases.source], share, runner))

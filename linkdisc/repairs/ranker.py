"""The chance that a missing page is each of its candidates, or none of them."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkdisc.repairs.candidates import Candidates
from linkdisc.runtime.arrays import Array, group_max

WEIGHTS = Path(__file__).with_name("weights.json")
_USUAL_SHARE = 0.7
"""The share of missing pages that still exist in the examples from which the weights were fitted."""
_PRIOR_WEIGHT = 10


class Weights(NamedTuple):
    """A network with one hidden layer. `benchmarks/repair.py fit` makes the shipped one."""

    features: list[str]
    hidden: Array
    """Of shape (features + 1, units); the last row is the bias."""
    output: Array
    """Of shape (units + 1,)."""

    def logits(self, candidates: Candidates) -> Array:
        table = np.column_stack([candidates.features[name] for name in self.features]).astype(np.float32)
        return np.maximum(table @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]


@cache
def shipped_weights() -> Weights:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return Weights(stored["features"], np.array(stored["hidden"]), np.array(stored["output"]))


def softmax(missing: Array, logits: Array, count: int) -> Array:
    """Within each missing page's candidates, beside "none of them", whose logit is 0."""
    top = group_max(missing, logits, count)
    odds = np.exp(logits - top[missing])
    return odds / (np.bincount(missing, odds, count) + np.exp(-top))[missing]


def _with_rules(logits: Array, features: dict[str, Array]) -> Array:
    """What holds in any collection, and is too rare among the examples to be learned from them."""
    # Where files hardly ever share a name, one that has the missing file's is no coincidence.
    logits = np.where(features["is the one namesake"] > 0, np.maximum(logits, 1.5), logits)
    # `Kiln wash` is not `Kiln`, if that page never says `wash` and the links do not call it `kiln`.
    is_broader = (features["is part of the name"] > features["has the name's words"]) & (
        features["anchors is title"] < 0.5
    )
    logits = np.where(is_broader, np.minimum(logits, -0.5), logits)
    # Two dates or two versions are two things, however alike they look.
    return np.where(features["differs only in a number"] > 0, -50, logits)


def chances(candidates: Candidates, is_by_name: Array, weights: Weights) -> Array:
    """A chance for each candidate. `is_by_name` says of each missing page whether only wikilinks name it.

    Where most missing pages fit nothing, as in notes full of wishes, a near miss means less. So the share that still
    exists is estimated anew by EM (Saerens, Latinne and Decaestecker 2002), for wikilinks and for other links apart.
    """
    if not len(candidates.page):
        return np.zeros(0)
    logits, count, kind = (
        _with_rules(weights.logits(candidates), candidates.features),
        len(is_by_name),
        is_by_name.astype(np.int64),
    )
    shift = np.zeros(2)
    for _ in range(8):
        chance = softmax(candidates.missing, logits + shift[kind[candidates.missing]], count)
        found = np.bincount(kind[candidates.missing], chance, 2) + _PRIOR_WEIGHT * _USUAL_SHARE
        share = np.minimum(found / (np.bincount(kind, minlength=2) + _PRIOR_WEIGHT), _USUAL_SHARE)
        shift = np.log(share / (1 - share) * (1 - _USUAL_SHARE) / _USUAL_SHARE)
    return chance

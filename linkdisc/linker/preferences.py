"""What a collection's editor prefers, as the answers given in reviews show.

An answer counts by how much it surprises the ranker. The surprise is shared among all that the link has in common with
others: its target, its phrase, its page, its kind of anchor, and the collection itself. This is a logistic regression
with a ridge penalty, on top of the ranker's log odds.
"""

from dataclasses import dataclass

import numpy as np

from linkdisc.model.network import logit, sigmoid
from linkdisc.runtime.arrays import DocIds, Floats, Ints, Keys, Mask, Table, find, mix, numbered, pick

_VARIANCES = {"sense": 1.5, "phrase": 0.6, "target": 0.6, "source": 0.3, "manner": 0.1, "collection": 0.15}
"""How far, in log odds squared, the editor is expected to differ from the ranker on links that share each thing."""
_GENERAL = ("manner", "collection")
_SWEEPS = 12


@dataclass(frozen=True)
class Likenesses(Table):
    """What each of some links may have in common with others."""

    source: DocIds
    phrase: Keys
    target: DocIds
    manner: Ints
    """The kind of anchor, as `manner_of` numbers it."""

    def keys(self) -> dict[str, Keys]:
        """Return each link's key for each of the `_VARIANCES`."""
        return {
            "sense": mix(self.phrase, self.target),
            "phrase": self.phrase,
            "target": mix(self.target, 0),
            "source": mix(self.source, 0),
            "manner": mix(self.manner, 0),
            "collection": np.zeros(len(self), np.uint64),
        }


@dataclass(frozen=True)
class Preferences:
    effects: dict[str, tuple[Keys, Floats]]
    """For each thing that links may share: its sorted keys, and what each adds to the log odds."""
    answers: int

    @classmethod
    def fit(cls, links: Likenesses, is_accepted: Mask, score: Floats) -> "Preferences":
        """Learn from answered links. `score` is the ranker's for each, or NaN if it is not known.

        An answer without a score cannot tell whether the ranker is too shy or too bold in general.
        """
        is_scored = ~np.isnan(score)
        odds = logit(np.where(is_scored, score, 0.5))
        groups = {name: numbered(keys) for name, keys in links.keys().items()}
        effects = {name: np.zeros(len(keys), np.float32) for name, (keys, _) in groups.items()}
        for _ in range(_SWEEPS):
            for name, (_, group) in groups.items():
                counts = is_scored | (name not in _GENERAL)
                slope = np.bincount(group, (is_accepted - sigmoid(odds)) * counts) - effects[name] / _VARIANCES[name]
                # A quarter bounds the curvature, so no step overshoots.
                step = slope / (np.bincount(group, counts) / 4 + 1 / _VARIANCES[name])
                effects[name] += step
                odds = odds + step[group] * counts
        return cls({name: (keys, effects[name]) for name, (keys, _) in groups.items()}, len(links))

    def shift(self, links: Likenesses) -> Floats:
        """Return what the answers add to the log odds of each of these links."""
        keys = links.keys()
        return np.sum([pick(effect, find(known, keys[name])) for name, (known, effect) in self.effects.items()], axis=0)

    def rescored(self, links: Likenesses, score: Floats) -> Floats:
        """Return the scores that the editor would give. A score of 0 or 1 stays as it is."""
        odds = np.exp(self.shift(links))
        return (score * odds / (score * odds + 1 - score)).astype(np.float32)

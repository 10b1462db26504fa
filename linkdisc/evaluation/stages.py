"""The paper's measures of each stage alone: anchor discovery (section V-A) and target discovery (V-B)."""

import re
from dataclasses import dataclass

import numpy as np

from linkdisc.anchors.ranking import ranked_rows
from linkdisc.anchors.selection import Anchors
from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import visible_texts
from linkdisc.evaluation.gold import plain
from linkdisc.evaluation.splits import Fold
from linkdisc.runtime.arrays import Array, places_in_runs
from linkdisc.targets.retrieval import Targets

DENSITIES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1)
LOW, HIGH = 0.01, 0.06
MOST_TARGETS = 10
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_DATE_OR_NUMBER = re.compile(
    rf"(?:{_MONTHS})?\d+(?:st|nd|rd|th|s|[年月日]\d*)*(?:(?:{_MONTHS})\d*|century|bce?|ad|ce)*"
)


def is_date_or_number(plain_anchor: str) -> bool:
    return len(plain_anchor) < 40 and _DATE_OR_NUMBER.fullmatch(plain_anchor) is not None


@dataclass(frozen=True)
class Scores:
    density: float
    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, density: float, right: int, retrieved: int, gold: int) -> "Scores":
        return cls(density, right / max(retrieved, 1), right / max(gold, 1), 2 * right / max(retrieved + gold, 1))


@dataclass(frozen=True)
class JudgedAnchors:
    counts: Array
    """For each of `DENSITIES`: right, retrieved and gold anchors."""
    correct: Anchors
    """Those that are right at 6% and are no dates or numbers, on which target discovery is judged."""
    targets: list[set[int]]


def judge_anchors(anchors: Anchors, collection: Collection, fold: Fold) -> JudgedAnchors:
    """An anchor is right when its document links that phrase anywhere. A phrase counts once in a document."""
    anchors = anchors[ranked_rows(anchors, collection, DENSITIES[-1])]
    keys = list(
        zip(anchors.source.tolist(), map(plain, visible_texts(collection, anchors.source, anchors)), strict=True)
    )
    unseen = dict(fold.anchors)
    right = np.array([unseen.pop(key, None) is not None for key in keys], bool)
    cuts = {density: ranked_rows(anchors, collection, density) for density in DENSITIES}
    counts = np.array([(right[rows].sum(), len(rows), len(fold.anchors)) for rows in cuts.values()])
    correct = [row for row in cuts[HIGH].tolist() if right[row] and not is_date_or_number(keys[row][1])]
    return JudgedAnchors(counts, anchors[np.array(correct, np.int64)], [fold.anchors[keys[row]] for row in correct])


def judge_targets(found: Targets, gold: list[set[int]]) -> Array:
    """How many anchors have a right target among the first 1 to 10, and last the number of anchors."""
    right = [
        target in gold[anchor] for anchor, target in zip(found.anchor.tolist(), found.target.tolist(), strict=True)
    ]
    first_right = np.full(len(gold), MOST_TARGETS)
    np.minimum.at(first_right, found.anchor[right], places_in_runs(found.anchor)[right])
    return np.cumsum(np.bincount(first_right, minlength=MOST_TARGETS + 1))

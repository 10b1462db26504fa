"""Measures of whole links: a suggestion is right when both its anchor and its target are."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha1

import numpy as np

from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.excerpts import visible_texts
from linkdisc.evaluation.gold import plain
from linkdisc.runtime.arrays import Array, Table, changes, pair_key
from linkdisc.runtime.overlaps import greedy
from linkdisc.text.prose import BLOCK_END

RESAMPLES = 200
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
Hidden = Mapping[int, set[str]]


@dataclass(frozen=True)
class Guesses(Table):
    source: Array
    start: Array
    end: Array
    target: Array
    score: Array
    anchor: Array
    """Plain anchors, or `None` where only the target is to be judged."""

    @classmethod
    def of(cls, collection: Collection, links: Proposals) -> "Guesses":
        tokens = collection.corpus.tokens
        anchors = np.array([plain(text) for text in visible_texts(collection, links.source, links)], object)
        score = np.round(links.score.astype(np.float64), 6)
        return cls(links.source, tokens.start[links.first], tokens.end[links.last - 1], links.target, score, anchors)


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% bootstrap interval over documents."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Threshold:
    min_score: float
    suggestions: int
    precision: Estimate
    recall: Estimate


@dataclass(frozen=True)
class Bin:
    """Suggestions of like score, and how many of them are right."""

    score: float
    precision: float
    suggestions: int


@dataclass(frozen=True)
class WholeLinks:
    system: str
    ap: Estimate
    best_f1: Estimate
    prose_ap: float
    """Average precision without the anchors that fill a whole line."""
    reach: float
    """The share of the hidden links that are proposed at all, at any score."""
    thresholds: list[Threshold]
    calibration: list[Bin]
    curve: list[tuple[float, float]]
    """(recall, precision) down the ranking."""


def _is_right(guesses: Guesses, hidden: Hidden) -> Array:
    rows = zip(map(hidden.get, pair_key(guesses.source, guesses.target).tolist()), guesses.anchor, strict=True)
    return np.array(
        [gold is not None and (not gold or anchor is None or anchor in gold) for gold, anchor in rows], bool
    )


def ranking(guesses: Guesses, ids: Sequence[str]) -> Guesses:
    """By falling score, with the best of each pair of documents and of overlapping anchors. Ties fall by a hash."""
    guesses = guesses[np.argsort(-guesses.score, kind="stable")]
    tie = np.zeros(len(guesses), np.int64)
    opens = changes(guesses.score)
    tied = guesses[is_tied := ~(opens & np.append(opens[1:], True))]
    rows = zip(tied.source.tolist(), tied.target.tolist(), tied.start.tolist(), strict=True)
    tie[is_tied] = [int.from_bytes(sha1(f"{ids[s]}\0{ids[t]}\0{at}".encode()).digest()[:6]) for s, t, at in rows]
    base, pairs = guesses.source.astype(np.int64) << 32, pair_key(guesses.source, guesses.target)
    return guesses[greedy(base + guesses.start, base + guesses.end, pairs, np.lexsort((tie, -guesses.score)))]


def _ratio(top: Array, bottom: Array | float) -> Array:
    return top / np.maximum(bottom, 1e-12)


def _figures(right: Array, weight: Array, gold: float, cuts: Array) -> Array:
    """Average precision, best F1, then precision and recall at each cut, with each row counted `weight` times."""
    hits, seen = np.append(0, np.cumsum(weight * right)), np.append(0, np.cumsum(weight))
    area = _ratio(weight * right * hits[1:], seen[1:]).sum()
    best = _ratio(2 * hits, seen + gold).max()
    return np.concatenate([[_ratio(area, gold), best], _ratio(hits[cuts], seen[cuts]), _ratio(hits[cuts], gold)])


def average_precision(guesses: Guesses, hidden: Hidden, ids: Sequence[str]) -> float:
    right = _is_right(ranking(guesses, ids), hidden)
    return float(_figures(right, np.ones(len(right)), len(hidden), np.zeros(0, int))[0])


def _in_prose(
    guesses: Guesses, hidden: Hidden, collection: Collection, documents: Iterable[int]
) -> tuple[Guesses, Hidden]:
    visible = collection.corpus.visible
    lines = {source: set(map(plain, re.split(f"[\n{BLOCK_END}]", visible[source]))) for source in documents}
    listed = {pair for pair, anchors in hidden.items() if anchors & lines[pair >> 32]}
    rows = zip(pair_key(guesses.source, guesses.target).tolist(), guesses.anchor, strict=True)
    kept = np.array([pair not in listed and anchor not in lines[pair >> 32] for pair, anchor in rows], bool)
    return guesses[kept], {pair: anchors for pair, anchors in hidden.items() if pair not in listed}


def _thresholds(scores: Array) -> Array:
    """Round numbers for scores that are chances; otherwise the scores at which the list halves."""
    if not len(scores) or (scores[-1] >= 0 and scores[0] <= 1):
        return np.array(THRESHOLDS)
    return np.unique(scores[(len(scores) - 1) // 2 ** np.arange(10)])


def _calibration(scores: Array, right: Array) -> list[Bin]:
    if not len(scores) or scores[-1] < 0 or scores[0] > 1:
        return []
    group = np.minimum(scores * 10, 9).astype(int)
    counts, sums, hits = (np.bincount(group, weights, 10) for weights in (None, scores, right))
    return [Bin(sums[n] / counts[n], hits[n] / counts[n], int(counts[n])) for n in np.flatnonzero(counts)]


def measure(
    system: str, guesses: Guesses, hidden: Hidden, collection: Collection, documents: Array, seed: int
) -> WholeLinks:
    ranked = ranking(guesses, collection.ids)
    right, cutoffs = _is_right(ranked, hidden), _thresholds(ranked.score)
    cuts = np.searchsorted(-ranked.score, -cutoffs, "right")
    owner = np.searchsorted(documents, ranked.source)
    gold = np.bincount(np.searchsorted(documents, np.fromiter(hidden, np.int64) >> 32), minlength=len(documents))
    draws = np.random.default_rng(seed).multinomial(
        len(documents), np.full(len(documents), 1 / len(documents)), RESAMPLES
    )
    resampled: Array = np.array([_figures(right, draw[owner], float(draw @ gold), cuts) for draw in draws])
    low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
    values = _figures(right, np.ones(len(right)), len(hidden), cuts)
    ap, best_f1, *at_cuts = map(Estimate, values.tolist(), low.tolist(), high.tolist())
    places = np.flatnonzero(right)
    steps = np.unique(np.linspace(0, len(places) - 1, 100).astype(int)) if len(places) else places
    reached = pair_key(guesses.source, guesses.target)[_is_right(guesses, hidden)]
    return WholeLinks(
        system,
        ap,
        best_f1,
        average_precision(*_in_prose(guesses, hidden, collection, documents.tolist()), collection.ids),
        len(np.unique(reached)) / len(hidden),
        list(map(Threshold, cutoffs.tolist(), cuts.tolist(), at_cuts[: len(cuts)], at_cuts[len(cuts) :])),
        _calibration(ranked.score, right),
        [((step + 1) / len(hidden), (step + 1) / (int(places[step]) + 1)) for step in steps.tolist()],
    )

"""Labelling documents from their text and their links."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import t as student

from linkdisc.analysis.bags import Bag, Terms, citations_of, inside_links, terms_of
from linkdisc.analysis.classifiers import Classifier, Linear, PlsiPhits
from linkdisc.analysis.labels import Labels
from linkdisc.analysis.plsi import Observations
from linkdisc.analysis.stop_links import find_stop_links
from linkdisc.analysis.trials import HELD_OUT, Splits
from linkdisc.collection.collection import Collection
from linkdisc.methods import ClassModel
from linkdisc.runtime.arrays import Array

_STARTS = 4
_SHOWN = 8


@dataclass(frozen=True)
class Material:
    """A collection as a model's settings have it read."""

    collection: Collection
    labels: Labels
    model: ClassModel

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.collection)

    @cached_property
    def stems(self) -> Bag:
        return self.terms.commonest(self.model.stems)

    @cached_property
    def _links(self) -> tuple[Bag, Bag]:
        citations = citations_of(self.collection)
        bags = inside_links(self.collection), citations.every
        if self.model.drop_stop_links:
            stops = list(find_stop_links(self.collection, citations, self.terms))
            for bag in bags:
                bag.counts.data[np.isin(bag.counts.indices, stops)] = 0
                bag.counts.eliminate_zeros()
        return bags

    @property
    def inside(self) -> Bag:
        return self._links[0]

    @property
    def everywhere(self) -> Bag:
        return self._links[1]

    @cached_property
    def cited(self) -> Bag:
        """The paper's model reads the links inside the collection, and the linear one all, unless told otherwise."""
        if self.model.cited:
            return self.everywhere.most_cited(self.model.cited)
        return self.everywhere if self.model.name == "linear" else self.inside

    @property
    def plsi(self) -> PlsiPhits:
        factors = self.model.factors or len(self.labels.classes)
        return PlsiPhits(self.stems.counts, self.cited.counts, self.model.alpha, factors, self.model.neighbours)

    def classifiers(self) -> tuple[Classifier, Classifier]:
        """With links, and with text alone."""
        if self.model.name == "linear":
            terms = self.terms.every.counts
            return Linear.of(terms, self.cited.counts, self.inside.counts), Linear.of(terms)
        return self.plsi, replace(self.plsi, alpha=1)


@dataclass(frozen=True)
class ClassScore:
    label: str
    documents: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Factor:
    share: float
    label: str
    """The class that has most of it."""
    terms: list[str]
    links: list[str]


@dataclass(frozen=True)
class Prediction:
    document: str
    label: str
    confidence: float
    """How often held-out guesses as sure as this one were right."""


@dataclass(frozen=True)
class Classification:
    model: str
    documents: int
    labelled: int
    links: int
    splits: int
    accuracy: float
    deviation: float
    majority_accuracy: float
    text_only_accuracy: float
    links_gain: float
    links_gain_margin: float | None
    """Half the width of its 95% interval; one split gives none."""
    links_helped: bool
    classes: list[ClassScore]
    factors: list[Factor]
    predictions: list[Prediction]


def _margin_of_error(differences: Array) -> float | None:
    """With the correction of Nadeau and Bengio (2003), since the splits share most of their documents."""
    if (count := len(differences)) < 2:
        return None
    return float(
        student.ppf(0.975, count - 1) * differences.std(ddof=1) * np.sqrt(1 / count + HELD_OUT / (1 - HELD_OUT))
    )


def _confidence(margins: Array, held_margins: Array, is_right: Array) -> Array:
    """Platt's scaling. One right and one wrong guess are added, so that a few lucky ones promise no certainty."""
    from sklearn.linear_model import LogisticRegression

    middle = [held_margins.mean()] * 2
    curve = LogisticRegression().fit(np.append(held_margins, middle)[:, None], np.append(is_right, [False, True]))
    return curve.predict_proba(margins[:, None])[:, 1]


def _factors(material: Material, seed: int) -> list[Factor]:
    labels, terms, classifier = material.labels, len(material.stems.names), material.plsi
    data = Observations.of(classifier.terms, classifier.citations, classifier.alpha)
    # One fit may end with two topics in one factor, which would mislead a reader.
    fits = (classifier.fit(np.arange(len(labels.of)), start) for start in range(seed, seed + _STARTS))
    model = max(fits, key=lambda fit: fit.likelihood(data))

    def top(bag: Bag, chances: Array, weight: float) -> list[str]:
        best = np.argsort(-chances * (bag.holders > 0), kind="stable")[: _SHOWN * (weight > 0)]
        return [bag.names[column] for column in best[(bag.holders[best] > 0) & (chances[best] > 1e-6)]]

    return [
        Factor(
            float(model.prior[factor]),
            labels.classes[np.bincount(labels.of[labels.labelled], model.mixtures[labels.labelled, factor]).argmax()],
            top(material.stems, model.factors[:terms, factor], classifier.alpha),
            top(material.cited, model.factors[terms:, factor], 1 - classifier.alpha),
        )
        for factor in np.argsort(-model.prior, kind="stable")
    ]


def classify(material: Material, splits: Splits) -> Classification:
    labels, truth, seed = material.labels, splits.truth, splits.seeds[0]
    with_links, text_only = material.classifiers()
    guesses = splits.guesses(with_links, "Classifying")
    is_right = guesses.label == truth
    accuracy, links = is_right.mean(axis=1), int(material.cited.counts.nnz)
    gain = accuracy - (splits.accuracies(text_only) if links else accuracy)
    margin, predictions = _margin_of_error(gain), []
    if len(unknown := np.flatnonzero(labels.of < 0)):
        guessed = with_links.guess(labels, unknown, seed)
        sureness = _confidence(guessed.margin, guesses.margin.ravel(), is_right.ravel())
        predictions = [
            Prediction(material.collection.ids[number], labels.classes[label], round(float(confidence), 3))
            for number, label, confidence in zip(unknown, guessed.label, sureness, strict=True)
        ]

    def share_right(among: Array) -> float | None:
        return float(is_right[among].mean()) if among.any() else None

    return Classification(
        material.model.name,
        len(labels.of),
        len(labels.labelled),
        links,
        len(splits.seeds),
        float(accuracy.mean()),
        float(accuracy.std()),
        splits.majority_accuracy(),
        float((accuracy - gain).mean()),
        float(gain.mean()),
        margin,
        bool(margin is not None and gain.mean() > margin),
        [
            ClassScore(name, int(size), share_right(guesses.label == number), share_right(truth == number))
            for number, (name, size) in enumerate(zip(labels.classes, labels.sizes, strict=True))
        ],
        _factors(material, seed),
        sorted(predictions, key=lambda prediction: -prediction.confidence),
    )

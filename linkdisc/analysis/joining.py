"""The two papers joined: are suggested links of any use for classification, as the authors' links are?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from linkdisc.analysis.classifiers import Linear
from linkdisc.analysis.classifying import Material
from linkdisc.analysis.density import Density, chance_share, class_matrix, intra_class_share
from linkdisc.analysis.trials import Splits
from linkdisc.collection.collection import Collection, Proposals
from linkdisc.evaluation.simulating import Spread
from linkdisc.linker.decode import Fate, decode
from linkdisc.linker.linker import Linker
from linkdisc.linker.rules import Rules
from linkdisc.model.model import Model
from linkdisc.runtime.arrays import Strings
from linkdisc.runtime.progress import progress
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import count_pairs

THRESHOLDS = (0.5, 0.3, 0.1, 0.03)


@dataclass(frozen=True)
class LinkSet:
    name: str
    links: int
    gamma: float
    rho: float
    intra_class_share: float | None
    intra_class_chance: float | None
    made_by_authors: float | None
    """The share of these pairs that the authors linked too."""
    linear: Spread
    plsi_phits: Spread


@dataclass(frozen=True)
class Joined:
    splits: int
    alpha: float
    majority_accuracy: float
    link_sets: list[LinkSet]


def blind_suggestions(collection: Collection, model: Model, runner: Runner) -> Proposals:
    """What the ranker suggests without links, properties or paths, and with the documents in an order of no meaning."""
    order = np.array(sorted(range(collection.size), key=lambda number: collection.corpus.documents[number].digest))
    corpus = collection.corpus.with_links(np.zeros(len(collection.resolved), bool)).take(order)
    names = [f"{number:09}" for number in range(len(order))]
    corpus = corpus.with_documents(
        [replace(d, id=name, properties={}) for d, name in zip(corpus.documents, names, strict=True)]
    )
    blind = replace(collection, corpus=replace(corpus, names=Strings.of(names)), resolved=order[:0])
    everything, rules = np.arange(blind.size), Rules.of(blind, [], min(THRESHOLDS), learn=False)
    found = Linker.fit(blind, blind.links, model, runner).propose_all(everything, blind.links, runner, rules.min_score)
    found = found[decode(found, everything, blind, blind.links, rules)[1] == Fate.SUGGESTED]
    return replace(found, source=order[found.source], target=order[found.target])


def join_papers(material: Material, splits: Splits, model: Model) -> Joined:
    """Links that leave the collection are hidden throughout, so that like is compared with like."""
    own, labels = material.inside.counts, material.labels
    found = blind_suggestions(material.collection, model, splits.runner)
    graphs = {"none": csr_array(own.shape, dtype=np.float32), "the authors'": own}
    for threshold in THRESHOLDS:
        sure = found[found.score >= threshold]
        graphs[f"suggested at {threshold:g}"] = count_pairs(sure.source, sure.target, own.shape)
    sets = []
    for name, links in progress(graphs.items(), "Classifying"):
        density, matrix = Density.of(links), class_matrix(links, labels)
        sets.append(
            LinkSet(
                name,
                int(links.nnz),
                density.gamma,
                density.rho,
                intra_class_share(matrix),
                chance_share(matrix, labels.sizes),
                (links * own).nnz / links.nnz if links.nnz else None,
                Spread.of(splits.accuracies(Linear.of(material.terms.every.counts, links, links))),
                Spread.of(splits.accuracies(replace(material.plsi, citations=links))),
            )
        )
    return Joined(len(splits.seeds), material.model.alpha, splits.majority_accuracy(), sets)

"""The learned ranker, fitted to one collection: from documents to candidates, to features, to scores."""

from dataclasses import dataclass

import numpy as np

from linkdisc.candidates.generators import CandidateBatch, find_candidates
from linkdisc.candidates.longer_names import discount_pieces
from linkdisc.candidates.places import is_idle
from linkdisc.candidates.sources import SourceBatch
from linkdisc.collection.collection import Collection, Links, Proposals
from linkdisc.features.batch import FeatureBatch
from linkdisc.index.index import Index
from linkdisc.index.stats import CorpusStats
from linkdisc.linker.reasons import evidence_of
from linkdisc.model.finetune import finetune
from linkdisc.model.model import Model
from linkdisc.runtime.arrays import DocIds, Floats
from linkdisc.runtime.shards import Runner

IDLE = np.float32(0.5)
"""What is left of a score in a place where authors do link, but readers gain little by it."""


@dataclass(frozen=True)
class Linker:
    index: Index
    model: Model

    @classmethod
    def fit(
        cls, collection: Collection, links: Links, model: Model, runner: Runner, stats: CorpusStats | None = None
    ) -> "Linker":
        index = Index.build(collection, links, runner, stats)
        return cls(index, finetune(model, index, runner))

    def score(self, documents: DocIds, collection: Collection, links: Links) -> tuple[CandidateBatch, Floats]:
        """Every candidate in a shard of documents, and its chance, while `links` stand. Some may be drafts."""
        batch = collection.batch(documents)
        sources = SourceBatch(self.index, batch, batch.local(links), folder_rules=collection.folder_rules)
        found = find_candidates(sources, self.model.generators)
        score = discount_pieces(found, self.model.score(FeatureBatch(found)))
        return found, score * np.where(is_idle(found, collection), IDLE, np.float32(1))

    def propose(self, documents: DocIds, collection: Collection, links: Links) -> Proposals:
        found, score = self.score(documents, collection, links)
        rows, forms, shift = found.candidates, found.forms, found.sources.batch.shift[found.candidates.owner]
        spans = forms.first[rows.form] + shift, forms.last[rows.form] + shift
        return Proposals(*spans, documents[rows.owner], rows.target, score, evidence_of(found))

    def propose_all(self, documents: DocIds, links: Links, runner: Runner, min_score: float = 0) -> Proposals:
        """For experiments: the proposals of any number of the index's documents."""
        shards = self.index.collection.shards(documents)
        return Proposals.join(list(runner.map(_proposals, shards, self, links, min_score, label="Scoring")))


def _proposals(documents: DocIds, linker: Linker, links: Links, min_score: float) -> Proposals:
    proposals = linker.propose(documents, linker.index.collection, links)
    return proposals[proposals.score >= min_score]

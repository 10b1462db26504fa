"""The learned ranker, fitted to one collection."""

from dataclasses import dataclass

from linkdisc.collection.collection import Collection, Links, Proposals
from linkdisc.linker.adapting import adapt
from linkdisc.linker.background import Background
from linkdisc.linker.candidates import Sources, find_candidates
from linkdisc.linker.evidence import evidence_of
from linkdisc.linker.features import Described
from linkdisc.linker.knowledge import Knowledge, gather_knowledge
from linkdisc.linker.model import Model
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.shards import Runner


@dataclass(frozen=True)
class Linker:
    knowledge: Knowledge
    model: Model

    @classmethod
    def fit(
        cls, collection: Collection, background: Background, links: Links, model: Model, runner: Runner
    ) -> "Linker":
        knowledge = gather_knowledge(collection, background, links, runner)
        return cls(knowledge, adapt(model, collection, knowledge, links, runner))

    def propose(self, documents: Array, collection: Collection, links: Links) -> Proposals:
        """Every candidate in a shard of documents, with its chance, while `links` stand."""
        batch = collection.batch(documents)
        scene = find_candidates(Sources(self.knowledge, batch, batch.local(links)))
        rows, wordings = scene.candidates, scene.wordings
        shift = batch.shift[rows.owner]
        return Proposals(
            wordings.first[rows.wording] + shift,
            wordings.last[rows.wording] + shift,
            documents[rows.owner],
            rows.target,
            self.model.score(Described(scene)),
            evidence_of(scene),
        )


def proposals_of(documents: Array, linker: Linker, collection: Collection, links: Links) -> Proposals:
    """`Linker.propose` as a function of a shard, so that the linker is shared, not sent with each."""
    return linker.propose(documents, collection, links)

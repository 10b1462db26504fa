"""The fitted ranker in the cache, and when it may serve a collection that has been edited since."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xxhash

from linkdisc.collection.collection import Collection, Links
from linkdisc.linker.background import Background
from linkdisc.linker.knowledge import Knowledge
from linkdisc.linker.linker import Linker
from linkdisc.linker.model import Model
from linkdisc.linker.usage import Usage
from linkdisc.runtime.arrays import Array, distinct, find, pair_key, unpair
from linkdisc.runtime.cache import Cache
from linkdisc.runtime.shards import Runner

SMALLEST = 200_000
"""Tokens below which fitting is quick, and so is always done."""
MOST_DOCUMENTS = 0.005
MOST_TOKENS = 0.01
"""The shares that may have been edited since the fit."""
MOST_SOURCES = 0.05
"""The share of documents above which scoring takes so long that fitting adds little."""


@dataclass(frozen=True)
class Fitted:
    linker: Linker
    footing: tuple[Any, ...]
    """All that must be unchanged."""
    digests: Array


def _footing(collection: Collection, links: Links, model: Model) -> tuple[Any, ...]:
    key = xxhash.xxh3_128(collection.corpus.namings[: collection.size].tobytes())
    key.update(np.setdiff1d(collection.links.pairs, links.pairs, assume_unique=True).tobytes())
    for network in (model.first, model.second):
        key.update(" ".join(network.names).encode())
        for array in (network.mean, network.scale, network.low, network.high, *network.weights, *network.biases):
            key.update(array.tobytes())
    return key.hexdigest(), collection.language, collection.dialect, list(collection.mounts)


def _recounted(knowledge: Knowledge, collection: Collection, is_edited: Array) -> Usage:
    """With the pages' names that edited documents have come to mention. For a rare name, one mention counts much."""
    batch, usage = collection.batch(np.flatnonzero(is_edited)), knowledge.usage
    matches, then = knowledge.table.match(batch.words), is_edited[usage.namers]
    matches = matches[knowledge.full.bounds[matches.phrase + 1] > knowledge.full.bounds[matches.phrase]]
    now = distinct(pair_key(batch.documents[batch.owner[matches.first]], matches.phrase))
    source, phrase = unpair(now[find(distinct(pair_key(usage.namers[then], usage.named[then])), now) < 0])
    added, linkable = (
        np.bincount(phrase, weights, len(usage.documents)).astype(np.float32)
        for weights in (None, knowledge.graph.has_links[source])
    )
    return replace(
        usage,
        documents=usage.documents + added,
        linked_documents=usage.linked_documents + linkable,
        mentions=usage.mentions + added,
    )


def _reused(fitted: Fitted, collection: Collection, sources: int) -> Linker | None:
    size, knowledge = collection.size, fitted.linker.knowledge
    then, now = knowledge.background.lengths, collection.corpus.lengths[:size]
    is_edited = (collection.corpus.digests[:size] != fitted.digests) | (then != now)
    if not is_edited.any():
        return fitted.linker
    if (
        now.sum() < SMALLEST
        or sources > MOST_SOURCES * size
        or is_edited.mean() > MOST_DOCUMENTS
        or np.maximum(then, now)[is_edited].sum() > MOST_TOKENS * now.sum()
    ):
        return None
    # The headings of an edited page may have moved, so a link to it names no section.
    senses = replace(knowledge.senses, heading=knowledge.senses.heading * ~is_edited[knowledge.senses.target])
    usage = _recounted(knowledge, collection, is_edited)
    return replace(fitted.linker, knowledge=replace(knowledge, senses=senses, usage=usage))


def linker_for(
    collection: Collection, links: Links, sources: int, model: Model, runner: Runner, cache: Cache
) -> Linker:
    footing, fitted = _footing(collection, links, model), cache.get(Fitted)
    linker = _reused(fitted, collection, sources) if fitted and fitted.footing == footing else None
    if linker is None:
        del fitted
        linker = Linker.fit(collection, Background.of(collection, runner), links, model, runner)
        cache.put(Fitted(linker, footing, collection.corpus.digests[: collection.size]))
    return linker

"""Which candidates the authors made into links."""

import numpy as np

from linkdisc.collection.collection import Links
from linkdisc.index.links import with_target
from linkdisc.linker.candidates import Scene
from linkdisc.runtime.arrays import Array, find, pair_key


def labels_of(scene: Scene, links: Links) -> Array:
    """Whether each candidate's document links to its target with its wording, at whichever mention."""
    batch, rows = scene.sources.batch, scene.candidates
    made = batch.local(links)
    made = made[made.last > made.first]
    keys = with_target(batch.words.keys(made, batch.words.folded), pair_key(made.owner, made.target))
    return find(np.sort(keys), with_target(scene.wordings.folded[rows.wording], pair_key(rows.owner, rows.target))) >= 0


def anchored_sources(links: Links) -> Array:
    return np.unique(links.source[links.last > links.first])


def sample_documents(documents: Array, lengths: Array, tokens: int, seed: int) -> Array:
    """A random choice of the documents with about this many tokens in all, in order."""
    shuffled = np.random.default_rng(seed).permutation(documents)
    return np.sort(shuffled[np.cumsum(lengths[shuffled]) - lengths[shuffled] < tokens])

"""Which documents link to which."""

from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Links
from linkdisc.index.terms import idf_of
from linkdisc.runtime.arrays import Array, DocIds, Floats, Mask, Rows, find, owners, pair_key, pick, ranges, unpair
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.sparse import Profiles, from_rows
from linkdisc.runtime.spool import on_disk

_WIDTH = 32


@dataclass(frozen=True)
class Graph:
    pairs: Array
    """The sorted `pair_key` of each source and target."""
    bounds: Rows
    """Where each source's pairs begin."""
    in_degree: Floats

    @classmethod
    def of(cls, links: Links, size: int) -> "Graph":
        pairs = on_disk(links.pairs)
        in_degree = np.bincount(unpair(pairs)[1], minlength=size).astype(np.float32)
        return cls(pairs, np.searchsorted(pairs, np.arange(size + 1) << 32), in_degree)

    @cached_property
    def out_degree(self) -> Rows:
        return np.diff(self.bounds)

    @cached_property
    def has_links(self) -> Mask:
        return self.out_degree > 0

    def holds(self, source: DocIds, target: DocIds) -> Mask:
        return find(self.pairs, pair_key(source, target)) >= 0

    def profiles(self, sources: DocIds) -> Profiles:
        """The rarest few targets of each of these documents, weighted by their rarity."""
        size, counts = len(self.in_degree), self.out_degree[sources]
        target = unpair(self.pairs[ranges(self.bounds[sources], counts)])[1]
        weight = idf_of(self.in_degree[target], size)
        return Profiles.of(from_rows(owners(counts), target, weight, (len(sources), size)), _WIDTH)

    @cached_property
    def _reversed(self) -> Array:
        return np.sort(pair_key(*unpair(self.pairs)[::-1]))

    def sources_of(self, targets: DocIds, most: int) -> tuple[Rows, DocIds]:
        """Up to `most` documents that link to each target, and for each its target's place in `targets`."""
        low = np.searchsorted(self._reversed, pair_key(targets, np.zeros_like(targets)))
        counts = np.minimum(pick(self.in_degree, targets), most).astype(np.int64)
        return owners(counts), unpair(self._reversed[ranges(low, counts)])[1]

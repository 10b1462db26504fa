"""A workspace at one moment, with the documents that a question is about."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkdisc.api.options import Location, Options, as_list
from linkdisc.collection.collection import Collection, Links
from linkdisc.collection.lookup import find_document, select_sources
from linkdisc.collection.unreviewed import unreviewed_mask
from linkdisc.errors import LinkdiscError
from linkdisc.linker.backlinks import possible_sources
from linkdisc.linker.linker import Linker
from linkdisc.linker.model_cache import ModelCache
from linkdisc.runtime.arrays import DocIds
from linkdisc.runtime.cached import cached_property
from linkdisc.runtime.shards import Runner


@dataclass(frozen=True)
class Snapshot:
    """Later changes to the workspace do not reach it, so any thread may work on it."""

    collection: Collection
    sources: DocIds
    runner: Runner
    options: Options
    models: ModelCache
    without_drafts: Collection
    removed: Sequence[str]
    """The documents that the workspace was told to go on without, though their files may be there."""

    def narrowed(self, sources: Sequence[int] | DocIds) -> "Snapshot":
        return replace(self, sources=np.array(sources, np.int64))

    @cached_property
    def links(self) -> Links:
        """The links to learn from and score by: all but the unreviewed ones."""
        mask = unreviewed_mask(self.collection)
        return self.collection.links[~mask] if mask.any() else self.collection.links

    def with_drafts(self, sources: Mapping[str, str]) -> "Snapshot":
        """With those of the sources that are files outside the collection. Each is mapped to its place, for errors."""
        strangers = [name for name in sources if name not in self.collection.numbers]
        files = [name for name in strangers if os.path.isfile(name)]
        collection = select_sources(self.collection, files)[0]
        for name in reversed(strangers):
            if name not in collection.numbers:
                raise LinkdiscError(f"{sources[name]}: {name!r} is no document here")
        return replace(self, collection=collection)

    def linker(self, exact: bool = False) -> Linker:
        return self.models.get(self.without_drafts, self.links, len(self.sources), exact)

    def towards(self, to: Location | None, narrow: bool = True) -> tuple["Snapshot", int | None]:
        """The number of the page `to`, and if `narrow`, only the sources that could link to it."""
        if to is None:
            return self, None
        target = find_document(self.collection, as_list(to)[0])
        if not narrow or target >= self.collection.size:
            return self, target
        possible = possible_sources(self.narrowed([]).linker().index, target)
        return self.narrowed(
            self.sources[np.isin(self.sources, possible) | (self.sources >= self.collection.size)]
        ), target

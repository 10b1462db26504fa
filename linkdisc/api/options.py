"""How a collection is opened and worked on, for every public function."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from linkdisc.api.checks import root_of, within
from linkdisc.collection.collection import Collection, Links
from linkdisc.collection.naming import select_sources
from linkdisc.collection.opening import open_collection
from linkdisc.collection.settings import read_settings
from linkdisc.collection.unreviewed import unreviewed_mask
from linkdisc.errors import LinkdiscError
from linkdisc.index.catalogue import Catalogue, Evidence
from linkdisc.linker.keeping import linker_for
from linkdisc.linker.linker import Linker
from linkdisc.linker.weights import load_weights
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.cache import Cache
from linkdisc.runtime.shards import Runner, available_cores

Location = str | os.PathLike[str]
log = logging.getLogger("linkdisc")


@dataclass(frozen=True)
class Options:
    """What is left as `None` comes from `linkdisc.toml`, or is worked out from the collection."""

    exclude: Sequence[str] = ()
    language: str | None = None
    weights: Location | None = None
    jobs: int | None = 1
    """`None` uses every core. Above 1 it starts processes, so a script needs the usual `__main__` guard."""
    cache: bool = True
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the work."""

    @property
    def weights_path(self) -> Path | None:
        return None if self.weights is None else Path(self.weights)


@dataclass(frozen=True)
class Work:
    collection: Collection
    sources: Array
    runner: Runner
    options: Options
    cache: Cache

    def narrowed(self, sources: list[int]) -> "Work":
        return replace(self, sources=np.array(sources, np.int64))

    @cached_property
    def links(self) -> Links:
        """The links to learn from and score by: all but the unreviewed ones."""
        mask = unreviewed_mask(self.collection)
        return self.collection.links[~mask] if mask.any() else self.collection.links

    def evidence(self) -> Evidence:
        return Evidence(Catalogue(self.collection, self.runner), self.links)

    def with_drafts(self, sources: Mapping[str, str]) -> "Work":
        """With those of the sources that are files outside the collection. Each is mapped to its place, for errors."""
        strangers = [name for name in sources if name not in self.collection.numbers]
        files = [name for name in strangers if os.path.isfile(name)]
        collection = select_sources(self.collection, files)[0]
        for name in reversed(strangers):
            if name not in collection.numbers:
                raise LinkdiscError(f"{sources[name]}: {name!r} is no document here")
        return replace(self, collection=collection)

    def linker(self) -> Linker:
        model = load_weights(self.options.weights_path)
        return linker_for(self.collection, self.links, len(self.sources), model, self.runner, self.cache)


def as_list(names: Sequence[Location] | Location) -> list[str]:
    return [os.fspath(name) for name in ([names] if isinstance(names, str | os.PathLike) else names)]


@contextmanager
def working_on(location: Location, options: Options | None, documents: Sequence[Location] = ()) -> Iterator[Work]:
    """Open a collection, log what was skipped, and pick the sources."""
    options = options or Options()
    within(1, jobs=options.jobs)
    root, runner = root_of(location), Runner(options.jobs or available_cores())
    settings = read_settings(root).overridden(tuple(as_list(options.exclude)), language=options.language)
    # Shards are the unit of parallel work. BLAS threads on top would fight them, and make sums depend on the machine.
    with threadpool_limits(1), ExitStack() as stack:
        if options.scheduler is not None:
            from linkdisc.runtime.cluster import connected

            runner = replace(runner, remote=stack.enter_context(connected(options.scheduler)).map)
        cache = Cache(root if options.cache else None)
        collection, sources = select_sources(open_collection(root, settings, runner, cache), as_list(documents))
        for note in collection.notes:
            log.warning("%s", note)
        yield Work(collection, sources, runner, options, cache)

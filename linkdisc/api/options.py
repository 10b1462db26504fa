"""How a collection is opened and worked on, for every public function."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from linkdisc.collection.collection import Collection
from linkdisc.collection.naming import select_sources
from linkdisc.collection.opening import open_collection
from linkdisc.collection.settings import read_settings
from linkdisc.errors import LinkdiscError
from linkdisc.linker.background import Background
from linkdisc.linker.linker import Linker
from linkdisc.linker.weights import load_weights
from linkdisc.runtime.arrays import Array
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

    @property
    def weights_path(self) -> Path | None:
        return None if self.weights is None else Path(self.weights)


@dataclass(frozen=True)
class Work:
    collection: Collection
    sources: Array
    runner: Runner
    options: Options

    def linker(self) -> Linker:
        collection, model = self.collection, load_weights(self.options.weights_path)
        return Linker.fit(collection, Background.of(collection, self.runner), collection.links, model, self.runner)


def as_list(names: Sequence[Location] | Location) -> list[str]:
    return [os.fspath(name) for name in ([names] if isinstance(names, str | os.PathLike) else names)]


@contextmanager
def working_on(location: Location, options: Options | None, documents: Sequence[Location] = ()) -> Iterator[Work]:
    """Open a collection, log what was skipped, and pick the sources."""
    options = options or Options()
    if options.jobs is not None and options.jobs < 1:
        raise LinkdiscError("jobs must be at least 1")
    root, runner = Path(location), Runner(options.jobs or available_cores())
    settings = read_settings(root).overridden(tuple(as_list(options.exclude)), language=options.language)
    # Shards are the unit of parallel work. BLAS threads on top would fight them, and make sums depend on the machine.
    with threadpool_limits(1):
        collection, sources = select_sources(open_collection(root, settings, runner), as_list(documents))
        for note in collection.notes:
            log.warning("%s", note)
        yield Work(collection, sources, runner, options)

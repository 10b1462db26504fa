"""The fitted linker of a collection that changes: when it is updated, and when it is fitted anew."""

import threading
from collections.abc import Callable

from linkdisc.collection.collection import Collection, Links
from linkdisc.index.index import Index
from linkdisc.linker.linker import Linker
from linkdisc.model.finetune import finetune
from linkdisc.model.model import Model
from linkdisc.runtime.shards import Runner

SMALLEST = 200_000
"""Tokens below which one page moves the fit, and fitting is quick."""
MOST_DRIFT = 0.005
"""The share of terms or of links that may change before the fit is stale."""
MOST_SOURCES = 0.05
"""The share of documents above which scoring takes so long that fitting adds little."""
TOLERANCE = 0.03
"""By how much a score of an updated linker may differ from that of a fresh one."""


def is_stale(linker: Linker) -> bool:
    index = linker.index
    return not index.is_fresh and (len(index.collection.corpus.tokens) < SMALLEST or index.drift > MOST_DRIFT)


class ModelCache:
    def __init__(self, model: Callable[[], Model], runner: Runner, linker: Linker | None, auto_refit: bool) -> None:
        self.linker, self.fits = linker, 0
        self.is_fitted = True
        """False while a new index is served with the weights as they were loaded."""
        self._model, self._runner, self._auto_refit = model, runner, auto_refit
        self._links: Links | None = None
        self._lock = threading.Lock()

    def fit(self, collection: Collection, links: Links) -> Linker:
        """Other threads go on with the earlier linker meanwhile."""
        if not self.is_fitted and (known := self.updated(collection, links)) and known.index.is_fresh:
            linker = Linker(known.index, finetune(self._model(), known.index, self._runner))
        else:
            linker = Linker.fit(collection, links, self._model(), self._runner)
        with self._lock:
            self.linker, self._links, self.fits = linker, links, self.fits + 1
            self.is_fitted = True
        return linker

    def _indexed(self, collection: Collection, links: Links) -> Linker:
        linker = Linker(Index.build(collection, links, self._runner), self._model())
        with self._lock:
            self.linker, self._links, self.is_fitted = linker, links, False
        return linker

    def updated(self, collection: Collection, links: Links) -> Linker | None:
        """The earlier fit with an index of this state, if there is one and few documents differ."""
        with self._lock:
            if self.linker and (self.linker.index.collection is not collection or self._links is not links):
                index = (
                    self.linker.index.updated(collection, links) if self.linker.model.is_from(self._model()) else None
                )
                self.linker, self._links = Linker(index, self.linker.model) if index else None, links
            return self.linker

    def get(self, collection: Collection, links: Links, sources: int, exact: bool = False) -> Linker:
        """A linker for scoring so many sources. An `exact` one is what a run without the cache would have."""
        linker = self.updated(collection, links)
        if linker and linker.index.is_fresh and self.is_fitted:
            return linker
        if exact:
            return self.fit(collection, links)
        if self._auto_refit:
            is_worth_keeping = linker and not is_stale(linker) and sources <= MOST_SOURCES * collection.size
            return linker if linker and is_worth_keeping else self.fit(collection, links)
        # The owner refits in the background, so a large collection is only indexed here.
        return linker or (self.fit if len(collection.corpus.tokens) < SMALLEST else self._indexed)(collection, links)

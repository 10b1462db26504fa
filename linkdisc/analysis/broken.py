"""Links that lead to no page, and the page that each probably means."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.collection.resolver import BROKEN, name_key, url_path
from linkdisc.collection.routes import route_of
from linkdisc.records import Syntax

_LIKENESS = 0.88
_MOST_HOLDERS = 200
_LONGEST = 200


@dataclass(frozen=True)
class BrokenLink:
    source: str
    line: int
    destination: str
    likely: str | None


def _last_name(path: str) -> str:
    return name_key(route_of(path).rpartition("/")[2]).replace("-", " ")[:_LONGEST]


def _trigrams(name: str) -> list[str]:
    return sorted({f" {name} "[at : at + 3] for at in range(len(name))})


class _Names:
    """Pages by their names. Near misses are sought among the few names that share rare trigrams."""

    def __init__(self, collection: Collection) -> None:
        self.pages: dict[str, list[str]] = defaultdict(list)
        for document in collection.corpus.documents:
            names = [name_key(name)[:_LONGEST] for name in (document.title, *document.aliases)]
            for name in dict.fromkeys([_last_name(document.id), *names]):
                self.pages[name].append(document.id)
        self._holders: dict[str, list[str]] = defaultdict(list)
        for name in self.pages:
            for trigram in _trigrams(name):
                self._holders[trigram].append(name)

    def near(self, name: str) -> list[str]:
        # Two dates or two versions are two things, however alike they look.
        if name in self.pages or any(map(str.isdigit, name)):
            return self.pages.get(name, [])
        lists = (self._holders.get(trigram, ()) for trigram in _trigrams(name))
        shared = Counter(other for holders in lists if len(holders) <= _MOST_HOLDERS for other in holders)
        others = [other for other, _ in shared.most_common(5)]
        return [page for other in get_close_matches(name, others, 1, _LIKENESS) for page in self.pages[other]]


def find_broken_links(collection: Collection) -> list[BrokenLink]:
    corpus, rows = collection.corpus, np.flatnonzero(collection.resolved == BROKEN)
    if not len(rows):
        return []
    near, found, current = cache(_Names(collection).near), [], -1
    links, sources = corpus.links[rows], corpus.link_sources[rows].tolist()
    for source, start, destination, syntax in zip(
        sources, links.start.tolist(), corpus.destinations.take(rows).tolist(), links.syntax.tolist(), strict=True
    ):
        if source != current:
            current, lines = source, line_starts(corpus.source[source])
        path = url_path(destination) if syntax == Syntax.URL else destination.partition("#")[0]
        steps = {*route_of(path).split("/"), *corpus.ids[source].lower().split("/")}
        pages = [page for page in near(_last_name(path))[:_MOST_HOLDERS] if page != corpus.ids[source]]
        likely = max(pages, key=lambda page: len(steps.intersection(page.lower().split("/"))), default=None)
        found.append(BrokenLink(corpus.ids[source], line_and_column(lines, start)[0], destination, likely))
    return found

"""`Sections`: which heading of its target a suggested link should lead to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.formats.page import SECTION_NAMES
from linkdisc.index.titles import Kind
from linkdisc.linker.reasons import PINNED, linking_pages, section_of
from linkdisc.records import Heading, Syntax
from linkdisc.runtime.arrays import DocIds, Ints
from linkdisc.sites.site import loose_key

Stems = tuple[int, ...]
_BY_LABEL = (Syntax.LABEL, Syntax.TERM)
_FRAGMENT = re.compile(r"#([^#\"]*)[^#]*\Z")
_LEAST_FOR_A_NAME = 3
"""How many pages must link one of a page's own names to a section, for that to count as more than chance."""


class SectionLink(NamedTuple):
    """A written link to a heading."""

    row: int
    heading: Heading
    name: str
    """The fragment or the label by which it names the heading."""


class _Headings:
    """Finds a page's headings by what a link may call them."""

    def __init__(self, collection: Collection, number: int) -> None:
        page = collection.corpus.document(number)
        fragments = collection.site.url_fragments(page, collection.corpus.source[number])
        self._exact: dict[str, Heading] = {}
        self._loose: dict[str, Heading] = {}
        for heading, fragment in zip(page.headings, fragments, strict=True):
            for name in filter(None, (fragment, heading.fragment, heading.label, heading.text)):
                self._exact.setdefault(name, heading)
                self._loose.setdefault(loose_key(name), heading)
        self._loose.pop("", None)

    def named(self, name: str) -> Heading | None:
        """Find a heading by its id, its label or its text. A label may have its page's name before a colon."""
        spellings = name, unquote(name), name.partition(":")[2]
        exact = (self._exact.get(spelling) for spelling in spellings)
        loose = (self._loose.get(loose_key(spelling)) for spelling in spellings)
        return next(filter(None, (*exact, *loose)), None)


def section_links(collection: Collection, targets: DocIds) -> Iterator[SectionLink]:
    """Yield the links from other pages to the headings of these ones."""
    corpus, headings = collection.corpus, cache(lambda number: _Headings(collection, number))
    rows = np.flatnonzero(np.isin(collection.resolved, targets) & collection.is_internal)
    is_label = np.isin(corpus.links.syntax[rows], _BY_LABEL).tolist()
    for row, destination, by_label in zip(
        rows.tolist(), corpus.destinations.take(rows).tolist(), is_label, strict=True
    ):
        if by_label:
            name = destination
        elif "#" in destination and (fragment := _FRAGMENT.search(destination)):
            name = fragment[1].strip()
        else:
            continue
        if heading := headings(int(collection.resolved[row])).named(name):
            yield SectionLink(row, heading, name)


class Sections:
    """Chooses the sections for some suggestions, of which these are the targets and the evidence."""

    def __init__(self, collection: Collection, targets: DocIds, evidence: Ints) -> None:
        self._collection = collection
        self._document = cache(collection.corpus.document)
        self._aliases = cache(self._section_aliases)
        self._sources: dict[int, dict[Stems, dict[Heading, set[int]]]] = {}
        """For a target, a phrase and a heading, the pages that link the phrase to that heading."""
        learned = targets[linking_pages(evidence) > 0]
        corpus = collection.corpus
        for row, heading, _ in section_links(collection, learned) if len(learned) else ():
            source = int(corpus.link_sources[row])
            base = corpus.bounds[source]
            phrase = self._stems(base + corpus.links.first[row], base + corpus.links.last[row])
            phrases = self._sources.setdefault(int(collection.resolved[row]), {})
            phrases.setdefault(phrase, defaultdict(set))[heading].add(source)

    def _stems(self, first: int, last: int) -> Stems:
        return tuple(self._collection.stems_at(np.arange(first, last)).tolist())

    def _section_aliases(self, target: int) -> dict[Stems, Heading]:
        """Return the aliases of a page that really name one of its sections."""
        page = self._document(target)
        lists = (page.properties.get(f"{SECTION_NAMES}{number}", "") for number in range(len(page.headings)))
        named = [(name, own) for own, names in zip(page.headings, lists, strict=True) for name in names.splitlines()]
        if not named:
            return {}
        words, spans = self._collection.languages.words_everywhere([name for name, _ in named])
        phrases = (tuple(words.stem[first:last].tolist()) for first, last in zip(spans.first, spans.last, strict=True))
        return {phrase: named[row % len(named)][1] for row, phrase in enumerate(phrases)}

    def _learned(self, target: int, evidence: int, first: int, last: int) -> Heading | None:
        """Return the heading to which the phrase leads in most of the pages that link it to the target."""
        if target not in self._sources or not (sources := self._sources[target].get(self._stems(first, last))):
            return None
        heading = max(sources, key=lambda heading: len(sources[heading]))
        least = _LEAST_FOR_A_NAME if evidence & Kind.FULL else 1
        pages = len(sources[heading])
        return heading if pages >= least and 2 * pages > linking_pages(evidence) > 0 else None

    def of(self, target: int, evidence: int, first: int, last: int) -> str | None:
        """Return the heading's text for the anchor with these tokens, or `None` for the whole page."""
        heading = None if evidence & PINNED else self._learned(target, evidence, first, last)
        is_alias = evidence & (Kind.TITLE | Kind.ALIAS) == Kind.ALIAS
        if heading is None and is_alias and (aliases := self._aliases(target)):
            heading = aliases.get(self._stems(first, last))
        if heading is None:
            return section_of(self._collection, target, evidence)
        headings = self._document(target).headings
        is_title = heading.level == 1 and heading == headings[0]
        # A suggestion names its section by text, which stands for the first heading that has it.
        is_first = heading == next(other for other in headings if other.text == heading.text)
        return heading.text if is_first and not is_title else None

"""From dead links to `BrokenLink` records, each with the target that it probably means."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.collection.folder_rules import may_link
from linkdisc.collection.page_keys import route_of
from linkdisc.editing.destinations import DestinationWriter
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.errors import Refused
from linkdisc.formats.destinations import Destinations
from linkdisc.formats.page import Ranges
from linkdisc.formats.readers import format_named, read_page
from linkdisc.formats.switches import has_switch, switched_off
from linkdisc.records import BrokenLink
from linkdisc.repairs.checker import LinkChecker
from linkdisc.repairs.faults import DeadLink
from linkdisc.repairs.history import History
from linkdisc.repairs.missing_pages import MissingKey, MissingPages, missing_key, name_route
from linkdisc.runtime.arrays import Array, best_first
from linkdisc.runtime.cached import cached_property
from linkdisc.sites.site import name_key

CONFIDENT = 0.5
_WORTH_NAMING = 0.2
_CERTAIN = 0.99
_RENAMED, _DELETED = "Git knows that it was renamed", "Git knows that it was deleted"
_AFTER_DELETION = 0.4
"""What a score is multiplied by when Git says that the page was deleted."""
_REASONS = {
    "name is file": "its file has the same name",
    "name is title": "its title is the old name",
    "anchors is title": "the links' words are its title",
    "name like file": "its file has a like name",
    "name like title": "its title is like the old name",
    "anchors like title": "its title is like the links' words",
}


class Guess(NamedTuple):
    target: str = ""
    score: float = 0
    why: str = ""
    section: str | None = None
    has_existed: bool = False


class Wish(NamedTuple):
    name: str
    pages: int
    """How many pages link to it."""


def most_wanted(links: Iterable[BrokenLink]) -> list[Wish]:
    """The pages that wikilinks ask for and that are not yet written, the most wanted first."""
    names, sources = dict[str, str](), defaultdict(set)
    for link in (link for link in links if link.wish):
        name = link.destination.strip("[] ").partition("#")[0]
        sources[names.setdefault(name_key(name), name)].add(link.source)
    return sorted(
        (Wish(name, len(pages)) for name, pages in sources.items()), key=lambda wish: (-wish.pages, wish.name)
    )


class Repairs:
    """A collection's broken links. What is found out about the whole collection is kept between questions."""

    def __init__(self, collection: Collection, restored: Sequence[str] = (), removed: Sequence[str] = ()) -> None:
        """The `restored` files are taken to exist, as in an earlier state, and the `removed` ones to be gone."""
        self._collection, self._checker = collection, LinkChecker(collection, restored, removed)
        self._writer, self._history = LinkWriter(collection, "auto"), History(collection.root)
        self._file_guess, self._document = cache(self._file_guess_for), cache(collection.corpus.document)

    def broken_links(self, sources: Array, min_score: float = CONFIDENT) -> Iterator[BrokenLink]:
        """In order of place, each with its target if that scores `min_score` or more."""
        is_all = len(sources) == len(self._collection.corpus)
        for dead, record in self._records(self._all if is_all else self._checker.dead_links(sources)):
            guess = self._guess(dead, record.anchor)
            is_wish = record.wish and not guess.has_existed and guess.score < CONFIDENT
            if guess.target and not self._may_link(dead, guess.target):
                guess, record = (
                    guess._replace(target=""),
                    replace(record, why="a folder rule forbids its likely target"),
                )
            if not guess.target or guess.score < max(min_score, _WORTH_NAMING):
                yield replace(record, wish=is_wish, why=record.why or _DELETED * guess.has_existed)
                continue
            replacement, why = None, guess.why
            try:
                if record.end > record.start:
                    writer = DestinationWriter(self._collection, self._writer, self._document(dead.source))
                    old = record.destination, dead.link.syntax, record.problem
                    replacement = writer.respelled(*old, guess.target, guess.section)
            except Refused as refusal:
                why += f", but {refusal}"
            found = {"target": guess.target, "section": guess.section, "replacement": replacement, "why": why}
            yield replace(record, score=round(guess.score, 3), wish=is_wish, **found)  # type: ignore[arg-type]

    def findings(self, sources: Array) -> Iterator[BrokenLink]:
        """The same links without targets, which needs no look at the whole collection.

        Every wikilink to a missing page is taken for a wish.
        """
        return (record for _, record in self._records(self._checker.dead_links(sources)))

    def _records(self, dead_links: Iterable[DeadLink]) -> Iterator[tuple[DeadLink, BrokenLink]]:
        for source, links in groupby(dead_links, attrgetter("source")):
            text, document = self._collection.corpus.source[source], self._document(source)
            lines, is_web_page = line_starts(text), format_named(document.format).is_web_page
            places = Destinations(text, is_web_page, self._collection.dialect.label_first)
            dialect = self._collection.dialect
            left_out = Ranges(switched_off(text, read_page(text, document.format, dialect)) if has_switch(text) else [])
            for dead in sorted(
                (dead for dead in links if dead.link.start not in left_out), key=lambda dead: dead.link.start
            ):
                link, problem = dead.link, dead.fault.problem
                start, end = places.span(link) or (link.start, link.start)
                spelled = text[link.start : link.end], text[start:end] or link.destination
                # A missing embed leaves a hole in the page, but a link in the front matter may be a wish.
                is_wish = problem == "no-page" and dead.is_wikilink and not text.startswith("!", link.start)
                place = line_and_column(lines, link.start)
                yield (
                    dead,
                    BrokenLink(document.id, *place, *spelled, problem, start, end, wish=is_wish, why=dead.fault.why),
                )

    @cached_property
    def _all(self) -> list[DeadLink]:
        return list(self._checker.dead_links(np.arange(len(self._collection.corpus))))

    def _may_link(self, dead: DeadLink, target: str) -> bool:
        return may_link(self._collection.settings.folders, self._collection.ids[dead.source], target)

    def _guess(self, dead: DeadLink, anchor: str) -> Guess:
        fault = dead.fault
        if fault.problem == "no-section":
            sections = self._checker.sections(self._collection.numbers[fault.meant])
            heading, score = sections.likeliest(fault.missing, anchor)
            return Guess(fault.meant, score, "it has a like heading", heading) if heading else Guess()
        if fault.meant:
            return Guess(fault.meant, _CERTAIN, fault.why)
        if fault.why:
            return Guess()
        return self._file_guess(fault.missing) if fault.problem == "no-file" else self._page_guess(dead)

    def _file_guess_for(self, path: str) -> Guess:
        disk = self._checker.files.disk
        if (renamed := self._history.fates.get(path)) and disk.find(renamed):
            return Guess(renamed, _CERTAIN, _RENAMED)
        folder, name = posixpath.split(path.lstrip("/"))
        for paths, score, why in (
            (disk.named(name), 0.95, "a file of that name lies there"),
            (disk.beside(path), 0.6, "only the extension differs"),
        ):
            if paths := [other for other in paths[:200] if other not in self._collection.numbers]:
                likeness = {other: SequenceMatcher(None, folder, posixpath.dirname(other)).ratio() for other in paths}
                return Guess(max(paths, key=likeness.__getitem__), score / len(paths), why)
        return Guess()

    @cached_property
    def _fates(self) -> dict[MissingKey, str]:
        """What became of pages, by the keys of the links that would have led to them."""
        fates: dict[MissingKey, str] = {}
        for old, new in self._history.fates.items():
            steps = name_route(old).split("/")
            keys = [(False, route_of(old)), *((True, "/".join(steps[cut:])) for cut in range(len(steps)))]
            fates |= {key: new for key in keys if key not in fates}
        return fates

    def _page_guess(self, dead: DeadLink) -> Guess:
        collection, key = self._collection, missing_key(dead)
        # An address usually follows the path below the folder of pages.
        paths = (posixpath.join(top, key[1]) for top in collection.site.pages if dead.fault.missing.startswith("/"))
        fate = next(
            (self._fates[k] for k in (key, *((False, route_of(path)) for path in paths)) if k in self._fates), None
        )
        # On macOS, Git composes the accents of a name that the disk may hold decomposed.
        renamed = fate and (fate if fate in collection.numbers else self._checker.files.disk.find(fate))
        if renamed in collection.numbers and collection.is_target[collection.numbers[renamed]]:
            return Guess(renamed, _CERTAIN, _RENAMED)
        guesses = self._ranked.get(key, [Guess()])
        guess = next((guess for guess in guesses if self._may_link(dead, guess.target)), guesses[0])
        if fate is None:
            return guess
        # Git takes a page that was moved and much rewritten for deleted.
        is_namesake = posixpath.basename(route_of(guess.target)) == posixpath.basename(key[1])
        return guess._replace(score=guess.score * (1 if is_namesake else _AFTER_DELETION), has_existed=True)

    @cached_property
    def _ranked(self) -> dict[MissingKey, list[Guess]]:
        """The pages worth naming for each missing one, best first."""
        from linkdisc.repairs.candidates import find_candidates
        from linkdisc.repairs.ranker import chances, shipped_weights

        missing = MissingPages(self._collection, self._all)
        keys, candidates = missing.keys, find_candidates(missing)
        chance = chances(candidates, np.array([by_name for by_name, _ in keys]), shipped_weights())
        rows = best_first(candidates.missing, chance.astype(np.float32))
        guesses = defaultdict(list)
        for row in rows[chance[rows] >= _WORTH_NAMING].tolist():
            reasons = (words for name, words in _REASONS.items() if candidates.features[name][row] >= 0.5)
            why = next(reasons, "its text fits the words around the links")
            why += ", and nothing links to it" * bool(candidates.features["unlinked"][row])
            target = self._collection.ids[candidates.page[row]]
            guesses[keys[candidates.missing[row]]].append(Guess(target, min(float(chance[row]), _CERTAIN), why))
        return guesses

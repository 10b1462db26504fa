"""`Repairs`: turns a collection's dead links into `BrokenLink` records, each with its probable target."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from linkdisc.collection.collection import Collection
from linkdisc.collection.excerpts import line_and_column, line_starts
from linkdisc.editing.destination_writer import DestinationWriter
from linkdisc.editing.link_writer import LinkWriter
from linkdisc.errors import Refused
from linkdisc.formats.destinations import Destinations
from linkdisc.formats.page import Ranges
from linkdisc.formats.readers import format_named, read_page
from linkdisc.formats.switches import has_switch, switched_off
from linkdisc.records import BrokenLink
from linkdisc.repairs.faults import DeadLink
from linkdisc.repairs.guesser import LOWEST_SCORE, Guess, Guesser
from linkdisc.repairs.link_checker import LinkChecker
from linkdisc.runtime.arrays import DocIds
from linkdisc.sites.site import name_key

CONFIDENT = 0.5
"""From this score on a target is named by default, and a wikilink counts as broken and not as a wish."""


class Wish(NamedTuple):
    """A page that wikilinks name, but that has not been written yet."""

    name: str
    pages: int
    """How many pages link to it."""


def most_wanted(links: Iterable[BrokenLink]) -> list[Wish]:
    """Group the wishes among `links` by their page, and put the page with the most sources first."""
    names, sources = dict[str, str](), defaultdict(set)
    for link in (link for link in links if link.wish):
        name = link.destination.strip("[] ").partition("#")[0]
        sources[names.setdefault(name_key(name), name)].add(link.source)
    return sorted(
        (Wish(name, len(pages)) for name, pages in sources.items()), key=lambda wish: (-wish.pages, wish.name)
    )


class Repairs:
    """A collection's broken links. What it learns about the whole collection is kept between calls."""

    def __init__(self, collection: Collection, restored: Sequence[str] = (), removed: Sequence[str] = ()) -> None:
        """The `restored` files are taken to exist, as in an earlier state, and the `removed` ones to be gone."""
        self._collection, self._checker = collection, LinkChecker(collection, restored, removed)
        self._guesser, self._writer = Guesser(collection, self._checker), LinkWriter(collection, "auto")
        self._document = cache(collection.corpus.document)

    def broken_links(self, sources: DocIds, min_score: float = CONFIDENT) -> Iterator[BrokenLink]:
        """Yield the sources' broken links by position, each with its target if that scores `min_score` or more."""
        is_all = len(sources) == len(self._collection.corpus)
        dead_links = self._checker.all_dead_links if is_all else self._checker.dead_links(sources)
        for dead, record in self._records(dead_links):
            guess = self._guesser.guess(dead, record.anchor)
            is_wish = record.wish and not guess.has_existed and guess.score < CONFIDENT
            if guess.target and not self._guesser.may_link(dead, guess.target):
                yield replace(record, wish=is_wish, why="a folder rule forbids its likely target")
            elif guess.target and guess.score >= max(min_score, LOWEST_SCORE):
                yield self._with_target(replace(record, wish=is_wish), dead, guess)
            else:
                why = record.why or ("Git knows that it was deleted" if guess.has_existed else "")
                yield replace(record, wish=is_wish, why=why)

    def findings(self, sources: DocIds) -> Iterator[BrokenLink]:
        """Yield the broken links without targets, which saves looking at the whole collection.

        Every wikilink to a missing page is taken for a wish.
        """
        return (record for _, record in self._records(self._checker.dead_links(sources)))

    def _with_target(self, record: BrokenLink, dead: DeadLink, guess: Guess) -> BrokenLink:
        """Add the guess to a record, and the new destination if one can be written."""
        record = replace(record, target=guess.target, section=guess.section, score=round(guess.score, 3), why=guess.why)
        record = replace(record, certain=guess.why in ("Git knows that it was renamed", "only the letter case differs"))
        if record.end <= record.start:
            return record
        writer = DestinationWriter(self._collection, self._writer, self._document(dead.source))
        try:
            new = writer.replacement(record.destination, dead.link.syntax, record.problem, guess.target, guess.section)
        except Refused as refusal:
            return replace(record, why=f"{guess.why}, but {refusal}")
        return replace(record, replacement=new)

    def _records(self, dead_links: Iterable[DeadLink]) -> Iterator[tuple[DeadLink, BrokenLink]]:
        """Give each dead link a record without a target. Links in a part that is switched off are left out."""
        dialect = self._collection.dialect
        for source, links in groupby(dead_links, attrgetter("source")):
            text, document = self._collection.corpus.source[source], self._document(source)
            lines = line_starts(text)
            places = Destinations(text, format_named(document.format).is_web_page, dialect.label_first)
            left_out = Ranges(switched_off(text, read_page(text, document.format, dialect)) if has_switch(text) else [])
            for dead in sorted(links, key=attrgetter("link.start")):
                link, fault = dead.link, dead.fault
                if link.start in left_out:
                    continue
                start, end = places.span(link) or (link.start, link.start)
                anchor, destination = text[link.start : link.end], text[start:end] or link.destination
                # A missing embed leaves a hole in the page, but a link in the front matter may be a wish.
                is_wish = fault.problem == "no-page" and dead.is_wikilink and not text.startswith("!", link.start)
                line, column = line_and_column(lines, link.start)
                fields = document.id, line, column, anchor, destination, fault.problem, start, end
                yield dead, BrokenLink(*fields, wish=is_wish, why=fault.why)

"""`Guesser`: the page, section or file that a dead link probably means, from Git, from names, or from the ranker."""

import posixpath
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.folder_rules import may_link
from linkdisc.collection.page_keys import route_of
from linkdisc.repairs.faults import DeadLink
from linkdisc.repairs.git_renames import git_renames
from linkdisc.repairs.link_checker import LinkChecker
from linkdisc.repairs.missing_pages import MissingKey, MissingPages, missing_key, name_route
from linkdisc.runtime.arrays import best_first
from linkdisc.runtime.cached import cached_property

LOWEST_SCORE = 0.2
"""No target is named with a lower score."""
_CERTAIN = 0.99
_AFTER_DELETION = 0.4
"""The factor on a score when Git says that the page was deleted."""
_RENAMED = "Git knows that it was renamed"
_REASONS = {
    "name is file": "its file has the same name",
    "name is title": "its title is the old name",
    "anchors is title": "the links' words are its title",
    "name like file": "its file has a like name",
    "name like title": "its title is like the old name",
    "anchors like title": "its title is like the links' words",
}
"""The reason to give for a target, by the first of these features that is high."""


class Guess(NamedTuple):
    target: str = ""
    score: float = 0
    why: str = ""
    section: str | None = None
    has_existed: bool = False
    """Whether Git knows the missing page, although not under a present name."""


class Guesser:
    """The first guess at a missing page ranks those of the whole collection, and later guesses reuse that."""

    def __init__(self, collection: Collection, checker: LinkChecker) -> None:
        self._collection, self._checker, self._disk = collection, checker, checker.files.disk
        self._file_guess = cache(self._guess_file)

    def may_link(self, dead: DeadLink, target: str) -> bool:
        return may_link(self._collection.settings.folders, self._collection.ids[dead.source], target)

    def guess(self, dead: DeadLink, anchor: str) -> Guess:
        fault = dead.fault
        if fault.problem == "no-section":
            sections = self._checker.sections(self._collection.numbers[fault.meant])
            heading, score = sections.likeliest(fault.missing, anchor)
            return Guess(fault.meant, score, "it has a like heading", heading) if heading else Guess()
        if fault.meant:
            return Guess(fault.meant, _CERTAIN, fault.why)
        if fault.why:
            return Guess()
        return self._file_guess(fault.missing) if fault.problem == "no-file" else self._guess_page(dead)

    @cached_property
    def _renames(self) -> dict[str, str]:
        return git_renames(self._collection.root)

    def _guess_file(self, path: str) -> Guess:
        if (renamed := self._renames.get(path)) and self._disk.find(renamed):
            return Guess(renamed, _CERTAIN, _RENAMED)
        folder, name = posixpath.split(path.lstrip("/"))
        for paths, score, why in (
            (self._disk.named(name), 0.95, "a file of that name lies there"),
            (self._disk.beside(path), 0.6, "only the extension differs"),
        ):
            if paths := [other for other in paths[:200] if other not in self._collection.numbers]:
                likeness = {other: SequenceMatcher(None, folder, posixpath.dirname(other)).ratio() for other in paths}
                return Guess(max(paths, key=likeness.__getitem__), score / len(paths), why)
        return Guess()

    @cached_property
    def _renames_by_key(self) -> dict[MissingKey, str]:
        """`_renames`, by the key of each link that would have led to the old path."""
        renames: dict[MissingKey, str] = {}
        for old, new in self._renames.items():
            steps = name_route(old).split("/")
            renames.setdefault(MissingKey(False, route_of(old)), new)
            for cut in range(len(steps)):
                renames.setdefault(MissingKey(True, "/".join(steps[cut:])), new)
        return renames

    def _guess_page(self, dead: DeadLink) -> Guess:
        collection, key = self._collection, missing_key(dead)
        keys = [key]
        if dead.fault.missing.startswith("/"):
            # An address usually follows the path below the folder of pages.
            keys += [MissingKey(False, route_of(posixpath.join(top, key.route))) for top in collection.site.pages]
        new_path = next((self._renames_by_key[other] for other in keys if other in self._renames_by_key), None)
        # On macOS, Git composes the accents of a name that the disk may hold decomposed.
        renamed = new_path and (new_path if new_path in collection.numbers else self._disk.find(new_path))
        if renamed in collection.numbers and collection.is_target[collection.numbers[renamed]]:
            return Guess(renamed, _CERTAIN, _RENAMED)
        guesses = self._ranked.get(key, [Guess()])
        guess = next((guess for guess in guesses if self.may_link(dead, guess.target)), guesses[0])
        if new_path is None:
            return guess
        # Git takes a page that was moved and much rewritten for deleted.
        is_namesake = posixpath.basename(route_of(guess.target)) == posixpath.basename(key.route)
        return guess._replace(score=guess.score * (1 if is_namesake else _AFTER_DELETION), has_existed=True)

    @cached_property
    def _ranked(self) -> dict[MissingKey, list[Guess]]:
        """The ranker's guesses for each missing page, best first."""
        from linkdisc.repairs.candidates import find_candidates
        from linkdisc.repairs.ranker import chances, shipped_weights

        missing = MissingPages(self._collection, self._checker.all_dead_links)
        candidates = find_candidates(missing)
        chance = chances(candidates, missing.is_wikilink, shipped_weights())
        rows = best_first(candidates.missing, chance.astype(np.float32))
        guesses = defaultdict(list)
        for row in rows[chance[rows] >= LOWEST_SCORE].tolist():
            reasons = (words for name, words in _REASONS.items() if candidates.features[name][row] >= 0.5)
            why = next(reasons, "its text fits the words around the links")
            if candidates.features["unlinked"][row]:
                why += ", and nothing links to it"
            target, score = self._collection.ids[candidates.page[row]], min(float(chance[row]), _CERTAIN)
            guesses[missing.keys[candidates.missing[row]]].append(Guess(target, score, why))
        return guesses

"""`Editions`: the translations of one site, told by the language tags in their paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from linkdisc.runtime.arrays import DocIds, Ints, Mask
from linkdisc.sites.paths import as_original_path
from linkdisc.text.language import is_like, tag_language

_CODE = r"[a-z]{2}(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl|419))?"
_TAGS = (
    re.compile(rf"(?:^|(?<=/)|(?<=\w)[._-])({_CODE})/", re.I),
    re.compile(rf"[._-]({_CODE})(?=\.\w+$)", re.I),
)
"""`de/page.md` or `content.de/page.md`, and `page.de.md`."""
_LEAST_IN_LANGUAGE = 0.2
"""Of a folder's pages, for `it/` to be Italian. The rest may wait for their translators."""
_LEAST_CROSSING = 0.2
"""The share of an edition's links that must lead to another, for that to be its authors' practice."""


@lru_cache(maxsize=1 << 16)
def _readings(path: str) -> tuple[tuple[str, str], ...]:
    """Each part of the path that could be a language tag, and the path without it."""
    found = [match for pattern in _TAGS for match in pattern.finditer(path) if tag_language(match[1])]
    return tuple(
        (match[1].lower().replace("_", "-"), _plain(path[: match.start()] + path[match.end() :])) for match in found
    )


def has_tag(path: str) -> bool:
    return bool(_readings(path))


def _plain(path: str) -> str:
    """What a page and its translations have in common once the tag is gone."""
    return as_original_path(path).rpartition(".")[0].replace("/", "")


def _translated_tags(ids: Sequence[str], languages: Sequence[str], is_published: bool) -> set[str]:
    """The tags whose pages are in that language, and are mostly translations of other pages.

    A site generator's pages need no counterparts, since their file names are often translated too.
    """
    pages = defaultdict(list)
    for path, language in zip(ids, languages, strict=True):
        for tag, plain in _readings(path):
            pages[tag].append((plain, language))
    if not pages:
        return set()
    versions = Counter(map(_plain, ids)) + Counter(plain for tagged in pages.values() for plain, _ in tagged)
    sure, silent = set(), set()
    for tag, tagged in pages.items():
        fits = [is_like(language, tag_language(tag)) for _, language in tagged if language]
        has_counterparts = np.mean([versions[plain] > 1 for plain, _ in tagged]) >= 0.5
        if fits and np.mean(fits) >= _LEAST_IN_LANGUAGE and (is_published or has_counterparts):
            sure.add(tag)
        elif not fits and has_counterparts:
            silent.add(tag)
    return sure and sure | silent


@dataclass(frozen=True)
class Editions:
    tags: tuple[str, ...]
    """In order. The first is empty, for the pages whose paths have none."""
    edition: Ints
    """Each page's place in `tags`."""
    original: Ints
    """A number that a page shares with its translations."""
    reaches: Mask
    """Of shape (tags, tags): whether the pages of one edition may link to those of another."""

    @classmethod
    def of(cls, ids: Sequence[str], languages: Sequence[str], is_published: bool) -> "Editions | None":
        """From each page's path and its text's language, if that is known. `None` if they are no translations."""
        if not (found := _translated_tags(ids, languages, is_published)):
            return None
        read = [next((pair for pair in _readings(path) if pair[0] in found), ("", _plain(path))) for path in ids]
        _, original, versions = np.unique([plain for _, plain in read], return_inverse=True, return_counts=True)
        # A page without a tag, such as a README, goes with the edition in its language, unless the originals have none.
        is_original = [not tag and count > 1 for (tag, _), count in zip(read, versions[original].tolist(), strict=True)]
        originals = Counter(
            language for language, is_so in zip(languages, is_original, strict=True) if is_so and language
        )
        homes = {tag_language(tag): tag for tag in sorted(found, reverse=True)}
        homes |= {language: "" for language, _ in originals.most_common(1)}
        tags = "", *sorted(found)
        edition = [
            tags.index(tag if tag or is_so else homes.get(language, ""))
            for (tag, _), language, is_so in zip(read, languages, is_original, strict=True)
        ]
        return cls(tags, np.array(edition), original, np.eye(len(tags), dtype=bool))

    def with_links(self, source: DocIds, target: DocIds) -> "Editions":
        """With the crossings that these links show to be usual. A link to the same page in another language is none."""
        count, is_told = len(self.tags), self.original[source] != self.original[target]
        pairs = self.edition[source[is_told]] * count + self.edition[target[is_told]]
        links = np.bincount(pairs, minlength=count**2).reshape(count, count)
        is_usual = (links > 0) & (links >= _LEAST_CROSSING * links.sum(axis=1, keepdims=True))
        return Editions(self.tags, self.edition, self.original, is_usual | np.eye(count, dtype=bool))

    def take(self, pages: DocIds) -> "Editions":
        return Editions(self.tags, self.edition[pages], self.original[pages], self.reaches)

    @property
    def circles(self) -> list[str]:
        """For each edition, the first tag among those that are joined to it by links."""
        joined = np.linalg.matrix_power(self.reaches | self.reaches.T, len(self.tags))
        return [self.tags[first] for first in joined.argmax(axis=1).tolist()]

    def forbid(self, source: DocIds, target: DocIds) -> Mask:
        ours, theirs = self.edition[source], self.edition[target]
        return ~self.reaches[ours, theirs] | ((ours != theirs) & (self.original[source] == self.original[target]))

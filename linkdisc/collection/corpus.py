"""Documents as they were read, each alone: arrays that can be cut, joined and stored."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain
from typing import Final

import numpy as np

from linkdisc.formats.page import Page
from linkdisc.records import Document, Heading, Link
from linkdisc.runtime.arrays import Array, Strings, Table, bounds_of, owners, pair_key
from linkdisc.text.tokens import Tokens, tokenize

_FIELDS = [field.name for field in fields(Document)]


class Role:
    """Bits for what a document may not be."""

    NO_PAGE: Final = 1
    """A disambiguation page, which is no target for anyone."""
    NO_SOURCE: Final = 2
    NO_TARGET: Final = 4


_OPT_OUTS = {
    **dict.fromkeys(("false", "no", "off", "ignore"), Role.NO_SOURCE | Role.NO_TARGET),
    "not-source": Role.NO_SOURCE,
    "not-target": Role.NO_TARGET,
}


def _roles(documents: Sequence[Document]) -> Array:
    opt_outs = (_OPT_OUTS.get(document.properties.get("linkdisc", "").lower(), 0) for document in documents)
    return np.array([bits | (not item.is_target) for bits, item in zip(opt_outs, documents, strict=True)], np.uint8)


@dataclass(frozen=True)
class WrittenLinks(Table):
    """Links as written, broken and external ones too. `first` and `last` count the document's own tokens."""

    first: Array
    last: Array
    start: Array
    end: Array
    syntax: Array


def _decode(record: str) -> Document:
    name, title, kind, digest, has_title, aliases, routes, properties, headings, redirect, is_target = json.loads(
        record
    )
    sections, onward = tuple(map(Heading._make, headings)), redirect and Link(*redirect)
    return Document(
        name, title, kind, digest, has_title, tuple(aliases), tuple(routes), properties, sections, onward, is_target
    )


@dataclass(frozen=True)
class Corpus:
    names: Strings
    records: Strings
    """A `Document` each, as JSON, so that a large corpus opens without building an object for every one."""
    roles: Array
    source: Strings
    visible: Strings
    bounds: Array
    tokens: Tokens
    forms: Strings
    link_bounds: Array
    links: WrittenLinks
    destinations: Strings

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def ids(self) -> list[str]:
        return self.names.tolist()

    @cached_property
    def documents(self) -> list[Document]:
        return [_decode(record) for record in self.records.tolist()]

    def document(self, number: int) -> Document:
        return _decode(self.records[number])

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    @cached_property
    def link_sources(self) -> Array:
        return owners(np.diff(self.link_bounds))

    def with_documents(self, documents: Sequence[Document]) -> "Corpus":
        return replace(self, records=_encode(documents), roles=_roles(documents))

    def with_links(self, kept: Array) -> "Corpus":
        """As if only these links had been written; the labels of the others are plain text."""
        counts = np.bincount(self.link_sources[kept], minlength=len(self))
        destinations = self.destinations.take(np.flatnonzero(kept))
        return replace(self, link_bounds=bounds_of(counts), links=self.links[kept], destinations=destinations)

    def with_tokens(self, kept: Array) -> "Corpus":
        """Without the other tokens, and without the links whose labels they were."""
        before, base = bounds_of(kept), self.bounds[self.link_sources]
        first, last = (before[base + edge] - before[base] for edge in (self.links.first, self.links.last))
        links = replace(self.links, first=first.astype(np.int32), last=last.astype(np.int32))
        trimmed = replace(self, bounds=before[self.bounds], tokens=self.tokens[kept], links=links)
        return trimmed.with_links((last > first) | (self.links.last == self.links.first))

    def take(self, documents: Array) -> "Corpus":
        """These documents, in this order."""
        runs = np.split(documents, np.flatnonzero(np.diff(documents) != 1) + 1)
        return Corpus.join([self.slice(run[0], run[-1] + 1) for run in runs if len(run)] or [self.slice(0, 0)])

    @classmethod
    def of(cls, documents: Sequence[Document], texts: Sequence[str], pages: Sequence[Page]) -> "Corpus":
        read = tokenize([page.prose for page in pages])
        links = list(chain.from_iterable(page.links for page in pages))
        counts = np.array([len(page.links) for page in pages], np.int64)
        start, end, syntax = (
            np.array([(link.start, link.end, link.syntax) for link in links], np.int32).reshape(-1, 3).T
        )
        source, owner = owners(counts), owners(np.diff(read.bounds))
        first = np.searchsorted(pair_key(owner, read.tokens.end), pair_key(source, start), "right")
        last = np.searchsorted(pair_key(owner, read.tokens.start), pair_key(source, end))
        last = np.where(end > start, np.maximum(first, last), first)
        label = [(column - read.bounds[source]).astype(np.int32) for column in (first, last)]
        return cls(
            Strings.of(document.id for document in documents),
            _encode(documents),
            _roles(documents),
            Strings.of(texts),
            Strings.of(read.visible),
            read.bounds,
            read.tokens,
            Strings.of(read.forms),
            bounds_of(counts),
            WrittenLinks(label[0], label[1], start.copy(), end.copy(), syntax.astype(np.uint8)),
            Strings.of(link.destination for link in links),
        )

    def slice(self, start: int, stop: int) -> "Corpus":
        """A view of consecutive documents, which keeps the whole list of forms."""
        bounds, link_bounds = self.bounds[start : stop + 1], self.link_bounds[start : stop + 1]
        return Corpus(
            self.names.slice(start, stop),
            self.records.slice(start, stop),
            self.roles[start:stop],
            self.source.slice(start, stop),
            self.visible.slice(start, stop),
            bounds - bounds[0],
            self.tokens[bounds[0] : bounds[-1]],
            self.forms,
            link_bounds - link_bounds[0],
            self.links[link_bounds[0] : link_bounds[-1]],
            self.destinations.slice(link_bounds[0], link_bounds[-1]),
        )

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """The parts end to end. The first part's forms keep their numbers."""
        numbers: dict[str, int] = {}
        renumbering: dict[int, Array] = {}
        for part in parts:
            if id(part.forms) not in renumbering:
                merged = [numbers.setdefault(form, len(numbers)) for form in part.forms.tolist()]
                renumbering[id(part.forms)] = np.array(merged, np.int32)
        return cls(
            Strings.join([part.names for part in parts]),
            Strings.join([part.records for part in parts]),
            np.concatenate([part.roles for part in parts]),
            Strings.join([part.source for part in parts]),
            Strings.join([part.visible for part in parts]),
            bounds_of(np.concatenate([part.lengths for part in parts])),
            Tokens.join([replace(part.tokens, form=renumbering[id(part.forms)][part.tokens.form]) for part in parts]),
            Strings.of(numbers),
            bounds_of(np.concatenate([np.diff(part.link_bounds) for part in parts])),
            WrittenLinks.join([part.links for part in parts]),
            Strings.join([part.destinations for part in parts]),
        )


def _encode(documents: Sequence[Document]) -> Strings:
    return Strings.of(json.dumps([getattr(document, name) for name in _FIELDS]) for document in documents)

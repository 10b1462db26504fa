"""From a path to a collection, by way of the cache."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from linkdisc.collection.assembling import assemble
from linkdisc.collection.collection import Collection
from linkdisc.collection.corpus import Corpus, Role
from linkdisc.collection.files import file_at, find_files, no_documents
from linkdisc.collection.folders import Reading, read_folder
from linkdisc.collection.resolver import Resolver
from linkdisc.collection.settings import Settings
from linkdisc.errors import LinkdiscError
from linkdisc.runtime.arrays import Array, ranges
from linkdisc.runtime.cache import Cache
from linkdisc.runtime.shards import Runner
from linkdisc.sites.registry import survey_site
from linkdisc.sites.site import Site
from linkdisc.text.language import detect_language, language_code
from linkdisc.text.lexicon import Lexicon

FEW = 0.005
"""Up to this share of the files is read again on each run, which is quicker than writing the whole cache anew."""


@dataclass(frozen=True)
class Opened:
    reading: Reading
    collection: Collection


def _language_of(corpus: Corpus, declared: str | None) -> str:
    if declared:
        return language_code(declared)
    spread = sorted(set(np.linspace(0, len(corpus) - 1, 200).astype(int).tolist()))
    return detect_language(" ".join(corpus.visible[number][:1500] for number in spread))


def _read(
    root: Path, settings: Settings, earlier: Reading | None, runner: Runner, notes: list[str]
) -> tuple[Reading, Site, int]:
    if root.is_dir():
        files = find_files(root, settings.exclude, notes)
        site = survey_site(root, files, settings)
        reading, changed = read_folder(site.pages_among(files), site.dialect, earlier, runner)
        return reading, site, changed
    if not root.is_file():
        raise LinkdiscError(f"{root}: no such folder or file")
    file = file_at("", str(root), root.stat())
    if earlier is None or not earlier.holds(file):
        from linkdisc.collection.containers import read_container

        earlier = Reading.of([file], *read_container(root, runner))
    return earlier, Site(earlier.dialect), 1


def _resolved_again(corpus: Corpus, old: Collection) -> Array | None:
    """Only the edited documents' links, where no page has changed its names and so no other link its target."""
    resolver = Resolver(corpus, old.site)
    if (
        (corpus.roles & Role.WEB).any()
        or not np.array_equal(corpus.namings, old.corpus.namings)
        or list(resolver.mounts) != list(old.mounts)
    ):
        return None
    is_edited, counts = corpus.digests != old.corpus.digests, np.diff(old.corpus.link_bounds)
    resolved, in_edited = np.empty(len(corpus.links), np.int32), is_edited[corpus.link_sources]
    resolved[~in_edited] = old.resolved[ranges(old.corpus.link_bounds[:-1][~is_edited], counts[~is_edited])]
    edited = (corpus.slice(number, number + 1) for number in np.flatnonzero(is_edited).tolist())
    resolved[in_edited] = [target for document in edited for target in resolver.resolve_all(document)]
    return resolved


def _patched(reading: Reading, site: Site, settings: Settings, old: Collection) -> Collection | None:
    """Exactly what building it anew would give, but for the numbers of its forms."""
    corpus, redirects = assemble(reading.corpus, site, is_folder=True)
    if (resolved := _resolved_again(corpus, old)) is None or _language_of(corpus, settings.language) != old.language:
        return None
    return replace(old.with_corpus(corpus), resolved=resolved, redirects=redirects)


def _built(root: Path, settings: Settings, reading: Reading, site: Site, notes: list[str]) -> Collection:
    corpus, redirects = assemble(reading.corpus, site, root.is_dir())
    if not len(corpus):
        raise no_documents(root, notes)
    language, resolver = (
        _language_of(corpus, settings.language or site.dialect.language),
        Resolver(corpus, site),
    )
    lexicon, resolved = Lexicon.of(corpus.forms.tolist(), language), resolver.resolve_all(corpus)
    return Collection(
        root, settings, site, resolver.mounts, corpus, language, lexicon, resolved, len(corpus), redirects
    )


def open_collection(root: Path, settings: Settings, runner: Runner, cache: Cache) -> Collection:
    old, notes, collection = cache.get(Opened), list[str](), None
    reading, site, changed = _read(root, settings, old.reading if old else None, runner, notes)
    notes = sorted(notes + [f"{name}: {words}" for name, words in reading.faults])
    if old and (old.collection.site, old.collection.settings.language) == (site, settings.language):
        if reading is old.reading:
            collection = old.collection
        elif changed <= FEW * len(reading.files):
            collection = _patched(reading, site, settings, old.collection)
    if collection is None:
        reading = replace(reading, corpus=reading.corpus.without_unused_forms()) if old else reading
        collection = _built(root, settings, reading, site, notes)
        cache.put(Opened(reading, collection))
    return replace(collection, root=root, settings=settings, notes=tuple(notes))

"""From a path to a collection."""

from pathlib import Path

import numpy as np

from linkdisc.collection.assembling import assemble
from linkdisc.collection.collection import Collection
from linkdisc.collection.corpus import Corpus
from linkdisc.collection.files import File, find_files
from linkdisc.collection.reading import read_files
from linkdisc.collection.resolving import Resolver
from linkdisc.collection.settings import Settings
from linkdisc.collection.sites import Site, survey_site
from linkdisc.errors import LinkdiscError
from linkdisc.formats.dialect import Dialect
from linkdisc.runtime.shards import Runner, split
from linkdisc.text.language import detect_language, language_code
from linkdisc.text.lexicon import Lexicon

SHARD_BYTES = 1_000_000


def _read(files: list[File], dialect: Dialect, runner: Runner, notes: list[str]) -> Corpus:
    shards = split(np.arange(len(files)), np.array([file.size + 200 for file in files]), SHARD_BYTES)
    parts = []
    work = [[files[number] for number in shard] for shard in shards]
    for part, faults in runner.map(read_files, work, dialect, label="Reading", holds_gil=True):
        parts.append(part)
        notes += faults
    return Corpus.join(parts)


def _language_of(corpus: Corpus) -> str:
    spread = np.unique(np.linspace(0, len(corpus) - 1, 200).astype(int)).tolist()
    return detect_language(" ".join(corpus.visible[number][:1500] for number in spread))


def open_collection(root: Path, settings: Settings, runner: Runner) -> Collection:
    notes: list[str] = []
    if root.is_dir():
        files = find_files(root, settings.exclude, notes)
        site = survey_site(root, files, settings)
        corpus = _read(site.pages_among(files), site.dialect, runner, notes)
    elif root.is_file():
        from linkdisc.collection.containers import read_container

        corpus, dialect = read_container(root, runner, notes)
        site = Site(dialect)
    else:
        raise LinkdiscError(f"{root}: no such folder or file")
    corpus, redirects = assemble(corpus, site, root.is_dir())
    if not len(corpus):
        raise LinkdiscError(f"{root}: no readable documents" + (f" ({notes[0]})" if notes else ""))
    declared = settings.language or site.dialect.language
    language = language_code(declared) if declared else _language_of(corpus)
    lexicon = Lexicon.of(corpus.forms.tolist(), language)
    resolver = Resolver(corpus, site.dialect)
    resolved = resolver.resolve_all(corpus)
    return Collection(
        root,
        settings,
        site.dialect,
        resolver.mounts,
        corpus,
        language,
        lexicon,
        resolved,
        len(corpus),
        redirects,
        tuple(sorted(notes)),
    )

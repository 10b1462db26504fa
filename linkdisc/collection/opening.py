"""From a path to a collection."""

from pathlib import Path

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.corpus import Corpus
from linkdisc.collection.files import File, find_files
from linkdisc.collection.reading import read_files
from linkdisc.collection.resolving import Resolver
from linkdisc.collection.settings import Settings
from linkdisc.errors import LinkdiscError
from linkdisc.runtime.shards import Runner, split
from linkdisc.text.language import detect_language, language_code
from linkdisc.text.lexicon import Lexicon

SHARD_BYTES = 1_000_000


def _read(files: list[File], runner: Runner, notes: list[str]) -> Corpus:
    shards = split(np.arange(len(files)), np.array([file.size + 200 for file in files]), SHARD_BYTES)
    parts = []
    work = [[files[number] for number in shard] for shard in shards]
    for part, faults in runner.map(read_files, work, label="Reading", holds_gil=True):
        parts.append(part)
        notes += faults
    return Corpus.join(parts)


def _language_of(corpus: Corpus) -> str:
    spread = np.unique(np.linspace(0, len(corpus) - 1, 200).astype(int)).tolist()
    return detect_language(" ".join(corpus.visible[number][:1500] for number in spread))


def open_collection(root: Path, settings: Settings, runner: Runner) -> Collection:
    if not root.is_dir():
        raise LinkdiscError(f"{root}: no such folder")
    notes: list[str] = []
    corpus = _read(find_files(root, settings.exclude, notes), runner, notes)
    if not len(corpus):
        raise LinkdiscError(f"{root}: no readable documents" + (f" ({notes[0]})" if notes else ""))
    language = language_code(settings.language) if settings.language else _language_of(corpus)
    lexicon = Lexicon.of(corpus.forms.tolist(), language)
    resolved = Resolver(corpus).resolve_all()
    return Collection(root, settings, corpus, language, lexicon, resolved, len(corpus), tuple(sorted(notes)))

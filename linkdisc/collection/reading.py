"""Reading a shard of documents into a corpus."""

import posixpath
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from linkdisc.collection.corpus import Corpus
from linkdisc.collection.files import File
from linkdisc.errors import Unreadable
from linkdisc.formats.decoding import decode, digest_of
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.formats.readers import READERS
from linkdisc.records import Document

LARGEST_PAGE = 10_000_000
INDEX_NAMES = frozenset({"index", "_index", "readme"})


def name_from_path(path: str) -> str:
    """What a file's name says that it is about; an index page is about its folder."""
    folder, name = posixpath.split(without_extension(path))
    if name.lower() in INDEX_NAMES and folder:
        name = posixpath.basename(folder)
    return " ".join(unicodedata.normalize("NFC", unquote(name)).replace("_", " ").split()) or name


def read_text(file: File) -> str:
    if file.size > LARGEST_PAGE:
        raise Unreadable(f"it is over the limit of {LARGEST_PAGE // 10**6} MB")
    try:
        return decode(Path(file.path).read_bytes()).text
    except OSError as error:
        raise Unreadable(error.strerror) from None


def read_files(files: Sequence[File]) -> tuple[Corpus, list[str]]:
    """The readable files, and a note for each fault."""
    documents, texts, pages, notes = [], [], [], []
    for file in files:
        kind = format_of(file.id) or "text"
        try:
            text = read_text(file)
            page = READERS[kind](text)
        except Unreadable as error:
            notes.append(f"{file.id}: skipped: {error}")
            continue
        notes += [f"{file.id}: {problem}" for problem in page.problems]
        title = page.title or name_from_path(file.id)
        documents.append(Document(file.id, title, kind, digest_of(text), tuple(page.aliases), page.properties))
        texts.append(text)
        pages.append(page)
    return Corpus.of(documents, texts, pages), notes

"""mdBook, in which `SUMMARY.md` says which files are chapters and what they are called."""

import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from linkdisc.collection.files import File
from linkdisc.errors import LinkdiscError, Unreadable
from linkdisc.formats.decoding import read_text_file
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.readers import read_page
from linkdisc.records import Document
from linkdisc.sites.configuration import load, table, text, way
from linkdisc.sites.site import Site


def _chapters(root: Path, summary: Path, dialect: Dialect) -> dict[str, str]:
    source = read_text_file(summary)
    try:
        links = read_page(source, "markdown", dialect).links
    except Unreadable as error:
        raise LinkdiscError(f"{summary}: {error}") from None
    paths = (way(root, summary.parent / unquote(link.destination)).rstrip("/") for link in links)
    return {path: source[link.start : link.end].replace("`", "") for path, link in zip(paths, links, strict=True)}


@dataclass(frozen=True)
class MdBook(Site):
    chapters: dict[str, str] = field(default_factory=dict)
    is_book: bool = False
    """Whether `book.toml` is there, and not only a file that is called a summary."""

    NOT_PAGES = r"(?:.*/)?SUMMARY\.md|book/.*\.html|theme/.*"

    @classmethod
    def at(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> "MdBook":
        settings = load(folder / "book.toml")
        summaries = [root / file.id for file in files if posixpath.basename(file.id) == "SUMMARY.md"]
        own = folder / text(table(settings.get("book")).get("src"), "src") / "SUMMARY.md"
        chapters: dict[str, str] = {}
        for summary in summaries or filter(os.path.isfile, [own]):
            chapters |= _chapters(root, summary, dialect)
        return cls(dialect, chapters=chapters, is_book=os.path.isfile(folder / "book.toml"))

    def title(self, document: Document) -> str:
        return self.chapters.get(document.id, "")

    def unpublished(self, documents: list[Document]) -> set[str]:
        """All but the chapters, unless the collection holds none and so is no part of the book."""
        ids = {document.id for document in documents}
        return ids - self.chapters.keys() if self.is_book and not ids.isdisjoint(self.chapters) else set()

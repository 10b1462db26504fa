"""The questions that each tool answers for itself, and the answers for a plain folder."""

import re
from dataclasses import dataclass
from typing import ClassVar

from linkdisc.collection.files import File
from linkdisc.formats.dialect import Dialect
from linkdisc.records import Document

_NAMESPACE = "user|template|category|file|image|help|module|mediawiki|portal|draft|special|project"
_NEVER_PAGES = (
    r"_(?i:sidebar|navbar|footer|coverpage)\.md|"
    rf"(?i:(?:.*/)?(?:talk|(?:{_NAMESPACE})(?:[ _]talk)?)(?::|%3a).*\.(?:wiki|mediawiki|wikitext))"
)
_SPHINX_INDEXES = r"(?:.*/)?(?:(?:genindex[\w-]*|py-modindex|search)\.html|_(?:static|sources|modules)/.*)"


@dataclass(frozen=True)
class Site:
    dialect: Dialect
    home: str = ""
    """The way from the tool's own folder down to the collection, with a closing slash."""
    pages: tuple[str, ...] = ("",)
    """The folders of the collection that hold the pages."""
    base: str | None = None
    """What stands before every address on the live site, where its settings are there to tell."""

    NOT_PAGES: ClassVar[str] = ""

    def pages_among(self, files: list[File]) -> list[File]:
        """Without navigation, templates and build output."""
        patterns = [_NEVER_PAGES, self.NOT_PAGES]
        patterns += [_SPHINX_INDEXES] * any(file.id.endswith("genindex.html") for file in files)
        not_page = re.compile("|".join(patterns))
        return [file for file in files if file.id.startswith(self.pages) and not not_page.fullmatch(file.id)]

    def is_in_use(self) -> bool:
        """Whether the tool reads the collection, and its settings do not merely lie in a folder above."""
        return True

    def title(self, document: Document) -> str:
        """What the tool calls a page, if it has a name of its own for it."""
        return ""

    def address(self, document: Document) -> str:
        """Where the tool serves a page, after `base`. Empty where that is not known."""
        return ""

    def unpublished(self, documents: list[Document]) -> set[str]:
        """The pages that are not built, so that a link to one is dead or stops the build."""
        return set()

    def source_path(self, document: Document) -> str:
        """A page's file, counted from where the tool looks for pages."""
        return self.home + document.id

    def part(self, document: Document) -> str:
        """A link that names a file works only between pages of one part."""
        return ""

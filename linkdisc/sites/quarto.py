"""A Quarto project, whose links name source files and whose headings get pandoc's ids."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from linkdisc.collection.files import File
from linkdisc.collection.ignore import Patterns
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.fragments import shown_text, typeset
from linkdisc.formats.pandoc import with_pandoc_syntax
from linkdisc.records import Document
from linkdisc.sites.configuration import is_on, items, load, table, text, way
from linkdisc.sites.sample import Sample
from linkdisc.sites.site import Resemblance, Site

_CONFIGS = ("_quarto.yml", "_quarto.yaml")
_SOURCES = (".qmd", ".rmd", ".md", ".ipynb")


def _chapters(entries: object) -> list[str]:
    names = []
    for entry in items(entries):
        part = table(entry)
        names += [
            text(entry),
            *(text(part.get(key)) for key in ("part", "href", "file")),
            *_chapters(part.get("chapters")),
        ]
    return [name for name in names if name]


@dataclass(frozen=True)
class Quarto(Site):
    rendered: tuple[str, ...] = ()
    """Patterns for the files that are built, if not all are."""
    output: str = "_site/"

    MARKERS = _CONFIGS
    DIALECT = with_pandoc_syntax(Dialect(include=r"\{\{< *include +(\S+) *>\}\}"))
    NOT_PAGES = r"(?:.*/)?(?:_(?:site|book|freeze|extensions)|renv|site_libs|[^/]+_(?:files|cache))/.*"

    @classmethod
    def resemblance(cls, sample: Sample) -> Resemblance:
        return Resemblance.FILE_NAMES if sample.has_file(r"index\.qmd") else Resemblance.NONE

    @classmethod
    def load(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> Self:
        settings = load(*(folder / name for name in _CONFIGS))
        project, book = table(settings.get("project")), table(settings.get("book"))
        globs = [*_chapters(book.get("chapters")), *_chapters(book.get("appendices"))]
        globs = globs or [glob for glob in items(project.get("render")) if text(glob)]
        # A glob without a folder reaches into all folders, and a plain name does not.
        anchored = tuple(re.sub(r"^(!?)(?:\./|/|(?=[^*/!]+$))", r"\1/", glob) for glob in globs)
        output = posixpath.normpath(text(project.get("output-dir"), "_site")) + "/"
        return cls(dialect, way(folder, root), rendered=anchored, output=output)

    def pages_among(self, files: list[File]) -> list[File]:
        sources = [file for file in super().pages_among(files) if file.id.lower().endswith(_SOURCES)]
        return [file for file in sources if not (self.home + file.id).startswith(self.output)]

    def unpublished(self, documents: list[Document]) -> set[str]:
        named = Patterns((glob for glob in self.rendered if glob[0] != "!"), skip_bad=True)
        ignored = Patterns((glob[1:] for glob in self.rendered if glob[0] == "!"), skip_bad=True)

        def is_built(path: str) -> bool:
            if self.rendered:
                return named.match_file(path) and not ignored.match_file(path)
            return posixpath.basename(path).lower() not in ("readme.md", "readme.qmd")

        paths = ((page, self.source_path(page)) for page in documents)
        return {
            page.id
            for page, path in paths
            if "/_" in f"/{path}" or not is_built(path) or is_on(page.properties.get("draft"))
        }

    def included_file(self, document: Document, path: str) -> str:
        return path[1:].removeprefix(self.home) if path[0] == "/" else super().included_file(document, path)

    def slug(self, heading: str) -> str:
        """pandoc's `auto_identifiers`: from the first letter on, letters, digits and `_-.`, with hyphens for spaces."""
        words = re.sub(r"[^\w\s.-]", "", shown_text(heading, typeset).lower()).split()
        return "" if re.search(r"[$@{]", heading) else re.sub(r"^[\W\d_]+", "", "-".join(words)) or "section"

    def url_fragments(self, document: Document, text: str) -> list[str]:
        """A notebook's cells are rendered by pandoc too."""
        if document.id.endswith(".ipynb"):
            return self.unique_slugs([self.slug(heading.text) for heading in document.headings], [])
        return super().url_fragments(document, text)

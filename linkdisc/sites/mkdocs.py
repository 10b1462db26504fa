"""MkDocs: the folder of pages, the titles in `nav`, and the pages that it leaves out."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linkdisc.collection.files import File
from linkdisc.collection.ignore import Patterns
from linkdisc.formats.dialect import Dialect
from linkdisc.records import Document
from linkdisc.sites.configuration import folders_below, items, load, text, way
from linkdisc.sites.site import Site

CONFIGS = ("mkdocs.yml", "mkdocs.yaml")


def _navigation(entries: Any) -> Iterator[tuple[str, str]]:
    for entry in items(entries):
        for title, value in entry.items() if isinstance(entry, dict) else ():
            if isinstance(value, str):
                yield value, title
            elif isinstance(value, list):
                # A section's first entry, when it has no title of its own, is the section's page.
                yield from [(page, title) for page in value[:1] if isinstance(page, str)]
                yield from _navigation(value)


@dataclass(frozen=True)
class MkDocs(Site):
    titles: dict[str, str] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    holds_pages: bool = True

    NOT_PAGES = r"site/.*\.html|overrides/.*"

    @classmethod
    def at(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> "MkDocs":
        settings = load(*(folder / name for name in CONFIGS))
        docs = Path(os.path.normpath(folder / text(settings.get("docs_dir"), "docs")))
        holds_pages = folder == root or root.is_relative_to(docs)
        if not (settings and holds_pages):
            return cls(dialect, holds_pages=holds_pages)
        titles = {way(root, docs / page).rstrip("/"): title for page, title in _navigation(settings.get("nav"))}
        rules = [line for key in ("exclude_docs", "draft_docs") for line in text(settings.get(key)).splitlines()]
        patterns, down, up = Patterns(["/templates/", *rules]), way(root, docs), way(docs, root)
        ids = {file.id for file in files}
        left_out = {name for name in ids if patterns.match_file(name.removeprefix(down) if ".." in up else up + name)}
        # Of the two, only `index.md` is built.
        left_out |= ids & {name.removesuffix("index.md") + "README.md" for name in ids if name.endswith("index.md")}
        return cls(dialect, pages=folders_below(root, [docs]), titles=titles, left_out=frozenset(left_out))

    def is_in_use(self) -> bool:
        return self.holds_pages

    def title(self, document: Document) -> str:
        return self.titles.get(document.id, "")

    def unpublished(self, documents: list[Document]) -> set[str]:
        return set(self.left_out)

"""Docusaurus: docs, blog and pages, each served by a plugin of its own."""

import os
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from linkdisc.collection.files import File
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Document
from linkdisc.sites.configuration import script_of, script_value
from linkdisc.sites.paths import is_underscored, relative_folder, site_url
from linkdisc.sites.site import Site, is_draft

_ROUTE_BASE = re.compile(r"""\b(docs|blog)\s*:\s*\{(?:[^{}]|\{[^{}]*+\}){0,2000}?routeBasePath\s*:\s*['"]([^'"]*)""")
_MOVES = re.compile(r"\b(?:routeBasePath|path)\s*:")
_PART = re.compile(r"(?:src/pages|versioned_docs/[^/]+|i18n/[^/]+/[^/]+|[^/]+)/")
_ORDER = re.compile(r"^\d+\s*[-_.]+\s*(?=[^\d_.\s-])")
_DATED = re.compile(r"(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/](.*)")


def _doc_path(folder: str, name: str, properties: dict[str, str]) -> str:
    is_index = name.lower() in ("index", "readme", posixpath.basename(folder).lower())
    folder = "/".join(_ORDER.sub("", step) for step in folder.split("/"))
    own = properties.get("slug") or ("" if is_index else properties.get("id") or _ORDER.sub("", name))
    return posixpath.join("/", folder, own)


def _post_path(stem: str, properties: dict[str, str]) -> str:
    stem = stem.removesuffix("/index")
    dated = _DATED.fullmatch(stem)
    return properties.get("slug") or ("/".join([*dated.groups()[1:4], dated[1] + dated[5]]) if dated else stem)


@dataclass(frozen=True)
class Docusaurus(Site):
    routes: dict[str, str] = field(default_factory=dict)
    """The address at which each part is served, by its folder."""
    served_folders: tuple[str, ...] = ("static", "src/pages")

    DIALECT = Dialect(is_mdx=True)
    MARKERS = tuple(f"docusaurus.config.{kind}" for kind in ("js", "ts", "mjs", "cjs", "mts"))
    NOT_PAGES = r"(?:build|static)/.*"
    HAS_ADDRESSES = True
    ADDS_BASE = True

    @classmethod
    def load(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> Self:
        """Read the settings, which are a program. `base` is known only if all that moves a part was understood."""
        script = script_of(*(folder / name for name in cls.MARKERS))
        host, base = script_value(script, "url"), script_value(script, "baseUrl")
        moved = {f"{part}/": route for part, route in _ROUTE_BASE.findall(script)}
        is_known = script and len(_MOVES.findall(script)) == len(moved) and not os.path.exists(folder / "versions.json")
        tops = sorted({file.id[: file.id.find("/") + 1] for file in files} - {""})
        return cls(
            dialect,
            relative_folder(folder, root),
            pages=tuple(tops) if script and folder == root and "docs/" in tops else ("",),
            base="" if is_known else None,
            url=site_url(host.rstrip("/") + base) if host and base is not None else "",
            routes={"docs/": "docs", "blog/": "blog", "src/pages/": ""} | moved,
        )

    def part(self, document: Document) -> str:
        part = _PART.match(self.source_path(document))
        return part[0] if part and (part[0] in self.routes or part[0].count("/") > 1) else ""

    def address(self, document: Document) -> str:
        part, properties = self.part(document), document.properties
        if part and part not in self.routes:
            return ""
        stem = without_extension(self.source_path(document)).removeprefix(part)
        path = _post_path(stem, properties) if part == "blog/" else _doc_path(*posixpath.split(stem), properties)
        return posixpath.normpath("/" + f"{self.routes.get(part, '')}/{path}".lstrip("/"))

    def unpublished(self, documents: list[Document]) -> set[str]:
        return {page.id for page in documents if is_underscored(page.id) or is_draft(page)}

    def generates(self, address: str, is_page: Callable[[str], bool]) -> bool:
        return address.strip("/") == self.routes["blog/"].strip("/") or super().generates(address, is_page)

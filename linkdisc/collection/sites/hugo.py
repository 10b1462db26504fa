"""Hugo: content folders, languages, permalinks, and what is left out of a build."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from linkdisc.collection.files import File
from linkdisc.collection.sites.configuration import folders_below, is_on, items, load, table, text, way
from linkdisc.collection.sites.patterns import date_in, date_parts, filled
from linkdisc.collection.sites.site import Site
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Document

_KINDS = ("toml", "yaml", "yml", "json")
_SWITCHES = "builddrafts buildfuture buildexpired uglyurls disablepathtolower defaultcontentlanguageinsubdir"


def _settings(folder: Path) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for place in (folder, folder / "config" / "_default"):
        for name in ("config", "hugo", *(() if place == folder else ("languages", "permalinks", "module"))):
            for path in filter(os.path.isfile, (place / f"{name}.{kind}" for kind in _KINDS)):
                values = load(path)
                settings |= values if name in ("config", "hugo") or name in values else {name: values}
    return settings


def _contents(settings: dict[str, Any], languages: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """For each folder of content, the section that it is mounted on and its language."""
    found = [(text(settings.get("contentdir"), "content"), "content", "")]
    found += [(text(table(own).get("contentdir")), "content", code) for code, own in languages.items()]
    for mount in map(table, items(table(settings.get("module")).get("mounts"))):
        found.append((text(mount.get("source")), text(mount.get("target")), text(mount.get("lang")).lower()))
    return {
        f"{posixpath.normpath(source)}/".removeprefix("./"): (f"{target.rstrip('/')}/".removeprefix("content/"), code)
        for source, target, code in found
        if source and target.partition("/")[0] == "content"
    }


@dataclass(frozen=True)
class Hugo(Site):
    contents: dict[str, tuple[str, str]] = field(default_factory=dict)
    languages: tuple[str, ...] = ("en",)
    """The default one first."""
    permalinks: dict[str, str] = field(default_factory=dict)
    """By section, and for the section's own pages by its name and a slash."""
    switches: frozenset[str] = frozenset()
    today: str = ""

    NOT_PAGES = r"(?:public|layouts|themes|archetypes|resources|static)/.*"

    @classmethod
    def at(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> "Hugo":
        settings = _settings(folder)
        languages, permalinks = table(settings.get("languages")), table(settings.get("permalinks"))
        contents = _contents(settings, languages)
        patterns = permalinks | table(permalinks.get("page"))
        patterns |= {f"{section}/": pattern for section, pattern in table(permalinks.get("section")).items()}
        address = re.sub(r"^(?:(?:\w+:)?//)?[^/]*", "", text(settings.get("baseurl")))
        return cls(
            dialect,
            way(folder, root),
            folders_below(root, [folder / name for name in contents]),
            address.rstrip("/") if settings else None,
            contents,
            (text(settings.get("defaultcontentlanguage"), "en").lower(), *languages),
            {section: pattern for section, pattern in patterns.items() if text(pattern)},
            frozenset(name for name in _SWITCHES.split() if is_on(settings.get(name))),
            date.today().isoformat(),
        )

    def _placed(self, document: Document) -> tuple[str, str]:
        """Its path below the content folder, and that folder's language."""
        path = self.home + document.id
        folder = max((name for name in self.contents if path.startswith(name)), key=len, default="")
        section, language = self.contents.get(folder, ("", ""))
        return section + path[len(folder) :], language or self.languages[0]

    def _page(self, document: Document) -> tuple[str, str, str]:
        """Its folder, its bare name and its language."""
        path, language = self._placed(document)
        folder, name = posixpath.split(without_extension(path))
        bare, _, code = name.rpartition(".")
        return (folder, bare, code.lower()) if bare and code.lower() in self.languages else (folder, name, language)

    def source_path(self, document: Document) -> str:
        return self._placed(document)[0]

    def part(self, document: Document) -> str:
        return self._page(document)[2]

    def _tidy(self, path: str) -> str:
        path = re.sub(r"\s++-?\s*+|-\s*+", "-", re.sub(r"[^\w\s./#+~@-]", "", path).strip())
        return path if "disablepathtolower" in self.switches else path.lower()

    def address(self, document: Document) -> str:
        (folder, name, language), properties = self._page(document), document.properties
        is_at_top = language == self.languages[0] and "defaultcontentlanguageinsubdir" not in self.switches
        prefix = "" if is_at_top else f"/{language}"
        if url := properties.get("url"):
            url += "" if url.endswith("/") or "." in posixpath.basename(url) else "/"
            return "" if self.base is None else url if url.startswith("/") else f"{prefix}/{url}"
        is_section = name == "_index"
        folder, name = posixpath.split(folder) if is_section or name == "index" else (folder, name)
        section = posixpath.join(folder, name if is_section else "").partition("/")[0]
        slug = "" if is_section else properties.get("slug", "")
        values = date_parts(date_in(properties.get("date") or properties.get("publishdate", "")))
        values |= {"section": section, "title": document.title, "slug": slug or document.title}
        values |= dict.fromkeys(("filename", "contentbasename"), name)
        values |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name)
        pattern = self.permalinks.get(section.lower() + "/" * is_section if section or is_section else "/")
        if not (path := filled(pattern, values) if pattern else posixpath.join("/", folder, slug or name)):
            return ""
        return (
            prefix + self._tidy(path).rstrip("/") + (".html" if "uglyurls" in self.switches and not is_section else "/")
        )

    def _is_held_back(self, properties: dict[str, str]) -> bool:
        start = date_in(properties.get("publishdate") or properties.get("date", ""))
        end, today = date_in(properties.get("expirydate", "")), date.fromisoformat(self.today)
        reasons = {
            "builddrafts": is_on(properties.get("draft")),
            "buildfuture": start is not None and start > today,
            "buildexpired": end is not None and end <= today,
        }
        return any(holds and switch not in self.switches for switch, holds in reasons.items())

    def unpublished(self, documents: list[Document]) -> set[str]:
        pages = [(document, *self._page(document)) for document in documents]
        # All else below a leaf bundle is its resources.
        bundles = {folder for _, folder, name, _ in pages if folder and name == "index"}
        found = set()
        for document, folder, name, _ in pages:
            steps, properties = folder.split("/"), document.properties
            above = ("/".join(steps[:depth]) for depth in range(1, len(steps) + (name != "index")))
            render = properties.get("build.render", "")
            is_unrendered = is_on(properties.get("headless")) or render.lower() in ("never", "link", "false")
            if is_unrendered or self._is_held_back(properties) or not bundles.isdisjoint(above):
                found.add(document.id)
        return found

"""Which tool a folder was written for, and what follows from that: its dialect, its navigation and its titles."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from linkdisc.collection.files import File
from linkdisc.collection.settings import Settings
from linkdisc.errors import LinkdiscError, Unreadable
from linkdisc.formats.decoding import read_text_file
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_of
from linkdisc.formats.selectors import parse_selectors

_MARKERS = {
    "dendron": ("dendron.yml", "root.schema.yml"),
    "logseq": ("logseq/config.edn",),
    "mkdocs": ("mkdocs.yml", "mkdocs.yaml"),
    "mdbook": ("book.toml",),
    "docusaurus": ("docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs"),
    "hugo": ("hugo.toml", "hugo.yaml", "archetypes"),
    "jekyll": ("_config.yml", "_posts"),
    "foam": (".foam",),
    "obsidian": (".obsidian",),
    "silverbullet": (".silverbullet.db.json", "_plug"),
}
_SIGNS = {
    "dendron": (re.compile(r"^id: .*\s+title: .*\s+desc: ", re.M), 0.5),
    "logseq": (re.compile(r"\A(?:- )?[\w-]+:: |^\s+(?:id|collapsed):: ", re.M), 0.3),
    "mkdocs": (re.compile(r"^(?:!!!|\?\?\?\+?) \w+[^\n]*\n\s*?^ {4}", re.M), 0),
    "foam": (re.compile(r"^\[//begin\]|^\[([^]\n]+)\]: \S+\.md ['\"]", re.M), 0.2),
    "silverbullet": (re.compile(r"```space-lua|\$\{(?:query|template|widgets)\b"), 0.05),
    "obsidian": (re.compile(r"\[\[[^]\n]{1,200}\]\]"), 0.1),
}
_NOT_PAGES = {
    "": r"_(?i:sidebar|navbar|footer|coverpage)\.md",
    "mdbook": r"(?:.*/)?SUMMARY\.md|book/.*\.html|theme/.*",
    "logseq": r"logseq/.*",
    "mkdocs": r"site/.*\.html|overrides/.*",
    "hugo": r"(?:public|layouts|themes|archetypes|resources|static)/.*",
    "jekyll": r"(?:_site|_layouts|_includes|vendor)/.*",
    "docusaurus": r"(?:build|static)/.*",
}
_SPHINX_INDEXES = r"(?:.*/)?(?:(?:genindex[\w-]*|py-modindex|search)\.html|_(?:static|sources|modules)/.*)"
_SAMPLE = 60
_LEVELS_UP = 2
_SUMMARY_ENTRY = re.compile(r"\[([^][\n]+)\]\(([^()\n]+)\)")


@dataclass(frozen=True)
class Site:
    dialect: Dialect = field(default_factory=Dialect)
    titles: dict[str, str] = field(default_factory=dict)
    """What the site's navigation calls each page."""
    pages: str = ""
    """The folder that holds the pages, where the site has one."""

    def pages_among(self, files: list[File]) -> list[File]:
        """Without navigation, templates and build output."""
        patterns = [_NOT_PAGES[name] for name in ("", self.dialect.name) if name in _NOT_PAGES]
        patterns += [_SPHINX_INDEXES] * any(file.id.endswith("genindex.html") for file in files)
        not_page = re.compile("|".join(patterns))
        return [file for file in files if file.id.startswith(self.pages) and not not_page.fullmatch(file.id)]


def _marker(root: Path) -> tuple[str, Path] | None:
    """A tool's own file, in the collection or just above it, as when the collection is a project's `docs`."""
    for folder in (root, *root.parents)[: _LEVELS_UP + 1]:
        for name, markers in _MARKERS.items():
            for marker in markers:
                if os.path.exists(folder / marker) and (folder == root or _reaches(name, folder / marker, root)):
                    return name, folder / marker
        if os.path.exists(folder / ".git"):
            break
    return None


def _reaches(name: str, marker: Path, root: Path) -> bool:
    return name != "mkdocs" or root.is_relative_to(_mkdocs(marker)[0])


def _by_content(files: list[File]) -> str:
    pages = [file for file in files if format_of(file.id) in ("markdown", "mdx")]
    ids = {file.id for file in pages}
    if ids & {"SUMMARY.md", "src/SUMMARY.md"}:
        return "mdbook"
    if ids & {"_index.md", "content/_index.md"}:
        return "hugo"
    if {name.partition("/")[0] for name in ids} >= {"pages", "journals"}:
        return "logseq"
    texts = []
    for file in pages[:: len(pages) // _SAMPLE + 1]:
        try:
            with open(file.path, encoding="utf-8-sig", errors="replace") as head:
                texts.append(head.read(8000))
        except OSError:
            continue
    for name, (sign, share) in _SIGNS.items():
        if sum(sign.search(text) is not None for text in texts) > share * len(texts):
            return name
    return "markdown"


def _navigation(entries: Any) -> Iterator[tuple[str, str]]:
    for entry in entries if isinstance(entries, list) else ():
        for title, value in entry.items() if isinstance(entry, dict) else ():
            if isinstance(value, str):
                yield value, title
            elif isinstance(value, list):
                # A section's first entry, when it has no title of its own, is the section's page.
                yield from [(page, title) for page in value[:1] if isinstance(page, str)]
                yield from _navigation(value)


def _mkdocs(path: Path) -> tuple[Path, list[tuple[str, str]]]:
    from linkdisc.formats.plain_yaml import load_yaml

    try:
        config = load_yaml(read_text_file(path))
    except Unreadable as error:
        raise LinkdiscError(f"{path}: {error}") from None
    config = config if isinstance(config, dict) else {}
    folder = config.get("docs_dir")
    return Path(os.path.normpath(path.parent / (folder if isinstance(folder, str) else "docs"))), list(
        _navigation(config.get("nav"))
    )


def survey_site(root: Path, files: list[File], settings: Settings) -> Site:
    root = root.resolve()
    marked, marker = _marker(root) or ("", root)
    name = settings.dialect or marked or _by_content(files)
    dialect = Dialect(name, settings.content_selector, settings.chrome_selector)
    parse_selectors(dialect.content_selector), parse_selectors(dialect.chrome_selector)
    if name == marked == "mkdocs":
        folder, navigation = _mkdocs(marker)
        prefix = Path(os.path.relpath(folder, root)).as_posix()
        titles = {Path(os.path.relpath(folder / page, root)).as_posix(): title for page, title in navigation}
        is_below = folder != root and folder.is_relative_to(root) and folder.is_dir()
        return Site(dialect, titles, f"{prefix}/" if is_below else "")
    summary = next((file for file in files if posixpath.basename(file.id) == "SUMMARY.md"), None)
    if name == "mdbook" and summary:
        entries = _SUMMARY_ENTRY.findall(read_text_file(Path(summary.path)))
        here = posixpath.dirname(summary.id)
        return Site(
            dialect,
            {posixpath.normpath(posixpath.join(here, unquote(to))): text.replace("`", "") for text, to in entries},
        )
    return Site(dialect)

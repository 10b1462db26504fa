"""Which tool a folder was written for."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from linkdisc.collection.files import File
from linkdisc.collection.settings import Settings
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_of
from linkdisc.formats.selectors import parse_selectors
from linkdisc.sites import dendron, docusaurus, hugo, jekyll, logseq, mdbook, mkdocs
from linkdisc.sites.configuration import way
from linkdisc.sites.dialects import DIALECTS
from linkdisc.sites.site import Site

_MARKERS = {
    "dendron": ("dendron.yml", "root.schema.yml"),
    "logseq": ("logseq/config.edn",),
    "mkdocs": mkdocs.CONFIGS,
    "mdbook": ("book.toml",),
    "docusaurus": docusaurus.CONFIGS,
    "hugo": (*(f"{name}.{kind}" for name in ("hugo", "config") for kind in hugo.KINDS), "config/_default"),
    "jekyll": ("_config.yml",),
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
_USUAL_FILES = {
    "jekyll": re.compile(r"_posts/"),
    "mdbook": re.compile(r"(?:src/)?SUMMARY\.md$"),
    "hugo": re.compile(r"(?:content/)?_index\.md$|archetypes/default\.md$"),
}
_SITES: dict[str, Callable[[Path, Path, Dialect, list[File]], Site]] = {
    "dendron": dendron.Dendron.at,
    "docusaurus": docusaurus.Docusaurus.at,
    "hugo": hugo.Hugo.at,
    "jekyll": jekyll.Jekyll.at,
    "logseq": logseq.Logseq.at,
    "mdbook": mdbook.MdBook.at,
    "mkdocs": mkdocs.MkDocs.at,
}
_SAMPLE = 60
_LEVELS_UP = 3


def _marked(root: Path) -> Iterator[tuple[str, Path]]:
    """Tools and the folders of their own files: the collection or one just above, as for a project's `docs`."""
    for folder in (root, *root.parents)[: _LEVELS_UP + 1]:
        for name, markers in _MARKERS.items():
            if any(os.path.exists(folder / marker) and _reaches(name, folder / marker, root) for marker in markers):
                yield name, folder
        if os.path.exists(folder / ".git"):
            break


def _reaches(name: str, marker: Path, root: Path) -> bool:
    if name != "hugo" or marker.stem != "config":
        return True
    # Many programs have a file of this name.
    content = marker.with_name("content")
    is_near = os.path.isdir(content) and (marker.parent == root or root.is_relative_to(content))
    return is_near and re.search(r"(?im)^baseurl\b", _opening(marker)) is not None


def _opening(path: str | Path) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(8000)
    except OSError:
        return ""


def _by_content(files: list[File]) -> str:
    pages = [file for file in files if format_of(file.id) in ("markdown", "mdx")]
    ids = {file.id for file in pages}
    if {name.partition("/")[0] for name in ids} >= {"pages", "journals"}:
        return "logseq"
    texts = [_opening(file.path) for file in pages[:: len(pages) // _SAMPLE + 1]]
    signs = [
        name
        for name, (sign, share) in _SIGNS.items()
        if sum(sign.search(text) is not None for text in texts) > share * len(texts)
    ]
    # Anyone's notes may have files of these names, but a site has no wikilinks.
    named = (name for name, usual in _USUAL_FILES.items() if "obsidian" not in signs and any(map(usual.match, ids)))
    return next(named, signs[0] if signs else "markdown")


def _site(name: str, root: Path, folder: Path, files: list[File], settings: Settings) -> Site:
    dialect = replace(
        DIALECTS[name], content_selector=settings.content_selector, boilerplate_selector=settings.boilerplate_selector
    )
    parse_selectors(dialect.content_selector), parse_selectors(dialect.boilerplate_selector)
    return _SITES[name](root, folder, dialect, files) if name in _SITES else Site(dialect, way(folder, root))


def survey_site(root: Path, files: list[File], settings: Settings) -> Site:
    root = root.resolve()
    for name, folder in _marked(root):
        if settings.dialect in (None, name) and (site := _site(name, root, folder, files, settings)).is_in_use():
            return site
    return _site(settings.dialect or _by_content(files), root, root, files, settings)

"""Which tool a folder was written for."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from linkdisc.collection.files import File
from linkdisc.collection.settings import Settings
from linkdisc.collection.sites import dendron, docusaurus, hugo, jekyll, logseq, mdbook, mkdocs
from linkdisc.collection.sites.site import Site
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_of
from linkdisc.formats.selectors import parse_selectors

_MARKERS = {
    "dendron": ("dendron.yml", "root.schema.yml"),
    "logseq": ("logseq/config.edn",),
    "mkdocs": mkdocs.CONFIGS,
    "mdbook": ("book.toml",),
    "docusaurus": docusaurus.CONFIGS,
    "hugo": (
        "hugo.toml",
        "hugo.yaml",
        "hugo.yml",
        "hugo.json",
        "archetypes",
        "config/_default",
        "config.toml",
        "config.yaml",
        "config.yml",
    ),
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


def _marked(root: Path) -> tuple[str, Path] | None:
    """A tool and the folder of its own file: the collection or one just above, as for a project's `docs`."""
    for folder in (root, *root.parents)[: _LEVELS_UP + 1]:
        for name, markers in _MARKERS.items():
            if any(os.path.exists(folder / marker) and _reaches(name, folder / marker, root) for marker in markers):
                return name, folder
        if os.path.exists(folder / ".git"):
            break
    return None


def _reaches(name: str, marker: Path, root: Path) -> bool:
    if name == "hugo" and marker.stem == "config":
        # Many programs have a file of this name.
        content = marker.with_name("content")
        is_near = os.path.isdir(content) and (marker.parent == root or root.is_relative_to(content))
        return is_near and re.search(r"(?im)^baseurl\b", _opening(marker)) is not None
    return name != "mkdocs" or marker.parent == root or root.is_relative_to(mkdocs.docs_folder(marker.parent))


def _opening(path: str | Path) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(8000)
    except OSError:
        return ""


def _by_content(files: list[File]) -> str:
    pages = [file for file in files if format_of(file.id) in ("markdown", "mdx")]
    ids = {file.id for file in pages}
    if ids & {"SUMMARY.md", "src/SUMMARY.md"}:
        return "mdbook"
    if ids & {"_index.md", "content/_index.md"}:
        return "hugo"
    if {name.partition("/")[0] for name in ids} >= {"pages", "journals"}:
        return "logseq"
    texts = [_opening(file.path) for file in pages[:: len(pages) // _SAMPLE + 1]]
    for name, (sign, share) in _SIGNS.items():
        if sum(sign.search(text) is not None for text in texts) > share * len(texts):
            return name
    return "markdown"


def survey_site(root: Path, files: list[File], settings: Settings) -> Site:
    root = root.resolve()
    marked, folder = _marked(root) or ("", root)
    name = settings.dialect or marked or _by_content(files)
    dialect = Dialect(name, settings.content_selector, settings.chrome_selector)
    parse_selectors(dialect.content_selector), parse_selectors(dialect.chrome_selector)
    return _SITES[name](root, folder if name == marked else root, dialect, files) if name in _SITES else Site(dialect)

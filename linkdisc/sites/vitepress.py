"""VitePress, which serves a page where its file lies, unless `rewrites` moves it."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from linkdisc.collection.files import File
from linkdisc.collection.ignore import Patterns
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import without_extension
from linkdisc.formats.fragments import EMOJI_CODE, shown_text
from linkdisc.records import Document
from linkdisc.sites.configuration import script_of, script_value
from linkdisc.sites.paths import base_path, folders_below, relative_folder, site_url
from linkdisc.sites.site import LinkEnds, Site

_CONFIGS = tuple(f"{name}.{kind}" for name in ("config", "config/index") for kind in ("js", "ts", "mjs", "mts"))
_REWRITES = re.compile(r"\brewrites\s*(?::\s*\{([^{}]*)\})?")
_QUOTED = re.compile(r"""["']([^"'\n]*)["']""")
_PARAMETER = re.compile(r":(\w+)(\*|\(\.\*\))?")
_SEPARATORS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")


def _rewritten(path: str, rules: list[tuple[str, str]]) -> str:
    """Move a path by the first rule that matches it. `:name` stands for one step, and `:name*` for any number."""
    for old, new in rules:
        pieces = _PARAMETER.split(old)
        groups = ("(.*)" if is_deep else "([^/]+)" for is_deep in pieces[2::3])
        pattern = "".join(re.escape(piece) + next(groups, "") for piece in pieces[::3])
        if found := re.fullmatch(pattern, path):
            values = dict(zip(pieces[1::3], found.groups(), strict=True))
            return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), new)  # noqa: B023
    return path


@dataclass(frozen=True)
class VitePress(Site):
    rewrites: list[tuple[str, str]] | None = field(default_factory=list)
    """The old and new pattern of each rule that moves pages, or `None` if a function moves them."""
    ending: str = ".html"

    DIALECT = Dialect(include=r"<!--\s*@include:\s*([^\s#{}]+\.md)\b", markup=(r"(?m)^<<< [^\r\n]*", r"\[\[toc\]\]"))
    MARKERS = (".vitepress", "docs/.vitepress")
    NOT_PAGES = r"(?:.*/)?public/.*"
    HAS_ADDRESSES = True
    ADDS_BASE = True
    ADVICE = 'write rewrites as a table of paths, or set dialect = "markdown" in linkdisc.toml'

    @classmethod
    def load(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> Self:
        project = folder / "docs" if os.path.isdir(folder / "docs" / ".vitepress") else folder
        script = script_of(*(project / ".vitepress" / name for name in _CONFIGS))
        source = Path(os.path.normpath(project / (script_value(script, "srcDir") or "")))
        rules, listed = _REWRITES.search(script), re.search(r"\bsrcExclude\s*:\s*\[([^][]*)", script)
        paths = _QUOTED.findall(rules[1] or "") if rules else []
        patterns = Patterns([f"/{glob}" for glob in _QUOTED.findall(listed[1] if listed else "")])
        home, top, host = (
            relative_folder(folder, root),
            relative_folder(folder, source),
            site_url(script_value(script, "hostname") or ""),
        )
        return cls(
            dialect,
            home,
            source=top,
            pages=folders_below(root, [source]),
            base="",
            url=host if base_path(host) or not host else site_url(host + (script_value(script, "base") or "")),
            left_out=frozenset(file.id for file in files if patterns.match_file((home + file.id).removeprefix(top))),
            served_folders=(top, f"{top}public"),
            rewrites=None if rules and rules[1] is None else list(zip(paths[::2], paths[1::2], strict=False)),
            ending="" if re.search(r"\bcleanUrls\s*:\s*true", script) else ".html",
        )

    def address(self, document: Document) -> str:
        if self.rewrites is None:
            return ""
        folder, name = posixpath.split("/" + without_extension(_rewritten(self.source_path(document), self.rewrites)))
        return posixpath.join(folder, "" if name == "index" else name + self.ending)

    def unpublished(self, documents: list[Document]) -> set[str]:
        """Add the files with a name in brackets, each of which is a template for many pages."""
        return {*self.left_out, *(page.id for page in documents if re.search(r"\[\w+\]", page.id))}

    def part(self, document: Document) -> str:
        """Make each moved page a part of its own, since a link to or from it must give an address."""
        path = self.source_path(document)
        return path if self.rewrites is None or _rewritten(path, self.rewrites) != path else ""

    def address_urls(self, link: LinkEnds) -> Iterator[str]:
        yield from (url.removesuffix(".html") for url in super().address_urls(link))

    def slug(self, heading: str) -> str:
        # Only the codes in its own table are emoji, and its versions differ in what becomes of an entity.
        if EMOJI_CODE.search(heading) or re.search(r"&#?\w+;", heading):
            return ""
        shown = unicodedata.normalize("NFKD", shown_text(heading))
        slug = _SEPARATORS.sub("-", re.sub("[\u0300-\u036f]", "", shown)).strip("-").lower()
        return re.sub("^(?=[0-9])", "_", slug)

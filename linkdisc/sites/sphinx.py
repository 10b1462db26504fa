"""Sphinx, with MyST. Its `conf.py` is parsed for plain values, and never run."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from linkdisc.collection.files import File
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import format_of, without_extension
from linkdisc.records import Document
from linkdisc.sites.configuration import source_of
from linkdisc.sites.paths import folders_below, relative_folder
from linkdisc.sites.sample import Sample, opening
from linkdisc.sites.site import LinkEnds, Resemblance, Site

_PLACES = ("", "docs", "doc", "source", "docs/source", "doc/source")
_SETTING = re.compile(r"^(?:project|extensions|html_theme|master_doc|root_doc)\b|sphinx", re.M)
_EXTENSIONS = {".md": "myst|recommonmark|m2r|mdinclude", ".ipynb": "myst_nb|myst-nb|nbsphinx"}
"""What must be named in `conf.py` for such files to be pages."""
_GLOB = {"**": ".*", "*": "[^/]*", "?": "[^/]"}


def _conf_folder(folder: Path, root: Path) -> Path | None:
    """Find the folder of `conf.py`. Subfolders such as `docs` are searched only in the collection's own folder."""
    places = (folder / place for place in (_PLACES if folder == root else _PLACES[:1]))
    return next((place for place in places if _SETTING.search(opening(place / "conf.py"))), None)


def _plain_values(source: str) -> dict[str, Any]:
    """Return the literals that a Python program assigns at its top level, by name."""
    values = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        for node in ast.parse(source).body:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                with suppress(ValueError, TypeError):
                    name = node.targets[0] if isinstance(node, ast.Assign) else node.target
                    values[ast.unparse(name)] = ast.literal_eval(node.value)
    return values


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list | tuple | dict) else [value]) if isinstance(item, str)]


def _glob_pattern(glob: str) -> str:
    return "".join(_GLOB.get(part) or re.escape(part) for part in re.split(r"(\*\*?|\?)", glob))


@dataclass(frozen=True)
class Sphinx(Site):
    top: str = ""
    """The path from the collection to the folder of sources."""
    suffixes: tuple[str, ...] = (".rst", ".md", ".ipynb")
    excluded: str = "(?!)"
    """A pattern for the paths that are not built."""
    has_intersphinx: bool = True
    section_labels: str = ""
    """How `autosectionlabel` names a section, with `{page}` and `{title}`."""
    anchor_depth: int = 0
    """The deepest level of Markdown heading that has a slug."""

    SETTINGS_FILES = ("conf.py",)
    DIALECT = Dialect(sphinx_roles=True, include=r"(?:```|:::)\{include\}[ \t]+(\S+)")
    NOT_PAGES = r"(?:.*/)?_(?:build|static|templates|themes?)/.*|build/(?:html|jupyter_execute)/.*"

    @classmethod
    def is_at(cls, folder: Path, root: Path) -> bool:
        return _conf_folder(folder, root) is not None

    @classmethod
    def resemblance(cls, sample: Sample) -> Resemblance:
        has_roles = sample.share(r":(?:doc|ref):`|^\.\. toctree::", ".rst") or sample.share(r"\{toctree\}$") > 0.02
        return Resemblance.FILE_NAMES if has_roles else Resemblance.NONE

    @classmethod
    def load(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> Self:
        if (home := _conf_folder(folder, root)) is None:
            return cls(dialect)
        source = source_of(home / "conf.py")
        settings = _plain_values(source)
        suffixes = _strings(settings.get("source_suffix")) or [".rst"]
        suffixes += [suffix for suffix, sign in _EXTENSIONS.items() if re.search(sign, source)]
        globs = "|".join(map(_glob_pattern, _strings(settings.get("exclude_patterns"))))
        label = "{page}:{title}" if settings.get("autosectionlabel_prefix_document") else "{title}"
        depth = settings.get("myst_heading_anchors")
        return cls(
            replace(dialect, formats=(("txt", "rst"),) if ".txt" in suffixes else ()),
            relative_folder(folder, root),
            pages=folders_below(root, [home]),
            top=relative_folder(root, home),
            suffixes=tuple(suffixes),
            excluded=f"(?:{globs or '(?!)'})(?:/.*)?",
            has_intersphinx="intersphinx" in source,
            section_labels=label if "autosectionlabel" in source else "",
            anchor_depth=depth if isinstance(depth, int) else 0,
        )

    def pages_among(self, files: list[File]) -> list[File]:
        return [file for file in super().pages_among(files) if file.id.lower().endswith((*self.suffixes, ".md"))]

    def source_path(self, document: Document) -> str:
        return self.home + document.id.removeprefix(self.top)

    def unpublished(self, documents: list[Document]) -> set[str]:
        is_excluded = re.compile(self.excluded).fullmatch
        return {
            page.id for page in documents if not page.id.endswith(self.suffixes) or is_excluded(self.source_path(page))
        }

    def described(self, document: Document) -> Document:
        if not self.section_labels:
            return document
        page = without_extension(self.source_path(document))
        labels = (self.section_labels.format(page=page, title=heading.text) for heading in document.headings)
        return replace(document, labels=(*document.labels, *labels))

    def _path(self, folder: str, name: str) -> str:
        """Return the id that a name means in `folder`. With a leading slash, it counts from the top of the sources."""
        if not name.startswith("/"):
            return posixpath.normpath(posixpath.join(folder, name))
        return posixpath.relpath(name, f"/{self.home}") if self.home else self.top + name[1:]

    def included_file(self, document: Document, path: str) -> str:
        return self._path(posixpath.dirname(document.id), path)

    def xref_path(self, folder: str, xref: str) -> str | None:
        """Take `project:page` for a page of another project's inventory."""
        return None if ":" in xref else self._path(folder, xref)

    def knows_label(self, label: str) -> bool:
        return not (self.has_intersphinx or self.home or label in ("genindex", "modindex", "py-modindex", "search"))

    def page_ids(self, document: Document) -> Iterator[str]:
        return iter(document.labels)

    def page_id_in(self, url: str) -> str:
        """Find the label in `#label` or a bare `label`, which in MyST reach any page."""
        name = url.removeprefix("project:").removeprefix("#")
        return "" if re.search("[/:#]", name) or format_of(name) else name

    def xrefs(self, link: LinkEnds) -> list[str]:
        return [without_extension(link.relative), "/" + without_extension(self.source_path(link.target))]

    def url_fragments(self, document: Document, text: str) -> list[str]:
        """Give slugs only to the Markdown headings that `myst_heading_anchors` reaches."""
        if not document.id.endswith(".md"):
            return [""] * len(document.headings)
        slugs = zip(document.headings, super().url_fragments(document, text), strict=True)
        return [slug if heading.level <= self.anchor_depth else "" for heading, slug in slugs]

    def given_id(self, attributes: str) -> None:
        return None

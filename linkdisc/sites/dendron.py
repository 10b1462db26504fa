"""Dendron, whose notes lie in named vaults."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from linkdisc.collection.files import File
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import without_extension
from linkdisc.formats.format import Markup
from linkdisc.records import Document
from linkdisc.sites.configuration import items, load, table, text
from linkdisc.sites.paths import relative_folder
from linkdisc.sites.sample import Sample
from linkdisc.sites.site import LinkEnds, Resemblance, Site, WikiNames

_VAULT = re.compile(r"^dendron://[^/]*/")


@dataclass(frozen=True)
class Dendron(Site):
    vaults: dict[str, str] = field(default_factory=dict)
    """The name of each vault, by its folder. One that has no name is called after its folder."""
    wiki_names: WikiNames = ("path",)

    DIALECT = Dialect(label_first=True, dotted_names=True)
    MARKERS = ("dendron.yml", "root.schema.yml")
    PREFERS_WIKILINKS = True

    @classmethod
    def resemblance(cls, sample: Sample) -> Resemblance:
        return Resemblance.SYNTAX if sample.share(r"^id: .*\s+title: .*\s+desc: ") > 0.5 else Resemblance.NONE

    @classmethod
    def load(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> Self:
        settings = load(folder / "dendron.yml")
        vaults = map(table, items((settings | table(settings.get("workspace"))).get("vaults")))
        names = {
            relative_folder(folder, folder / text(vault.get("fspath"))): text(vault.get("name")) for vault in vaults
        }
        return cls(dialect, relative_folder(folder, root), vaults=names)

    def address(self, document: Document) -> str:
        folder, name = posixpath.split(self.source_path(document))
        # A self-contained vault keeps its notes one level down.
        folders = f"{folder}/", f"{folder}/".removesuffix("notes/")
        vault = next(filter(None, map(self.vaults.get, folders)), posixpath.basename(folders[1][:-1]) or folder)
        return f"dendron://{vault}/{without_extension(name)}" if vault else ""

    def name_in(self, destination: str) -> str:
        return super().name_in(_VAULT.sub("", destination.strip()))

    def wikilink_names(self, link: LinkEnds, names: list[str]) -> list[str]:
        return [*(name for name in names if "/" not in name), link.target.address]

    def wikilink(self, name: str, anchor: str, in_table: bool) -> Markup | None:
        """Always write a label, since Dendron would otherwise show the note's title in place of the anchor."""
        markup = super().wikilink(name, anchor, in_table)
        return markup and Markup("[[", ("\\|" if in_table else "|") + f"{name}]]")

    def wiki_fragments(self, document: Document, text: str) -> list[str]:
        return self.url_fragments(document, text)

    def fragments_in(self, destination: str, is_wikilink: bool) -> list[str]:
        """List both ends of a range such as `#a,1:#b`, but for those that name no heading, such as `*`."""
        if not is_wikilink:
            return super().fragments_in(destination, is_wikilink)
        ends = (re.split("[,:]", part)[0].strip() for part in destination.split("#")[1:])
        return [end for end in ends if end not in ("*", "^", "^begin", "^end")]

    def is_built_in(self, name: str) -> bool:
        """Accept `a.*`, which stands for all the children of a note."""
        return name.endswith("*")

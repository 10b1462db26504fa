"""Dendron, whose notes lie in named vaults."""

import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from linkdisc.collection.files import File
from linkdisc.formats.dialect import Dialect
from linkdisc.formats.extensions import without_extension
from linkdisc.records import Document
from linkdisc.sites.configuration import items, load, table, text, way
from linkdisc.sites.site import Site


@dataclass(frozen=True)
class Dendron(Site):
    vaults: dict[str, str] = field(default_factory=dict)
    """Names by folder. One that has no name is called after its folder."""

    @classmethod
    def at(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> "Dendron":
        settings = load(folder / "dendron.yml")
        vaults = map(table, items((settings | table(settings.get("workspace"))).get("vaults")))
        names = {way(folder, folder / text(vault.get("fspath"))): text(vault.get("name")) for vault in vaults}
        return cls(dialect, way(folder, root), vaults=names)

    def address(self, document: Document) -> str:
        folder, name = posixpath.split(self.source_path(document))
        # A self-contained vault keeps its notes one level down.
        folders = f"{folder}/", f"{folder}/".removesuffix("notes/")
        vault = next(filter(None, map(self.vaults.get, folders)), posixpath.basename(folders[1][:-1]) or folder)
        return f"dendron://{vault}/{without_extension(name)}" if vault else ""

"""Logseq, which names a journal page by its date."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from linkdisc.collection.files import File
from linkdisc.formats.decoding import read_text_file
from linkdisc.formats.dialect import Dialect
from linkdisc.records import Document
from linkdisc.sites.configuration import way
from linkdisc.sites.permalinks import date_in
from linkdisc.sites.site import Site

_FORMAT = re.compile(r'^[^;\n]*:journal/page-title-format\s+"([^"]+)"', re.M)
_JOURNAL = re.compile(r"journals/(\d{4}_\d\d_\d\d)\.md")
_FIELD = re.compile(r"do|y+|M+|d+|E+")


@dataclass(frozen=True)
class Logseq(Site):
    date_format: str = "MMM do, yyyy"

    NOT_PAGES = r"logseq/.*"

    @classmethod
    def at(cls, root: Path, folder: Path, dialect: Dialect, files: list[File]) -> "Logseq":
        path = folder / "logseq" / "config.edn"
        chosen = _FORMAT.search(read_text_file(path)) if os.path.isfile(path) else None
        return cls(dialect, way(folder, root), date_format=chosen[1] if chosen else cls.date_format)

    def title(self, document: Document) -> str:
        journal = _JOURNAL.fullmatch(self.source_path(document))
        if not journal or not (day := date_in(journal[1].replace("_", "-"))):
            return ""
        ordinal = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < day.day < 14 else day.day % 10, "th")
        codes = {"yyyy": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d", "EEEE": "%A"}
        codes |= {"M": f"{day.month}", "d": f"{day.day}", "do": f"{day.day}{ordinal}"}
        return _FIELD.sub(lambda found: day.strftime(codes.get(found[0], "%a")), self.date_format)

"""File names and the formats that they stand for."""

import re

from linkdisc.formats.readers import FORMATS

FORMAT_BY_EXTENSION = {extension: name for name, (_, listed) in FORMATS.items() for extension in listed.split()}
UNREAD_EXTENSIONS = frozenset(
    re.findall(r"\w+", "adoc asciidoc creole dita doc docx epub ipynb odt org pdf pod qmd rmd rst rtf tex textile typ")
)
"""Documents that no reader takes. They are counted for the user, as pictures and programs are not."""


def format_of(name: str) -> str | None:
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if format_of(name) else name

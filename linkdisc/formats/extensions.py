"""File names and the formats that they stand for."""

import re

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.readers import FORMATS

FORMAT_BY_EXTENSION = {extension: name for name, (_, listed) in FORMATS.items() for extension in listed.split()}
UNREAD_EXTENSIONS = frozenset(re.findall(r"\w+", "creole dita doc docx epub odt pdf pod rtf tex textile typ"))
"""Documents that no reader takes. They are counted for the user, as pictures and programs are not."""


def format_of(name: str) -> str | None:
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def format_in(dialect: Dialect, name: str) -> str | None:
    """A file's format in a collection, whose tool may have its own use for an extension."""
    return next((kind for ending, kind in dialect.formats if name.lower().endswith(f".{ending}")), format_of(name))


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if format_of(name) else name

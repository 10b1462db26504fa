"""File names and the formats that they stand for."""

import re
from importlib.util import find_spec

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.readers import FORMATS

_ROWS = [(extension, name, needs) for name, (_, listed, *needs) in FORMATS.items() for extension in listed.split()]
FORMAT_BY_EXTENSION = {extension: name for extension, name, needs in _ROWS if all(map(find_spec, needs))}
EXTRA_EXTENSIONS = frozenset(extension for extension, _, _ in _ROWS) - FORMAT_BY_EXTENSION.keys()
"""The extensions that would be read if the extra `office` were installed."""
UNREAD_EXTENSIONS = EXTRA_EXTENSIONS.union(re.findall(r"\w+", "creole dita doc epub odt pod rtf tex textile typ"))
"""The extensions of documents that no reader takes. The user is told how many such files were left out."""


def format_of(name: str) -> str | None:
    """Return the format that a file's extension stands for, or `None` if no reader takes it."""
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def format_in(dialect: Dialect, name: str) -> str:
    """Return a file's format in a collection, whose tool may have its own use for an extension. The default is text."""
    own = (kind for ending, kind in dialect.formats if name.lower().endswith(f".{ending}"))
    return next(own, None) or format_of(name) or "text"


def without_extension(name: str) -> str:
    """Remove a file name's extension, if it is that of a format."""
    return name.rpartition(".")[0] if format_of(name) else name

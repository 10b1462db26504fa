"""File names and the formats that they stand for."""

import re
from importlib.util import find_spec

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.readers import FORMATS

_ROWS = [(extension, name, needs) for name, (_, listed, *needs) in FORMATS.items() for extension in listed.split()]
FORMAT_BY_EXTENSION = {extension: name for extension, name, needs in _ROWS if all(map(find_spec, needs))}
EXTRA_EXTENSIONS = frozenset(extension for extension, _, _ in _ROWS) - FORMAT_BY_EXTENSION.keys()
"""Those that would be read if the extra were installed."""
UNREAD_EXTENSIONS = EXTRA_EXTENSIONS.union(re.findall(r"\w+", "creole dita doc epub odt pod rtf tex textile typ"))
"""Documents that no reader takes. They are counted for the user, as pictures and programs are not."""


def format_of(name: str) -> str | None:
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def format_in(dialect: Dialect, name: str) -> str:
    """A document's format in a collection, whose tool may have its own use for an extension. Else it is plain text."""
    own = (kind for ending, kind in dialect.formats if name.lower().endswith(f".{ending}"))
    return next(own, None) or format_of(name) or "text"


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if format_of(name) else name

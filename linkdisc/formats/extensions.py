"""File names and the formats that they stand for."""

import re

FORMAT_BY_EXTENSION = {
    "md": "markdown",
    "markdown": "markdown",
    "mdown": "markdown",
    "mkd": "markdown",
    "mdx": "mdx",
    "txt": "text",
    "html": "html",
    "htm": "html",
    "xhtml": "html",
    "wiki": "wikitext",
    "mediawiki": "wikitext",
    "wikitext": "wikitext",
}
UNREAD_EXTENSIONS = frozenset(
    re.findall(r"\w+", "adoc asciidoc creole dita doc docx epub ipynb odt org pdf pod qmd rmd rst rtf tex textile typ")
)
"""Documents that no reader takes. They are counted for the user, as pictures and programs are not."""


def format_of(name: str) -> str | None:
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if format_of(name) else name

"""File names and the formats that they stand for."""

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


def format_of(name: str) -> str | None:
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if format_of(name) else name

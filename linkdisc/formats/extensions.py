"""File names and the formats that they stand for."""

FORMAT_BY_EXTENSION = {
    "md": "markdown",
    "markdown": "markdown",
    "mdown": "markdown",
    "mkd": "markdown",
    "txt": "text",
}


def format_of(name: str) -> str | None:
    stem, _, extension = name.rpartition(".")
    return FORMAT_BY_EXTENSION.get(extension.lower()) if stem else None


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if format_of(name) else name

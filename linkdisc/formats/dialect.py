"""What a reader must know of the collection to read one of its files."""

from dataclasses import dataclass

DIALECTS = (
    "markdown",
    "obsidian",
    "foam",
    "silverbullet",
    "logseq",
    "dendron",
    "mkdocs",
    "mdbook",
    "hugo",
    "jekyll",
    "docusaurus",
)


@dataclass(frozen=True)
class Dialect:
    name: str = "markdown"
    content_selector: str | None = None
    chrome_selector: str | None = None
    silent_namespaces: frozenset[str] = frozenset({"file", "image", "category"})
    """MediaWiki namespaces whose links show as no text."""
    other_namespaces: frozenset[str] = frozenset()
    first_letter: bool = True
    """Whether MediaWiki ignores the case of a title's first letter."""
    language: str | None = None
    """The language that a dump declares."""

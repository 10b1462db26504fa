"""How each tool spells the part of an address that leads to a heading."""

import re
import unicodedata

from linkdisc.records import Heading


def slug(text: str, dialect: str) -> str:
    """GitHub's rule, which most tools follow; Python-Markdown also merges runs of hyphens."""
    kept = re.sub(r"[^\w\s-]", "", unicodedata.normalize("NFC", text).lower()).strip()
    return re.sub(r"[\s-]+" if dialect == "mkdocs" else r"\s", "-", kept)


def url_fragment(heading: Heading, kind: str, dialect: str, keeps_unicode: bool) -> str:
    """For an address of a page of this format. Empty where there is no way to name the heading."""
    if heading.fragment or kind == "html":
        return heading.fragment
    if kind == "wikitext":
        return heading.text.replace(" ", "_")
    if dialect in ("obsidian", "silverbullet"):
        return heading.text
    # MkDocs drops letters outside ASCII unless the site is set up to keep them.
    return slug(heading.text, dialect) if dialect != "mkdocs" or keeps_unicode or heading.text.isascii() else ""


def wiki_fragment(heading: Heading, dialect: str) -> str:
    if dialect == "dendron":
        return slug(heading.text, dialect)
    return "" if dialect == "logseq" or re.search(r"[][#|^:\\]", heading.text) else heading.text

"""The table of formats."""

from functools import cache
from importlib import import_module

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.format import Format
from linkdisc.formats.page import Page
from linkdisc.formats.switches import switched_off

FORMATS: dict[str, tuple[str, ...]] = {
    "markdown": ("linkdisc.formats.markdown:MARKDOWN", "md markdown mdown mkd"),
    "mdx": ("linkdisc.formats.markdown:MDX", "mdx"),
    "quarto": ("linkdisc.formats.quarto:QUARTO", "qmd rmd"),
    "notebook": ("linkdisc.formats.notebook:NOTEBOOK", "ipynb"),
    "html": ("linkdisc.formats.html:HTML", "html htm xhtml"),
    "wikitext": ("linkdisc.formats.wikitext:WIKITEXT", "wiki mediawiki wikitext"),
    "rst": ("linkdisc.formats.rst:RST", "rst rest"),
    "asciidoc": ("linkdisc.formats.asciidoc:ASCIIDOC", "adoc asciidoc"),
    "org": ("linkdisc.formats.org:ORG", "org"),
    "text": ("linkdisc.formats.plain_text:PLAIN_TEXT", "txt"),
    "word": ("linkdisc.formats.word:WORD", "docx", "docx"),
    "pdf": ("linkdisc.formats.pdf:PDF", "pdf", "pypdfium2"),
}
"""Where each `Format` is defined, its files' extensions, and any module that it needs from the extra `office`."""


@cache
def format_named(name: str) -> Format:
    """Each is imported when it is first needed, since most collections need one."""
    module, _, attribute = FORMATS[name][0].partition(":")
    return getattr(import_module(module), attribute)


def read_page(text: str, kind: str, dialect: Dialect) -> Page:
    page = format_named(kind).read(text, dialect)
    page.prose.barred += switched_off(text, page)
    return page

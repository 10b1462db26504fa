"""Which reader takes which format."""

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.page import Page


def read_page(text: str, kind: str, dialect: Dialect) -> Page:
    """Each reader is imported when it is first needed, since most collections need one."""
    if kind in ("markdown", "mdx"):
        from linkdisc.formats.markdown import read_markdown

        return read_markdown(text, dialect, is_mdx=kind == "mdx" or dialect.is_mdx)
    if kind == "html":
        from linkdisc.formats.html import read_html

        return read_html(text, dialect)
    if kind == "wikitext":
        from linkdisc.formats.wikitext import read_wikitext

        return read_wikitext(text, dialect)
    from linkdisc.formats.plain_text import read_plain_text

    return read_plain_text(text)

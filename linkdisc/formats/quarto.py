"""Quarto and R Markdown."""

from dataclasses import replace

from linkdisc.formats.markdown import MARKDOWN, read_markdown
from linkdisc.formats.pandoc import with_pandoc_syntax

QUARTO = replace(MARKDOWN, read=lambda text, dialect: read_markdown(text, with_pandoc_syntax(dialect)))

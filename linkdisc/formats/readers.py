"""Which reader takes which file."""

from collections.abc import Callable

from linkdisc.formats.markdown import read_markdown
from linkdisc.formats.page import Page
from linkdisc.formats.plain_text import read_plain_text

READERS: dict[str, Callable[[str], Page]] = {"markdown": read_markdown, "text": read_plain_text}

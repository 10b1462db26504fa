"""The ids that a Markdown page's author gave, and the signs that a program adds more."""

import re
from collections.abc import Iterator

from linkdisc.formats.page import Ranges

_GIVEN = {
    "{": re.compile(r"""\{(?![{%])[^{}<#\n]{0,200}?(?:#|(?<![\w-])id=["']?)([^\s{}"']++)[^{}\n]{0,400}\}"""),
    ")=": re.compile(r"^[ \t>]*+\(([^()\s]++)\)=", re.M),
    "^": re.compile(r"(\^(?<!\S\^)[\w-]++)[ \t\r]*+$", re.M),
}
"""An attribute list, a `(label)=` and a `^block`. Each key is text that a match must hold, and is quicker to find."""
_GENERATES = {
    "{": re.compile(r"\{(?<!=\{)[{%]"),  # a template, but not JSX's `style={{`
    "::: ": re.compile(r"^[ \t]*+::: +[\w.]+\.", re.M),  # mkdocstrings
    "--8<--": re.compile("--8<--"),
    "<script": re.compile(r"<script\b"),
    # Another page, or one of the site's own components.
    "import ": re.compile(
        r"""^import [^"'\n]*+["']"""
        r"""(?:[^"'\n]*\.mdx?|(?:[.~]|@site/|@/)(?:[^"'\n]*/)?[\w-]+(?:\.(?:[jt]sx?|astro))?)["']""",
        re.M,
    ),
}


def _matches(patterns: dict[str, re.Pattern[str]], text: str, start: int) -> Iterator[re.Match[str]]:
    for sign, pattern in patterns.items():
        if sign in text:
            yield from pattern.finditer(text, start)


def given_ids(text: str, start: int) -> list[tuple[int, str]]:
    """List what looks like an id outside an HTML tag, each after its offset. Some may lie in code or comments."""
    return [(found.start(1), found[1]) for found in _matches(_GIVEN, text, start)]


def may_generate_ids(text: str, start: int, code: list[tuple[int, int]]) -> bool:
    """Tell whether a template, an include or a script stands outside the `code`."""
    places = [found.start() for found in _matches(_GENERATES, text, start)]
    literal = Ranges(code if places else [])
    return any(place not in literal for place in places)

"""The plain strings in settings that are a JavaScript program, which is never run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)"""
    r"""|(?P<text>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`|[\w$.]++)(?P<colon>\s*+:)?|(?P<mark>[][{}(),+?=;])""",
    re.S,
)
_OPENERS, _CLOSERS = "[{(", "]})"
ITEM = "[]"
"""Stands among the keys for the step into a list."""


class Value(NamedTuple):
    keys: tuple[str, ...]
    """The keys that lead to it, outermost first."""
    holder: int
    """The offset of the bracket that holds it, which it shares with its neighbours."""
    start: int
    text: str | None
    """The content of a string, or a word such as `true`. `None` for what the program computes."""


def script_values(script: str) -> Iterator[Value]:
    """Yield each value that stands in a list or after a key."""
    tokens = [token for token in _TOKEN.finditer(script) if token.lastgroup]
    # For each open bracket: its offset, the keys that lead to it, and the key whose value comes next.
    brackets: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    key = ""
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        holder, keys = brackets[-1]
        step = key or (ITEM if script.startswith("[", holder) and len(brackets) > 1 else "")
        if token["colon"]:
            key = token["text"].strip("\"'")
        elif token["text"] and step and before and (before["colon"] or before["mark"] in ("[", ",")):
            is_string = token["text"][0] in "\"'`" and "${" not in token["text"]
            is_alone = after is not None and after["mark"] in (",", "]", "}")
            is_plain = is_alone and (is_string or token["text"] in ("true", "false"))
            text = token["text"][1:-1] if is_string else token["text"]
            yield Value((*keys, step), holder, token.start() + is_string, text if is_plain else None)
        elif token["mark"] and token["mark"] in _OPENERS:
            brackets.append((token.start(), (*keys, step) if step else keys))
            key = ""
        elif token["mark"] and token["mark"] in f"{_CLOSERS},;":
            key = ""
            if token["mark"] in _CLOSERS and len(brackets) > 1:
                brackets.pop()

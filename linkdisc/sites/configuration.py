"""Reading a tool's own settings, in which any value may be missing or of the wrong kind."""

import json
import os
import re
from pathlib import Path
from typing import Any

from linkdisc.errors import LinkdiscError, Unreadable
from linkdisc.formats.decoding import read_text_file

_STRING_OR_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?)|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.S
)
_LITERAL = r"""(["'`])([^"'`$\n]*)\1(?!\s*\+)"""


def load(*paths: Path) -> dict[str, Any]:
    """The first of these files that exists, if any does: TOML, JSON or YAML."""
    if (path := next(filter(os.path.isfile, paths), None)) is None:
        return {}
    from linkdisc.formats.front_matter import parse_toml
    from linkdisc.formats.plain_yaml import load_yaml

    parsers: dict[str, Any] = {".toml": parse_toml, ".json": json.loads}
    try:
        return table(parsers.get(path.suffix, load_yaml)(source)) if (source := read_text_file(path)).strip() else {}
    except (Unreadable, ValueError, RecursionError) as error:
        raise LinkdiscError(f"{path}: {error}") from None


def source_of(*paths: Path) -> str:
    """The text of the first of these files that exists, if any does."""
    return next(map(read_text_file, filter(os.path.isfile, paths)), "")


def script_of(*paths: Path) -> str:
    """The same for settings that are a JavaScript program, without its comments. It is never run."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", source_of(*paths))


def script_value(script: str, key: str, default: str = "") -> str | None:
    """The string that a program gives for a key. `None` if it is computed."""
    if not (found := re.search(rf"""(?<![\w.$])["']?{key}["']?\s*(?::\s*(?:{_LITERAL})?|(?=[,}}]))""", script)):
        return default
    if found[2] is None:
        found = re.search(rf"\b(?:const|let|var)\s+{key}\s*=\s*{_LITERAL}", script) or found
    return found[2]


def site_url(address: str) -> str:
    """A live site's address without its closing slash. Empty if it has no host."""
    return address.rstrip("/") if re.match(r"(?:https?:)?//[^/]", address) else ""


def base_path(address: str) -> str:
    """The path in a live site's address, without its closing slash."""
    return re.sub(r"^(?:(?:\w+:)?//)?[^/]*", "", address).rstrip("/")


def table(value: Any) -> dict[str, Any]:
    """With its keys in lower case."""
    return {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any, default: str = "") -> str:
    return value if isinstance(value, str) and value not in ("", "~", "null") else default


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "yes", "on")


def is_off(value: Any) -> bool:
    return str(value).lower() in ("false", "no", "off")


def way(start: Path, end: Path) -> str:
    """From one folder to another, with a closing slash; empty if they are the same."""
    return f"{Path(os.path.relpath(end, start)).as_posix()}/".removeprefix("./")


def folders_below(root: Path, folders: list[Path]) -> tuple[str, ...]:
    """Those that lie in the collection, or the whole of it if none does."""
    ways = (way(root, folder) for folder in folders if os.path.isdir(folder))
    return tuple(found for found in ways if not found.startswith("../")) or ("",)

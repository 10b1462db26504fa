"""Reading a tool's own settings, in which any value may be missing or of the wrong kind."""

import os
from pathlib import Path
from typing import Any

from linkdisc.errors import LinkdiscError, Unreadable
from linkdisc.formats.decoding import read_text_file


def load(*paths: Path) -> dict[str, Any]:
    """The first of these files that exists, if any does: TOML, or YAML, of which JSON is a part."""
    if (path := next(filter(os.path.isfile, paths), None)) is None:
        return {}
    from linkdisc.formats.front_matter import parse_toml
    from linkdisc.formats.plain_yaml import load_yaml

    try:
        return table((parse_toml if path.suffix == ".toml" else load_yaml)(read_text_file(path)))
    except Unreadable as error:
        raise LinkdiscError(f"{path}: {error}") from None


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

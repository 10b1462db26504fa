"""`linkdisc.toml`."""

import difflib
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from linkdisc.errors import LinkdiscError
from linkdisc.formats.decoding import read_text_file
from linkdisc.sites.registry import SITES

FILE_NAME = "linkdisc.toml"
DEFAULT_MIN_SCORE = 0.3
CHECK_MIN_SCORE = 0.5


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = ()
    language: str | None = None
    dialect: str | None = None
    site_url: str | None = None
    content_selector: str | None = None
    boilerplate_selector: str | None = None
    min_score: float | None = None
    max_links: int | None = None
    never_phrases: tuple[str, ...] = ()
    never_targets: tuple[str, ...] = ()

    def overridden(self, exclude: tuple[str, ...] = (), **flags: Any) -> "Settings":
        """With each flag that was given in place of the file's value. Exclusions add up."""
        given = {name: value for name, value in flags.items() if value is not None}
        return replace(self, exclude=self.exclude + exclude, **given)


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_address(value: Any) -> bool:
    return _is_text(value) and re.fullmatch(r"(?:https?://[\w.:-]+|(?=/))(?:/[^\s?#/][^\s?#]*|/)?", value) is not None


def _is_share(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "exclude": (_is_texts, "a list of patterns"),
    "language": (_is_text, "a language code"),
    "dialect": (lambda value: _is_text(value) and value in SITES, f"one of {', '.join(SITES)}"),
    "site-url": (_is_address, "an address such as https://example.org/docs/, or its path"),
    "content-selector": (_is_text, "a CSS selector"),
    "boilerplate-selector": (_is_text, "a CSS selector"),
    "min-score": (_is_share, "a number from 0 to 1"),
    "max-links": (lambda value: type(value) is int and value >= 0, "a whole number"),
    "never-phrases": (_is_texts, "a list of phrases"),
    "never-targets": (_is_texts, "a list of paths, patterns or titles"),
}
_FORMER_KEYS = {"chrome-selector": "boilerplate-selector"}


def read_settings(root: Path) -> Settings:
    """The settings at a folder's root, or beside a collection that is one file."""
    path = (root if root.is_dir() else root.parent) / FILE_NAME
    if not path.exists():
        return Settings()
    try:
        table = tomllib.loads(read_text_file(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LinkdiscError(f"{path}: {error}") from None
    values = {}
    for key, value in table.items():
        name = key.lower().replace("_", "-")
        name = _FORMER_KEYS.get(name, name)
        if name not in _KEYS:
            guess = difflib.get_close_matches(name, _KEYS, 1)
            hint = f"did you mean {guess[0]!r}?" if guess else f"the keys are {', '.join(_KEYS)}"
            raise LinkdiscError(f"{path}: unknown key {key!r}; {hint}")
        is_valid, expected = _KEYS[name]
        if not is_valid(value):
            raise LinkdiscError(f"{path}: {key} must be {expected}, not {value!r}")
        values[name.replace("-", "_")] = tuple(value) if isinstance(value, list) else value
    return Settings(**values)  # type: ignore[arg-type]

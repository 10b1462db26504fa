"""Addresses, and patterns for them such as `/:year/:slug/`, which several generators fill in alike."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

_PLACEHOLDER = re.compile(r":([a-z]+(?:_[a-z]+)*)(?:\[[^]]*\])?")


def date_in(text: str) -> date | None:
    with suppress(ValueError):
        return date(*map(int, found.groups())) if (found := re.match(r"(\d{4})-(\d\d?)-(\d\d?)", text)) else None
    return None


def date_parts(day: date | None) -> dict[str, str]:
    return {"year": f"{day.year}", "month": f"{day.month:02}", "day": f"{day.day:02}"} if day else {}


def filled(pattern: str, values: Mapping[str, str]) -> str:
    """Empty if the pattern asks for something that is not known: no address is better than a wrong one."""
    try:
        return re.sub("/+", "/", "/" + _PLACEHOLDER.sub(lambda found: values[found[0][1:]], pattern))
    except KeyError:
        return ""


def relative_address(start: str, end: str) -> str:
    """The way that a browser takes from one address to another."""
    return posixpath.relpath(end, posixpath.dirname(start)) + "/" * end.endswith("/")

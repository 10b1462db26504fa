"""The checks that a document's format and its file allow an edit."""

import os
import stat
from itertools import takewhile
from pathlib import Path

from linkdisc.collection.collection import Collection
from linkdisc.errors import Refused
from linkdisc.formats.readers import format_named
from linkdisc.records import Document


def editable_document(collection: Collection, name: str) -> Document:
    """Return the document with this id. Raise `Refused` if there is none, or if its format is read-only."""
    if name not in collection.numbers:
        raise Refused("it is no document of the collection")
    document = collection.corpus.document(collection.numbers[name])
    if (kind := format_named(document.format)).spell is None:
        raise Refused(f"linkdisc writes no links in {kind.title}, so it cannot be edited")
    return document


def why_not_editable(root: Path, name: str) -> str | None:
    """Return the reason why a file cannot be changed safely, or `None` if it can."""
    path = root / name
    try:
        if path.is_symlink() or not path.resolve().is_relative_to(root.resolve()):
            return "it is a symbolic link, or lies outside the collection"
        status = path.stat()
    except OSError as error:
        return error.strerror
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        return "the file is read-only"
    if not os.access(path.parent, os.W_OK):
        return "its folder is read-only"
    return "the file has other hard links, which would change with it" if status.st_nlink > 1 else None


def editable_bytes(root: Path, name: str) -> bytes:
    """Read a file that is to be changed. Raise `Refused` if it cannot be changed safely."""
    if reason := why_not_editable(root, name):
        raise Refused(reason)
    try:
        return (root / name).read_bytes()
    except OSError as error:
        raise Refused(error.strerror) from None


def steps_up(name: str) -> str:
    """Return the `../` steps with which a path begins."""
    return "".join(f"{step}/" for step in takewhile("..".__eq__, name.split("/")))


def editable_site_bytes(root: Path, name: str) -> bytes:
    """As `editable_bytes`, but the file may also lie above the collection, as a site's menu does."""
    way_up = steps_up(name)
    return editable_bytes(root / way_up, name.removeprefix(way_up))

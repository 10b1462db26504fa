"""`EarlierState`: a collection as it was at a revision, to tell which links a change has broken elsewhere."""

import os
import posixpath
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from linkdisc.collection.collection import Collection
from linkdisc.collection.files import find_files
from linkdisc.collection.opening import Opened, edit_collection
from linkdisc.errors import LinkdiscError, Unreadable
from linkdisc.formats.decoding import decode
from linkdisc.gate.revision import Blob, Revision, contents, path_key
from linkdisc.runtime.git import repository_of
from linkdisc.sites.registry import LEVELS_UP, survey_site
from linkdisc.sites.site import Site

_SETTINGS = re.compile(r"[^/]+\.(?:ya?ml|toml|json|edn|[cm]?[jt]s)")
_DEEPEST_SETTINGS = 2
"""The most folders between a tool's own folder and its settings, as in `config/_default/`."""


class EarlierState(NamedTuple):
    collection: Collection
    changed: list[str]
    """The repository's files of any kind that were changed or removed since, by their paths from the collection."""


def _is_setting(site: Site, path: str, prefix: str) -> bool:
    """Check whether the site's tool might read this file. `prefix` is the collection's path in the repository."""
    name = posixpath.basename(path)
    if name not in site.SETTINGS_FILES and not _SETTINGS.fullmatch(name):
        return False
    return path.removeprefix(posixpath.commonpath([path, prefix])).strip("/").count("/") <= _DEEPEST_SETTINGS


def _earlier_site(collection: Collection, top: Path, files: dict[str, Blob]) -> Site:
    """Return the site as it was. If its settings may have changed, read them from a copy of the old ones."""
    root, site = collection.root.resolve(), collection.site
    prefix = "".join(f"{name}/" for name in root.relative_to(top).parts)
    above = "".join(f"{name}/" for name in root.relative_to(top).parts[:-LEVELS_UP])
    settings = {
        path: blob for path, blob in files.items() if path.startswith(above) and _is_setting(site, path, prefix)
    }
    if not any(blob.differs for blob in settings.values()):
        return site
    with tempfile.TemporaryDirectory() as folder, suppress(LinkdiscError):
        for place in (prefix, ".git"):
            Path(folder, place).mkdir(parents=True, exist_ok=True)
        data = contents(settings.values())
        for path, blob in settings.items():
            # On Windows a name in Git could also leave the folder by a backslash or a drive letter.
            if ".." not in Path(path).parts and not Path(path).anchor:
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(data[blob])
        pages = find_files(root, collection.settings.exclude, [])
        earlier = survey_site(Path(folder, prefix), pages, replace(collection.settings, dialect=site.dialect.name))
        # Settings that Git does not track are missing from the copy, which then is no guide.
        return earlier if earlier.home == site.home else site
    return site


def earlier_state(opened: Opened, revision: Revision, holds: Callable[[str], bool]) -> EarlierState:
    """Rebuild the collection at a revision. `holds` says whether a file at some path would be a document."""
    collection, root = opened.collection, opened.collection.root.resolve()
    ids = {path_key(name): name for name in opened.reading.corpus.ids}
    blobs = {path: blob for path, blob in revision.files.items() if blob.differs and (path in ids or holds(path))}
    texts: dict[str, str | None] = {name: None for path, name in ids.items() if path not in revision.files}
    data = contents(blobs.values())
    for path, blob in blobs.items():
        with suppress(Unreadable):
            texts[ids.get(path, path)] = decode(data[blob]).text
    top = repository_of(root) or root
    files = revision.files if top == root else Revision.at(top, revision.commit).files
    changed = [Path(os.path.relpath(top / path, root)).as_posix() for path, blob in files.items() if blob.differs]
    return EarlierState(edit_collection(opened, texts, _earlier_site(collection, top, files)).collection, changed)

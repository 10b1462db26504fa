"""The cache: a file for each collection. Whatever goes wrong with it costs only time."""

import logging
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from linkdisc.runtime import store
from linkdisc.runtime.homes import cache_home, name_for, private_folder

T = TypeVar("T")
log = logging.getLogger("linkdisc")
MOST_BYTES = 4_000_000_000
MOST_DAYS = 30
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class Cache:
    """Stores one value of each type for the collection at `root`. Without a `root`, it stores nothing."""

    root: Path | None = None

    def _path(self, root: Path, kind: type) -> Path:
        return private_folder(cache_home() / "collections") / f"{name_for(root)}.{kind.__name__.lower()}"

    def get(self, kind: type[T]) -> T | None:
        """Return the stored value of this type, or `None` if it is missing, damaged or out of date."""
        if self.root is None:
            return None
        try:
            path = self._path(self.root, kind)
            libraries, value = store.load(path)
        except (OSError, RuntimeError, store.Damaged):
            return None
        with suppress(OSError):
            os.utime(path)
        return value if isinstance(value, kind) and libraries == store.library_key() else None

    def put(self, value: Any) -> None:
        """Store the value unless it is too large, and evict old entries."""
        if self.root is None:
            return
        if (size := store.size_of(value)) > MOST_BYTES:
            log.warning("not cached: it would take %.1f GB, and the cache holds %g", size / 1e9, MOST_BYTES / 1e9)
            return
        with suppress(OSError, RuntimeError):
            path = self._path(self.root, type(value))
            store.save((store.library_key(), value), path)
            _trim(path.parent)


def _trim(folder: Path) -> None:
    """Evict the least recently used entries, those that have expired, and files that killed runs left half-written."""
    total, now = 0, time.time()
    for status, path in sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda item: -item[0].st_mtime):
        is_scratch = path.suffix == ".tmp"
        size = 0 if is_scratch else status.st_size
        lifetime = _ABANDONED_SECONDS if is_scratch else MOST_DAYS * 86400
        if total + size > MOST_BYTES or now - status.st_mtime > lifetime:
            path.unlink(missing_ok=True)
        else:
            total += size

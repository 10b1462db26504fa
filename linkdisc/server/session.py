"""`Session`: the editor's open folders and buffers, and which folder each buffer lies in."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pygls.uris import to_fs_path

from linkdisc.collection.files import real_path
from linkdisc.server.buffer import Buffer
from linkdisc.server.scheduler import Scheduler
from linkdisc.sites.site import lower_case


class Home(NamedTuple):
    folder: Scheduler
    id: str


def _path(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(os.path.normpath(path)) if path and "\0" not in path and os.path.isabs(path) else None


def _document_id(root: Path, file: Path) -> str:
    """Return a file's path from `root` as the disk spells it. On Windows and macOS an editor may use another case."""
    given = stored = file.relative_to(root).as_posix()
    with suppress(OSError, RuntimeError, ValueError):
        stored = real_path(file).relative_to(real_path(root)).as_posix()
    return stored if lower_case(stored) == lower_case(given) else given


class Session:
    def __init__(self, open_folder: Callable[[Path], Scheduler]) -> None:
        self._open_folder = open_folder
        self.folders: dict[Path, Scheduler] = {}
        self.buffers: dict[str, Buffer] = {}
        self.homes: dict[str, Home] = {}
        """Both by address. A buffer outside the folders has no home."""

    def change_folders(self, added: Iterable[str], removed: Iterable[str] = ()) -> None:
        gone = [self.folders.pop(root) for root in map(_path, removed) if root in self.folders]
        for root in map(_path, added):
            if root and root not in self.folders:
                self.folders[root] = self._open_folder(root)
        for buffer in list(self.buffers.values()):
            if self.homes.get(buffer.uri) != self.locate(buffer.uri):
                self.close(buffer.uri)
                self.put(buffer)
        for folder in gone:
            folder.stop()

    def locate(self, uri: str) -> Home | None:
        """The innermost folder wins. Either path may lead through a symbolic link."""
        if path := _path(uri):
            for spelled in (os.path.normpath, os.path.realpath):
                file, roots = Path(spelled(path)), {Path(spelled(root)): item for root, item in self.folders.items()}
                if root := next((parent for parent in file.parents if parent in roots), None):
                    return Home(roots[root], _document_id(root, file))
        return None

    def put(self, buffer: Buffer) -> None:
        self.buffers[buffer.uri] = buffer
        if home := self.homes.get(buffer.uri) or self.locate(buffer.uri):
            self.homes[buffer.uri] = home
            home.folder.put(home.id, buffer)

    def close(self, uri: str) -> None:
        self.buffers.pop(uri, None)
        if home := self.homes.pop(uri, None):
            home.folder.close(home.id)

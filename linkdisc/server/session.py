"""`Session`: the editor's open folders and buffers, and which folder each buffer lies in."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from pygls.uris import to_fs_path

from linkdisc.server.buffer import Buffer
from linkdisc.server.scheduler import Scheduler


class Home(NamedTuple):
    folder: Scheduler
    id: str


def _path(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(os.path.normpath(path)) if path and "\0" not in path and os.path.isabs(path) else None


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
            if self.homes.get(buffer.uri) != self.find_home(buffer.uri):
                self.close(buffer.uri)
                self.put(buffer)
        for folder in gone:
            folder.stop()

    def find_home(self, uri: str) -> Home | None:
        """The innermost folder wins. Either path may lead through a symbolic link."""
        if path := _path(uri):
            for spelled in (os.path.normpath, os.path.realpath):
                file, roots = Path(spelled(path)), {Path(spelled(root)): item for root, item in self.folders.items()}
                if root := next((parent for parent in file.parents if parent in roots), None):
                    return Home(roots[root], file.relative_to(root).as_posix())
        return None

    def put(self, buffer: Buffer) -> None:
        self.buffers[buffer.uri] = buffer
        if home := self.homes.get(buffer.uri) or self.find_home(buffer.uri):
            self.homes[buffer.uri] = home
            home.folder.put(home.id, buffer)

    def close(self, uri: str) -> None:
        self.buffers.pop(uri, None)
        if home := self.homes.pop(uri, None):
            home.folder.close(home.id)

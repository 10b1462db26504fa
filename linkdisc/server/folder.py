"""`Folder`: a `Workspace` that is kept in step with an editor's buffers and with the disk."""

from collections.abc import Mapping
from pathlib import Path

from linkdisc.api.options import Options
from linkdisc.api.workspace import Workspace
from linkdisc.formats.page import LARGEST_PAGE
from linkdisc.server.buffer import Buffer
from linkdisc.server.names import NameList
from linkdisc.server.page import OpenPage


class Folder:
    """Its methods block, and one thread calls them all."""

    def __init__(self, root: Path, options: Options) -> None:
        self.root, self._options = root, options
        self.workspace: Workspace | None = None
        self._seen: dict[str, Buffer] = {}
        """The buffers that the workspace is in step with, by id."""
        self._edited: set[str] = set()
        """The ids whose text in the workspace is a buffer's."""
        self._pages: dict[str, OpenPage] = {}
        self._names = NameList()

    def load(self, buffers: Mapping[str, Buffer]) -> None:
        """Read the settings and the files, or those that changed. Only these buffers stand for their files."""
        if self.workspace is None:
            self.workspace = Workspace(self.root, self._options, auto_refit=False)
        else:
            self.workspace.refresh(*self._edited - buffers.keys())
        self._edited &= buffers.keys()
        self._seen.clear()
        self.forget_pages()

    def forget_pages(self) -> None:
        """For when the same buffer may get other answers."""
        self._pages.clear()

    def _sync(self, buffers: Mapping[str, Buffer]) -> None:
        """Take the buffers' texts. One that is as its file changes nothing, and so leaves the ranker fresh."""
        if self.workspace is None:
            return
        for name, buffer in buffers.items():
            if self._seen.get(name) is buffer or len(buffer.text) > LARGEST_PAGE:
                continue
            self._seen[name] = buffer
            self.forget_pages()
            collection = self.workspace.snapshot().collection
            number = collection.numbers.get(name)
            if self.workspace.holds(name) if number is None else collection.corpus.source[number] != buffer.text:
                self.workspace.update(name, buffer.text)
                self._edited.add(name)

    def is_stale(self, buffers: Mapping[str, Buffer]) -> bool:
        self._sync(buffers)
        return self.workspace is not None and self.workspace.is_stale

    def page(self, name: str, buffers: Mapping[str, Buffer]) -> OpenPage | None:
        """`None` for a buffer that is no document of the collection."""
        self._sync(buffers)
        if self.workspace is not None and name not in self._pages:
            collection, buffer = self.workspace.snapshot().collection, buffers[name]
            number = collection.numbers.get(name)
            if number is not None and collection.corpus.source[number] == buffer.text:
                self._pages[name] = OpenPage(self.workspace, collection, number, buffer, self._names)
        return self._pages.get(name)

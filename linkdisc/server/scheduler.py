"""`Scheduler`: when a folder's work is done, and on which thread.

The event loop only notes what changed. One worker thread updates the workspace and answers, always for the newest text,
so keystrokes that come while it is busy cost one update together and no debounce is needed. The hints of the other
buffers wait for a pause in the typing, and so does fitting the ranker, which has a thread of its own.
"""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from typing import TypeVar

from lsprotocol.types import Diagnostic

from linkdisc.api.options import Options
from linkdisc.api.workspace import Workspace
from linkdisc.collection import settings, sidecar
from linkdisc.server.buffer import Buffer
from linkdisc.server.client import Client
from linkdisc.server.diagnostics import diagnostics
from linkdisc.server.folder import Folder
from linkdisc.server.page import OpenPage
from linkdisc.server.watcher import Watcher

T = TypeVar("T")
PAUSE = 0.7
"""Seconds without a change that count as a pause in the typing."""
_GARBAGE_TURNS = 8
_QUIET = 1.0
"""Seconds of work that need no sign of progress."""


class Scheduler:
    """Its methods are for the event loop's thread."""

    def __init__(self, root: Path, options: Options, client: Client) -> None:
        self.root, self._client = root, client
        self.buffers: dict[str, Buffer] = {}
        """The open ones, by id."""
        self._folder, self._worker = Folder(root, options), ThreadPoolExecutor(1)
        self._aside = ThreadPoolExecutor(1)
        self._due: dict[str, None] = {}
        """The buffers whose hints may be out of date. The last is the most urgent."""
        self._published: dict[str, tuple[Buffer, list[Diagnostic]]] = {}
        self._shown_errors: set[str] = set()
        self._error: Exception | None = None
        self.watcher = Watcher(root, self._files_changed, client.warn)
        self._loaded, self._woken, self._must_check = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.paused = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._must_load, self._has_fit_to_cache = True, False
        self._tasks = [asyncio.create_task(job()) for job in (self._keep_hints, self._keep_fitted)]

    @property
    def workspace(self) -> Workspace | None:
        return self._folder.workspace

    def stop(self) -> None:
        for name in list(self.buffers):
            self.close(name)
        for task in self._tasks:
            task.cancel()
        self.watcher.stop()
        self._loaded.set()

    def put(self, name: str, buffer: Buffer) -> None:
        """A buffer was opened or changed."""
        self.buffers[name] = buffer
        self._due.pop(name, None)
        self._due[name] = None
        self._show_error()
        self._changed()

    def close(self, name: str) -> None:
        if buffer := self.buffers.pop(name, None):
            self._client.publish(buffer, [])
        self._due.pop(name, None)
        self._published.pop(name, None)
        self.reload()

    def reload(self) -> None:
        """Something on disk has changed."""
        self._must_load = True
        self._loaded.clear()
        self._changed()

    async def ask(self, name: str, question: Callable[[OpenPage], T]) -> T | None:
        """The answer for a buffer as it is now, or `None` if it is no document."""
        buffer = self.buffers.get(name)
        await self._loaded.wait()
        if buffer is None or name not in self.buffers:
            return None
        buffers = {**self.buffers, name: buffer}

        def answer() -> T | None:
            page = self._folder.page(name, buffers)
            return question(page) if page else None

        with self._reporting():
            return await self._run(answer)
        return None

    async def ask_aside(self, work: Callable[[], T]) -> T | None:
        """For work on the whole collection, which has a thread of its own so that hints go on meanwhile."""
        with self._reporting():
            return await asyncio.get_running_loop().run_in_executor(self._aside, work)
        return None

    async def _run(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Go on after an error. Each is shown once, and not again at every keystroke."""
        try:
            yield
        except Exception as error:
            self._error = error
            self._show_error()

    def _show_error(self) -> None:
        """It waits until a buffer is open, since an editor may have folders that are no collections."""
        if self.buffers and self._error:
            error, self._error = self._error, None
            if repr(error) not in self._shown_errors:
                self._shown_errors.add(repr(error))
                self._client.report(error)

    def _changed(self) -> None:
        self._woken.set()
        self.paused.clear()
        self._must_check.set()
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(PAUSE, self._pause)

    def _pause(self) -> None:
        self.paused.set()
        self._all_due()

    def _all_due(self) -> None:
        self._due = dict.fromkeys(self.buffers) | self._due
        self._woken.set()

    def _files_changed(self, names: set[str]) -> None:
        """An open buffer stands for its file, so saving it changes no answer. It only lets the cache be written."""
        if any(name.startswith((settings.FILE_NAME, sidecar.FOLDER)) for name in names):
            self._shown_errors.clear()
        if names - self.buffers.keys() or self._has_fit_to_cache:
            self.reload()

    async def _with_progress(self, work: Awaitable[object], message: str, after: float = _QUIET) -> None:
        """Wait for some work, with a sign of progress once it has taken so many seconds."""
        task = asyncio.ensure_future(work)
        done, _ = await asyncio.wait([task], timeout=after)
        with nullcontext() if done else self._client.progress(f"{message} {self.root.name}"):
            await task

    async def _load(self) -> None:
        self._must_load, self._error = False, None
        with self._reporting():
            loading = self._run(self._folder.load, dict(self.buffers))
            await self._with_progress(loading, "Indexing", _QUIET if self.workspace else 0)
        if not self._must_load:
            self._loaded.set()
        self._all_due()

    async def _keep_hints(self) -> None:
        # Watching comes first, so that no change is lost between the two.
        await self.watcher.start()
        turns = count(1)
        while True:
            self._woken.clear()
            if self._must_load:
                await self._load()
            elif self._due:
                await self._publish(self._due.popitem()[0])
                # A few objects in a cycle can hold a whole past collection, and Python's collector only counts objects.
                if next(turns) % _GARBAGE_TURNS == 0:
                    gc.collect()
            else:
                await self._woken.wait()

    async def _publish(self, name: str) -> None:
        buffer = self.buffers[name]
        found = await self.ask(name, diagnostics) or []
        if self.buffers.get(name) is buffer and self._published.get(name) != (buffer, found):
            self._published[name] = buffer, found
            self._client.publish(buffer, found)

    async def _keep_fitted(self) -> None:
        while True:
            await self._must_check.wait()
            await self.paused.wait()
            await self._loaded.wait()
            self._must_check.clear()
            with self._reporting():
                is_stale = await self._run(self._folder.is_stale, dict(self.buffers))
                if self.workspace is None:
                    continue
                if is_stale:
                    await self._with_progress(asyncio.to_thread(self.workspace.refit), "Fitting the ranker to")
                    await self._run(self._folder.forget)
                    self._all_due()
                self._has_fit_to_cache = bool(self._folder.edited) and (is_stale or self._has_fit_to_cache)
                await asyncio.to_thread(self.workspace.save)

"""`Watcher`: reports changes to a folder's files, which not every editor can do."""

import asyncio
import os
import threading
from collections.abc import Callable
from pathlib import Path

from watchfiles import DefaultFilter, watch

_FIRST_LOOK = 100
"""Milliseconds after which the watch reports that nothing has changed, and so that it is in place."""


class Watcher:
    """Both callbacks run on the event loop's thread. `on_change` gets the changed paths, from the folder."""

    def __init__(self, root: Path, on_change: Callable[[set[str]], None], on_failure: Callable[[str], None]) -> None:
        self._root, self._on_change, self._on_failure = root.resolve(), on_change, on_failure
        self._loop, self._started, self._stopped = asyncio.get_running_loop(), asyncio.Event(), threading.Event()
        self.has_failed = False

    async def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        await self._started.wait()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        is_wanted, call = DefaultFilter(), self._loop.call_soon_threadsafe
        try:
            for changes in watch(
                self._root,
                watch_filter=None,
                stop_event=self._stopped,
                rust_timeout=_FIRST_LOOK,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                # The filter passes over `.git` and the like, which must not count where the folder lies in one.
                relative = [(change, os.path.relpath(path, self._root)) for change, path in changes]
                if names := {Path(path).as_posix() for change, path in relative if is_wanted(change, path)}:
                    call(self._on_change, names)
                if not self._started.is_set():
                    call(self._started.set)
        except (OSError, RuntimeError) as error:
            self.has_failed = True
            if self._root.is_dir():
                call(self._on_failure, f"{self._root} cannot be watched, so it is read again only at a save: {error}")
        finally:
            call(self._started.set)

"""Joining columns as they arrive, on disk once they are large."""

import mmap
import tempfile
from contextlib import suppress
from typing import IO

import numpy as np

from linkdisc.runtime.arrays import Array

IN_MEMORY = 32_000_000
"""Bytes of one column."""


class Spool:
    def __init__(self) -> None:
        self._parts: list[Array] = []
        self._size = 0
        self._file: IO[bytes] | None = None

    def add(self, part: Array) -> None:
        """Every part has the type of the first."""
        self._parts.append(part)
        self._size += part.nbytes
        if self._size > IN_MEMORY and self._file is None:
            # The file has no name, so it holds the user's text for no longer than this process lives.
            with suppress(OSError):
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
        if self._file is not None:
            self._file.writelines(np.ascontiguousarray(array, self._parts[0].dtype).data for array in self._parts)
            self._parts = [self._parts[0][:0].copy()]

    def joined(self) -> Array:
        parts, self._parts = self._parts, []
        if self._file is None:
            return np.concatenate(parts, dtype=parts[0].dtype)
        with self._file as file:
            file.flush()
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), parts[0].dtype)

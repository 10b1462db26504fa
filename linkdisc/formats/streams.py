"""Reading a file that may be compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

STREAM_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)
_BY_MAGIC: dict[bytes, Callable[..., Any]] = {b"BZh": bz2.open, b"\x1f\x8b\x08": gzip.open, b"\xfd7z": lzma.open}


def open_stream(path: Path) -> IO[bytes]:
    """Open a file for reading, and unpack it if it begins as bzip2, gzip or xz does."""
    with path.open("rb") as file:
        return _BY_MAGIC.get(file.read(3), open)(path, "rb")


def trouble(error: Exception) -> str:
    """Word one of `STREAM_ERRORS` for the user."""
    return "the file is cut short" if isinstance(error, EOFError) else f"the file is damaged ({error})"

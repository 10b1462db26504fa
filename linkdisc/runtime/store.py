"""Records of arrays in one file, from which they come back memory-mapped. Nothing in it is a pickle.

The file holds the arrays end to end, then JSON that says how they nest, then that JSON's size and a checksum of all.
"""

import json
import mmap
import os
import struct
import sys
import tempfile
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash
from scipy.sparse import csr_array

from linkdisc.runtime.arrays import Array
from linkdisc.runtime.rope import Rope, pieces_of

_END = struct.Struct("<Q16s")
_ALIGNMENT = 64
_CHUNK = 1 << 20
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "frozenset": frozenset}
_LIBRARIES = ("bs4", "chardet", "docx", "icu4py", "numpy", "pypdfium2", "pyromark", "Stemmer", "stopwordsiso", "yaml")


class Damaged(Exception):
    """The file is not whole, or another version of the program wrote it."""


@cache
def program_key() -> bytes:
    """Hash all the program's source, so that a file written by any other version is refused."""
    key = xxhash.xxh3_128(f"{sys.version_info[:2]} {sys.byteorder}".encode())
    for path in sorted(Path(__file__).parent.parent.glob("**/*.py")):
        key.update(path.read_bytes())
    return key.digest()


def library_key() -> list[int]:
    """Return a key that changes when a library that is used in reading documents is reinstalled."""
    return [os.stat(spec.origin).st_mtime_ns for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]


class _Writer:
    def __init__(self, file: IO[bytes] | None) -> None:
        """Without a file, only count the bytes that would be written."""
        self._file, self.checksum, self.size = file, xxhash.xxh3_128(program_key()), 0
        self._written: dict[int, tuple[Array | Rope, list[Any]]] = {}

    def write(self, data: Any) -> None:
        self.size += len(data)
        if self._file is not None:
            self._file.write(data)
            self.checksum.update(data)

    def _array(self, array: Array | Rope) -> list[Any]:
        if id(array) not in self._written:
            self.write(bytes(-self.size % _ALIGNMENT))
            self._written[id(array)] = array, ["array", array.dtype.str, array.shape, self.size]
            for piece in pieces_of(array):
                self.write(piece.ravel().view(np.uint8))
        return self._written[id(array)][1]

    def describe(self, value: Any) -> Any:
        """Write the value's arrays, and return its structure as JSON data, from which `_build` restores it."""
        if isinstance(value, np.ndarray | Rope):
            return self._array(value)
        if isinstance(value, csr_array):
            return ["sparse", *map(self.describe, (value.data, value.indices, value.indptr, value.shape))]
        if is_dataclass(value):
            parts = [self.describe(getattr(value, field.name)) for field in fields(value)]
            return ["record", type(value).__module__, type(value).__name__, *parts]
        if isinstance(value, dict):
            return ["dict", *map(self.describe, value.items())]
        if isinstance(value, list | tuple | frozenset):
            return [type(value).__name__, *map(self.describe, value)]
        if isinstance(value, Path):
            return ["path", os.path.abspath(value)]
        return value.item() if isinstance(value, np.generic) else value


def _build(node: Any, data: mmap.mmap) -> Any:
    if not isinstance(node, list):
        return node
    if node[0] == "array":
        return np.ndarray(node[2], np.dtype(node[1]), data, node[3])
    kind, *parts = (_build(part, data) for part in node)
    if kind == "sparse":
        return csr_array(tuple(parts[:3]), parts[3])
    if kind == "record":
        record = getattr(import_module(parts[0]), parts[1]) if parts[0].startswith("linkdisc.") else None
        if not (isinstance(record, type) and is_dataclass(record)):
            raise Damaged
        return record(*parts[2:])
    return dict(parts) if kind == "dict" else Path(parts[0]) if kind == "path" else _SEQUENCES[kind](parts)


def size_of(value: Any) -> int:
    """Estimate how many bytes `save` would write."""
    writer = _Writer(None)
    return len(json.dumps(writer.describe(value))) + writer.size


def save(value: Any, path: Path) -> None:
    """Write the value atomically, to a file that only the user can read. A mapping of the old file stays valid."""
    descriptor, scratch = tempfile.mkstemp(".tmp", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            writer = _Writer(file)
            outline = json.dumps(writer.describe(value)).encode()
            writer.write(outline)
            file.write(_END.pack(len(outline), writer.checksum.digest()))
        os.replace(scratch, path)
    finally:
        with suppress(OSError):
            os.unlink(scratch)


def load(path: Path) -> Any:
    """Read what `save` wrote, with its arrays memory-mapped. Raise `Damaged` if the checksum does not match."""
    with path.open("rb", buffering=0) as file:
        size, checksum = os.fstat(file.fileno()).st_size - _END.size, xxhash.xxh3_128(program_key())
        if size <= 0:
            raise Damaged
        # Read through a small buffer, so that pages which the work never touches take no memory.
        chunk = memoryview(bytearray(_CHUNK))
        for start in range(0, size, _CHUNK):
            checksum.update(chunk[: file.readinto(chunk[: size - start])])
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    length, expected = _END.unpack(data[-_END.size :])
    if checksum.digest() != expected:
        raise Damaged
    try:
        return _build(json.loads(data[size - length : size]), data)
    except (ValueError, LookupError, TypeError):
        raise Damaged from None

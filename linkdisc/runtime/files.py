"""Writing a file so that it is at every moment wholly old or wholly new."""

import contextlib
import os
import secrets
import shutil
from pathlib import Path


def _sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some file systems cannot sync one.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _inherit(old: Path, new: Path) -> None:
    """Give the new file the old one's owner, permissions and extended attributes, but not its times."""
    status = old.stat()
    if hasattr(os, "chown") and (status.st_uid, status.st_gid) != (new.stat().st_uid, new.stat().st_gid):
        with contextlib.suppress(PermissionError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    shutil.copystat(old, new)
    os.utime(new)


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write through a hidden file beside `path`. A new file gets `mode`, less the umask; an old one keeps its own."""
    scratch = path.with_name(f".linkdisc-{secrets.token_hex(8)}.tmp")
    replaces = path.exists()
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with os.fdopen(os.open(scratch, flags, 0o600 if replaces else mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if replaces:
            _inherit(path, scratch)
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()
    _sync_folder(path.parent)


def remove_leftovers(folder: Path) -> None:
    """Remove the hidden files of writes that were killed half-way."""
    for path in folder.glob(".linkdisc-" + "[0-9a-f]" * 16 + ".tmp"):
        with contextlib.suppress(OSError):
            path.unlink()

"""Bytes to text."""

import logging
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from linkdisc.errors import LinkdiscError, Unreadable

BOM = "\ufeff"
# It would warn on standard error, without naming the file, of what `decode` reports itself.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Decoded(NamedTuple):
    text: str
    """With its byte order mark, if it has one, and its own line ends."""
    encoding: str


def decode(data: bytes) -> Decoded:
    from bs4.dammit import UnicodeDammit

    result = UnicodeDammit(data, user_encodings=["utf-8"])
    text = result.unicode_markup if result.markup else ""
    if text is None or (text and result.contains_replacement_characters):
        raise Unreadable("it is not text in any known encoding")
    if "\0" in text:
        raise Unreadable("it holds NUL bytes, so it is binary, or UTF-16 without a byte order mark")
    return Decoded(BOM * (len(result.markup) < len(data)) + text, result.original_encoding or "utf-8")


def digest_of(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def read_text_file(path: Path) -> str:
    """A small file of settings or records, without its byte order mark."""
    try:
        return decode(path.read_bytes()).text.removeprefix(BOM)
    except OSError as error:
        raise LinkdiscError(f"{path}: {error.strerror}") from None
    except Unreadable as error:
        raise LinkdiscError(f"{path}: {error}") from None

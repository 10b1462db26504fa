"""Bytes that are not UTF-8 are named with their place, and nothing is written on a guess."""

import pytest
from conftest import PAGES
from helpers import record

from linkdisc.errors import Unreadable
from linkdisc.formats.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s a kiln", "cp1252"),
        ("Öfen und Glasur", "cp1252"),
        ("The kiln – hot", "cp1252"),
        ("1200 °C", "cp1252"),
        ("Привет, это печь для обжига", "cp1251"),
        ("窯で焼く陶器のページです", "shift_jis"),
        ("这是一个关于织机的页面", "gbk"),
        ('<meta charset="iso-8859-2"><p>Łódź', "iso-8859-2"),
    ],
)
def test_short_text_in_a_code_page(text, encoding):
    decoded = decode(text.encode(encoding))
    assert decoded.text == text and "at line 1, column" in decoded.doubt


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_does_not_turn_utf8_into_a_code_page(start):
    with pytest.raises(Unreadable, match="the byte 0x92 at line 2, column 12 is not UTF-8"):
        decode(start + "One.\r\n[[Café]] it".encode() + b"\x92s hot.")


def test_only_ascii_is_written_where_the_encoding_is_a_guess(folder, cli):
    text = "It’s a kiln, and a loom."
    root = folder(PAGES | {"Öfen.md": "x", "a.md": text.encode("cp1252")})
    run = cli("apply", root, "-", "--style", "wikilink", feed=record(text, "kiln", "Öfen.md") + record(text, "loom"))
    assert run.status == 1 and "refused “kiln”: the byte 0x92 at line 1, column 3" in run.err
    assert "a.md: read as windows-1252, since the byte 0x92" in run.err
    assert (root / "a.md").read_bytes() == b"It\x92s a kiln, and a [[Loom|loom]]."

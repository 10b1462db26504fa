"""Writing an author's file: it stays the same file, and no save of another program is lost."""

import os
import sys
from itertools import count

import pytest
from conftest import PAGES
from helpers import record, snapshot

from linkdisc.errors import Refused
from linkdisc.runtime import files


@pytest.fixture(params=["with exchange", "without"])
def path(request, folder, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr(files, "_exchange", lambda *_: False)
    return folder(PAGES | {"a.md": "A loom."}) / "a.md"


def test_the_file_keeps_its_identity_and_so_its_creation_time_and_owner(path, cli):
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        os.chown(path, 1234, 1234)
    # While it is open, no other file can get its number.
    with path.open("rb") as original:
        before = path.stat()
        for command, text in (("apply", b"A [loom](Loom.md)."), ("undo", b"A loom.")):
            cli(command, path.parent, *["-"] * (command == "apply"), feed=record("A loom.", "loom"))
            after = path.stat()
            assert (after.st_ino, after.st_uid, after.st_gid) == (before.st_ino, before.st_uid, before.st_gid)
            assert (original.seek(0), original.read()) == (0, text)


def save_by_rename(path):
    path.with_name("saving").write_bytes(b"saved")
    path.with_name("saving").replace(path)


@pytest.mark.parametrize("save", [lambda path: path.write_bytes(b"saved"), save_by_rename], ids=["in place", "rename"])
def test_a_save_at_any_step_is_kept(path, monkeypatch, save):
    names = set(snapshot(path.parent))
    for moment in count():
        path.write_bytes(b"old")
        steps = count()

        def interrupted(real, steps=steps, moment=moment):
            return lambda *arguments: (next(steps) == moment and save(path), real(*arguments))[1]

        with monkeypatch.context() as patch:
            for owner, name in ((os, "fsync"), (files, "_exchange"), (files, "_overwrite"), (files, "_sync_folder")):
                patch.setattr(owner, name, interrupted(getattr(owner, name)))
            try:
                files.rewrite(path, b"old", b"newer")
            except Refused as refusal:
                assert "another program" in str(refusal)
        assert set(snapshot(path.parent)) == names
        if next(steps) <= moment:
            break
        assert path.read_bytes() == b"saved"
    assert moment >= 4 and path.read_bytes() == b"newer"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_file_that_is_open_for_writing_is_left_to_its_writer(folder):
    path = folder({"a.md": "old"}) / "a.md"
    with path.open("ab") as writer:
        with pytest.raises(Refused, match="is writing it"):
            files.rewrite(path, b"old", b"new")
        writer.write(b" and more")
    assert snapshot(path.parent) == {"a.md": b"old and more"}

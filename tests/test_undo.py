import errno
import json
import os
import subprocess
import sys
from itertools import count

import pytest
from conftest import PAGES
from helpers import opened, snapshot

import linkdisc
from linkdisc.editing import journal
from linkdisc.editing.requests import Request
from linkdisc.runtime.homes import name_for

TEXT = "Early in the morning the loom was threaded with great care.\n\nThen the dye was boiled.\n"


def link(root, source, anchor, target):
    start = (root / source).read_bytes().decode().index(anchor)
    return Request(source, start, start + len(anchor), anchor, target)


@pytest.fixture
def root(folder):
    return folder({**PAGES, **dict.fromkeys(["a.md", "b.md", "sub/c.md"], TEXT)})


def test_run_after_run(root, cli):
    states = [snapshot(root)]
    for anchor, target in (("loom", "Loom.md"), ("dye", "Dye.md")):
        linkdisc.apply(root, [link(root, "a.md", anchor, target)])
        states.append(snapshot(root))
    linkdisc.apply(root, [])
    for state in reversed(states[:2]):
        assert "Removed 1 link in 1 file" in cli("undo", root).err and snapshot(root) == state
    assert "Nothing to undo" in cli("undo", root).err


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "My own [loom](Loom.md) link.\n\n" + text,
        lambda text: text.replace("with great care", "badly"),
        lambda text: text.replace("\n", "\r\n"),
    ],
)
def test_later_edits_are_kept_with_hand_made_links(root, edit):
    linkdisc.apply(root, [link(root, "a.md", "loom", "Loom.md")])
    (root / "a.md").write_bytes(edit((root / "a.md").read_text()).encode())
    assert linkdisc.undo(root).links == 1 and (root / "a.md").read_bytes().decode() == edit(TEXT)


def test_a_link_that_may_be_the_authors_is_left_until_skipped(root, cli):
    linkdisc.apply(root, [link(root, "b.md", "dye", "Dye.md")])
    linkdisc.apply(root, [link(root, name, "loom", "Loom.md") for name in ("a.md", "b.md")])
    (root / "a.md").write_text(rewritten := "All new, about my [loom](Loom.md).\n")
    for _ in range(2):
        run = cli("undo", root)
        assert run.status == 1 and "a.md: refused" in run.err
    assert (root / "a.md").read_text() == rewritten and "[loom]" not in (root / "b.md").read_text()
    assert [cli("undo", root, "--skip").status, cli("undo", root).status] == [0, 0]
    assert (root / "b.md").read_text() == TEXT


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    "fault", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "full disk"]
)
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_fault_at_each_write_leaves_files_whole_and_undoable(root, monkeypatch, fault, call):
    requests = [link(root, name, "loom", "Loom.md") for name in ("a.md", "b.md", "sub/c.md")]
    old = snapshot(root)
    linkdisc.apply(root, requests)
    new, real = snapshot(root), getattr(os, call)
    linkdisc.undo(root)
    for failing in count():
        calls = count()

        def faulty(*arguments, calls=calls, failing=failing):
            if next(calls) >= failing:
                raise fault
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, faulty)
            if isinstance(fault, Killed):
                # A killed process cleans nothing up.
                patch.setattr("pathlib.Path.unlink", lambda *_, **__: None)
            try:
                finished = linkdisc.apply(root, requests).links == 3
            except (Killed, OSError, linkdisc.LinkdiscError):
                finished = False
        assert all(snapshot(root)[name] in (old[name], new[name]) for name in old)
        linkdisc.undo(root)
        assert snapshot(root) == old
        if finished:
            break
    assert failing >= 4


def test_two_runs_at_once_do_not_interleave(pottery):
    before = snapshot(pottery)
    call = [sys.executable, "-m", "linkdisc", "apply", str(pottery), "--min-score", "0.5"]
    with journal.exclusive(lambda: None):
        runs = [subprocess.Popen(call, stderr=subprocess.PIPE) for _ in range(2)]
        assert all(b"waiting for another" in run.stderr.readline() for run in runs) and snapshot(pottery) == before
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    links = opened(pottery).links
    assert len(links) == len(links.pairs) > 322
    while linkdisc.undo(pottery):
        pass
    assert snapshot(pottery) == before


def test_the_journal_is_private_and_bounded(root, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MOST_RUNS", 2)
    for name in ("a.md", "b.md", "sub/c.md"):
        linkdisc.apply(root, [link(root, name, "loom", "Loom.md")])
    assert len(list((tmp_path / "state").rglob("*.json"))) == 2
    assert all(not path.stat().st_mode & 0o077 for path in (tmp_path / "state").rglob("*"))
    monkeypatch.setattr(journal, "MOST_BYTES", 1)
    linkdisc.apply(root, [link(root, "a.md", "dye", "Dye.md")])
    assert linkdisc.undo(root).links == 1 and linkdisc.undo(root) is None


def test_a_journal_of_format_1_opens(folder, tmp_path):
    root = folder({"a.md": "A [loom](Loom.md)."})
    written = {"at": 2, "opening": "[", "anchor": "loom", "closing": "](Loom.md)", "before": "A ", "after": "."}
    file = {
        "source": "a.md",
        "encoding": "utf-8",
        "old": "",
        "new": journal.fingerprint(b"A [loom](Loom.md)."),
        "links": [written],
    }
    folder(
        {"000000001.json": json.dumps({"format_version": 1, "root": str(root), "files": [file]})},
        f"state/journal/{name_for(root)}",
    )
    assert linkdisc.undo(root).links == 1 and (root / "a.md").read_text() == "A loom."


def test_a_link_that_was_changed_since_stays_and_is_named(cli, folder):
    root = folder(PAGES | {"a.md": "The loom."})
    linkdisc.apply(root, linkdisc.suggest(root, ["a.md"], min_score=0))
    (root / "a.md").write_text("The [loom](Frame.md).")
    assert "“loom” was changed or removed" in cli("undo", root).err
    assert (root / "a.md").read_text() == "The [loom](Frame.md)."

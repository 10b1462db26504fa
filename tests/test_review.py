import json
import re
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from conftest import EXAMPLES, PAGES
from helpers import anchors, snapshot

import linkdisc
from linkdisc.api.editing import start_review

NOTES = dict.fromkeys(["a.md", "b.md", "c.md"], "Today the loom ran.\n")


@pytest.fixture
def root(folder):
    return folder({"Loom.md": PAGES["Loom.md"], **NOTES})


def review(cli, root, keys, *flags):
    return cli("review", root, "--min-score", "0", "--to", "Loom.md", *flags, feed=keys)


def linked_notes(root):
    return "".join(name[0] for name in NOTES if "[loom]" in (root / name).read_text())


def suggested_notes(root):
    return "".join(name[0] for name in NOTES if anchors(root, name, "Loom.md"))


@pytest.mark.parametrize(
    ("keys", "written", "left"),
    [
        ("yns", "a", "c"),
        ("y\n", "a", "bc"),
        ("", "", "abc"),
        ("yqy", "a", "bc"),
        ("ybnyq", "b", "c"),
        ("x?9bY", "a", "bc"),
        ("spy", "", ""),
        ("ty", "", ""),
        ("nbsss", "", "abc"),
    ],
)
def test_keys(cli, root, keys, written, left):
    assert review(cli, root, keys).status == 0
    assert (linked_notes(root), suggested_notes(root)) == (written, left)


def test_the_question_shows_the_sentence_and_the_target(cli, root):
    out = review(cli, root, "q").out
    assert "Today the [loom] ran." in out and "A loom holds the warp" in out and "its title" in out


def test_another_target_can_be_picked_and_the_review_undone(cli, folder):
    root = folder({"x/Loom.md": "One.", "y/Loom.md": "Two.", "a.md": "The loom ran."})
    (link,) = linkdisc.suggest(root, ["a.md"], min_score=0)
    cli("review", root, "a.md", "--min-score", "0", feed="1")
    assert (root / "a.md").read_text() == f"The [loom]({link.alternatives[0].target}) ran."
    assert linkdisc.undo(root).links == 1


def test_an_interrupt_keeps_the_answers_given(cli, root, monkeypatch):
    keys = ["n", "y"]

    def key():
        if not keys:
            raise KeyboardInterrupt
        return keys.pop()

    monkeypatch.setattr(sys.modules["linkdisc.cli.review"], "_key", key)
    assert review(cli, root, "").status == 0
    assert (linked_notes(root), suggested_notes(root)) == ("a", "c")


def test_a_rejection_survives_edits_and_lowers_like_links(cli, root):
    def score():
        return next(iter(linkdisc.suggest(root, ["c.md"], to="Loom.md", min_score=0))).score

    before = score()
    review(cli, root, "nnq")
    assert 0 < score() < before - 0.1
    (root / "a.md").write_text("All new, and two Looms.\n")
    assert suggested_notes(root) == "c"
    assert "forbids it" in cli("suggest", root, "a.md", "--explain", "loom").out


def test_decisions_of_format_1_open_and_keep_unknown_fields(cli, root, folder):
    line = '{"version": 1, "verdict": "reject", "source": "a.md", "phrase": "loom", "target": "Loom.md", "by": "me"}'
    folder({".linkdisc/decisions.jsonl": f"<<<<<<< ours\r\n{line}\r\n=======\r\n>>>>>>> theirs\r\n"})
    review(cli, root, "nq")
    assert suggested_notes(root) == "c" and line in (root / ".linkdisc/decisions.jsonl").read_text().splitlines()


@pytest.mark.parametrize(("line", "words"), [('{"version": 2}', "newer linkdisc"), ("oops", "line 1: not JSON")])
def test_decisions_that_cannot_be_read_are_not_overwritten(cli, root, folder, line, words):
    before = snapshot(folder({".linkdisc/decisions.jsonl": line}))
    assert review(cli, root, "yyy").fails_with(words) and snapshot(root) == before


def test_two_peoples_decisions_merge(cli, root):
    def git(*words):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words],
            cwd=root,
            check=True,
            capture_output=True,
        )

    def commit_review(keys):
        review(cli, root, keys)
        git("add", "-A")
        git("commit", "-m", keys)

    git("init", "-b", "one")
    commit_review("nq")
    git("branch", "two")
    commit_review("nq")
    git("checkout", "two")
    commit_review("snq")
    git("merge", "one", "-m", "both")
    assert suggested_notes(root) == ""


def test_decisions_play_no_part_in_evaluation(pottery, folder):
    folder(
        {".linkdisc/decisions.jsonl": json.dumps({"version": 1, "verdict": "reject", "target": "clay.md"})}, "pottery"
    )
    assert replace(linkdisc.evaluate(pottery, every=5), outlook=None) == replace(
        linkdisc.evaluate(EXAMPLES, every=5), outlook=None
    )


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ({"linkdisc.toml": 'never-phrases = ["Looms"]'}, ""),
        ({"linkdisc.toml": 'never-targets = ["L*.md"]'}, ""),
        ({"linkdisc.toml": 'never-targets = ["weaving frame"]'}, ""),
        ({"linkdisc.toml": "max-links = 1", "a.md": "[x](b.md) loom"}, "bc"),
        ({"a.md": "---\nlinkdisc: false\n---\nloom"}, "bc"),
        ({"a.md": "---\nlinkdisc: not-target\n---\nloom"}, "abc"),
        ({"Loom.md": "---\nlinkdisc: False\n---\n"}, ""),
    ],
)
def test_settings_and_opt_outs(root, folder, files, left):
    assert suggested_notes(folder(files)) == left


def test_check(cli, pottery):
    assert cli("suggest", pottery, "drafts", "--check").status == 1
    assert cli("suggest", pottery, "drafts", "--check", "--min-score", "1.1").status == 0


def decisions(root):
    path = root / ".linkdisc/decisions.jsonl"
    return sorted((item["source"], item["verdict"]) for item in map(json.loads, path.read_text().splitlines()))


def test_a_killed_review_has_lost_nothing_and_the_next_goes_on(cli, root):
    call = [sys.executable, "-m", "linkdisc", "review", root, "--min-score", "0", "--to", "Loom.md"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"yn")
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        assert any(b"(3/3)" in line for line in process.stdout)
        process.kill()
        watchdog.cancel()
    assert decisions(root) == [("a.md", "accept"), ("b.md", "reject")]
    run = review(cli, root, "y")
    assert "(1/1)" in run.out and "left 1 link to write" in run.err and linked_notes(root) == "ac"
    assert linkdisc.undo(root).links == 2 and decisions(root) == [("b.md", "reject")]


@pytest.mark.parametrize("blocked", ["notes/.linkdisc", "state"])
def test_a_review_that_cannot_save_asks_nothing(cli, root, tmp_path, blocked):
    (tmp_path / blocked).write_text("a file, where a folder is needed")
    assert review(cli, root, "yyy").fails_with(blocked) and linked_notes(root) == ""


@pytest.mark.parametrize("keys", ["yyy", "nbybq"])
def test_undo_and_going_back_leave_no_trace(cli, root, keys):
    before = snapshot(root)
    review(cli, root, keys)
    linkdisc.undo(root)
    assert snapshot(root) == before


def test_apply_skips_what_was_rejected(cli, root):
    found = cli("suggest", root, "--min-score", "0", "--format", "jsonl").out
    review(cli, root, "snq")
    assert "1 skipped as rejected" in cli("apply", root, "-", feed=found).err and linked_notes(root) == "ac"
    linkdisc.undo(root)
    review(cli, root, "yp")
    assert "3 skipped as rejected" in cli("apply", root, "-", feed=found).err and linked_notes(root) == "c"


def test_the_best_come_first_up_to_the_limit(cli, pottery):
    best = sorted(linkdisc.suggest(pottery), key=lambda link: -link.score)

    def asked(keys):
        out = cli("review", pottery, "--limit", "3", feed=keys).out
        return re.findall(r"\(\d/3\)  .*pottery.(\S+:\d+:\d+)", out.replace("\\", "/"))

    assert asked("sss") + asked("sss") == [f"{link.source}:{link.line}:{link.column}" for link in best[:6]]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("[y", "Today [the loom](Loom.md) ran.\n"),
        ("[[]{y", "Today [the loom ran](Loom.md).\n"),
        ("]]}}y", "Today the [loom](Loom.md) ran.\n"),
        ("/nothing\n/a.md\n/b.md\ny", "Today the [loom](b.md) ran.\n"),
        ("/b.md\n1", "Today the [loom](Loom.md) ran.\n"),
    ],
)
def test_the_anchor_and_the_target_can_be_changed(cli, root, keys, expected):
    assert review(cli, root, keys + "q").status == 0 and (root / "a.md").read_text() == expected


def test_a_numbered_target_is_not_taken_for_a_path_from_the_working_folder(cli, folder, monkeypatch):
    twins = {"x/Loom.md": "One.", "y/Loom.md": "Two.", "old/x/Loom.md": "Three.", "old/y/Loom.md": "Four."}
    root = folder(twins | {"a.md": "The loom ran."})
    (link,) = linkdisc.suggest(root, ["a.md"], min_score=0)
    key, wanted = next((n, other.target) for n, other in enumerate(link.alternatives, 1) if "old" not in other.target)
    monkeypatch.chdir(root / "old")
    cli("review", "..", "../a.md", "--min-score", "0", feed=str(key))
    assert (root / "a.md").read_text() == f"The [loom]({wanted}) ran."


def test_a_link_from_a_review_that_was_cut_short_is_not_displaced(cli, folder):
    root = folder({"Loom.md": "One.", "Frame.md": "Two.", "a.md": "The loom ran."})
    killed, _ = start_review(root, ["a.md"], to=None, min_score=0, limit=None, style="auto", options=None)
    killed.retarget("Frame.md")
    killed.accept()
    cli("review", root, "a.md", "--min-score", "0", feed="y")
    assert (root / "a.md").read_text() == "The [loom](Frame.md) ran."

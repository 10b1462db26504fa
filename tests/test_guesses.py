"""`apply` writes a repair only if evidence, a person or the user's threshold vouches for it."""

import json

import pytest

import linkdisc
from linkdisc.api.editing import start_repair_review

OLD, NEW = "Thread the [frame](old.md).\n", "Thread the [frame](Loom.md).\n"
GUESS = {"source": "a.md", "line": 1, "column": 13, "anchor": "frame", "destination": "old.md", "problem": "no-page"}
GUESS |= {"target": "Loom.md", "score": 0.8}


@pytest.fixture
def root(folder):
    return folder({"a.md": OLD, "Loom.md": "# Loom\n"})


@pytest.mark.parametrize(
    ("fields", "min_score", "text"),
    [
        ({}, None, OLD),
        ({"certain": False, "score": 1}, None, OLD),
        ({}, 0.81, OLD),
        ({}, 0.8, NEW),
        ({"certain": True}, None, NEW),
        ({"certain": True}, 0.9, NEW),
        ({"verdict": "accept"}, None, NEW),
    ],
)
def test_what_vouches_for_a_repair(root, fields, min_score, text):
    outcome = linkdisc.apply(root, [GUESS | fields], min_score=min_score)
    assert (root / "a.md").read_text() == text
    assert (outcome.guesses, outcome.repairs) == ((1, 0) if text == OLD else (0, 1))


def test_the_summary_names_the_review(root, cli):
    run = cli("apply", root, "-", feed=json.dumps(GUESS))
    assert run.err == f"Wrote 0 links in 0 files; 1 guess left for `linkdisc review {root} --repairs`.\n"


@pytest.mark.parametrize(
    "rejection", [GUESS, {"target": "Loom.md"}, {"phrase": "frames"}, {"phrase": "frame", "target": "Loom.md"}]
)
def test_a_repair_obeys_rejections(root, rejection):
    linkdisc.apply(root, [rejection | {"verdict": "reject"}])
    assert linkdisc.apply(root, [GUESS | {"certain": True}]).rejected == 1
    assert (root / "a.md").read_text() == OLD


def test_a_rejected_guess_is_stored_by_its_destination(root):
    linkdisc.apply(root, [GUESS | {"verdict": "reject"}])
    stored = json.loads((root / ".linkdisc/decisions.jsonl").read_text())
    assert stored == {"version": 1, "verdict": "reject", "source": "a.md", "phrase": "old.md", "target": "Loom.md"}


BROKEN = "Thread the [frame](Looms.md) first. Dust [it](Looms.md).\n\n![A plan](old/plan.png)\n"


@pytest.fixture
def broken(folder):
    return folder({"a.md": BROKEN, "Loom.md": "# Loom\n\nIt holds the warp.\n", "img/plan.png": "x"})


def review(cli, root, keys, *flags):
    return cli("review", root, "--repairs", "--min-score", "0", *flags, feed=keys)


def test_a_review_shows_a_guess_once_for_a_page_and_writes_what_is_accepted(broken, cli):
    run = review(cli, broken, "[yy")
    for words in ("Thread the [frame] first.", "Looms.md (2 links", "It holds the warp.", "([old/plan.png])", "(2/2)"):
        assert words in run.out
    assert (broken / "a.md").read_text() == BROKEN.replace("Looms", "Loom").replace("old/", "img/")
    assert linkdisc.undo(broken).repairs == 3 and (broken / "a.md").read_text() == BROKEN
    assert not (broken / ".linkdisc").exists()


def test_a_rejected_guess_is_not_asked_again(broken, cli):
    review(cli, broken, "n", "--to", "Loom")
    assert "Loom.md" not in review(cli, broken, "q").out and (broken / "a.md").read_text() == BROKEN


def test_a_repair_that_was_accepted_before_a_kill_is_written_next_time(broken, cli):
    killed, _ = start_repair_review(broken, [], to="Loom", min_score=0, limit=None, style="auto", options=None)
    killed.accept()
    assert "left 2 links to write" in review(cli, broken, "q").err
    assert (broken / "a.md").read_text() == BROKEN.replace("Looms", "Loom")


def test_a_certain_repair_needs_no_review(folder, cli):
    run = review(cli, folder({"a.md": "[frame](loom.md)", "Loom.md": "# Loom\n"}), "y")
    assert "Nothing to review" in run.err and "1 certain repair" in run.err

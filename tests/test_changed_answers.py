"""An answer that is changed after an `apply` takes effect, and replaces the stored one."""

import json
import shutil

import pytest
from conftest import PAGES
from helpers import record, snapshot

import linkdisc

TEXT = "The loom and the dye ran.\n"
LOOM, DYE = (json.loads(record(TEXT, word, f"{word.title()}.md")) for word in ("loom", "dye"))


def stored(root, name="decisions"):
    path = root / f".linkdisc/{name}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    return [(item.get("verdict"), item.get("target")) for item in map(json.loads, lines)]


def answer(root, verdict, *links):
    outcome = linkdisc.apply(root, [link | {"verdict": verdict} for link in links])
    assert not outcome.refusals
    return outcome


@pytest.fixture
def root(folder):
    return folder(PAGES | {"a.md": TEXT})


def test_an_acceptance_replaces_a_rejection(root):
    answer(root, "reject", LOOM | {"anchor": "Looms"})
    answer(root, "accept", LOOM)
    assert (root / "a.md").read_text() == "The [loom](Loom.md) and the dye ran.\n"
    assert stored(root) == [("accept", "Loom.md")]


@pytest.mark.parametrize("first", ["accept", None])
@pytest.mark.parametrize(
    ("name", "text", "files"),
    [
        ("a.md", TEXT, {}),
        ("a.md", "The loom and the dye ran. [[Wool]]\r\n", {}),
        ("a.md", TEXT, {"linkdisc.toml": "reference-links = true"}),
        *((f"a.{kind}", TEXT, {}) for kind in ("html", "rst", "org", "adoc", "wiki")),
    ],
)
def test_a_rejection_takes_out_the_link_and_undo_puts_it_back(folder, name, text, files, first):
    root = folder(PAGES | files | {name: text})
    loom, dye = (link | {"source": name} for link in (LOOM, DYE))
    answer(root, first, dye)
    only_dye = (root / name).read_bytes()
    answer(root, first, loom)
    both = (root / name).read_bytes()
    assert answer(root, "reject", loom).taken_out == 1 and (root / name).read_bytes() == only_dye != both
    assert [item for item in stored(root) + stored(root, "unreviewed") if "Loom.md" in item] == [("reject", "Loom.md")]
    assert answer(root, "reject", loom).files == 0
    linkdisc.undo(root)
    assert (root / name).read_bytes() == both and ("reject", "Loom.md") not in stored(root)


def test_a_link_is_taken_out_of_an_edited_page_but_not_for_other_words(root, folder):
    answer(root, "accept", LOOM)
    folder({"a.md": "New. Our [loom](Loom.md) broke.\n"})
    assert answer(root, "reject", LOOM | {"anchor": "frame"}).taken_out == 0
    answer(root, "reject", LOOM)
    assert (root / "a.md").read_text() == "New. Our loom broke.\n"


def test_a_label_with_punctuation_and_markup_is_taken_out(folder):
    text = "The loom, (`old`) frame ran."
    root = folder(PAGES | {"a.md": text})
    link = json.loads(record(text, "loom, (`old`) frame", phrase="loom, (old) frame"))
    assert answer(root, "accept", link).links == answer(root, "reject", link).taken_out == 1
    assert (root / "a.md").read_text() == text


def test_the_authors_own_link_stays(folder):
    root = folder(PAGES | {"a.md": "The [loom](Loom.md) ran."})
    assert answer(root, "reject", LOOM).files == 0


def test_without_the_journal_the_link_is_named(root, tmp_path):
    answer(root, "accept", LOOM)
    shutil.rmtree(tmp_path / "state")
    (refusal,) = linkdisc.apply(root, [LOOM | {"verdict": "reject"}]).refusals
    assert refusal.anchor == "loom" and "take it out by hand" in refusal.reason


def test_another_target_takes_the_place_of_the_first_in_one_run(root, cli):
    answer(root, "accept", LOOM)
    before = (root / "a.md").read_text()
    other = LOOM | {"target": "Wool.md"}
    records = [LOOM | {"verdict": "withdraw"}, other | {"verdict": "accept"}, DYE | {"verdict": "accept"}]
    run = cli("apply", root, "-", feed="\n".join(map(json.dumps, records)))
    assert run.err == "Wrote 2 links in 1 file; 1 taken out, as no longer accepted.\n"
    assert (root / "a.md").read_text() == "The [loom](Wool.md) and the [dye](Dye.md) ran.\n"
    assert stored(root) == [("accept", "Dye.md"), ("accept", "Wool.md")]
    answer(root, "reject", other)
    assert (root / "a.md").read_text() == "The loom and the [dye](Dye.md) ran.\n"
    linkdisc.undo(root)
    linkdisc.undo(root)
    assert (root / "a.md").read_text() == before


def test_a_withdrawn_ban_leaves_no_trace(root):
    before = snapshot(root)
    for verdict in ("reject", "withdraw"):
        answer(root, verdict, {"phrase": "loom"}, {"target": "Dye.md"})
    assert snapshot(root) == before


def test_accepting_an_unreviewed_link_makes_it_reviewed(root):
    answer(root, None, LOOM)
    answer(root, "accept", LOOM)
    assert (stored(root), stored(root, "unreviewed")) == ([("accept", "Loom.md")], [])


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.rst"])
def test_a_list_goes_with_its_last_item_and_a_rejected_page_is_not_offered_again(folder, name):
    root = folder(PAGES | {name: TEXT})
    items = [{"source": name, "target": target} for target in ("Loom.md", "Dye.md")]
    assert {"Loom.md", "Dye.md"} <= {page.target for page in linkdisc.related(root, [name])}
    answer(root, "accept", *items)
    answer(root, "reject", items[0])
    assert "See also" in (text := (root / name).read_text()) and "Dye" in text and "Loom" not in text
    answer(root, "reject", items[1])
    assert (root / name).read_text() == TEXT
    assert not {"Loom.md", "Dye.md"} & {page.target for page in linkdisc.related(root, [name])}


def test_a_repair_gets_its_old_destination_back(folder):
    text = "The [frame](old.md) and the [loom](Loom.md).\n"
    root = folder(PAGES | {"a.md": text})
    guess = {"source": "a.md", "line": 1, "column": 6, "anchor": "frame", "destination": "old.md", "target": "Loom.md"}
    assert answer(root, "accept", guess).repairs == 1
    for _ in range(2):
        answer(root, "reject", guess)
        assert (root / "a.md").read_text() == text
    assert stored(root) == [("reject", "Loom.md")]

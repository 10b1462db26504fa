import csv
import io
import re
import subprocess
import sys
from itertools import pairwise

import pytest
from conftest import EXAMPLES, PAGES
from helpers import linked, opened

import linkdisc


def test_suggestions_keep_every_rule_on_the_examples():
    found = list(linkdisc.suggest(EXAMPLES, min_score=0))
    pairs = [(link.source, link.target) for link in found]
    existing = {(source, target) for source, _, target in linked(opened(EXAMPLES))}
    assert len(pairs) == len(set(pairs)) > 100
    assert not existing & set(pairs) and all(source != target for source, target in pairs)
    for link in found:
        text = (EXAMPLES / link.source).read_bytes().decode()
        assert (
            text[link.start - len(link.before) : link.end + len(link.after)] == link.before + link.anchor + link.after
        )
        assert text.split("\n")[link.line - 1][link.column - 1 :].startswith(link.anchor.split("\n")[0])
    for one, other in pairwise(sorted(found, key=lambda link: (link.source, link.start))):
        assert one.source != other.source or one.end <= other.start


def test_a_folder_with_no_links_gets_good_suggestions_by_default(pottery):
    gold = {(source, target) for source, _, target in linked(opened(pottery))}
    for path in pottery.glob("*.md"):
        path.write_text(re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", path.read_text(encoding="utf-8")), encoding="utf-8")
    found = {
        (link.source, link.target) for link in linkdisc.suggest(pottery, options=linkdisc.Options(exclude=["drafts"]))
    }
    assert len(found & gold) > 0.7 * len(found) and len(found & gold) > 0.4 * len(gold)


def test_narrowing_changes_no_suggestion():
    everything = [(s.source, s.start, s.target) for s in linkdisc.suggest(EXAMPLES)]

    def narrowed(*documents, **request):
        return [(s.source, s.start, s.target) for s in linkdisc.suggest(EXAMPLES, documents, **request)]

    assert narrowed(EXAMPLES / "drafts") == [row for row in everything if row[0].startswith("drafts/")] != []
    assert narrowed(to="Kiln") == [row for row in everything if row[2] == "kiln.md"] != []
    assert len(narrowed(limit=5)) == 5


def test_a_draft_outside_keeps_its_path_and_its_links(folder, cli, tmp_path, monkeypatch):
    folder(PAGES)
    folder({"d.md": "A [[Dye]] for the loom, then more dye, and [x](../notes/Wool.md) wool.\n"}, "desk")
    monkeypatch.chdir(tmp_path)
    records = cli("suggest", "notes", "desk/d.md", "--format", "jsonl", "--min-score", "0").records
    targets = {record["target"] for record in records}
    assert {record["source"] for record in records} == {"desk/d.md"}
    assert "Loom.md" in targets and not targets & {"Dye.md", "Wool.md"}
    assert "\n  desk/d.md:1:19  " in cli("suggest", "notes", "desk/d.md", "--min-score", "0").out


def test_text_output(folder, cli):
    root = folder({**PAGES, "a.md": "Intro.\n\nFirst this. We tried *Wool Combing* on long fibres. Then that.\n"})
    lines = cli("suggest", root, "a.md").out.splitlines()
    assert lines[0] == f"{root}/a.md"
    assert re.fullmatch(rf"  {root}/a.md:3:23  [01]\.\d\d  → Wool Combing.md  its title.*", lines[1])
    assert lines[2] == "      We tried [Wool Combing] on long fibres."
    assert lines[4].startswith("1 suggestion in 1 of 1 document.")


def test_the_count_under_the_threshold_is_what_a_lower_one_shows():
    high, low = linkdisc.suggest(EXAMPLES, min_score=0.5), linkdisc.suggest(EXAMPLES, min_score=0)
    assert (len(high) + high.below, low.below) == (len(low), 0)


def test_users_text_stays_text(folder, cli):
    root = folder({**PAGES, "=cmd.md": "=SUM(1) \x1b[2J\x9b\u202e the loom \u2028 here\n"})
    assert not re.search("[\x1b\x9b\u202e]", cli("suggest", root, "--min-score", "0").out)
    assert not re.search("[\x1b\x9b\u2028]", cli("suggest", root, "--min-score", "0", "--format", "jsonl").out)
    table = cli("suggest", root, "=cmd.md", "--to", "Loom", "--min-score", "0", "--format", "csv").out
    (row,) = csv.DictReader(io.StringIO(table))
    assert (row["source"], row["before"][:5], row["anchor"]) == ("'=cmd.md", "'=SUM", "loom")


@pytest.mark.parametrize(
    ("text", "phrase", "words"),
    [
        ("The loom stands.", "looms", "Loom.md scores"),
        ("[it](Loom.md) is a loom.", "loom", "already links there"),
        ("A [loom](Dye.md).", "loom", "already in a link to Dye.md"),
        ("## A loom", "loom", "in a heading"),
        ("```\nloom\n```", "loom", "outside the prose"),
        ("`a loom here`", "loom", "part of a code span"),
        ("See http://x.org/loom", "loom", "in an address"),
        ("A zebra.", "zebra", "no other page is known"),
        ("We did Wool Combing of fibres.", "wool", "but “Wool Combing”"),
        ("# Shed\n\nThe shed opens.", "shed", "own name"),
        ("Nothing.", "loom", "does not occur"),
    ],
)
def test_explain(folder, cli, text, phrase, words):
    assert words in cli("suggest", folder({**PAGES, "a.md": text}), "a.md", "--explain", phrase).out


def test_explain_names_the_threshold(folder, cli):
    run = cli("suggest", folder({**PAGES, "a.md": "A loom."}), "a.md", "--explain", "loom", "--min-score", "1")
    assert "under the threshold of 1" in run.out


def test_wrong_requests_get_one_line(folder, cli, tmp_path):
    root = folder(PAGES)
    assert cli("suggest", tmp_path / "none").fails_with("no such folder")
    assert cli("suggest", folder({}, "empty")).fails_with("no readable documents")
    assert cli("suggest", root, "--formt", "csv").fails_with("--formt")
    assert cli("suggest", root, "--min-score", "nan").fails_with("--min-score")
    assert cli("suggest", root, "Lom.md").fails_with("did you mean Loom.md")
    assert cli("suggest", root, "--to", "Nobody").fails_with("no such document")
    assert cli("suggest", root, "--weights", root / "Dye.md").fails_with("not a weights file")


@pytest.mark.parametrize(
    "files", [{"a.md": ""}, {"a.md": "", "b.md": "?"}, {"a.md": "One page."}, {"a.md": "[](b.md)", "b.md": ""}]
)
def test_a_folder_with_next_to_nothing(folder, cli, files):
    assert cli("suggest", folder(files)).out.startswith("0 suggestions")


def test_a_closed_pipe_ends_quietly():
    call = [sys.executable, "-m", "linkdisc", "suggest", str(EXAMPLES), "--min-score", "0"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_an_interrupt_ends_quietly(cli, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("linkdisc.api.workspace.Workspace.suggest", interrupted)
    run = cli("suggest", EXAMPLES)
    assert (run.status, run.out, run.err) == (130, "", "")


def test_help_imports_nothing_heavy():
    code = "import sys; from linkdisc.cli import run; run(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0

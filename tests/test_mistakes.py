"""Slips that users and their scripts make."""

import subprocess
import sys

import pytest
from conftest import EXAMPLES, PAGES
from helpers import opened, snapshot

import linkdisc
from linkdisc.analysis.labels import read_labels


@pytest.mark.parametrize("command", [["suggest"], ["apply", "--min-score", "0"], ["undo"], ["review"]])
def test_an_empty_name_is_not_the_current_folder(cli, folder, monkeypatch, command):
    root = folder(PAGES | {"a.md": "The loom."})
    before = snapshot(root)
    monkeypatch.chdir(root)
    assert cli(*command, "").fails_with("name is empty") and snapshot(root) == before


@pytest.mark.parametrize("text", ["", "source,target\n", "kiln.md,kiln.md\n"])
def test_a_gold_file_without_links(cli, folder, text):
    assert cli("evaluate", EXAMPLES, "--gold", folder({"g.csv": text}) / "g.csv").fails_with("holds no link")


def test_files_of_the_wrong_kind(cli, folder):
    root = folder(PAGES | {"empty.jsonl": "", "s.csv": "source,start\n"})
    assert cli("evaluate", EXAMPLES, "--suggestions", root / "empty.jsonl").fails_with("holds no suggestions")
    assert cli("apply", root, root / "s.csv").fails_with("not JSON Lines")


@pytest.mark.parametrize(("name", "words"), [("Bat", "could be bat-kiln-shelf.md or"), ("kilm", "mean kiln.md")])
def test_a_name_that_nearly_fits(cli, name, words):
    assert cli("suggest", EXAMPLES, "--to", name).fails_with(words)


def test_link_based_methods_say_that_they_have_no_links(cli, folder):
    assert "has none" in cli("suggest", folder(PAGES), "--system", "gpnm").err


def test_explain_names_the_cut_of_the_papers_methods(folder):
    root = folder(PAGES | {"a.md": "Wool combing needs no loom."})
    (found,) = linkdisc.explain(root, "loom", ["a.md"], methods=linkdisc.Methods(rank="length"))
    assert "--density" in found.reasons[0]


@pytest.mark.parametrize(
    ("function", "name", "value"),
    [
        (linkdisc.suggest, "methods", linkdisc.Methods(select="foo")),
        (linkdisc.suggest, "limit", -1),
        (linkdisc.suggest, "min_score", float("nan")),
        (linkdisc.evaluate, "every", 0),
        (linkdisc.evaluate, "hide", 2),
        (linkdisc.simulate, "seeds", 0),
        (linkdisc.simulate, "keep", [2]),
        (linkdisc.classify, "splits", 0),
        (linkdisc.classify, "model", linkdisc.ClassModel(factors=0)),
    ],
)
def test_a_value_out_of_range_in_a_program(function, name, value):
    with pytest.raises(linkdisc.LinkdiscError, match="must be"):
        function(EXAMPLES, **{name: value})


def test_a_closed_standard_input_is_an_empty_one(folder):
    command = ["sh", "-c", '"$0" -m linkdisc rank "$1" <&-', sys.executable, folder(PAGES)]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    "text",
    [
        'id,title,label\nkiln.md,"Not\n# this",tools\n# a comment\n',
        '{"id": "kiln.md", "title": "Not this", "label": "tools"}\n',
        "pottery/kiln.md\ttools\n",
        "id,title,label\n1,Kiln,tools\n",
    ],
)
def test_a_table_as_other_programs_write_it(folder, monkeypatch, text):
    monkeypatch.chdir(EXAMPLES.parent)
    collection = opened(EXAMPLES)
    labels = read_labels(collection, folder({"labels": text}) / "labels", None, None)
    assert (labels.classes, [collection.ids[number] for number in labels.labelled]) == (["tools"], ["kiln.md"])


def test_an_unknown_header_is_told_the_known_one(cli, folder):
    path = folder({"l.csv": "doc,topic\nkiln.md,tools\n"}) / "l.csv"
    assert cli("classify", EXAMPLES, "--labels", path).fails_with("would need document and label")


def test_scoring_suggestions_that_were_made_with_the_links_in_place(cli, folder):
    path = folder({"own.csv": cli("suggest", EXAMPLES, "--min-score", "0", "--format", "csv").out}) / "own.csv"
    assert "copy without those links" in cli("evaluate", EXAMPLES, "--suggestions", path).out

"""Lists and repairs in reStructuredText, AsciiDoc, Org and notebooks."""

import json

import pytest
from helpers import snapshot

import linkdisc

FILES = {
    "conf.py": "project = 'x'\nextensions = ['myst_nb']\n",
    "t/loom.rst": ".. _frames:\n\nLoom\n====\n",
}
OTHERS = {"t/loom.adoc": "= Loom [big]\n", "t/loom.org": "#+title: Loom\n"}
CELL = '{"cells": [{"cell_type": "markdown", "source": ["A [rig](%s)."]}]}'


def applied(folder, cli, name, text, **record):
    kind = name.rpartition(".")[2].replace("ipynb", "rst")
    root = folder({**(FILES if kind == "rst" else OTHERS), name: text})
    before = snapshot(root)
    run = cli("apply", root, "-", feed=json.dumps({"source": name, "target": f"t/loom.{kind}", **record}))
    assert run.status == 0, run.err
    after = (root / name).read_text()
    assert linkdisc.undo(root).links == 1 and snapshot(root).items() >= before.items()
    return after


@pytest.mark.parametrize(
    ("name", "text", "added", "rest"),
    [
        ("a.adoc", "= Log\n\nA.", "\n\n== See also\n\n* xref:t/loom.adoc[Loom &#91;big&#93;]", "\n"),
    ],
)
def test_a_title_is_escaped_in_a_list(folder, cli, name, text, added, rest):
    assert applied(folder, cli, name, text + rest) == text + added + rest


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("a.rst", "A :ref:`%s`.", "frame", "frames"),
        ("a.adoc", "A xref:%s[].", "loom.adoc", "t/loom.adoc"),
        ("a.org", "A [[file:%s][rig]].", "loom.org::*Beam", "t/loom.org::*Beam"),
        ("a.ipynb", CELL, "loom.rst", "t/loom.rst"),
    ],
)
def test_a_repair(folder, cli, name, text, old, new):
    record = {"line": 1, "column": 3, "anchor": "rig", "destination": old, "problem": "no-page", "certain": True}
    assert applied(folder, cli, name, text % old, **record) == text % new


def test_a_page_that_moved_to_another_module_is_found(folder):
    pages = {
        "modules/tools/pages/loom.adoc": "= Loom\n",
        "modules/ROOT/pages/a.adoc": "A xref:ROOT:loom.adoc#beam[rig].",
    }
    (link,) = linkdisc.repair(folder({**pages, "antora.yml": "name: mill\n"}))
    assert (link.target, link.replacement) == ("modules/tools/pages/loom.adoc", "tools:loom.adoc#beam")

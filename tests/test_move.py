"""`move` renames a file or a folder, and every link that worked still leads where it led, with the same words."""

import os
import random
import re

import pytest
from helpers import linked, opened, snapshot
from repositories import git, repository

import linkdisc
from linkdisc.moving.headings import plan_heading

REED = "# Reed\n\n## Dents\n"
VAULT = {".obsidian/app.json": "{}"}
DOCUSAURUS = {"docusaurus.config.js": "module.exports = {}"}
# ⟨old→new⟩ marks what changes.
CASES = [
    ({"a.md": "[a](⟨reed.md→t/comb.md⟩#dents) [b][r] `reed.md`\r\n\r\n[r]: <⟨./reed.md→./t/comb.md⟩> 'x'\r\n", "reed.md": REED + "[a](⟨a.md→../a.md⟩) ![r](⟨r.png→../r.png⟩) [up](#reed) [x](gone.md)", "r.png": ""}, "reed.md", "t/comb.md"),
    ({"a.md": "[a](⟨t/→u/v/⟩) [b](⟨t/reed.md→u/v/reed.md⟩) [c](⟨/t/reed.md→/u/v/reed.md⟩)", "t/reed.md": "[w](wool.md) [a](⟨../a.md→../../a.md⟩)", "t/wool.md": ""}, "t", "u/v"),
    ({"a.md": '![a](⟨r.png→i/a%20b.png⟩) <img src="⟨r.png→i/a%20b.png⟩">', "b.html": '<img srcset="⟨r.png→i/a%20b.png⟩ 2x">', "r.png": ""}, "r.png", "i/a b.png"),
    ({"a.html": '<link href="⟨t/s.css→u/s.css⟩"><nav><a href="⟨t/→u/⟩">T</a></nav><main><p>A <a href="⟨t/index.html→u/index.html⟩"><img src=r.png></a></main>', "t/index.html": '<footer><a href="../a.html">A</a></footer>', "t/s.css": "", "r.png": ""}, "t", "u"),
    (VAULT | {"a.md": "[[⟨reed→comb|reed⟩]] [[⟨reed→comb⟩#Dents|b]] ![[⟨reed→comb⟩]] [[wish]]", "reed.md": REED}, "reed.md", "comb.md"),
    (VAULT | {"a.md": "[[reed]] ![[r.png]]", "t/reed.md": REED, "t/r.png": ""}, "t", "u"),
    (VAULT | {"a.md": "![[⟨r.png→s.png⟩|100]] ![](⟨r.png→s.png⟩)", "t/r.png": ""}, "t/r.png", "t/s.png"),
    # The new name would take another page's links.
    (VAULT | {"a.md": "[[⟨reed→t/reed⟩|a]]", "t/reed.md": REED, "comb.md": ""}, "comb.md", "reed.md"),
    ({"dendron.yml": "", "a.md": "[[a|⟨t.reed→t.comb⟩]] ![[⟨t.reed→t.comb⟩]]", "t.reed.md": REED}, "t.reed.md", "t.comb.md"),
    ({"mkdocs.yml": "nav:\n- A: a.md\n- Reed: '⟨reed.md→t/comb.md⟩'\n", "docs/a.md": "[a](⟨reed.md→t/comb.md⟩)", "docs/reed.md": REED}, "docs/reed.md", "docs/t/comb.md"),
    ({"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [R](⟨reed.md→t/README.md⟩)\n", "src/a.md": "[a](⟨reed.md→t/index.html⟩)", "src/reed.md": REED}, "src/reed.md", "src/t/README.md"),
    (DOCUSAURUS | {"sidebars.js": "export default {s: ['a', '⟨reed→t/comb⟩']}", "docs/a.md": "[a](⟨./reed.md→./t/comb.md⟩) [b](⟨/docs/reed→/docs/t/comb⟩#dents)", "docs/reed.md": REED}, "docs/reed.md", "docs/t/comb.md"),
    (DOCUSAURUS | {"docs/a.md": "![a](⟨/r.png→/i/r.png⟩) ![b](⟨@site/static/r.png→@site/static/i/r.png⟩)", "static/r.png": ""}, "static/r.png", "static/i/r.png"),
    ({"hugo.toml": 'baseURL = "https://e.org/s/"', "content/a.md": '[a]({{< ref "⟨reed.md→t/comb.md⟩" >}}) [b](⟨/s/reed/→/s/t/comb/⟩) [c](⟨https://e.org/s/reed/→https://e.org/s/t/comb/⟩)', "content/reed.md": "[a](⟨../a/→../../a/⟩)"}, "content/reed.md", "content/t/comb.md"),
    ({"conf.py": "project = 'x'", "a.rst": ":doc:`⟨reed→t/comb⟩` :ref:`r` `b <⟨reed.html→t/comb.html⟩>`_\n\n.. toctree::\n\n   ⟨reed→t/comb⟩\n   R <⟨/reed→/t/comb⟩>\n", "reed.rst": ".. _r:\n\nReed\n====\n\n.. image:: ⟨r.png→../r.png⟩\n\n:download:`a </r.png>`\n", "r.png": ""}, "reed.rst", "t/comb.rst"),
    ({"antora.yml": "name: x", "modules/ROOT/nav.adoc": "* xref:⟨reed.adoc→t:comb.adoc⟩[]", "modules/ROOT/pages/reed.adoc": "= Reed\n\nimage::⟨r.png→ROOT:r.png⟩[]", "modules/ROOT/images/r.png": ""}, "modules/ROOT/pages/reed.adoc", "modules/t/pages/comb.adoc"),
    ({"_quarto.yml": "book:\n  chapters: [index.qmd, ⟨reed.qmd→t/comb.qmd⟩]\n", "index.qmd": "[a](⟨reed.qmd→t/comb.qmd⟩)", "reed.qmd": REED}, "reed.qmd", "t/comb.qmd"),
    (DOCUSAURUS | {"docs/a.mdx": "import N from '⟨./_n.md→../_n.md⟩';\nimport B from '⟨../src/B→../../src/B⟩';\nimport M from '@site/docs/_n.md';\n\n```js\nimport x from './x';\n```\n", "docs/_n.md": "", "src/B.tsx": ""}, "docs/a.mdx", "docs/t/a.mdx"),
    ({"book.toml": "", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": "```rust\n{{#include ⟨x/m.rs→y/m.rs⟩:2:5}}\n```\n", "src/x/m.rs": ""}, "src/x", "src/y"),
    ({"mkdocs.yml": "site_name: x", "docs/a.md": '--8<-- "⟨docs/n.md→docs/t/n.md⟩"', "docs/n.md": "N"}, "docs/n.md", "docs/t/n.md"),
    ({".vitepress/config.js": "", "a.md": "<<< ⟨@/m.js→@/t/m.js⟩{2}\n\n<!--@include: ⟨./m.js→./t/m.js⟩-->", "m.js": ""}, "m.js", "t/m.js"),
    ({"a.org": "[[file:⟨reed.org→t/comb.org⟩::*Dents][a]]", "reed.org": "* Dents\n[[⟨./r.png→../r.png⟩]]", "r.png": ""}, "reed.org", "t/comb.org"),
    ({"a.org": "⟨[[file:reed.org]]→[[file:comb.org][file:reed.org]]⟩", "reed.org": "* Dents"}, "reed.org", "comb.org"),
    ({"logseq/config.edn": "{}", "pages/a.md": "- ⟨[[Reed]]→[Reed]([[Comb]])⟩", "pages/Reed.md": "- Dents"}, "pages/Reed.md", "pages/Comb.md"),
    ({"conf.py": "extensions = ['sphinx.ext.autosectionlabel']\nautosectionlabel_prefix_document = True", "a.rst": ":ref:`⟨reed→t/comb⟩:dents`", "reed.rst": ".. _r:\n\nReed\n====\n\nDents\n-----\n"}, "reed.rst", "t/comb.rst"),
    ({"SUMMARY.md": "* [R](⟨reed.md→t/comb.md⟩)\n* [A](a.md)", "a.md": "[a](⟨reed.md→t/comb.md⟩)", "reed.md": REED}, "reed.md", "t/comb.md"),
    # Without its settings, a vault's links would also match the title.
    ({"a.md": "[[⟨Reed→Comb|Reed⟩]]", "Reed.md": REED}, "Reed.md", "Comb.md"),
    # A redirect, and its target.
    ({"a.html": '<p><a href="⟨r.html→t/r.html⟩">R</a>', "r.html": '<meta http-equiv="refresh" content="0; url=⟨a.html→../a.html⟩"><img src="⟨r.png→../r.png⟩">', "r.png": ""}, "r.html", "t/r.html"),
    ({"a.html": "<p>A", "b.html": '<p><a href="r.html">R</a>', "r.html": '<meta http-equiv="refresh" content="3; url=⟨a.html→c.html⟩">', "s.html": '<meta http-equiv="refresh" content="60; url=⟨a.html→c.html⟩">'}, "a.html", "c.html"),
    ({"A.wiki": "[[Old]]", "Old.wiki": "#REDIRECT [[⟨Reed→Comb⟩]]", "Reed.wiki": "Dents."}, "Reed.wiki", "Comb.wiki"),
    ({"a.ipynb": '{"cells": [{"cell_type": "markdown", "source": ["[a](⟨reed.md→Reed.md⟩)"]}]}', "reed.md": REED}, "reed.md", "Reed.md"),
    ({"linkdisc.toml": 'language = "en"\nnever-targets = ["⟨en→de⟩/"]\n[pins]\ncomb = "⟨en/reed.md→de/reed.md⟩"', "en/reed.md": REED, ".linkdisc/decisions.jsonl": '{"version": 1, "verdict": "reject", "target": "⟨en/reed.md→de/reed.md⟩"}\n'}, "en", "de"),
]  # fmt: skip


def side(files, number):
    return {name: re.sub("⟨(.*?)→(.*?)⟩", rf"\{number}", text).encode() for name, text in files.items()}


def moved(files, old, new):
    return {re.sub(rf"^{re.escape(old)}(?=/|$)", new, name): data for name, data in side(files, 2).items()}


@pytest.mark.parametrize(("files", "old", "new"), CASES)
def test_a_move_and_its_undo(folder, cli, files, old, new):
    root = folder(side(files, 1))
    run = cli("move", root, old, new)
    assert run.status == 0, run.err
    assert snapshot(root) == moved(files, old, new)
    assert cli("undo", root).err.startswith("Moved it back, and restored") and snapshot(root) == side(files, 1)


@pytest.mark.parametrize(("files", "old", "new"), CASES[:3])
def test_the_diff_changes_nothing_and_git_applies_it(folder, cli, tmp_path, files, old, new):
    root = repository(folder(side(files, 1)))
    (tmp_path / "patch").write_bytes(cli("move", root, old, new, "--diff").out.encode())
    assert git(root, "status", "--short") == b""
    git(root, "apply", tmp_path / "patch")
    assert {name: data for name, data in snapshot(root).items() if not name.startswith(".git/")} == moved(
        files, old, new
    )


def test_random_moves_keep_every_link(pottery):
    rng, links = random.Random(0), linked(opened(pottery))
    for number in range(8):
        old = (
            rng.choice([path for path in sorted(pottery.rglob("*")) if path.name[0] != "."])
            .relative_to(pottery)
            .as_posix()
        )
        new = rng.choice(["", "x/", "x y/é/"]) + f"n{number}" + ".md" * old.endswith(".md")
        if not new.startswith(f"{old}/"):
            assert linkdisc.move(pottery, old, new).refusals == ()
            links = [
                tuple(re.sub(rf"^{re.escape(old)}(?=/|$)", new, part) if "." in part else part for part in link)
                for link in links
            ]
    assert sorted(linked(opened(pottery))) == sorted(links)


def test_paths_count_from_the_working_folder_or_the_collection_and_a_folder_takes_the_name(folder, cli, monkeypatch):
    monkeypatch.chdir(folder({"a.md": "[a](reed.md)", "reed.md": REED, "t/wool.md": ""}).parent)
    assert (
        cli("move", "notes", "notes/reed.md", "notes/t").err
        == "Moved notes/reed.md to notes/t/reed.md, and rewrote 1 link in 1 file.\n"
    )
    assert cli("move", "notes", "t/reed.md", "u/").status == 0 and os.path.exists("notes/u/reed.md")


def test_a_translation_goes_along_and_an_untranslated_pages_links_keep_their_language(folder):
    french = "i18n/fr/docusaurus-plugin-content-docs/current"
    root = folder(DOCUSAURUS | {"docs/a.md": "", "docs/reed.md": REED, f"{french}/a.md": "[a](reed) [b](reed.md)"})
    assert linkdisc.move(root, "docs/a.md", "docs/t/a.md").refusals == ()
    assert (root / french / "t/a.md").read_text() == "[a](reed.md) [b](reed.md)"
    docs = {"src/content/docs/reed.md": REED, "src/content/docs/de/a.md": "[a](/de/reed/#dents)"}
    root = folder(docs | {"astro.config.mjs": "starlight({locales: {root: {label: 'a'}, de: {label: 'b'}}})"}, "astro")
    assert linkdisc.move(root, "src/content/docs/reed.md", "src/content/docs/comb.md").refusals == ()
    assert (root / "src/content/docs/de/a.md").read_text() == "[a](/de/comb/#dents)"


def test_a_menu_above_the_collection_follows(folder):
    top = folder({"mkdocs.yml": "nav: [reed.md]", "docs/reed.md": REED})
    assert linkdisc.move(top / "docs", "reed.md", "comb.md").links == 1
    assert (top / "mkdocs.yml").read_text() == "nav: [comb.md]"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("gone.md", "b.md", "no such file"),
        ("reed.md", "a.md", "exists already"),
        ("reed.md", "../reed.md", "outside the collection"),
        ("reed.md", ".git/reed.md", "Git's or linkdisc's own"),
        ("reed.md", "reed.rst", "another format"),
        ("reed.md", "old/reed.md", "would be no page"),
        ("t", "t/u", "lies inside"),
    ],
)
def test_a_move_that_cannot_be_made_changes_nothing(folder, cli, old, new, words):
    root = folder({"a.md": "[a](reed.md)", "reed.md": REED, "t/b.md": "", "linkdisc.toml": 'exclude = ["old/"]'})
    before = snapshot(root)
    assert cli("move", root, old, new).fails_with(words) and snapshot(root) == before


def test_one_link_that_cannot_be_rewritten_stops_the_move(folder, cli):
    root = folder({"a.md": "[a](reed.md)", "b.md": "[b](reed.md)", "reed.md": REED})
    (root / "b.md").chmod(0o444)
    before, run = snapshot(root), cli("move", root, "reed.md", "comb.md")
    assert (run.status, snapshot(root)) == (1, before) and "b.md: refused: the file is read-only" in run.err


def test_what_may_not_be_edited_is_named(folder, cli):
    files = {"a.md": "---\nlinkdisc: false\n---\n[a](reed.md)", "layout.njk": "{{ 'reed.md' | url }}"}
    root = folder(files | {"reed.md": REED})
    run = cli("move", root, "reed.md", "comb.md")
    assert run.status == 1 and snapshot(root) == side(files | {"comb.md": REED}, 1)
    assert "a.md:4: refused “reed.md”: its page has opted out" in run.err and "layout.njk: it is no page" in run.err


def test_a_tag_is_left_and_named(folder):
    root = folder({"logseq/config.edn": "{}", "pages/a.md": "- #Reed\n- #[[Reed]]", "pages/Reed.md": "- Dents"})
    outcome = linkdisc.move(root, "pages/Reed.md", "pages/Comb.md")
    assert outcome.moved and sorted(refusal.line for refusal in outcome.refusals) == [1, 2]


def test_a_file_elsewhere_in_the_repository_is_named(folder, cli):
    top = repository(folder({"README.md": "[a](docs/reed.md)", "other/a.md": "[a](reed.md)", "docs/reed.md": REED}))
    run = cli("move", top / "docs", "reed.md", "comb.md")
    assert "README.md: it is no page, and still names docs/reed.md" in run.err and "other" not in run.err


@pytest.mark.parametrize(("old", "new"), [("reed.md", "comb.md"), ("a.md", "t/b.md")])
def test_the_gate_passes_a_move_that_keeps_a_dead_fragment(folder, old, new):
    root = repository(folder({"a.md": "A [link](reed.md#gone).\n", "reed.md": REED}))
    assert linkdisc.move(root, old, new).links == 1
    assert linkdisc.repair(root, since="HEAD") == []
    page = root / (new if old == "a.md" else "a.md")
    page.write_text(page.read_text() + page.read_text().replace("A ", "Another "))
    assert len(linkdisc.repair(root, since="HEAD")) == 1


@pytest.mark.parametrize(("old", "new"), [("reed.md", "comb.md"), ("a.md", "t/b.md")])
def test_a_baseline_knows_a_dead_fragment_after_a_move(folder, tmp_path, old, new):
    root, baseline = folder({"a.md": "A [link](reed.md#gone).", "reed.md": REED}), tmp_path / "baseline.jsonl"
    linkdisc.repair(root, write_baseline=baseline)
    linkdisc.move(root, old, new)
    assert len(linkdisc.repair(root)) == 1 and linkdisc.repair(root, baseline=baseline) == []


def test_a_label_made_from_a_heading_follows_its_new_words(folder):
    text = ".. _top:\n\nReed\n====\n\nDents\n-----\n"
    files = {"conf.py": "extensions = ['sphinx.ext.autosectionlabel']", "a.rst": ":ref:`dents` :ref:`top`"}
    with linkdisc.Workspace(folder(files | {"reed.rst": text})) as workspace:
        plan = plan_heading(workspace.opened, "reed.rst", re.search("Dents", text).span(), "Slots")
    assert [edit.opening for edit in plan.edits["a.rst"]] == ["Slots"]

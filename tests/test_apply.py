import json
import os
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from conftest import PAGES
from helpers import linked, opened, record, snapshot
from renderers import shown
from test_reader_properties import EXTENSIONS, soup

import linkdisc

DEEP = {"tools/Big loom (old).md": "# Loom\n\nText.\n\n## The Back Beam\n", "tools/Reed.md": "x"}
TARGET = "tools/Big loom (old).md"


@pytest.mark.parametrize(
    ("files", "source", "section", "expected"),
    [
        ({}, "log/a.md", None, "[rig](../tools/Big%20loom%20%28old%29.md)"),
        ({}, "a.md", "The Back Beam", "[rig](tools/Big%20loom%20%28old%29.md#the-back-beam)"),
        ({"b.md": "[x](./tools/Reed.md)"}, "a.md", None, "[rig](./tools/Big%20loom%20%28old%29.md)"),
        ({"b.md": "[x](tools/Reed.html)"}, "a.md", None, "[rig](tools/Big%20loom%20%28old%29.html)"),
        ({"b.md": "[x](tools/Reed)"}, "a.md", None, "[rig](tools/Big%20loom%20%28old%29)"),
        ({"b.md": "[x](/docs/tools/Reed/)"}, "log/a.md", None, "[rig](/docs/tools/Big%20loom%20%28old%29/)"),
        (
            {"b.md": "[x]({{ site.baseurl }}/tools/Reed.html)"},
            "a.md",
            None,
            "[rig]({{ site.baseurl }}/tools/Big%20loom%20%28old%29.html)",
        ),
        ({"b.md": "[[Reed]]"}, "a.md", None, "[[Big loom (old)|rig]]"),
        ({"b.md": "[[Reed]]"}, "a.md", "The Back Beam", "[[Big loom (old)#The Back Beam|rig]]"),
        ({"b.md": "[[Reed]]", "Big loom (old).md": "x"}, "a.md", None, "[[tools/Big loom (old)|rig]]"),
        ({"b.md": "[[tools/Reed]]"}, "a.md", None, "[[tools/Big loom (old)|rig]]"),
        ({".obsidian/x": ""}, "a.md", None, "[[Big loom (old)|rig]]"),
        ({"dendron.yml": ""}, "a.md", "The Back Beam", "[[rig|Big loom (old)#the-back-beam]]"),
        ({"logseq/config.edn": ""}, "a.md", None, "[rig]([[Big loom (old)]])"),
        ({}, "a.html", None, '<a href="tools/Big%20loom%20%28old%29.md">rig</a>'),
        ({}, "a.wiki", "The Back Beam", "[[Loom#The Back Beam|rig]]"),
    ],
)
def test_a_link_is_spelt_as_the_collection_does(folder, cli, files, source, section, expected):
    root = folder({**DEEP, **files, source: "The rig stands.\n"})
    assert cli("apply", root, "-", feed=record("The rig", "rig", TARGET, source, section=section)).status == 0
    assert (root / source).read_text() == f"The {expected} stands.\n"


@pytest.mark.parametrize(
    ("text", "anchor", "expected"),
    [
        ("A Loom.", "Loom", "A [[Loom]]."),
        ("| a |\n|---|\n| rig |\n", "rig", "| a |\n|---|\n| [[Loom\\|rig]] |\n"),
        ("A big\nrig.", "big\nrig", "A [big\nrig](Loom.md)."),
        ("A `rig`.", "`rig`", "A [`rig`](Loom.md)."),
    ],
)
def test_wikilinks_where_they_work_and_markdown_where_not(folder, cli, text, anchor, expected):
    root = folder({**PAGES, "a.md": text})
    assert cli("apply", root, "-", "--style", "wikilink", feed=record(text, anchor)).status == 0
    assert (root / "a.md").read_text() == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_other_byte_stays_and_a_patch_makes_the_same_change(folder, cli, encoding):
    text = "Un café très élégant,\r\nà côté – voilà.\nThe loom stands"
    root = folder({**PAGES, "my é/a b.md": text.encode(encoding)}, "repo/docs")
    path = root / "my é/a b.md"
    path.chmod(0o640)
    subprocess.run(["git", "init", "-q"], cwd=root.parent, check=True)
    found = cli("suggest", root, path, "--to", "Loom", "--min-score", "0", "--format", "jsonl").out
    before, patch = snapshot(root), cli("apply", root, "-", "--diff", feed=found).out
    assert snapshot(root) == before
    expected = text.replace("loom", "[loom](../Loom.md)").encode(encoding)
    for _ in range(2):
        assert cli("apply", root, "-", feed=found).status == 0
        assert (path.read_bytes(), path.stat().st_mode & 0o777) == (expected, 0o640)
    assert cli("undo", root).status == 0 and snapshot(root) == before
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=root, check=True, capture_output=True)
    assert path.read_bytes() == expected


def test_the_best_score_wins_and_a_second_run_changes_nothing(folder, cli):
    text = "Wool combing, a loom, a rig, [[Dye]] and ink."
    root = folder({**PAGES, "a.md": text})
    feed = record(text, "Wool", "Wool.md", score=0.4) + record(text, "Wool combing", "Wool Combing.md", score=0.5)
    feed += record(text, "loom", score=0.1) + record(text, "rig", score=0.2) + record(text, "ink", "Dye.md")
    for _ in range(2):
        assert cli("apply", root, "-", feed=feed).status == 0
        assert (root / "a.md").read_text() == "[[Wool Combing|Wool combing]], a loom, a [[Loom|rig]], [[Dye]] and ink."


@pytest.mark.parametrize(
    ("text", "anchor", "words"),
    [
        ("Oh!loom", "loom", "would change the page"),
        ("`a loom b`", "loom", "would change the page"),
        ("```\nloom\n```", "loom", "not in the prose"),
        ("[a loom](x.md)", "loom", "in another link"),
        ("http://x.org/loom", "loom", "in an address"),
        ("*a big* loom", "big* loom", "crosses the edge"),
        ("这是**织机**的", "织机", "would change the page"),
    ],
)
def test_an_edit_that_would_do_damage_is_refused_and_the_others_are_made(folder, cli, text, anchor, words):
    whole = f"{text}\n\nSome dye."
    root = folder({**PAGES, "a.md": whole})
    run = cli("apply", root, "-", feed=record(whole, anchor) + record(whole, "dye", "Dye.md"))
    assert run.status == 1 and words in run.err and f"“{anchor}”" in run.err
    assert (root / "a.md").read_text(encoding="utf-8") == f"{text}\n\nSome [dye](Dye.md)."


SENTENCE = "In the morning we threaded all the heddles of the big loom and tied the warp on to the front beam."


@pytest.mark.parametrize(
    ("changed", "is_placed"),
    [
        (f"A loom.\n\n{SENTENCE} More.", True),
        (f"{SENTENCE}\n\n{SENTENCE}", False),
        (SENTENCE.replace("tied", "cut"), False),
    ],
)
def test_a_suggestion_for_a_changed_file_is_placed_only_where_certain(folder, cli, changed, is_placed):
    root = folder({**PAGES, "a.md": SENTENCE})
    found = cli("suggest", root, "a.md", "--to", "Loom", "--min-score", "0", "--format", "jsonl").out
    (root / "a.md").write_text(changed)
    assert cli("apply", root, "-", feed=found).status == (not is_placed)
    assert (root / "a.md").read_text() == (changed.replace("big loom", "big [loom](Loom.md)") if is_placed else changed)


def test_files_that_must_not_be_touched(folder, cli, tmp_path):
    outside = folder({"x.md": "loom"}, "outside")
    root = folder({**PAGES, **dict.fromkeys(["a.txt", "locked.md", "hard.md", ".hidden.md", "a.md"], "loom")})
    (root / "link.md").symlink_to(outside / "x.md")
    (root / "locked.md").chmod(0o444)
    os.link(root / "hard.md", outside / "hard.md")
    before = snapshot(tmp_path / "notes"), snapshot(outside)
    sources = ["../outside/x.md", str(outside / "x.md"), "link.md", "a.txt", "locked.md", "hard.md", ".hidden.md"]
    run = cli(
        "apply",
        root,
        "-",
        feed="".join(record("loom", "loom", source=name) for name in sources) + record("loom", "loom", "No.md"),
    )
    assert (run.status, run.err.count(": refused")) == (1, 8)
    assert (snapshot(root), snapshot(outside)) == before


def test_requests_that_write_nothing(folder, cli, tmp_path):
    root = folder({**PAGES, "a.md": "A loom."})
    before = snapshot(root)
    assert cli("apply", root).fails_with("--min-score")
    assert cli("apply", root, "-", feed=record("A loom", "loom") + '{"source": "a.md"}').fails_with("line 2")
    assert cli("apply", root, "-", feed=record("loom", "loom")).status == 1
    (tmp_path / "c.jsonl").write_text('{"id": "a", "text": "x"}')
    assert cli("apply", tmp_path / "c.jsonl", "--min-score", "0").fails_with("cannot be edited in place")
    assert snapshot(root) == before


def test_the_chain_ends_in_apply(pottery, cli):
    candidates = cli("select", pottery, "drafts").out
    assert (
        cli(
            "apply", pottery, "-", feed=cli("targets", pottery, feed=cli("rank", pottery, feed=candidates).out).out
        ).status
        == 0
    )
    assert len(opened(pottery).links.pairs) > 322 + 20


PROSE = [
    "the loom",
    "Wool combing",
    "dye",
    "*wool*",
    "**a loom**",
    "`Loom`",
    "!",
    "weaving\nframe",
    "[x](y)",
    "(loom)",
    "é",
    "\\",
    "_",
]
BLOCKS = ["{}\n\n", "> {}\r\n\r\n", "- {}\n", "# {}\n", "| a |\n|---|\n| {} |\n\n", "```\n{}\n```\n"]
TAGS = [
    "<p>{}",
    "<li><b>{}</b>\r\n",
    "<a href=x>{}</a>",
    "<table><tr><td>{}</table>",
    "<pre>{}</pre>",
    "<div>{} &amp;</div>",
]


@pytest.mark.parametrize(("kind", "style"), [("markdown", "markdown"), ("markdown", "wikilink"), ("html", "auto")])
def test_an_independent_renderer_sees_the_same_page_with_more_links(folder, kind, style):
    rng, frames = random.Random(style), TAGS if kind == "html" else BLOCKS

    def block(number):
        return rng.choice(frames).format(rng.choice([" ", " ", ""]).join([*rng.choices(PROSE, k=4), f" n{number}"]))

    texts = {f"{n}.{EXTENSIONS[kind]}": "".join(block(n) for _ in range(4)) for n in range(80)}
    root = folder({**PAGES, **texts})
    outcome = linkdisc.apply(root, linkdisc.suggest(root, list(texts), min_score=0), style=style)
    gained = 0
    for name, text in texts.items():
        old, new = shown(text, kind), shown((root / name).read_bytes().decode(), kind)
        assert old[:2] == new[:2], text
        gained += new[2] - old[2]
    assert gained == outcome.links > 100


@pytest.mark.parametrize("kind", ["markdown", "mdx", "html", "wikitext"])
def test_the_round_trip_on_any_input(folder, kind):
    rng = random.Random(kind)
    root = folder({**PAGES, **{f"{n}.{EXTENSIONS[kind]}": soup(kind, rng) for n in range(150)}})
    before, pairs = snapshot(root), len(opened(root).links.pairs)
    found = list(linkdisc.suggest(root, min_score=0))
    outcome = linkdisc.apply(root, found)
    assert len(opened(root).links.pairs) - pairs == outcome.links > 10
    assert linkdisc.apply(root, found).links == 0
    assert linkdisc.undo(root).links == outcome.links and snapshot(root) == before


@pytest.mark.parametrize(
    ("base", "written"),
    [("../", "k.html"), ("..", "k.html"), ("../x.html", "k.html"), ("https://example.org/", "/k.html")],
)
def test_addresses_count_from_the_pages_base(folder, base, written):
    page = f'<base href="{base}"><p>We fired the wood kiln, with <a href="g.html">this glaze</a>.'
    root = folder({"sub/b.html": page, "g.html": "<title>Glaze</title>", "k.html": "<title>Wood kiln</title>"})
    assert linked(opened(root)) == [("sub/b.html", "this glaze", "g.html")]
    assert linkdisc.apply(root, min_score=0).links == 1
    assert f'<a href="{written}">wood kiln</a>' in (root / "sub/b.html").read_text()


def test_links_written_nearby_do_not_hide_an_anchor(folder, cli):
    root = folder({**PAGES, "a.md": "We took [it](http://x.org) and the wool, dye, loom and so on home."})
    for line in cli("suggest", root, "a.md", "--min-score", "0", "--format", "jsonl").out.splitlines():
        assert cli("apply", root, "-", feed=line).status == 0
    assert "the [wool](Wool.md), [dye](Dye.md), [loom](Loom.md) and" in (root / "a.md").read_text()


def test_apply_to_one_page(folder, cli):
    root = folder({**PAGES, "a.md": "A loom.", "b.md": "A loom.", "c.md": "A loom."})
    assert cli("apply", root, "a.md").fails_with("a.md --min-score 0.8`")
    assert cli("apply", root, root / "a.md", "--min-score", "0").status == 0
    cli("apply", root, "-", "b.md", feed="".join(record("A loom", "loom", source=name) for name in ("b.md", "c.md")))
    assert ["[loom]" in (root / name).read_text() for name in ("a.md", "b.md", "c.md")] == [True, True, False]


def test_a_patch_holds_all_that_apply_writes(pottery):
    subprocess.run(["git", "init", "-q"], cwd=pottery, check=True)
    patch = linkdisc.apply(pottery, min_score=0.5, diff=True).patch
    linkdisc.apply(pottery, min_score=0.5)
    written = snapshot(pottery)
    linkdisc.undo(pottery)
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=pottery, check=True, capture_output=True)
    assert snapshot(pottery) == written


def test_a_path_may_be_spelled_as_on_another_system(folder, cli):
    root = folder({**PAGES, "cafe\u0301/a.md": "A loom."})
    assert "Wrote 1 link" in cli("apply", root, "-", feed=record("A loom", "loom", source="caf\xe9\\a.md")).err


@pytest.mark.parametrize("source", ["log\\café.md", "log/cafe\u0301.md"])
def test_a_named_document_takes_records_from_another_system(folder, source):
    root = folder(PAGES | {"log/café.md": "A loom."})
    records = [json.loads(record("A loom.", "loom", source=source))]
    assert linkdisc.apply(root, records, documents=["log/café.md"]).links == 1


def test_on_windows_the_documents_are_globbed(folder, cli, monkeypatch):
    monkeypatch.chdir(folder(PAGES | {"a.md": "A loom.", "b.md": "A loom."}))
    monkeypatch.setattr("linkdisc.cli.common.sys", SimpleNamespace(**{**vars(sys), "platform": "win32"}))
    assert "links in 2 files" in cli("apply", ".", "?.md", "--min-score", "0").err

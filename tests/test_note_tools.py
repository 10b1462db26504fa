"""Note tools, wikis and exports: what a name means in each, and how a new link is spelled."""

import pytest
from helpers import anchors, linked, opened, record

import linkdisc

GITHUB = {"Home.md": "x", "_Sidebar.md": "x"}
GITLAB = {".git/config": '[remote "origin"]\n\turl = git@git.example.org:us/pots.wiki.git\n'}
LOGSEQ = {"logseq/config.edn": '{:file/name-format :triple-lowbar\n;; :hidden ["/pages"]\n:hidden ["/old" "a;b"]}'}
VAULT = {".obsidian/app.json": "{}"}
NOTION_ID = "0123456789abcdef0123456789abcdef"


def vault(settings):
    return {".obsidian/app.json": "{\n\t" + settings + "\n}"}


@pytest.mark.parametrize(
    ("files", "link", "target"),
    [
        (GITHUB | {"t/Big-Loom.md": ""}, "[[rig|big loom]]", "t/Big-Loom.md"),
        (GITHUB | {"t/Big-Loom.md": ""}, "[rig](Big-Loom#parts)", "t/Big-Loom.md"),
        (GITHUB | {"Loom.md": ""}, "[rig](/us/pots/wiki/Loom)", "Loom.md"),
        ({"Home.md": "", "Loom.md": ""}, "[[rig|Loom]]", "Loom.md"),
        (GITLAB | {"Loom.md": "", "d/Loom.md": ""}, "[rig](Loom)", "Loom.md"),
        (GITLAB | {"Loom.md": "", "d/Loom.md": ""}, "[rig](./Loom)", "d/Loom.md"),
        (GITLAB | {"Loom.md": ""}, "[rig](https://git.example.org/us/pots/-/wikis/Loom)", "Loom.md"),
        (VAULT | {"Loom.md": "---\naliases: [rig]\n---\n"}, "[[rig]]", None),
        (VAULT | {"Loom.md": "# Rig"}, "[[Rig]]", None),
        (VAULT | {"big_loom.md": ""}, "[[big loom]]", None),
        (VAULT | {"Loom.md": "", "d/Loom.md": ""}, "[rig](Loom.md)", "Loom.md"),
        (VAULT | {"b/Loom.md": "", "d/x/y/Loom.md": ""}, "[[loom]]", "d/x/y/Loom.md"),
        (VAULT | {"t/Loom.md": ""}, "[[./Loom]]", None),
        ({"Loom.md": "# Rig"}, "[[Rig]]", "Loom.md"),
        ({"202403051410 Loom.md": ""}, "[[202403051410]]", "202403051410 Loom.md"),
        ({"Loom.md": "---\nid: 20240305141000\n---\n"}, "[[20240305141000|rig]]", "Loom.md"),
        ({"ß.md": ""}, "[[SS]]", None),
        ({"BAT.md": "", "Bat.md": ""}, "[[Bat]]", "Bat.md"),
        (LOGSEQ | {"pages/big_loom.md": ""}, "[[big loom]]", None),
        (LOGSEQ | {"pages/README.md": ""}, "[[readme]]", "pages/README.md"),
        (LOGSEQ | {"pages/C%23.md": ""}, "[[C#]]", "pages/C%23.md"),
        (LOGSEQ | {"pages/Loom.md": ""}, "- a #loom, `#dye` #none", "pages/Loom.md"),
        (LOGSEQ | {"old/Loom.md": ""}, "[[Loom]]", None),
        ({"logseq/config.edn": "{:a 1}", "pages/t.loom.md": ""}, "[[t/loom]]", "pages/t.loom.md"),
    ],
)
def test_what_a_link_means(folder, files, link, target):
    assert [found for _, _, found in linked(opened(folder({**files, "d/a.md": link})))] == [target] * bool(target)


def test_mediawiki_tells_a_sharp_s_from_two(folder):
    root = folder({"ß.wiki": "x", "SS.wiki": "x", "a.wiki": "[[SS]] [[ß]]"})
    assert [target for _, _, target in linked(opened(root))] == ["SS.wiki", "ß.wiki"]


@pytest.mark.parametrize(
    ("files", "text", "target", "expected"),
    [
        (GITHUB, "rig", "t/Big-Loom.md", "[rig](Big-Loom)"),
        (GITHUB | {"Home.md": "[[a]]"}, "rig", "t/Big-Loom.md", "[[rig|Big-Loom]]"),
        (GITHUB | {"Home.md": "[[a]]"}, "|a|\n|-|\n|rig|", "Loom.md", "|a|\n|-|\n|[rig](Loom)|"),
        (GITLAB, "rig", "t/Big Loom.md", "[rig](t/Big-Loom)"),
        (vault('"useMarkdownLinks": true'), "rig", "t/Loom.md", "[rig](../t/Loom.md)"),
        (vault('"useMarkdownLinks": true') | {"Loom.md": ""}, "rig", "d/Loom.md", "[rig](./Loom.md)"),
        (vault('"useMarkdownLinks": true, "newLinkFormat": "shortest"'), "rig", "t/Loom.md", "[rig](Loom.md)"),
        (vault('"newLinkFormat": "absolute"'), "rig", "t/Loom.md", "[[t/Loom|rig]]"),
        (vault('"newLinkFormat": "relative"'), "rig", "t/Loom.md", "[[../t/Loom|rig]]"),
        (vault('"userIgnoreFilters": ["old/"]') | {"old/Loom.md": ""}, "rig", "t/Loom.md", "[[t/Loom|rig]]"),
        ({"202001010000 B.md": "[[202403051410]]"}, "rig", "202403051410 Loom.md", "[[202403051410|rig]]"),
        (LOGSEQ, "rig", "pages/README.md", "[rig]([[README]])"),
        (VAULT, "rig", "Cre\u0302pe.md", "[[Crêpe|rig]]"),
        ({}, "rig", "d/Café, 织机 & 100%.md", "[rig](Café,%20织机%20&%20100%25.md)"),
        ({}, "rig", "d/a:b#c.md", "[rig](a%3Ab%23c.md)"),
        ({"d/é.md": "[x](%C3%A8.md)", "d/è.md": ""}, "rig", "d/Café.md", "[rig](Caf%C3%A9.md)"),
    ],
)
def test_how_a_link_is_spelled(folder, cli, files, text, target, expected):
    root = folder({**files, "d/a.md": text, target: "x"})
    run = cli("apply", root, "-", feed=record(text, "rig", target, "d/a.md"))
    assert (run.status, (root / "d/a.md").read_text(encoding="utf-8")) == (0, expected)


def test_obsidian_names_a_heading_by_its_words(folder, cli):
    root = folder({**VAULT, "a.md": "rig", "Loom.md": "## Parts: the *beam* #1"})
    cli("apply", root, "-", feed=record("rig", "rig", section="Parts: the beam #1"))
    assert (root / "a.md").read_text() == "[[Loom#Parts the beam 1|rig]]"


def test_obsidians_excluded_files_and_templates(folder):
    settings = vault('"userIgnoreFilters": ["Old/", "/\\\\.draft/", "/(/"]') | {
        ".obsidian/templates.json": '{"folder": "forms"}',
        ".obsidian/plugins/templater-obsidian/data.json": '{"templates_folder": "x/t/"}',
    }
    names = "old/a.md", "a.draft.md", "forms/a.md", "x/t/a.md", "formstone.md", "x/old/a.md"
    assert opened(folder(settings | dict.fromkeys(names, "x"))).ids == ["formstone.md", "x/old/a.md"]


def test_each_of_many_namesakes_finds_its_neighbour(folder):
    files = {f"p{n}/{name}.md": "[[notes]]" for n in range(30) for name in ("notes", "a")}
    assert {(one, other) for one, _, other in linked(opened(folder(files)))} == {
        (f"p{n}/a.md", f"p{n}/notes.md") for n in range(30)
    }


def test_a_decomposed_name_is_found_by_its_composed_spelling(folder):
    root = folder({"e\u0301te\u0301/Cre\u0302pe.md": "The loom.", "Loom.md": "A crêpe."})
    for name in ("été/Crêpe.md", "été", root / "été/Crêpe.md", root / "été"):
        assert anchors(root, str(name), "Loom.md") == ["loom"]
    assert [link.anchor for link in linkdisc.suggest(root, to=str(root / "été/Crêpe.md"), min_score=0)] == ["crêpe"]


def confluence_page(title, content):
    return f"""<html><head><title>Weaving : {title}</title></head><body><div id="main-header">
<div id="breadcrumb-section"><ol id="breadcrumbs"><li><a href="index.html">Weaving</a></li></ol></div>
<h1 id="title-heading"><span id="title-text"> Weaving : {title} </span></h1></div>
<div id="content"><div class="page-metadata">Created by a loom</div>
<div id="main-content" class="wiki-content group">{content}</div></div></body></html>"""


def test_confluences_export(folder, cli):
    content = """<h1>Plan</h1><p><a href="https://x.example/wiki/spaces/W/pages/65539/Old">a</a>
<a href="/pages/viewpage.action?pageId=98310">b</a> <a href="/wiki/display/W/Dye+pot">c</a> The big loom.</p>"""
    pages = {"index": "Weaving", "Dye-pot_65539": "Dye pot", "98310": "Crêpe : a weave", "Big-loom_70001": "Big loom"}
    files = {f"{name}.html": confluence_page(title, "<p>Text.</p>") for name, title in pages.items()}
    root = folder({**files, "Log_65540.html": confluence_page("Log", content), "styles/site.css": ""})
    collection = opened(root)
    assert [page.title for page in collection.corpus.documents] == ["Crêpe : a weave", "Big loom", "Dye pot", "Log"]
    assert [target for _, _, target in linked(collection)] == ["Dye-pot_65539.html", "98310.html", "Dye-pot_65539.html"]
    assert cli("apply", root, "--min-score", "0").status == 0
    assert '<a href="Big-loom_70001.html">big loom</a>' in (root / "Log_65540.html").read_text()


def test_notions_export(folder):
    dye, loom, log = (f"{name} {NOTION_ID[:-1]}{n}.md" for n, name in enumerate(("Dye", "Tools/Loom", "Log")))
    text = f"# Log\n\nTool: loom\nOwner: me\n\n[a](https://www.notion.so/Dye-{NOTION_ID[:-1]}0?pvs=21) The Loom."
    root = folder({dye: "Text.", loom: "# Loom\n", log: text})
    assert [page.title for page in opened(root).corpus.documents] == ["Dye", "Log", "Loom"]
    assert (linked(opened(root)), anchors(root, log, loom)) == ([(log, "a", dye)], ["Loom"])

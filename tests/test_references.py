"""References that are no ordinary links are gated and moved too: roles, front matter, shortcodes, styles, blocks."""

import pytest
from helpers import snapshot
from repositories import change, git, repository
from test_move import moved, side
from test_verdicts import state

import linkdisc

REED = "# Reed\n\nA reed spaces the warp.\n\n## Dents\n"
RST = "Reed\n====\n\nA reed spaces the warp.\n"
SPHINX = {"conf.py": "project = 'x'", "reed.rst": RST}
MYST = SPHINX | {"conf.py": "extensions = ['myst_parser']"}
DOCUSAURUS = {"docusaurus.config.js": "module.exports = {}", "docs/reed.md": REED}
VITEPRESS = {".vitepress/config.js": "export default {}", "reed.md": REED}
HUGO = {"hugo.toml": 'baseURL = "https://e.org/"', "static/r.png": ""}
ZOLA = {"config.toml": 'base_url = "https://e.org"', "sass/t/site.scss": "", "sass/_part.scss": ""}
ELEVENTY = {"eleventy.config.js": "", "shop.11ty.js": "", "t/index.11ty.js": ""}
I18N = {"mkdocs.yml": "plugins:\n- i18n:\n    languages:\n    - locale: de\n", "docs/r.de.png": ""}
BLOCK = "0a0a0a0a-1b1b-2c2c-3d3d-4e4e4e4e4e4e"
NOTED = {"b.md": "Warp[^tight].\n\n[^tight]: Very."}
FRENCH = "i18n/fr/docusaurus-plugin-content-docs/current"


@pytest.mark.parametrize(
    ("files", "source", "text", "expected"),
    [
        ({"b.md": REED}, "a.md", "[a](b.md#fnord)", "no-section"),
        ({"b.md": REED}, "a.md", "[a](b.md#footnotes)", "no-section"),
        ({"b.md": REED}, "a.md", "[a](b.md#fn1)", "no-section"),
        (NOTED, "a.md", "[a](b.md#fn-pointers)", "no-section"),
        (NOTED, "a.md", "[a](b.md#fn:tight) [b](b.md#fnref1) [c](b.md#user-content-fn-tight) [d](b.md#footnotes)", "works"),
        ({"b.md": REED}, "a.md", "[a](b.md#user-content-dents)", "works"),
        ({"b.md": REED}, "a.md", "[a](b.md#user-content-heddles)", "no-section"),
        ({"README.md": REED}, "a.md", "[a](README.md#readme)", "works"),
        ({"b.md": REED}, "a.md", "[a](b.md#readme)", "no-section"),
        ({"b.md": REED}, "a.md", "[`a` [b | c]](b.md#heddles)", "no-section"),
        ({}, "a.md", "`[a [b]](b.md)` \\[a [b]](b.md)", "works"),
        (ZOLA, "content/a.md", "[a](/t/site.css)", "unknown"),
        (ZOLA, "content/a.md", "[a](/_part.css)", "no-file"),
        (ELEVENTY, "a.md", "[a](/shop/)", "unknown"),
        (ELEVENTY, "a.md", "[a](/t/)", "unknown"),
        (ELEVENTY, "a.md", "[a](/other/)", "no-page"),
        (I18N, "docs/a.md", "![a](r.png)", "unknown"),
        (SPHINX, "a.rst", ":func:`os.getcwd`", "unknown"),
        (SPHINX, "a.rst", ":func:`!os.getcwd` [1]_ ``:any:`x```", "works"),
        (SPHINX, "a.rst", ".. toctree::\n   :glob:\n\n   t/*\n", "no-page"),
        (HUGO, "content/a.md", '{{</* figure src="/s.png" */>}} `{{< figure src="/s.png" >}}`', "works"),
        (HUGO | {"layouts/shortcodes/figure.html": ""}, "content/a.md", '{{< figure src="s.png" >}}', "works"),
        (DOCUSAURUS, "docs/a.md", "import P from './reed.md';\n\n[a](#dents)", "works"),
        (DOCUSAURUS, "docs/a.md", "import P from './reed.md';\n\n[a](#heddles)", "no-section"),
        (DOCUSAURUS, "docs/a.md", "import P from 'looms/reed.md';\n\n[a](#heddles)", "unknown"),
        (DOCUSAURUS, "docs/a.md", "---\npagination_next: null\n---\n", "works"),
        (DOCUSAURUS, "docs/a.md", "---\npagination_next: comb\n---\n", "no-page"),
        (DOCUSAURUS, f"{FRENCH}/a.md", "---\npagination_next: reed\n---\n", "works"),
        (DOCUSAURUS | {f"{FRENCH}/reed.md": REED}, "docs/a.md", "[a](/fr/docs/reed)", "no-page"),
        (DOCUSAURUS | {f"{FRENCH}/reed.md": REED}, "docs/a.md", "[a](pathname:///fr/docs/reed)", "works"),
        ({}, "a.html", '<p>A</p><form action="/search"></form><svg><use href="#icon"/></svg>', "works"),
        ({}, "a.html", '<p>A</p><map><area href="b.html"></map>', "no-page"),
        ({}, "a.md", "<p style=\"background: url('r.png')\">A</p>", "no-file"),
    ],
)  # fmt: skip
def test_verdicts(folder, files, source, text, expected):
    assert state(folder, files, source, text) == expected


def defining(markup, reference):
    return SPHINX | {"a.rst": reference, "reed.rst": f"{RST}\n{markup}\n"}, {"reed.rst": RST}


@pytest.mark.parametrize(
    ("files", "changes"),
    [
        defining(".. math:: a = b\n   :label: sett", ":eq:`sett`"),
        defining(".. option:: -w, --width <n>", ":option:`loom --width`"),
        defining(".. envvar:: LOOM_HOME", ":envvar:`LOOM_HOME`"),
        defining(".. py:function:: weave(cloth, ends=2)", ":func:`~loom.weave`"),
        defining(".. [Al65] On Weaving.", "See [Al65]_."),
        defining(".. _dents:\n\nDents\n-----", ":any:`dents`"),
        (MYST | {"a.md": "{eq}`sett`", "b.md": "```{math}\n:label: sett\na = b\n```\n"}, {"b.md": "B"}),
        (SPHINX | {"a.rst": ":doc:`reed`"}, {"conf.py": "exclude_patterns = ['reed.rst']"}),
        (SPHINX | {"a.rst": ".. include:: a.inc", "a.inc": ".. include:: b.inc", "b.inc": ":doc:`reed`"}, {"reed.rst": None}),
        (DOCUSAURUS | {"docs/a.md": "[a](b.mdx#dents)", "docs/b.mdx": "import P from './_p.mdx';\n\n<P />", "docs/_p.mdx": "import Q from './_q.md';\n\n<Q />", "docs/_q.md": REED}, {"docs/_q.md": "## Other"}),
        ({"logseq/config.edn": "{}", "pages/a.md": f"- (({BLOCK}))", "pages/b.md": f"- B\n  id:: {BLOCK}"}, {"pages/b.md": "- B"}),
        ({"a.html": '<p>A</p><form action="b.html"></form>', "b.html": "<p>B"}, {"b.html": None}),
        ({"a.html": "<style>p {background: url(r.png)}</style><p>A", "r.png": ""}, {"r.png": None}),
    ],
)  # fmt: skip
def test_the_gate_fails_once_the_target_is_gone(folder, cli, files, changes):
    root = repository(folder(files))
    assert cli("repair", root, "--check").status == 0
    change(root, changes)
    assert cli("repair", root, "--check", "--since", "HEAD").status == 1


def test_the_gate_passes_when_a_definition_moves_to_another_page(folder, cli):
    files, changes = defining(".. option:: --width", ":option:`--width`")
    root = repository(folder(files))
    change(root, changes | {"comb.rst": files["reed.rst"]})
    assert cli("repair", root, "--check", "--since", "HEAD").status == 0


def test_a_fragment_of_a_file_above_the_collection(folder):
    root = folder({"docs/a.md": "[a](../GUIDE.md#dents) [b](../GUIDE.md#heddles)", "GUIDE.md": REED})
    assert [link.destination for link in linkdisc.repair(root / "docs")] == ["../GUIDE.md#heddles"]


MOVES = [
    ({"a.md": "See [the [steel] reed](⟨reed.md→comb.md⟩).", "reed.md": REED}, "reed.md", "comb.md"),
    (SPHINX | {"a.rst": ":any:`⟨reed→t/comb⟩` :any:`A <⟨reed→t/comb⟩>`"}, "reed.rst", "t/comb.rst"),
    (SPHINX | {"a.rst": ".. csv-table::\n   :file: ⟨r.csv→t/r.csv⟩\n", "r.csv": "1"}, "r.csv", "t/r.csv"),
    (MYST | {"a.md": "```{csv-table}\n:file: ⟨r.csv→t/r.csv⟩\n```\n", "r.csv": "1"}, "r.csv", "t/r.csv"),
    (SPHINX | {"a.rst": ".. include:: t/p.inc\n", "t/p.inc": "See :doc:`⟨reed→comb⟩`.\n"}, "reed.rst", "comb.rst"),
    (SPHINX | {"a.rst": "A\n=\n\n.. include:: ⟨p.inc→../p.inc⟩\n", "p.inc": "See :doc:`⟨reed→../reed⟩`.\n"}, "a.rst", "t/a.rst"),
    (SPHINX | {"a.rst": ".. include:: ⟨p.inc→t/p.inc⟩\n", "p.inc": "See :doc:`reed`.\n"}, "p.inc", "t/p.inc"),
    (SPHINX | {"a.rst": ".. toctree::\n   :glob:\n\n   ⟨t/*→u/v/*⟩\n", "t/b.rst": RST}, "t", "u/v"),
    (DOCUSAURUS | {"docs/a.md": "---\npagination_next: ⟨reed→t/comb⟩\n---\n"}, "docs/reed.md", "docs/t/02-comb.md"),
    (VITEPRESS | {"index.md": "---\nhero:\n  actions:\n  - link: ⟨/reed→/t/comb⟩\nfeatures:\n- link: '⟨/reed#dents→/t/comb#dents⟩'\n---\n"}, "reed.md", "t/comb.md"),
    (HUGO | {"content/a.md": '{{< figure alt="A" src="⟨/r.png→/i/r.png⟩" >}}'}, "static/r.png", "static/i/r.png"),
    ({"_quarto.yml": "bibliography: ⟨r.bib→t/r.bib⟩\n", "a.qmd": "---\nbibliography: [⟨r.bib→t/r.bib⟩]\n---\n", "r.bib": "@a"}, "r.bib", "t/r.bib"),
    ({"_quarto.yml": "", "t/a.qmd": "---\nimage: ⟨/r.png→/i/r.png⟩\n---\n", "r.png": ""}, "r.png", "i/r.png"),
    ({"a.html": "<style>p {background: url('⟨r.svg→i/r.svg⟩')}</style><p style=\"mask: url(⟨r.svg→i/r.svg⟩)\">A<svg><use href=\"⟨r.svg#x→i/r.svg#x⟩\"/></svg>", "r.svg": ""}, "r.svg", "i/r.svg"),
    ({"a.html": '<p>A</p><form action="⟨b.html→c.html⟩"></form><map><area href="⟨b.html→c.html⟩"></map>', "b.html": "<p>B"}, "b.html", "c.html"),
]  # fmt: skip


@pytest.mark.parametrize(("files", "old", "new"), MOVES)
def test_move_and_undo(folder, files, old, new):
    root = folder(side(files, 1))
    linkdisc.move(root, old, new)
    assert snapshot(root) == moved(files, old, new)
    linkdisc.undo(root)
    assert snapshot(root) == side(files, 1)


@pytest.mark.parametrize(("files", "old", "new"), MOVES)
def test_the_gate_fails_after_a_bare_rename(folder, cli, files, old, new):
    root = repository(folder(side(files, 1)))
    (root / new).parent.mkdir(exist_ok=True)
    git(root, "mv", old, new)
    assert cli("repair", root, "--check", "--since", "HEAD").status == 1


def test_no_link_is_suggested_to_another_version(folder):
    pages = {"reed.md": REED, "wool.md": "# Wool\n\nThread the wool through the reed before you weave.\n"}
    files = {f"{top}/{name}": text for name, text in pages.items() for top in ("docs", "versioned_docs/version-1")}
    del files["docs/reed.md"]
    root = folder(files | {"docusaurus.config.js": "module.exports = {}", "versions.json": '["1"]'})
    links = {(link.source, link.target) for link in linkdisc.suggest(root, min_score=0)}
    assert links == {("versioned_docs/version-1/wool.md", "versioned_docs/version-1/reed.md")}

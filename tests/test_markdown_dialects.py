import pytest
from helpers import anchors, linked, opened

LOOM = "A loom holds the warp.\n"


def targets(root, source):
    return [(anchor, target) for name, anchor, target in linked(opened(root)) if name == source]


def test_obsidian(folder):
    text = (
        "[[tools/Loom#Parts|a]] [[Dye#^b12]] ![[Wool]] [b](Reed.md) %% [[Shed]] %%\n\n> [!shed]- Title\n> Text ^shed\n"
    )
    names = ("x/tools/Loom.md", "x/other/Loom.md", "Dye.md", "Wool.md", "deep/Reed.md", "Shed.md")
    root = folder({**dict.fromkeys(names, LOOM), ".obsidian/app.json": "{}", "n/a.md": text})
    assert [target for _, target in targets(root, "n/a.md")] == ["x/tools/Loom.md", "Dye.md", "Wool.md", "deep/Reed.md"]
    assert anchors(root, "n/a.md", "Shed.md") == []


def test_foams_definitions_are_no_prose(folder):
    root = folder({"t/loom.md": LOOM, "dye.md": "x", "a.md": "See [[loom]].\n\n[loom]: t/loom.md 'The dye'\n"})
    assert (opened(root).dialect.name, targets(root, "a.md"), anchors(root, "a.md", "dye.md")) == (
        "foam",
        [("loom", "t/loom.md")],
        [],
    )


def test_logseq(folder):
    text = "## Day\n\t- [[frame]]\n\t\t\t- [it]([[craft/dye pot]]) and wool\n\t\t\t  kind:: reed\n\t- #+BEGIN_QUERY\n\t  reed\n\t  #+END_QUERY\n"
    pages = {"pages/x.md": "title:: Loom\nalias:: [[frame]], rig\n\n- # Other\n", "pages/craft___dye pot.md": "- x"}
    root = folder(
        {**pages, "pages/Wool.md": "- x", "pages/Reed.md": "- x", "journals/a.md": text, "logseq/bak/x.md": "x"}
    )
    assert [(d.title, d.aliases) for d in opened(root).corpus.documents[-2:]] == [
        ("craft/dye pot", ()),
        ("Loom", ("frame", "rig")),
    ]
    assert targets(root, "journals/a.md") == [("frame", "pages/x.md"), ("it", "pages/craft___dye pot.md")]
    assert (anchors(root, "journals/a.md", "pages/Wool.md"), anchors(root, "journals/a.md", "pages/Reed.md")) == (
        ["wool"],
        [],
    )


def test_dendron_puts_the_label_first(folder):
    head = "---\nid: x\ntitle: T\ndesc: ''\n---\n"
    root = folder(
        {
            "craft.loom.md": head,
            "craft.dye.md": head,
            "a.md": head + "[[the rig|dendron://v/craft.loom#parts]] [[craft.dye]]",
        }
    )
    assert targets(root, "a.md") == [("the rig", "craft.loom.md"), ("craft.dye", "craft.dye.md")]


def test_the_dialect_can_be_set(folder):
    files = {"Loom.md": LOOM, "Dye.md": "x", "a.md": "[[Loom|Dye]]"}
    assert targets(folder(files), "a.md") == [("Dye", "Loom.md")]
    assert targets(folder({"linkdisc.toml": 'dialect = "dendron"'}), "a.md") == [("Loom", "Dye.md")]


@pytest.mark.parametrize("inside", ["", "docs"])
def test_mkdocs(folder, inside):
    text = '??? tip "A reed"\n\n    See [it](../b/).\n\n    === "Tab"\n\n        The loom.\n\n        ```\n        reed\n        ```\n'
    config = "nav:\n  - Tools:\n    - Loom: t.md\n    - Reed: r.md\nx: !!python/name:a.b\n"
    root = (
        folder({"mkdocs.yml": config, "README.md": "x", **{f"docs/{n}.md": "x" for n in "trb"}, "docs/a.md": text})
        / inside
    )
    prefix = "" if inside else "docs/"
    assert len(opened(root).ids) == 4 and targets(root, f"{prefix}a.md") == [("it", f"{prefix}b.md")]
    assert (anchors(root, f"{prefix}a.md", f"{prefix}t.md"), anchors(root, f"{prefix}a.md", f"{prefix}r.md")) == (
        ["loom"],
        [],
    )


def test_mdbook(folder):
    root = folder(
        {
            "SUMMARY.md": "- [Loom](t/README.md)\n",
            "t/README.md": "x",
            "t/summary.md": "[a](./index.html) [b](../b.html#c)",
            "b.md": "x",
        }
    )
    assert [document.title for document in opened(root).corpus.documents] == ["b", "Loom", "summary"]
    assert targets(root, "t/summary.md") == [("a", "t/README.md"), ("b", "b.md")]


def test_hugo(folder):
    text = '+++\ntitle = "A"\n+++\n[a](/tools/rig/) [b]({{< ref "dye" >}}) [c](/old/) [d](/tools/) {{< note wool >}}\n'
    pages = {
        "tools/loom.md": "---\nslug: rig\n---\n",
        "tools/_index.md": "x",
        "dye/index.md": "x",
        "wool.md": "---\naliases: [/old/]\n---\n",
    }
    root = folder(
        {
            "hugo.toml": "",
            **{f"content/{name}": page for name, page in {**pages, "a.md": text}.items()},
            "public/x.html": "x",
        }
    )
    expected = ["tools/loom.md", "dye/index.md", "wool.md", "tools/_index.md"]
    assert [target for _, target in targets(root, "content/a.md")] == [f"content/{name}" for name in expected]
    assert all(not document.aliases for document in opened(root).corpus.documents)


def test_jekyll(folder):
    text = "[a]({{ site.baseurl }}/rig/) [b]({% post_url 2024-05-01-dye %}) [c](/2024/05/01/dye.html) [d][topic wool] [reed][bip 7]"
    pages = {
        "loom.md": "---\npermalink: /rig/\n---\n",
        "_posts/2024-05-01-dye.md": "x",
        "_topics/wool.md": "x",
        "reed.md": "x",
    }
    root = folder({**pages, "a.md": text})
    assert [target for _, target in targets(root, "a.md")] == [
        "loom.md",
        *["_posts/2024-05-01-dye.md"] * 2,
        "_topics/wool.md",
    ]
    assert anchors(root, "a.md", "reed.md") == []


def test_docusaurus(folder):
    text = "import Reed from './reed';\n\n:::tip Reed\nA <Box a={{b: 1}} c='reed' /> {reed} wool [a](/docs/tools/rig) [b](/docs/dye)\n:::\n"
    pages = {"01-tools/loom.md": "---\nid: rig\n---\n", "02-dye.md": "x", "reed.md": "x", "wool.md": "x", "a.mdx": text}
    root = folder({"docusaurus.config.js": "", **{f"docs/{name}": page for name, page in pages.items()}}) / "docs"
    assert targets(root, "a.mdx") == [("a", "01-tools/loom.md"), ("b", "02-dye.md")]
    assert (anchors(root, "a.mdx", "wool.md"), anchors(root, "a.mdx", "reed.md")) == (["wool"], [])


def test_a_part_of_a_larger_site(folder):
    text = '[a](/de/docs/Words/Loom) [b](/de/docs/Words/Dye) [c](/de/docs/API/Wool) {{Words("reed", "x")}} reed'
    pages = {
        f"de/words/{name.lower()}/index.md": f"---\nslug: Words/{name}\n---\n"
        for name in ("Loom", "Dye", "Wool", "Reed")
    }
    root = folder({**pages, "de/a.md": text})
    assert [target.split("/")[2] for _, target in targets(root, "de/a.md")] == ["loom", "dye", "reed"]


def test_decomposed_and_percent_encoded_file_names(folder):
    root = folder({"Cre\u0302pe.md": "x", "100%25.md": "x", "a.md": "[a](Cr%C3%AApe.md) [[Crêpe]] [b](100%25.md)"})
    assert [target for _, target in targets(root, "a.md")] == ["Cre\u0302pe.md", "Cre\u0302pe.md", "100%25.md"]


def test_a_wikilink_tells_a_note_from_a_file_of_another_format(folder):
    names = ("archive.org.md", "archive.md", "loom.adoc", "loom.md", "loom.rst")
    root = folder({**dict.fromkeys(names, LOOM), "a.md": "[[archive.org]] [[loom]] [[loom.rst]]"})
    assert [target for _, target in targets(root, "a.md")] == ["archive.org.md", "loom.md", "loom.rst"]

"""AsciiDoc and Antora. Asciidoctor is the oracle; `benchmarks/markup.py` also builds with Antora."""

import os
import random
import shutil
import subprocess

import lxml.html
import pytest
from helpers import anchors, link_all, link_mentions, linked, opened

from linkdisc.collection.resolver import BROKEN

LOOM = "[#frames]\n= Loom\nA. Weaver\n:navtitle: Rig\n\nIt holds the warp.\n\n[[beam]]\n== Breast beam\n\nA bar.\n"
PAGES = {"loom.adoc": LOOM, "dye.adoc": "[[tints]]\nDye\n===\n\nA colour.\n"}
NEVER = {
    "header": "= Log\nLoom Weaver\n:a: loom \\\n  loom\n\nNo.",
    "verbatim blocks": "----\nloom\n----\n\n....\nloom\n....\n\n++++\nloom\n++++\n\n```sh\nloom\n```\n",
    "verbatim styles": "[source,sh]\nloom\n* loom\n\n[stem]\n--\nloom\n--\n\n[subs=none]\nloom\n",
    "literal paragraph": "A.\n\n  loom\n  loom\n",
    "comments": "// loom\n////\nloom\n////\n",
    "titles": "== The loom\n\n.A loom\nNo.\n\nA loom\n------\n",
    "block macros": "image::loom.png[loom]\n\nifdef::loom[]\ninclude::loom.txt[]\nendif::loom[]\n",
    "inline": "+a loom+ pass:[loom] stem:[loom] kbd:[loom] {loom} [[loom]] [.loom]#a# (((loom))) `a loom b`",
    "other links": "https://x.org[a loom] {url}/a[a loom] <<here,a loom>> link:a.pdf[loom,window=_blank]",
    "literal cells": '[cols="1,2l"]\n|===\n|a |loom\n|===\n\n,===\nloom\n,===\n',
    "linked by xref": "xref:loom.adoc#beam[], a loom",
    "linked through an attribute": ":it: loom.adoc\n\nxref:{it}[it], a loom",
    "linked in brackets": "<<loom#,it>>, a loom",
    "linked by an id": "<<beam>>, a loom",
}
FOUND = {
    "emphasis": "A *big _old {}_*.\n",
    "item": "* a\n** A {}\n",
    "description": "Tool:: a {}\n",
    "admonition": "NOTE: A {}.\n",
    "example block": "[NOTE]\n====\n----\nx\n----\nA {}.\n====\n",
    "cell": "|===\n|a |The {}\n|===\n",
    "footnote": "A.footnote:[The {}.]\n",
    "as saved on Windows": "\ufeff= Log\r\n\r\n🧶 A {}.\r\n",
}
ANTORA = {
    "antora.yml": "name: mill\nversion: ~\n",
    "modules/ROOT/nav.adoc": "* xref:index.adoc[]\n",
    "modules/ROOT/pages/index.adoc": "= Mill\n",
    "modules/ROOT/pages/_draft.adoc": "= Spindle\n",
    "modules/tools/partials/note.adoc": "A loom.\n",
    "modules/tools/pages/big/loom.adoc": "= Loom\n:page-aliases: ROOT:frame.adoc\n",
}


@pytest.mark.parametrize("text", NEVER.values(), ids=NEVER)
def test_never(folder, text):
    assert anchors(folder({**PAGES, "a.adoc": text}), "a.adoc", "loom.adoc") == []


@pytest.mark.parametrize("text", FOUND.values(), ids=FOUND)
def test_written(folder, text):
    assert link_all(folder({**PAGES, "a.adoc": text.format("loom")}), "a.adoc") == text.format("xref:loom.adoc[loom]")


@pytest.mark.parametrize(
    ("other", "text", "expected"),
    [
        ("<<dye.adoc#,it>>", "A rig.", "A <<loom.adoc#,rig>>."),
        ("<<tints>>", "A loom.", "A <<frames,loom>>."),
        ("", "Oil the breast beam.", "Oil the xref:loom.adoc#beam[breast beam]."),
    ],
)
def test_the_authors_manner(folder, other, text, expected):
    assert link_all(folder({**PAGES, "b.adoc": other, "a.adoc": text}), "a.adoc") == expected


@pytest.mark.parametrize(("module", "prefix"), [("ROOT", "tools:"), ("tools", "")])
def test_antora_names_a_page_from_its_module(folder, module, prefix):
    name = f"modules/{module}/pages/log/a.adoc"
    root = folder({**ANTORA, name: "A loom and a spindle."})
    assert link_all(root, name) == f"A xref:{prefix}big/loom.adoc[loom] and a spindle."


def test_antoras_references(folder):
    names = "./loom.adoc big/loom.adoc#a ROOT:frame.adoc mill::index.adoc other::a.adoc attachment$a.pdf loom.adoc"
    text = " ".join(f"xref:{name}[]" for name in names.split())
    collection = opened(folder({**ANTORA, "modules/tools/pages/big/a.adoc": text}))
    assert [link[2].rpartition("/")[2] for link in linked(collection)] == ["loom.adoc"] * 3 + ["index.adoc"]
    assert (collection.size, list(collection.resolved).count(BROKEN)) == (4, 1)


def test_antora_links_between_components(folder):
    files = {f"mill/{name}": text for name, text in ANTORA.items()}
    root = folder({**files, "shop/antora.yml": "name: shop\n", (name := "shop/modules/ROOT/pages/a.adoc"): "A loom."})
    assert link_all(root, name) == "A xref:mill:tools:big/loom.adoc[loom]."


@pytest.mark.skipif(not shutil.which("asciidoctor"), reason="needs asciidoctor")
def test_asciidoctor_sees_the_same_page_with_one_more_link(folder):
    pieces = [
        "loom",
        " loom ",
        "a",
        " ",
        " ",
        "\n",
        "\n\n",
        "\n  ",
        "\n* ",
        "*",
        "**",
        " _",
        "_ ",
        "`",
        "#",
        "+",
        "[",
        "]",
    ]
    pieces += [
        "\n----\n",
        "\n====\n",
        "\n|===\n",
        "|",
        "\n[source]\n",
        "\n// ",
        "\n.",
        ":: ",
        "\\",
        "{a}",
        "\n+\n",
        "<<",
        ">>",
    ]
    rng = random.Random(1)
    texts = {f"{n}.adoc": "".join(rng.choices(pieces, k=12)) for n in range(int(os.environ.get("SOUPS", 300)))}
    root = folder({**texts, "t.adoc": "= Loom\n"})
    changed = link_mentions(root, {"loom": "t.adoc"})
    old = folder(changed, "old")
    subprocess.run(
        ["asciidoctor", "-qe", "-a", "showtitle", *(top / name for top in (old, root) for name in changed)], check=True
    )

    def reading(path):
        tree = lxml.html.fragment_fromstring(path.with_suffix(".html").read_text(), "div")
        return (
            tree.text_content().split(),
            [node.tag for node in tree.iter() if node.get("href") != "t.html"],
            len(tree.xpath("//*")),
        )

    pairs = {text: (reading(old / name), reading(root / name)) for name, text in changed.items()}
    wrong = [text for text, (before, after) in pairs.items() if (*before[:2], before[2] + 1) != after]
    assert len(pairs) > 30 and not wrong, f"{len(pairs)}: {wrong}"

"""`apply` writes records without an anchor as a list under "See also"."""

import json

import pytest
from conftest import PAGES
from helpers import linked, opened, snapshot
from renderers import shown

import linkdisc

RECORDS = [{"source": "a.md", "target": "Dye.md", "score": 0.4}, {"source": "a.md", "target": "Loom.md", "score": 0.6}]
LIST = "- [Loom](Loom.md)\n- [Dye](Dye.md)"
RST = "- `Loom <Loom.md>`__\n- `Dye <Dye.md>`__"
ITEMS = '\n<li><a href="Loom.md">Loom</a></li>\n<li><a href="Dye.md">Dye</a></li>'
SECTION = f"\n<h2>See also</h2>\n<ul>{ITEMS}\n</ul>"
# ‸ marks the place of what is added.
CASES = [
    ("a.md", "Text.‸\n", f"\n\n## See also\n\n{LIST}"),
    ("a.md", "Text.‸", f"\n\n## See also\n\n{LIST}"),
    ("a.md", "‸", f"## See also\n\n{LIST}"),
    ("a.md", "# A\r\n\r\nText.‸\r\n", f"\n\n## See also\n\n{LIST}".replace("\n", "\r\n")),
    ("a.md", "# A\n\n### One\n\nText.‸\n\n[x]: http://x.org\n[^1]: Note.\n", f"\n\n## See also\n\n{LIST}"),
    ("a.md", "# A\n\nText.‸\n## References\n\nA book.\n", f"\n\n## See also\n\n{LIST}\n"),
    ("a.md", "# A\n\n## Related:\n\n* one\n  more\n  - two‸\n\nAfter.\n\n## End\n", "\n" + LIST.replace("-", "*")),
    ("a.md", "# A\n\n## See also\n\n1. one\n2. two‸\n", "\n3. [Loom](Loom.md)\n4. [Dye](Dye.md)"),
    ("a.md", "# A\n\n## See also‸\n## End\n", f"\n\n{LIST}\n"),
    ("a.md", "# A\n\n## See also\n\nThe library.‸\n", f"\n\n{LIST}"),
    ("a.wiki", "Text.‸\n\n{{stub}}\n[[Category:Cloth]]\n", "\n\n== See also ==\n* [[Loom]]\n* [[Dye]]"),
    ("a.wiki", "Text.‸\n\n==References==\n{{reflist}}\n", "\n\n== See also ==\n* [[Loom]]\n* [[Dye]]"),
    ("a.wiki", "Text.\n==See also==\n*one\n**two‸\n[[Category:Cloth]]", "\n*[[Loom]]\n*[[Dye]]"),
    ("a.rst", "A\n====\n\nText.‸\n", f"\n\nSee also\n--------\n\n{RST}"),
    (
        "a.rst",
        "A\n====\n\n^^^^\nOne\n^^^^\n\nText.‸\n\n.. _x: http://x.org\n",
        f"\n\n^^^^^^^^\nSee also\n^^^^^^^^\n\n{RST}",
    ),
    ("a.rst", "A\n====\n\nSee also\n--------\n\n- one‸\n\n.. _end:\n\nEnd\n----\n", f"\n{RST}"),
    ("a.org", "#+title: A\n\n* One\nText.‸\n", "\n\n* See also\n- [[file:Loom.md][Loom]]\n- [[file:Dye.md][Dye]]"),
    ("a.adoc", "= A\n\nText.‸\n\n[#r]\n== References\n", "\n\n== See also\n\n* link:Loom.md[Loom]\n* link:Dye.md[Dye]"),
    ("a.html", "<body><main>\n<p>Text.</p><ul><li>x</ul>‸\n</main><footer><p>Mine</p></footer></body>", SECTION),
    ("a.html", "<body><div><p>One.<p>Two.‸</div><div>End</div></body>", SECTION),
    ("a.html", "<article><section><p>Text.</p></section>‸<nav>Next</nav></article>", SECTION),
    ("a.html", "Bare text.‸\n", SECTION),
    ("a.html", "<h1>A</h1><h2>See also</h2>\n<ul>\n<li>one</li>‸\n</ul>", ITEMS),
    ("a.html", "<h1>A</h1><h2>See also</h2>‸\n<h2>End</h2>", f"\n<ul>{ITEMS}\n</ul>"),
]


def records_for(name):
    return [record | {"source": name} for record in RECORDS]


@pytest.mark.parametrize(("name", "text", "added"), CASES)
def test_the_list_is_written_once_and_taken_back_after_other_edits(folder, cli, name, text, added):
    root = folder(PAGES | {name: text.replace("‸", "")})
    for _ in range(2):
        assert cli("apply", root, "-", feed="\n".join(map(json.dumps, records_for(name)))).status == 0
        assert (root / name).read_bytes().decode() == text.replace("‸", added)
    above, below = ("Above.\n\n", "\n\nBelow.\n") if text != "‸" else ("", "\n\nBelow.\n")
    folder({name: above + text.replace("‸", added) + below})
    assert linkdisc.undo(root).links == 2
    assert (root / name).read_bytes().decode() == above + text.replace("‸", "") + below


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"b.md": "[[Wool]]"}, "\n\n## See also\n\n- [[Loom]]\n- [[Dye]]"),
        ({"linkdisc.toml": 'language = "de"'}, f"\n\n## Siehe auch\n\n{LIST}"),
        (dict.fromkeys(["b.md", "c.md"], "# B\n## Related pages\n"), f"\n\n## Related pages\n\n{LIST}"),
        ({"logseq/config.edn": ""}, "\n- ## See also\n\t- [[Loom]]\n\t- [[Dye]]"),
    ],
)
def test_the_list_follows_the_collections_language_and_style(folder, files, expected):
    root = folder(PAGES | files | {"a.md": "- Text."})
    assert linkdisc.apply(root, RECORDS).links == 2 and (root / "a.md").read_text() == f"- Text.{expected}"


@pytest.mark.parametrize(("name", "kind"), [("a.md", "markdown"), ("a.html", "html")])
def test_a_title_stays_text(folder, name, kind):
    title = "<b>A</b> *b* [c] _d_ e_f &amp; `g` $h$ \\"
    root = folder({"t.md": f"---\ntitle: '{title}'\n---\n", name: "Text."})
    assert linkdisc.apply(root, [{"source": name, "target": "t.md"}]).links == 1
    assert "".join(title.split()) in "".join(shown((root / name).read_text(), kind)[0])


@pytest.mark.parametrize(
    ("name", "edit", "left"),
    [
        ("a.md", lambda text: text + "- mine\n", "Text.\n\n## See also\n- mine\n"),
        ("a.md", lambda text: text.replace("- [Loom](Loom.md)\n", ""), "Text.\n"),
        ("a.md", lambda text: text.replace("\n", "\r\n"), "Text.\r\n"),
        (
            "a.md",
            lambda text: text.replace("Dye.md)", "Dye.md): good"),
            "Text.\n\n## See also\n- [Dye](Dye.md): good\n",
        ),
        (
            "a.html",
            lambda text: text.replace("</ul>", "<li>mine</ul>"),
            "Text.\n<h2>See also</h2>\n<ul>\n<li>mine</ul>\n",
        ),
    ],
)
def test_what_the_author_has_put_in_the_list_stays_with_its_heading(folder, name, edit, left):
    root = folder(PAGES | {name: "Text.\n"})
    linkdisc.apply(root, records_for(name))
    folder({name: edit((root / name).read_text())})
    linkdisc.undo(root)
    assert (root / name).read_bytes().decode() == left


def test_a_list_that_would_not_show_is_refused(folder):
    root = folder(PAGES | {"a.md": "Text.\n\n```\ncode\n"})
    before = snapshot(root)
    assert len(linkdisc.apply(root, RECORDS).refusals) == 2 and snapshot(root) == before


def test_the_records_of_related_with_those_of_suggest(pottery):
    before, links = snapshot(pottery), len(linked(opened(pottery)))
    outcome = linkdisc.apply(pottery, [*linkdisc.related(pottery), *linkdisc.suggest(pottery)])
    assert not outcome.refusals and len(linked(opened(pottery))) - links == outcome.links > 100
    assert linkdisc.undo(pottery).links == outcome.links and snapshot(pottery) == before

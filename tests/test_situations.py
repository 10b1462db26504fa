"""Links for pages that are new, untitled or never called by name, and places where a link is of no use."""

import csv
import io
import re

import networkx
import pytest
from conftest import EXAMPLES, PAGES
from helpers import anchors, linked, opened, snapshot

import linkdisc
from linkdisc.linker import linker

SALT = "Cobalt carbonate gives a strong blue at any heat. A pinch of cobalt carbonate makes a blue wash.\n"
BLOG = {
    "contracts.md": "# Why we buy software in modular contracts\n\nModular contracts split a large procurement into "
    "small awards. Each vendor delivers one module, so an agency can replace a failing vendor early.\n",
    "hiring.md": "# Hiring designers\n\nWe interview designers in pairs, and look at a portfolio first.\n",
    "servers.md": "# Moving our servers\n\nThe racks left the basement in March, and nobody lost a file.\n",
    "today.md": "# A year in review\n\nOne agency replaced a vendor within a month. See our earlier post on modular "
    "contracts for how such a procurement works. We also wrote about hiring designers this year.\n",
}
UNNAMED = {
    **PAGES,
    "Madder.md": "# Madder\n\nThe roots give red when simmered with alum, a mordant, in a copper vat.\n",
    "Woad.md": "# Woad\n\nThe leaves give blue in a warm vat, and need no alum or other mordant.\n",
}


def unlink(root, target):
    """Take away the links to a page, and return the pages that had them."""
    sources = {source for source, _, to in linked(opened(root)) if to == target}
    for path in root.glob("*.md"):
        path.write_text(re.sub(rf"\[([^]]*)\]\({target}\)", r"\1", path.read_text(encoding="utf-8")), encoding="utf-8")
    return sources


def test_orphans_that_are_often_mentioned_get_their_links_back(pottery):
    targets = "kiln.md", "thermal-shock.md", "porcelain.md"
    lost = {(source, target) for target in targets for source in unlink(pottery, target)}
    scores = {(link.source, link.target): link.score for link in linkdisc.suggest(pottery, min_score=0)}
    found = sorted(scores.get(pair, 0) for pair in lost)
    assert len(found) == 33 and found[16] > 0.15 and found[-3] > 0.4


@pytest.mark.parametrize(
    ("name", "floor"), [("Cobalt carbonate.md", 0.2), ("004512.md", 0.05), ("Untitled 3.md", 0.05)]
)
def test_a_new_page_gets_links_with_a_title_or_without(pottery, name, floor):
    (pottery / name).write_text(SALT)
    for source in ("glaze.md", "underglaze.md", "slip.md"):
        with (pottery / source).open("a") as page:
            page.write("\nFor blue, potters add cobalt carbonate to it.\n")
    found = list(linkdisc.suggest(pottery, to=name, min_score=floor))
    assert {link.source for link in found if link.anchor == "cobalt carbonate"} == {
        "glaze.md",
        "underglaze.md",
        "slip.md",
    }


def test_an_untitled_page_is_shown_by_its_inferred_name(folder, cli, tmp_path):
    root = folder({**PAGES, "004512.md": SALT, "a.md": "For blue, potters add cobalt carbonate to a wash.\n"})
    assert "004512.md  Cobalt carbonate" in cli("related", root, "a.md").out
    assert '["004512.md", "Cobalt carbonate"' in re.sub(
        '",\\s*', '", ', cli("suggest", root, "--min-score", 0, "--format", "html").out
    )
    assert "Cobalt carbonate  004512.md" in cli("review", root, "a.md", "--min-score", 0, feed="q\n").out
    linkdisc.stats(root, graphml=tmp_path / "links.graphml")
    assert networkx.read_graphml(tmp_path / "links.graphml").nodes["004512.md"]["title"] == "Cobalt carbonate"
    linkdisc.apply(root, list(linkdisc.related(root, ["a.md"], top=1)))
    assert "- [Cobalt carbonate](004512.md)" in (root / "a.md").read_text()


def test_a_described_page_is_found_and_a_name_keeps_its_exact_anchor(folder):
    root = folder(BLOG)
    (described,) = anchors(root, "today.md", "contracts.md")
    assert described.endswith("modular contracts") and described in "our earlier post on modular contracts"
    assert anchors(root, "today.md", "hiring.md") == ["hiring designers"]
    assert anchors(root, "today.md", "servers.md") == []


def test_related_pages_in_each_format(folder, cli):
    request = "related", folder(UNNAMED), "Madder.md", "--top", 1
    (record,) = cli(*request, "--format", "jsonl").records
    assert (record["source"], record["target"]) == ("Madder.md", "Woad.md") and 0 < record["score"] < 1
    assert re.search("both mention .*(alum|mordant|vat)", record["why"])
    (row,) = csv.DictReader(io.StringIO(cli(*request, "--format", "csv").out))
    assert row == {name: str(value) for name, value in record.items() if name != "words"}
    text, page = cli(*request).out, cli(*request, "--format", "html").out
    assert f"{record['score']:.2f}  → Woad.md  Woad" in text and text.endswith("1 related page for 1 document.\n")
    assert (
        "Related pages in" in page
        and "Madder.md" in page
        and record["why"].split()[1] in page
        and record["why"] in text
    )


def test_related_pages_are_ranked_and_not_linked_yet():
    found, made = list(linkdisc.related(EXAMPLES, top=3)), {(s, t) for s, _, t in linked(opened(EXAMPLES))}
    assert len(found) == 150 and not made & {(page.source, page.target) for page in found}
    assert all(page.source != page.target for page in found)
    assert found == sorted(found, key=lambda page: (page.source, -page.score))


def test_related_to_a_page_lists_its_sources(pottery, cli):
    lost = unlink(pottery, "thermal-shock.md")
    found = cli("related", pottery, "--to", "Thermal shock", "--format", "jsonl").records
    assert [page["target"] for page in found] == ["thermal-shock.md"] * 5
    assert (
        found == sorted(found, key=lambda page: -page["score"]) and sum(page["source"] in lost for page in found) >= 3
    )


def test_related_pages_are_piped_into_apply_and_undone(folder, cli):
    root = folder(UNNAMED)
    before, records = snapshot(root), cli("related", root, "Madder.md", "--top", 1, "--format", "jsonl").out
    assert cli("apply", root, "-", feed=records).status == 0
    assert (root / "Madder.md").read_text() == UNNAMED["Madder.md"] + "\n## See also\n\n- [Woad](Woad.md)\n"
    assert "Woad.md" not in cli("related", root, "Madder.md").out
    assert cli("undo", root).status == 0
    assert {name: snapshot(root)[name] for name in before} == before


def test_an_orphan_without_a_place_gets_its_most_related_page(folder, cli):
    root = folder({**UNNAMED, "Woad.md": "# Woad\n\n## Roots, alum and a mordant in a copper vat\n"})
    orphan = next(orphan for orphan in linkdisc.stats(root).orphans if orphan.document == "Madder.md")
    assert orphan.suggestion is None and orphan.related.source == "Woad.md"
    assert re.search(r"Madder.md +\S*Woad.md +\(see also\)", cli("stats", root).out)


def test_a_run_that_shows_nothing_says_what_it_found(folder, cli):
    root = folder({**PAGES, "a.md": "Thread the loom today.\n"})
    out = cli("suggest", root, "--min-score", 0.999).out
    assert "0 suggestions" in out and "under 0.999" in out
    assert "→ Loom.md" in out.partition("The best of those:")[2] and "`linkdisc related`" in out
    out = cli("suggest", folder({"a.md": "Nothing here.\n", "b.md": "Silence.\n"}, "bare")).out
    assert "The best of those" not in out and "`linkdisc related`" in out


PLACES = {
    "changelog": ("CHANGELOG.md", "Mended the loom.\n", True),
    "release notes": ("release-notes/1.md", "Mended the loom.\n", True),
    "licence file": ("licence.md", "Use the loom freely.\n", True),
    "changelog section": ("a.md", "Hello.\n\n## Changelog\n\nMended the loom.\n", True),
    "attendees": ("a.md", "## Attendees\n\n- Loom\n", True),
    "attendees in a line": ("a.md", "Attendees: Loom, Reed\n", True),
    "licence text": ("a.md", "Permission is hereby granted to use the loom.\n", True),
    "bold line": ("a.md", "**Threading the loom**\n\nGo slowly.\n", True),
    "label": ("a.md", "- Loom:\n  - Go slowly.\n", True),
    "own name": ("Looms.md", "We have kept so many things in the old barn over all these years, and a loom.\n", True),
    "term and its text": ("a.md", "- Loom: go slowly.\n", False),
    "after the attendees": ("a.md", "## Attendees\n\n- Reed\n\n## Notes\n\nMended the loom.\n", False),
    "page about licences": ("licence-fees.md", "Use the loom freely.\n", False),
    "long heading": ("a.md", "## How we keep a changelog\n\nMended the loom.\n", False),
    "bold in a sentence": ("a.md", "Thread **the loom** slowly.\n", False),
    "bold item": ("a.md", "- **The loom**\n", False),
}


@pytest.mark.parametrize(("name", "text", "is_idle"), PLACES.values(), ids=PLACES)
def test_a_link_of_little_use_scores_half(folder, monkeypatch, name, text, is_idle):
    root = folder({**PAGES, name: text})

    def score():
        found = linkdisc.suggest(root, [root / name], min_score=0, options=linkdisc.Options(cache=False))
        return next(link.score for link in found if link.target == "Loom.md")

    actual = score()
    monkeypatch.setattr(linker, "LOW_VALUE_FACTOR", 1)
    assert actual == pytest.approx(score() * (0.5 if is_idle else 1), abs=1e-4) and actual > 0


BOXES = {
    "callout": ("a.md", "> [!note] The loom\n> Use a dye.\n"),
    "folded callout": ("a.md", "> > [!tip]- Mind the loom\r\n> > Use a dye.\r\n"),
    "mkdocs": ("a.md", '!!! note "The loom"\n    Use a dye.\n'),
    "docusaurus": ("a.md", ":::note[The loom]\nUse a dye.\n:::\n"),
    "vitepress": ("a.md", "::: tip The loom\nUse a dye.\n:::\n"),
    "starlight": ("a.mdx", '<Aside title="The loom">\n\nUse a dye.\n\n</Aside>\n'),
    "sphinx": ("a.rst", ".. admonition:: The loom\n\n   Use a dye.\n"),
    "asciidoc": ("a.adoc", ".The loom\n[NOTE]\n====\nUse a dye.\n====\n"),
    "html": ("a.html", '<div class="admonition"><p class="admonition-title">The loom</p><p>Use a dye.</p></div>'),
    "fold": ("a.html", "<details><summary>The loom</summary><p>Use a dye.</p></details>"),
}


@pytest.mark.parametrize(("name", "text"), BOXES.values(), ids=BOXES)
def test_the_title_of_a_box_gets_no_link_and_its_body_does(folder, name, text):
    root = folder({**PAGES, name: text})
    assert (anchors(root, name, "Loom.md"), anchors(root, name, "Dye.md")) == ([], ["dye"])


def test_a_link_in_a_callouts_title_is_still_read(folder):
    assert linked(opened(folder({**PAGES, "a.md": "> [!note] A [loom](Loom.md)\n"}))) == [("a.md", "loom", "Loom.md")]

"""Where a link may go, and where it may not."""

import pytest
from conftest import PAGES
from helpers import anchors

import linkdisc

NEVER = {
    "fenced code": "```\nLoom\n```\n",
    "indented code": "Then:\n\n\tLoom\n",
    "part of a code span": "Run `make Loom now` first.\n",
    "label with brackets": "See [[x]it! and the Loom format](http://example.org).\n",
    "formula": "Let $x + Loom$ be it.\n",
    "display formula with a blank line": "$$\na\n\nLoom\n$$\n",
    "tex brackets": "Let \\(x + Loom\\) be it.\n",
    "tex display on one line": "So \\[ V = \\text{Loom} \\] holds.\n",
    "templater": '<% tp.file.include("Loom") %>\n',
    "abbreviation": "A LM.\n\n*[LM]: Loom\n",
    "linked by a property": '---\nrelated: "[[Loom|it]]"\n---\nThe Loom.\n',
    "drawing": "---\nexcalidraw-plugin: parsed\n---\nLoom ^abc123\n",
    "url": "At http://example.org/a/Loom?x now.\n",
    "url without scheme": "At example.org/Loom now.\n",
    "mail": "Ask big.loom@example.org now.\n",
    "mention": "Ask @loom now.\n",
    "tag": "Under #craft/loom now.\n",
    "file name": "Open loom.py or old_loom now.\n",
    "identifier or option": "Use __loom or --loom now.\n",
    "trailing underscore": "Use loom_ now.\n",
    "front matter": "\ufeff---\r\nkind: Loom\r\n---\r\nNo.\r\n",
    "toml front matter": '+++\nkind = "Loom"\n+++\nNo.\n',
    "headings": "# One\n\n### The Loom\n\nLoom\n====\n",
    "html": 'A <span title="Loom">b</span> <!-- Loom --> <kbd>Loom</kbd> <a href="//x.org">a Loom</a>\n',
    "template": "A {{ site.x | Loom }} {% if Loom %} ${ f({ Loom }) } %% Loom %%\n",
    "liquid block": "{% highlight sh %}\nLoom\n{% endhighlight %}\n",
    "generated part": "<!-- START doctoc -->\n\n- Loom\n\n<!-- END doctoc -->\n",
    "baked query": "<!--#lua query[[from p]] -->\n* Loom\n<!--/lua-->\n",
    "external link": "[a Loom](https://example.org)\n",
    "broken link": "[a Loom](missing.md) [[missing|Loom]]\n",
    "undefined reference": "[a Loom][elsewhere] and [Loom]\n",
    "link to another page": "[a Loom](Dye.md)\n",
    "image": "![Loom](a.png)\n",
    "already linked": "[it](Loom.md), the Loom\n",
    "already linked by reference": "[it][r], the Loom\n\n[r]: ./Loom.md#top\n",
    "already linked by wikilink": "[[loom|it]], the Loom\n",
    "already linked in html": '<a href="Loom.md">it</a>, the Loom\n',
    "already linked after an emoji": "[:smile: it](Loom.md), the Loom\n",
    "already linked after a template": "[{{ icon }} it](Loom.md), the Loom\n",
    "block opener": "/// loom\nHot.\n///\n",
    "block opener with options": "- //// tab | The Loom\r\n      name: Loom\r\n\r\n  Hot.\r\n  ////\r\n",
    "inside a word": "An heirloom, a loomery, éloom.\n",
}


@pytest.mark.parametrize("text", NEVER.values(), ids=NEVER)
def test_never(folder, text):
    assert anchors(folder({**PAGES, "a.md": text}), "a.md", "Loom.md") == []


@pytest.mark.parametrize("text", ["- weaving\n- frame\n", "It is weaving. Frame it.\n", "A *big weaving* frame.\n"])
def test_a_phrase_does_not_cross_a_block_a_sentence_or_the_edge_of_markup(folder, text):
    assert anchors(folder({**PAGES, "a.md": text}), "a.md", "Loom.md")[0].lower() in ("weaving", "frame")


FOUND = {
    "title": ("Thread the loom today.\n", "loom"),
    "in a block": ("/// note | Mind\nThe loom.\n///\n", "loom"),
    "plural": ("We have three looms.\n", "looms"),
    "possessive": ("Oil the loom's beam.\n", "loom"),
    "alias": ("Build a weaving frame.\n", "weaving frame"),
    "wrapped in a quote": ("> A weaving\r\n> frame stands.\r\n", "weaving\r\n> frame"),
    "after wide characters": ("\ufeff🧶 İß the Loom stands.", "Loom"),
    "old mac line ends": ("One.\r\r```\rLoom\r```\rThe loom.\r", "loom"),
    "between rules": ("A.\n\n---\nThe Loom stands.\n\n---\n", "Loom"),
    "in escaped brackets": ("A \\[big loom\\] stands.\n", "loom"),
    "between prices": ("From $9 a loom to $12 more.\n", "loom"),
    "code span": ("Call ``Loom()`` now.\n", "``Loom()``"),
    "emphasis": ("A **loom** stands.\n", "loom"),
    "table": ("| a |\n|---|\n| loom |\n", "loom"),
    "after an entity": ("Warp &amp; loom.\n", "loom"),
    "after template marks in code": ("Type `{{` at the loom, then `}}`.\n", "loom"),
    "after a generated part": ("<!-- toc -->\n- Loom\n<!-- tocstop -->\n\nThe loom.\n", "loom"),
    "between other comments": ("<!-- toc -->\n<!-- tabs:start -->\n\nThe loom.\n\n<!-- tabs:end -->\n", "loom"),
    "first of several": ("A loom, then a loom.\n", "loom"),
}


@pytest.mark.parametrize(("text", "anchor"), FOUND.values(), ids=FOUND)
def test_found_once_at_its_own_offsets(folder, text, anchor):
    found = [
        s for s in linkdisc.suggest(folder({**PAGES, "a.md": text}), ["a.md"], min_score=0) if s.target == "Loom.md"
    ]
    assert [(link.anchor, link.start) for link in found] == [(anchor, text.index(anchor, max(0, text.rfind("```"))))]


@pytest.mark.parametrize(
    ("name", "text", "anchor"),
    [
        ("C#.md", "Written in C# and C.", "C#"),
        ("Crêpe.md", "Sew the cre\u0302pe flat.", "cre\u0302pe"),
        ("织布机.md", "她用织布机织布。", "织布机"),
        ("Reed (weaving).md", "Sley the reed first.", "reed"),
        ("Ends per inch (EPI).md", "Count Ends per inch (EPI) first.", "Ends per inch (EPI)"),
        ("Jacquard mechanism.md", "The Jacquard reads cards.", "Jacquard"),
        ("spindle.txt", "Drop the spindle.", "spindle"),
    ],
)
def test_kinds_of_name(folder, name, text, anchor):
    (found,) = anchors(folder({name: "Some words.\n", "a.md": text}), "a.md", name)
    assert found in (anchor, anchor.removesuffix(" (EPI)"))


def test_an_anchor_in_use_becomes_a_name(folder):
    root = folder({**PAGES, "b.md": "The [big machine](Loom.md) runs.\n", "a.md": "Two big machines stand idle.\n"})
    assert anchors(root, "a.md", "Loom.md") == ["big machines"]


def test_a_page_is_not_linked_to_itself(folder):
    assert anchors(folder(PAGES), "Loom.md", "Loom.md") == []


def test_the_longer_name_wins_and_shows_by_default(folder):
    root = folder({**PAGES, "a.md": "We practised Wool\nCombing on long fibres before spinning.\n"})
    assert [(link.anchor, link.target) for link in linkdisc.suggest(root, ["a.md"])] == [
        ("Wool\nCombing", "Wool Combing.md")
    ]


def test_an_acronym_is_not_the_plain_word(folder):
    root = folder({**PAGES, "MAP.md": "# MAP\n\nMAP is a mordant.\n", "a.md": "Then map the stripes and wait.\n"})
    assert list(linkdisc.suggest(root, ["a.md"])) == []


def test_homonyms_are_told_apart_by_context(folder):
    root = folder(
        {
            **PAGES,
            "Shuttle (weaving).md": "The shuttle carries weft yarn across the warp threads of the cloth.\n",
            "Shuttle (bus).md": "The shuttle drives passengers from the airport to the station on a timetable.\n",
            "a.md": "Wind weft yarn on the shuttle and throw it across the warp threads.\n",
            "b.md": "Passengers at the airport wait for the shuttle to the station.\n",
        }
    )
    found = {s.source: s for s in linkdisc.suggest(root, ["a.md", "b.md"], min_score=0) if s.anchor == "shuttle"}
    assert (found["a.md"].target, found["b.md"].target) == ("Shuttle (weaving).md", "Shuttle (bus).md")
    assert found["a.md"].alternatives[0].target == "Shuttle (bus).md"


@pytest.mark.parametrize(("anchor", "learned"), [("big contraption", True), ("here", False), ("this page", False)])
def test_an_anchor_that_only_points_is_not_learned(folder, anchor, learned):
    linking = {f"{number}.md": f"See [{anchor}](Loom.md) now." for number in range(5)}
    root = folder({**PAGES, **linking, "a.md": f"See {anchor} now."})
    assert anchors(root, "a.md", "Loom.md") == [anchor] * learned


@pytest.mark.parametrize("body", ["{{ Loom }}", "<%= Loom %>", '<a name="x">The Loom.</a>'])
def test_never_in_html(folder, body):
    assert anchors(folder({**PAGES, "a.html": f"<p>Some {body}</p>"}), "a.html", "Loom.md") == []


def test_a_page_that_introduces_itself_does_not_mean_its_homonym(folder):
    pages = {"tool.md": "# Bat (tool)\n\nA bat is a disc.", "animal.md": "# Bat (animal)\n\nIt flies."}
    root = folder(pages | {"a.md": "A bat is here."})
    assert anchors(root, "tool.md", "animal.md") == [] and "bat" in [
        s.anchor for s in linkdisc.suggest(root, min_score=0)
    ]


@pytest.mark.parametrize(
    "number", ["10:12", "12:30pm", "2024-12-05", "5/12/2024", "12-Mar-24", "v1.12.3", "1.0-12", "2024-03-05T10:12Z"]
)
def test_a_piece_of_a_number_is_no_anchor(folder, number):
    root = folder({**PAGES, "12.md": "Tile twelve.", "2024.md": "A year.", "a.md": f"We wove at {number} sharp."})
    assert anchors(root, "a.md", "12.md") == anchors(root, "a.md", "2024.md") == []


@pytest.mark.parametrize(("text", "name"), [("On 2024-03-05 we wove.", "2024-03-05"), ("In 1914-1918 too.", "1918")])
def test_a_whole_date_or_year_is_an_anchor(folder, text, name):
    assert anchors(folder({**PAGES, f"{name}.md": "A time.", "a.md": text}), "a.md", f"{name}.md") == [name]


def test_a_file_name_in_starlights_file_tree_is_no_anchor(folder):
    text = "<FileTree>\n\n- loom/\n\n</FileTree>\n\nA dye.\n"
    root = folder(PAGES | {"linkdisc.toml": 'dialect = "starlight"', "a.mdx": text})
    assert anchors(root, "a.mdx", "Loom.md") == [] and anchors(root, "a.mdx", "Dye.md") == ["dye"]

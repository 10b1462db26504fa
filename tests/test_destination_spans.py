"""Each link knows where its destination is spelled, and can be pointed elsewhere without a change to its words."""

import html
import json
import random
import re

import pytest
from test_reader_properties import soup

from linkdisc.formats.dialect import Dialect
from linkdisc.formats.page import GLOBS, INCLUDES
from linkdisc.formats.readers import format_named, read_page
from linkdisc.records import Syntax
from linkdisc.sites.registry import SITES, site_class

DIALECTS = {
    "dendron": ("markdown", site_class("dendron").DIALECT),
    "github-wiki": ("markdown", site_class("github-wiki").DIALECT),
    "logseq": ("markdown", site_class("logseq").DIALECT),
    "myst": ("markdown", Dialect(sphinx_roles=True)),
}


def prepared(kind, text):
    """The text as a file of this kind, its format and its dialect."""
    kind, dialect = DIALECTS.get(kind, (kind, Dialect()))
    if kind == "notebook":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text.splitlines(keepends=True)}]})
    return text, kind, dialect


def spelled(kind, text):
    """Each link's syntax, its destination and, if that differs, the text of its span."""
    text, kind, dialect = prepared(kind, text)
    found = []
    for link in sorted(read_page(text, kind, dialect).links):
        source = text[link.destination_start : link.destination_end] if link.destination_start >= 0 else None
        found.append(f"{link.syntax.name} {link.destination}" + (f" = {source}" if source != link.destination else ""))
    return found


# fmt: off
LINKS = [
    ("markdown", 'é [a](b.md#c "b.md") [*b*]( <c d.md> ) [`]`](e\\_f&amp;g) [](h)', ["URL b.md#c", "URL c d.md", "URL e_f&g = e\\_f&amp;g", "URL h"]),
    ("markdown", "> [a](\n> b.md\n> 'c')", ["URL b.md"]),
    ("markdown", "[![a](b.png)](c.md) ![d ![e](f.png)](g.png)", ["FILE b.png", "URL c.md", "FILE g.png"]),
    ("markdown", "[a][R] [r][] ![r]\n\n```\n[r]: no\n```\n> [r]:\n> <b\\_c>\n\n[r]: no", ["URL b_c = b\\_c"] * 2 + ["FILE b_c = b\\_c"]),
    ("markdown", "[a][typo] [b][] [c] ![d][e]", ["HINT typo", "HINT b", "HINT c = None", "HINT e"]),
    ("markdown", "[[ a#b | c]] ![[d.png|9]] <http://e.org> <f@g.org>", ["WIKI a#b", "EMBED d.png", "URL http://e.org", "URL mailto:f@g.org = f@g.org"]),
    ("markdown", "---\nup: '[[a|b]]'\n---\n|x|\n|-|\n|[[c\\|d]]|", ["EMBED a", "WIKI c"]),
    ("markdown", '[a]({{< ref "b" >}} "c") [d][e]\n\n[e]: {{ base }}/f', ['URL {{< ref "b" >}}', "URL {{ base }}/f"]),
    ("markdown", '> <video\n> poster="a.png" src=b.mp4>\n\n`<img src=no>` <!--\n<img src=no> --> <a href="c&amp;d">', ["FILE a.png", "FILE b.mp4", "URL c&d = c&amp;d"]),
    ("markdown", '<div><script>\nlet a = "<a href=no>";\n\n[no](no.md)\n\n</script></div>\n\n[a](b)', ["URL b"]),
    ("mdx", '<Link style={{a: 1}} to="/b">c</Link> <img src={d} srcSet={"e.png 2x"} /> {/* <Link to="no"> */}', ["URL /b", "FILE e.png"]),
    ("dendron", "[[a|b.c]] ![[d|e.f#g]]", ["WIKI b.c", "EMBED e.f#g"]),
    ("logseq", "tags:: a, b\n- [c]([[d e]]) #f {{embed [[g]]}}", ["TAG a", "TAG b", "URL [[d e]]", "TAG f", "EMBED g"]),
    ("myst", "{ref}`a <b>` {download}`c.zip`\n\n:::{image} d.png\n:::\n\n```{toctree}\n:glob:\n\nself\nE <e>\nf/*\n```", ["LABEL b", "RESOURCE c.zip", "RESOURCE d.png", "MENU e", "PATTERN f/*"]),
    ("myst", "```{eval-rst}\n.. literalinclude:: a.py\n```\n\n````\n```{image} no.png\n```\n````", ["RESOURCE a.py"]),
    ("quarto", "See @sec-a, [@Fig-b.c] and `@sec-no`, me@sec-no.org or @smith.", ["LABEL sec-a", "LABEL Fig-b.c", "HINT @Fig-b.c = None"]),
    ("notebook", 'a "b"\n[c](é.md)', ["URL é.md = \\u00e9.md"]),
    ("html", '<a title=b href=" b&amp;c ">b</a><img srcset="d,e.png 1x,f.png, data:g 2x">', ["URL b&c = b&amp;c", "FILE d,e.png", "FILE f.png"]),
    ("html", "<video poster=a><source src=b><track src=c></video><object data=d></object><iframe src=e></iframe>", [f"FILE {name}" for name in "abcde"]),
    ("wikitext", "[[ :A b#c |d]] [[e&amp;f]]s [http://g.org h]", ["TITLE A b#c", "TITLE e&f = e&amp;f", "URL http://g.org"]),
    ("rst", ":doc:`a <b>` `c <d.html#e>`_ :download:`f.zip` :ref:`!no`", ["XREF b", "URL d.html#e", "RESOURCE f.zip"]),
    ("rst", "a_ `b <a_>`_ c__\n\n.. _a: d_\n.. _d: e\n   f\n__ g", ["URL ef = e\n   f"] * 2 + ["URL g"]),
    ("rst", "Warp & weft\n===========\n\n`warp & weft`_ `No such`_", ["URL #warp-weft = warp & weft", "URL #no-such = No such"]),
    ("rst", ".. |a| image:: b.png\n.. figure:: c.*\n   :alt: d\n.. include:: <isonum.txt>\n.. image:: http://e.org/f", ["RESOURCE b.png", "RESOURCE c.*"]),
    ("rst", ".. toctree::\n   :glob:\n\n   A <b>\n   c/*\n   http://d.org\n   self\n   e", ["MENU b", "PATTERN c/*", "MENU e"]),
    ("asciidoc", "== A b\n\nxref:c.adoc#d[e] <<A b>> xref:#f[] << g ,h>> link:i.html[]", ["XREF c.adoc#d", "URL #_a_b = A b", "URL #f", "LABEL g", "URL i.html"]),
    ("asciidoc", "image::a b.png[]\n\nimage:c.png[d]\n\nvideo::e[youtube]\n\n----\ninclude::f.rb[]\n----\n\n////\ninclude::no[]\n////", ["IMAGE a b.png", "IMAGE c.png", "RESOURCE f.rb"]),
    ("org", "* A\n[[file:b.org::*C d][e]] [[./b.org::#f]] [[file:b.org::12]] [[A]] [[#g]] [[h]]", ["XREF b.org#*C d = b.org::*C d", "XREF ./b.org#f = ./b.org::#f", "XREF b.org", "URL #*A = A", "URL #g", "URL #h = h"]),
    ("org", '#+INCLUDE: "a b.org::*C" src\n[[./d.png]] id:e', ["RESOURCE a b.org", "RESOURCE ./d.png", "LABEL id:e"]),
]
RELABELLED = [
    ("markdown", "[old](old)", "new", "[old](new)"),
    ("markdown", "[[old#a]]", "new#a", "[[new#a|old#a]]"),
    ("markdown", "[[old|a]]", "new", "[[new|a]]"),
    ("markdown", "![[old]]", "new", "![[new]]"),
    ("markdown", "|a|\n|-|\n|[[old]]|", "new", "|a|\n|-|\n|[[new\\|old]]|"),
    ("markdown", "a | [[old]]", "new", "a | [[new|old]]"),
    ("markdown", "<http://a.org/*>", "new", "[http://a.org/\\*](new)"),
    ("markdown", "[old]\n\n[old]: old", "new", "[old]\n\n[old]: new"),
    ("markdown", "[old][]", "new", "[old][new]"),
    ("markdown", "[old]", "new", None),
    ("dendron", "[[old]]", "new", "[[old|new]]"),
    ("dendron", "![[a|old]]", "new", "![[a|new]]"),
    ("github-wiki", "|a|\n|-|\n|[[old]]|", "new", None),
    ("logseq", "- [[old]]", "new", "- [old]([[new]])"),
    ("logseq", "- #old", "new", None),
    ("myst", "{doc}`old`", "new", "{doc}`new`"),
    ("myst", "{term}`old`", "new", "{term}`old <new>`"),
    ("notebook", "|a|\n|-|\n|[[old]]|", "new", "|a|\n|-|\n|[[new\\|old]]|"),
    ("html", "<a href='old'>old</a>", "new", "<a href='new'>old</a>"),
    ("wikitext", "[[old]]s", "new", "[[new|old]]s"),
    ("wikitext", "[[old|a]]", "new", "[[new|a]]"),
    ("rst", ":doc:`old`", "new", ":doc:`new`"),
    ("rst", ":download:`old.zip`", "new.zip", ":download:`old.zip <new.zip>`"),
    ("rst", "`<old>`_", "new", "`old <new>`_"),
    ("rst", "old_\n\n.. _old: a", "new", "old_\n\n.. _old: new"),
    ("rst", "A b\n===\n\n`Old`_.", "#a-b", "A b\n===\n\n`Old <A b_>`__."),
    ("rst", "A b\n===\n\nc_\n\n.. _c: old_", "#a-b", "A b\n===\n\nc_\n\n.. _c: `A b`_"),
    ("rst", "+------------+\n| :doc:`a`   |\n+------------+", "abc", "+------------+\n| :doc:`abc` |\n+------------+"),
    ("rst", "+------------+\n| :doc:`a`   |\n+------------+", "abcd", None),
    ("asciidoc", "xref:old.adoc[]", "new.adoc", "xref:new.adoc[]"),
    ("asciidoc", "link:old.html[]", "new.html", "link:new.html[old.html]"),
    ("asciidoc", "[[old]]a <<old,b>>", "#new", "[[old]]a <<new,b>>"),
    ("org", "[[file:old.org]]", "new.org", "[[file:new.org][file:old.org]]"),
    ("org", "(file:old.org::12).", "new.org", "([[file:new.org::12][file:old.org::12]])."),
    ("org", "[[./old.org::*A][b]]", "new.org#*C", "[[./new.org::*C][b]]"),
    ("org", "[[*Old][a]]", "#new", "[[#new][a]]"),
    ("org", "[[file:old.png]]", "new.png", "[[file:new.png]]"),
]
# fmt: on


@pytest.mark.parametrize(("kind", "text", "links"), LINKS)
def test_links_and_their_spans(kind, text, links):
    assert spelled(kind, text) == links


@pytest.mark.parametrize(("kind", "text", "links"), [case for case in LINKS if "\n" not in "".join(case[2])])
def test_windows_line_ends_move_the_spans(kind, text, links):
    assert spelled(kind, text.replace("\n", "\r\n")) == links


@pytest.mark.parametrize(("kind", "text", "destination", "new"), RELABELLED)
def test_a_link_is_pointed_elsewhere_with_its_words(kind, text, destination, new):
    expected = new and prepared(kind, new)[0]
    text, kind, dialect = prepared(kind, text)
    (link,) = read_page(text, kind, dialect).links
    splice = format_named(kind).relabel(text, link, destination, dialect)
    assert (splice and text[: splice.start] + splice.replacement + text[splice.end :]) == expected


def test_a_redirect_has_a_span():
    pages = {"wikitext": "#REDIRECT [[ a&b ]]", "html": '<meta http-equiv=refresh content="0; url=&quot;a&b&quot;">'}
    for kind, text in pages.items():
        link = read_page(text, kind, Dialect()).redirect
        assert link.destination == text[link.destination_start : link.destination_end] == "a&b"


def test_patterns_includes_and_the_folder_of_images_are_properties():
    page = read_page(".. include:: a.rst\n.. toctree::\n   :glob:\n\n   b/*\n   c?", "rst", Dialect())
    assert page.properties == {INCLUDES: "a.rst", GLOBS: "b/*\nc?"}
    page = read_page(":imagesdir: a\n\nimage::b.png[]\n\n:imagesdir: c\n\nimage::d.png[]", "asciidoc", Dialect())
    assert page.properties["imagesdir"] == "a"
    assert [link.destination for link in page.links] == ["b.png", "{imagesdir}/d.png"]


def letters(text):
    """What is left of a destination whatever its spelling."""
    text = html.unescape(text.replace("\\", "")).lower()
    return re.sub(r"mailto:|file:|wiki:|[^a-z]", "", text)


@pytest.mark.parametrize("kind", ["markdown", "mdx", "quarto", "html", "wikitext", "rst", "asciidoc", "org"])
def test_a_span_spells_its_destination_in_random_markup(kind):
    rng, checked = random.Random(kind), 0
    examples = [text for own, text, _ in LINKS if DIALECTS.get(own, (own,))[0] == kind]
    for _ in range(400):
        example = rng.choice(examples)
        cut = rng.randrange(len(example))
        text = soup(kind, rng) + example[:cut] + soup(kind, rng)[:3] + example[cut:] + soup(kind, rng)
        dialect = site_class(rng.choice(list(SITES))).DIALECT
        for link in read_page(text, kind, dialect).links:
            splice = format_named(kind).relabel(text, link, "new", dialect)
            if link.destination_start < 0:
                assert splice is None and (link.syntax == Syntax.HINT or link.destination == "#"), text
                continue
            assert splice is None or ("new" in splice.replacement and splice.start <= splice.end <= len(text)), text
            # A name stands for its place's id, which is made by rules of its own.
            if not link.destination.startswith("#"):
                assert letters(text[link.destination_start : link.destination_end]) == letters(link.destination), text
                checked += 1
    assert checked > 200

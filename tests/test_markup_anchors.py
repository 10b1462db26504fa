"""Where a link may go in reStructuredText, AsciiDoc and Org, and where it may not."""

import pytest
import test_asciidoc
import test_org
import test_rst
from helpers import anchors, link_all

COLLECTIONS = {
    "rst": (test_rst.SPHINX, "tools/loom.rst", ":doc:`loom <tools/loom>`"),
    "adoc": (test_asciidoc.PAGES, "loom.adoc", "xref:loom.adoc[loom]"),
    "org": (test_org.PAGES, "loom.org", "[[file:loom.org][loom]]"),
}
"""For each extension: the other pages, the one about looms, and a link to it."""
NEVER = {
    "rst": {
        "inline markup": "*a loom*, **a loom**, ``loom``, `loom`, :file:`loom`, |loom|, _`loom`, :math:`loom`",
        "references": "`a loom <https://x.org>`_, loom_, `the loom`__, [loom]_",
        "literal block": "Run::\n\n    loom\n\n    loom\n",
        "literal block in a list": "- Run\n  this::\n\n\tloom\n",
        "quoted literal block": "Run::\n\n> loom\n",
        "code": ".. code-block:: sh\n   :caption: loom\n\n   loom\n",
        "comment": ".. loom\n   loom\n\n   loom\n",
        "target and substitution": ".. _loom: https://x.org\n.. |a| replace:: loom\n",
        "toctree": ".. toctree::\n\n   Loom <tools/loom>\n",
        "arguments and options": ".. admonition:: Loom\n   :class: loom\n\n   No.\n\n.. note::\n   :class: loom\n\n   No.",
        "unknown directive": ".. chart::\n\n   loom\n",
        "grid table": "+------+\n| loom |\n+------+\n",
        "simple table": "==== ====\na    b\n\nloom c\n==== ====\n",
        "doctest": ">>> loom\nloom\n",
        "metadata": ":author: loom\n\nNo.\n",
        "title": "The loom\n========\n",
        "linked by document": "See :doc:`tools/loom`: a loom.",
        "linked by label": "See :ref:`the\nbar <Beam>`: a loom.",
    },
    "adoc": {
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
    },
    "org": {
        "blocks": "#+BEGIN_SRC sh\nloom\n#+END_SRC\n  #+begin_example\nloom\n  #+end_example\n\\begin{a}\nloom\n\\end{a}",
        "generated": "#+BEGIN: clocktable\n| loom |\n#+END:\n\n#+RESULTS:\nloom\n",
        "drawers": "* A\nSCHEDULED: <2024-01-01> loom\n:PROPERTIES:\n:KIND: loom\n:END:\n:LOGBOOK:\n- loom\n:END:\n:X:\nloom\n:END:",
        "lines": "#+filetags: loom\n# loom\n: loom\n* The loom :loom:\n",
        "objects": "=a loom b= ~a loom b~ $a loom$ \\(loom\\) {{{a(loom)}}} @@html:loom@@ <<loom>> src_sh{loom} [cite:@a loom]",
        "other links": "[[https://x.org][a loom]] [[loom]] [[*A][loom]] [[file:loom.png]]",
        "linked by file": "[[file:loom.org::*Reed][it]], a loom",
        "linked plainly": "file:loom.org, a loom",
        "linked by an absolute path": "[[~/org/loom.org]], a loom",
    },
}
FOUND = {
    "rst": {
        "paragraph": "A {}.\n",
        "after a literal block": "- Run::\n\n      x\n\n  A {}.\n",
        "admonition": ".. note:: Mind\n   the {}.\n",
        "version": ".. versionadded:: 1.2 The {}.\n",
        "field": ".. py:function:: weave(x)\n\n   :param x: the {}\n",
        "list table": ".. list-table::\n   :header-rows: 0\n\n   * - A {}\n",
        "footnote": "A [1]_.\n\n.. [1] The {}.\n",
        "between stars that are no markup": "2 * 3 {} * 4 and \\*a\n",
        "as saved on Windows": "\ufeffLog\r\n===\r\n\r\n🧶 A {}.\r\n",
    },
    "adoc": {
        "emphasis": "A *big _old {}_*.\n",
        "item": "* a\n** A {}\n",
        "description": "Tool:: a {}\n",
        "admonition": "NOTE: A {}.\n",
        "example block": "[NOTE]\n====\n----\nx\n----\nA {}.\n====\n",
        "cell": "|===\n|a |The {}\n|===\n",
        "footnote": "A.footnote:[The {}.]\n",
        "as saved on Windows": "\ufeff= Log\r\n\r\n🧶 A {}.\r\n",
    },
    "org": {
        "emphasis": "A *big /old {}/*.\n",
        "item": "- [ ] a\n  1. A {}\n",
        "quotation": "#+begin_quote\nA {}.\n#+end_quote\n",
        "after an unclosed block": "#+begin_src\nA {}.\n",
        "cell": "| a | the {} |\n|---+---|\n",
        "footnote": "A.[fn:1]\n\n[fn:1] The {}.\n",
        "as saved on Windows": "\ufeff#+title: Log\r\n\r\n🧶 A {}.\r\n",
    },
}


def each_of(cases):
    rows = [pytest.param(kind, text, id=f"{kind}: {name}") for kind in cases for name, text in cases[kind].items()]
    return pytest.mark.parametrize(("kind", "text"), rows)


@each_of(NEVER)
def test_never(folder, kind, text):
    pages, target, _ = COLLECTIONS[kind]
    assert anchors(folder({**pages, f"a.{kind}": text}), f"a.{kind}", target) == []


@each_of(FOUND)
def test_written(folder, kind, text):
    pages, _, link = COLLECTIONS[kind]
    assert link_all(folder({**pages, f"a.{kind}": text.format("loom")}), f"a.{kind}") == text.format(link)

"""Under `--since`, whatever worked at the revision and no longer does fails the gate, and nothing else that is old."""

import pytest
from repositories import change, git, repository

import linkdisc

REED = "# Reed\n\n## Dents\n\nA {{ size }} reed.\n"
INTERSPHINX = {"conf.py": "extensions = ['sphinx.ext.intersphinx', 'sphinx.ext.autodoc']"}
ROOTED = {"a.md": "[a](/t/x/) [b](/t/y/) [c](/t/z/)", "t/x.md": "X", "t/y.md": "Y", "t/z.md": "Z"}
SERVED = {name.replace("t/", "content/t/"): text for name, text in ROOTED.items()}


@pytest.mark.parametrize(
    ("files", "changes", "new"),
    [
        (ROOTED, {"t": ("u",)}, ["/t/x/", "/t/y/", "/t/z/"]),
        (SERVED, {"content/t": ("content/u",)}, ["/t/x/", "/t/y/", "/t/z/"]),
        (SERVED, {"content": ("pages",)}, []),
        (
            {"a.md": "[a](b.md#dents) [b](b.md#made)", "b.md": REED},
            {"b.md": REED.replace("Dents", "Slots")},
            ["b.md#dents"],
        ),
        ({"a.md": "[a][r] [r] [s]\n\n[r]: https://e.org"}, {"a.md": "[a][r] [r] [s]"}, ["r", "r"]),
        ({"a.md": "[a](b.md)", "b.md": "B"}, {"b.md": b"\xc3\xa9 \xc3\xa9 \xff"}, ["b.md"]),
        (
            {"hugo.toml": "", "content/a.md": "[a](/b/)", "content/b.md": ""},
            {"content/b.md": "---\ndraft: true\n---\n"},
            ["/b/"],
        ),
        ({".eleventy.js": "", "a.md": "[a](/b/)", "b.md": ""}, {"b.md": ("b.njk",)}, []),
        ({"mkdocs.yml": "nav: [b.md, gone.md]", "docs/b.md": "", "docs/a.md": ""}, {"docs/b.md": None}, ["b.md"]),
        (
            {"a.html": '<nav><a href="b.html">B</a> <a href="gone.html">G</a></nav><p>A', "b.html": "<p>B"},
            {"b.html": None},
            ["b.html"],
        ),
        ({"a.md": "Teh [a](gone.md)."}, {"a.md": "The [old one](gone.md)."}, []),
        ({"a.md": "[a](gone.md)"}, {"a.md": "[a](gone.md)\n[b](gone.md)"}, ["gone.md"]),
        ({"a.md": "[a][typo]"}, {"a.md": "[a][typo] [b][slip]"}, ["slip"]),
        ({"a.md": "A", "b.md": REED}, {"a.md": "[a](b.md#made)"}, []),
    ],
)
def test_what_a_change_breaks(folder, cli, files, changes, new):
    root = repository(folder(files))
    assert cli("repair", root, "--check", "--since", "HEAD").status == 0
    change(root, changes)
    assert [link.destination for link in linkdisc.repair(root, since="HEAD")] == new
    assert cli("repair", root, "--check", "--since", "HEAD").status == bool(new)


def test_every_kind_of_reference_in_one_sphinx_change(folder):
    references = [
        ":ref:`dents`",
        ":term:`sley`",
        ":doc:`t/reed`",
        ":doc:`/t/reed`",
        "`a <t/reed.html>`_",
        ":numref:`dents`",
    ]
    references += [":download:`t/plan.csv`", "`b <wool.html#fleece>`_", ".. image:: t/r.png", ".. figure:: /t/r.png"]
    references += [".. include:: t/part.txt", ".. toctree::\n\n   t/reed"]
    reed = ".. _dents:\n\nReed\n====\n\n.. glossary::\n\n   sley\n      To thread.\n"
    others = {
        "t/reed.rst": reed,
        "t/plan.csv": "1",
        "t/r.png": "r",
        "t/part.txt": "Part.",
        "wool.rst": "Wool\n====\n\nFleece\n------\n",
    }
    root = repository(folder(INTERSPHINX | others | {"a.rst": "\n\n".join([*references, ":ref:`python`\n"])}))
    assert linkdisc.repair(root) == []
    change(root, dict.fromkeys(others) | {"wool.rst": "Wool\n====\n"})
    assert len(linkdisc.repair(root, since="HEAD")) == len(references)


def test_a_target_that_leaves_the_repository(folder):
    root = repository(folder({"a.md": "[a](b.md) ![b](b.png)", "b.md": "", "b.png": ""}))
    git(root, "rm", "--cached", "b.md", "b.png")
    change(root, {".gitignore": "b.*"})
    assert [(link.destination, link.target) for link in linkdisc.repair(root, since="HEAD")] == [
        ("b.md", None),
        ("b.png", None),
    ]


def test_a_page_whose_address_changed_is_a_certain_target(folder):
    root = repository(folder({"hugo.toml": 'baseURL = "/"', "content/a.md": "[a](/b/)", "content/b.md": "B"}))
    change(root, {"content/b.md": "---\nslug: c\n---\nB"})
    assert [(link.replacement, link.certain) for link in linkdisc.repair(root, since="HEAD")] == [("/c/", True)]

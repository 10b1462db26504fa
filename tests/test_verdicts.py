"""A link works, is broken, or cannot be known without a build, each by its own tool's rules."""

import zlib

import pytest
from repositories import repository

import linkdisc

PAGE = "# Reed\n\nA reed spaces the warp.\n\n## Dents\n"
PRESET = "module.exports = {baseUrl: '/', presets: [['classic', {docs: {%s}}]], %s};"
DOCUSAURUS = {"docusaurus.config.js": PRESET % ("", ""), "docs/reed.md": PAGE, "blog/2020-01-02-news.md": "# News"}
VERSIONED = DOCUSAURUS | {"versions.json": '["2.0", "1.0"]'}
VERSIONED |= {f"versioned_docs/version-{name}/Old.md": "---\nid: loom\n---\n# Loom" for name in ("1.0", "2.0")}
FRENCH = "i18n/fr/docusaurus-plugin-content-docs/current"
TRANSLATED = DOCUSAURUS | {f"{FRENCH}/reed.md": "# Peigne\n\n## Broches\n", "docs/wool.md": "# Wool"}
TWO_PLUGINS = {
    "docusaurus.config.js": PRESET % ("", "plugins: [['content-docs', {id: 'x', path: 'more', routeBasePath: 'm'}]]")
}
SPHINX = {"conf.py": "project = 'x'", "reed.rst": ".. _reeds:\n\nReed\n====\n\nDents\n-----\n", "plan.csv": "1"}
AUTODOC = SPHINX | {"conf.py": "extensions = ['sphinx.ext.autodoc']"}
INTERSPHINX = SPHINX | {"conf.py": "extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {'p': ('x', None)}"}
BOOK = {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [T](t/README.md)\n", "src/t/README.md": PAGE}
MKDOCS = {"mkdocs.yml": "site_name: x", "docs/t/reed.md": PAGE + '\n=== "Steel"\n\n    Hard.\n'}
ELEVENTY = {"eleventy.config.js": "c.addPlugin(InputPathToUrlTransformPlugin)", "t/reed.md": PAGE}
ELEVENTY |= {"tags.njk": "---\npermalink: /by/{{ tag | slugify }}/\n---\n", "shop.njk": ""}
HUGO = {
    "hugo.toml": 'baseURL = "https://e.org/"',
    "content/reed.md": PAGE,
    "static/_redirects": "/old/* /reed/\n/* /404",
}
ANTORA = {"antora.yml": "name: x", "modules/ROOT/images/r.png": "", "modules/ROOT/partials/p.adoc": "x"}
ANTORA |= {"modules/ROOT/pages/reed.adoc": "= Reed\n\n== Dents\n"}
VITEPRESS = {".vitepress/config.js": "export default {}", "y/[name].md": "# Yarn"}


def state(folder, files, source, text, **request):
    found = linkdisc.repair(folder({**files, source: text}), [source], **request)
    assert len(found) + found.unknown <= 1
    return found[0].problem if found else "unknown" if found.unknown else "works"


@pytest.mark.parametrize(
    ("files", "source", "text", "expected"),
    [
        ({"b.md": PAGE + "{{ x }}"}, "a.md", "[a](b.md#dents)", "works"),
        ({"b.md": PAGE + "{{ x }}"}, "a.md", "[a](b.md#other)", "unknown"),
        ({"b.md": "```\n<a id='x'>\n```"}, "a.md", "[a](b.md#x)", "no-section"),
        ({}, "a.md", "[a][nowhere]", "no-definition"),
        ({}, "a.md", "[a] m[i][j] [1][2]", "works"),
        ({"_config.yml": ""}, "a.md", "[a][from an include]", "unknown"),
        ({}, "a.md", "[a](../../issues/3)", "unknown"),
        ({}, "a.md", "[a](../../b.md)", "no-page"),
        ({".gitignore": "api/"}, "a.md", "[a](api/index.md)", "unknown"),
        ({".gitignore": "*.png", "b.png": ""}, "a.md", "![a](b.png)", "unknown"),
        ({}, "a.html", '<img srcset="big.png 2x">', "no-file"),
        ({"b.org": "* Dents\n"}, "a.org", "[[file:b.org::*Dents][a]]", "works"),
        ({"b.org": "* Dents\n"}, "a.org", "[[file:b.org::*Heddles][a]]", "no-section"),
        ({}, "a.org", "[[file:r.png]]", "no-file"),
        ({}, "a.rst", ".. image:: r.png\n", "no-file"),
        ({}, "a.rst", "See `Dents`_.\n\nReed\n----\n", "no-section"),
        ({"img/r.png": ""}, "a.adoc", ":imagesdir: img\n\nimage::r.png[]", "works"),
        ({"img/r.png": ""}, "a.adoc", "image::r.png[]", "no-file"),
        ({}, "a.adoc", "See <<dents>>.", "no-page"),
        (
            {},
            "a.adoc",
            "See <<dents>>.\n\ninclude::https://e.org/b[]",
            "unknown",
        ),
        (ANTORA, "modules/ROOT/pages/t/a.adoc", "image::r.png[]\n\ninclude::partial$p.adoc[]", "works"),
        (ANTORA, "modules/ROOT/pages/a.adoc", "include::partial$q.adoc[]", "no-page"),
        (ANTORA, "modules/ROOT/pages/a.adoc", "xref:attachment$q.pdf[a]", "no-file"),
        (ANTORA, "modules/ROOT/pages/a.adoc", "xref:reed.adoc#_dents[a]", "works"),
        (ANTORA, "modules/ROOT/pages/a.adoc", "xref:reed.adoc#_heddles[a]", "no-section"),
        (ANTORA, "modules/ROOT/pages/a.adoc", "xref:other::reed.adoc[a]", "unknown"),
        (
            DOCUSAURUS,
            "docs/t/a.md",
            "[a](reed.md) [b](/reed.md#dents) [c](@site/docs/reed.md) [d](/docs/reed)",
            "works",
        ),
        (DOCUSAURUS, "docs/t/a.md", "[a](./reed.md)", "no-page"),
        (DOCUSAURUS, "docs/t/index.md", "[a](../reed)", "works"),
        (DOCUSAURUS, "blog/a.md", "[a](../docs/reed.md)", "no-page"),
        (DOCUSAURUS, "docs/a.md", "[a](/shop)", "no-page"),
        (
            DOCUSAURUS | {"docusaurus.config.js": PRESET % ("", "plugins: ['shop']")},
            "docs/a.md",
            "[a](/shop)",
            "unknown",
        ),
        (
            DOCUSAURUS | {"docs/t/_category_.yml": "link: {type: generated-index}"},
            "docs/a.md",
            "[a](/docs/category/t)",
            "unknown",
        ),
        (TWO_PLUGINS | {"more/reed.md": PAGE}, "docs/a.md", "[a](/m/reed#dents)", "works"),
        (VERSIONED, "docs/a.md", "[a](/docs/loom) [b](/docs/1.0/loom) [c](/docs/next/reed) [d](reed)", "works"),
        (VERSIONED, "docs/a.md", "[a](/docs/reed)", "no-page"),
        (TRANSLATED, "docs/a.md", "[a](./wool.md) [b](reed.md)", "works"),
        (TRANSLATED, "docs/a.md", "[a](./reed.md)", "no-page"),
        (
            TRANSLATED | {"docs/a.md": ""},
            f"{FRENCH}/a.md",
            "[a](wool.md) [b](./reed.md) [c](/docs/reed#broches)",
            "works",
        ),
        (TRANSLATED | {"docs/a.md": ""}, f"{FRENCH}/a.md", "[a](./wool.md)", "no-page"),
        (
            SPHINX,
            "t/a.rst",
            "`a <../reed.html#dents>`_ :doc:`/reed` :ref:`reeds` :download:`/plan.csv` :ref:`genindex`",
            "works",
        ),
        (SPHINX, "a.rst", "`a <reed.rst>`_", "no-page"),
        (SPHINX, "a.rst", "`a <reed.html#heddles>`_", "no-section"),
        (SPHINX, "a.rst", "`a <plan.csv>`_", "no-file"),
        (SPHINX, "a.rst", "`a <_static/b.css>`_", "unknown"),
        (SPHINX, "a.rst", ":doc:`Reed`", "letter-case"),
        (SPHINX, "a.rst", ":ref:`heddles`", "no-page"),
        (SPHINX, "a.rst", ".. toctree::\n\n   reed.rst\n   genindex\n   self\n", "works"),
        (SPHINX | {"conf.py": "project = 'x'\nexclude_patterns = ['reed.rst']"}, "a.rst", ":ref:`reeds`", "no-page"),
        (AUTODOC, "a.rst", ":ref:`heddles`", "unknown"),
        (AUTODOC, "a.rst", ":doc:`api/loom`", "unknown"),
        (AUTODOC, "a.rst", ":doc:`loom`", "no-page"),
        (BOOK, "src/a.md", "[a](t/index.md#dents) [b](t/index.html) [c](t/)", "works"),
        (BOOK, "src/a.md", "[a](t/README.md)", "no-page"),
        (MKDOCS, "docs/a.md", "[a](t/reed.md#dents-steel)", "unknown"),
        (MKDOCS, "docs/a.md", "[a](t/reed.md#dents-wood)", "no-section"),
        (MKDOCS | {"mkdocs.yml": "plugins: [search, ezlinks]"}, "docs/a.md", "[a](reed.md#dents)", "works"),
        (ELEVENTY, "t/a.md", "[a](t/reed.md) [b](reed.md) [c](/t/reed/)", "works"),
        (ELEVENTY, "a.md", "[a](/by/wool/)", "unknown"),
        (ELEVENTY, "a.md", "[a](/shop/)", "unknown"),
        (ELEVENTY, "a.md", "[a](/by/wool/fine/)", "no-page"),
        (HUGO, "content/a.md", "[a](/old/loom/)", "unknown"),
        (HUGO, "content/a.md", "[a](/loom/)", "no-page"),
        (HUGO, "content/a.md", "[a](reed.md)", "unknown"),
        (VITEPRESS, "a.md", "[a](./y/silk)", "unknown"),
        (VITEPRESS, "a.md", "[a](/y/silk.md)", "unknown"),
        (VITEPRESS, "a.md", "[a](./z/silk)", "no-page"),
    ],
)
def test_the_state_of_a_link(folder, files, source, text, expected):
    assert state(folder, files, source, text) == expected


def test_a_root_relative_link_counts_from_the_top_of_the_repository(folder):
    top = repository(
        folder({"GUIDE.md": "# Top", "docs/guide.md": "# Guide", "docs/a.md": "[a](/GUIDE.md) [b](/docs/guide.md)"})
    )
    found = linkdisc.repair(top / "docs")
    assert (found, found.unknown) == ([], 0)


def test_docs_beside_their_site(folder):
    site = {"website/docusaurus.config.js": PRESET % ("path: '../docs'", ""), "website/static/r.png": ""}
    top = folder(site | {"docs/Reed.md": "---\nid: comb\n---\nx", "docs/a.md": "[a](comb) ![b](/r.png) [c](reed)"})
    for root in (top, top / "docs"):
        assert [link.destination for link in linkdisc.repair(root)] == ["reed"]


@pytest.mark.parametrize(
    ("files", "menu", "text"),
    [
        (
            MKDOCS,
            "mkdocs.yml",
            "nav:\n  - t/reed.md\n  - More:\n    - 'Loom': \"GONE.md\"\n    - X: https://e.org/a.md\n",
        ),
        (BOOK, "src/SUMMARY.md", "- [T](t/README.md)\n- [Draft]()\n- [Loom](GONE.md)\n"),
        (DOCUSAURUS, "sidebars.js", "// 'x'\nexport default {s: ['reed', {type: 'doc', label: 'L', id: 'GONE'}]}"),
        (ANTORA, "modules/ROOT/nav.adoc", "* xref:reed.adoc[]\n* xref:GONE.adoc[]\n"),
        (VITEPRESS | {"a.md": ""}, ".vitepress/config.js", "export default {nav: [{link: '/a'}, {link: '/GONE'}]}"),
        ({"a.md": ""}, "_sidebar.md", "- [A](a.md)\n- [B](GONE.md)\n"),
    ],
)
def test_a_menus_entries_are_checked(folder, files, menu, text):
    (link,) = linkdisc.repair(folder(files | {menu: text}))
    assert link.source == menu and "GONE" in link.destination == text[link.start : link.end]


def test_ignore_links(folder, cli):
    text = "[a](api/x.md#y) [b](/shop/z.md) [c](gone.md)"
    root = folder({"a.md": text, "linkdisc.toml": 'ignore-links = ["api/*.md", "/shop/*"]'})
    assert [link.destination for link in linkdisc.repair(root)] == ["gone.md"]


def test_the_summary_counts_unknown_links_and_they_fail_no_check(folder, cli):
    run = cli("repair", folder(AUTODOC | {"a.rst": ":ref:`x` :ref:`y`"}), "--check")
    assert (run.status, run.out) == (0, "No broken links; 2 links that only a build can check (--built).\n")


def inventory(*lines):
    header = b"# Sphinx inventory version 2\n# Project: x\n# Version: \n# The remainder is compressed.\n"
    return header + zlib.compress("".join(f"{line}\n" for line in lines).encode())


def test_an_inventory_settles_labels_and_pages(folder):
    out = folder(
        {"objects.inv": inventory("warp beam std:label -1 api.html#$ -", "api/loom std:doc -1 api/loom.html Loom")},
        "out",
    )
    built = {"built": out / "objects.inv"}
    assert state(folder, AUTODOC, "a.rst", ":ref:`Warp beam` :doc:`api/loom`", **built) == "works"
    assert state(folder, AUTODOC, "a.rst", ":ref:`heddles`", **built) == "no-page"
    assert state(folder, AUTODOC, "a.rst", ":doc:`api/dye`", **built) == "no-page"
    # A label of another project is in that project's inventory only.
    assert state(folder, INTERSPHINX, "a.rst", ":ref:`heddles`", **built) == "unknown"
    assert state(folder, INTERSPHINX, "a.rst", ":ref:`heddles`", built=[out / "objects.inv"] * 2) == "no-page"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](/old/loom/) [b](../old/loom/#x) [c](/wool/#made)", "works"),
        ("[a](/old/dye/)", "no-page"),
        ("[a](/old/loom/#y)", "no-section"),
        ("[a](/wool/#other)", "no-section"),
        ("[a](reed.md)", "no-page"),
        ("[a](wool.md)", "works"),
    ],
)
def test_a_built_site_settles_addresses_and_fragments(folder, text, expected):
    pages = {
        "old/loom/index.html": "<p id=x>",
        "wool/index.html": "<nav><p id=made>",
        "a/index.html": "<a href=reed.md>a</a>",
    }
    files = HUGO | {"content/wool.md": "{{< yarns >}}"}
    assert state(folder, files, "content/a.md", text, built=folder(pages, "out")) == expected


def test_what_is_no_build_is_refused(folder, cli):
    root = folder(SPHINX | {"bad.inv": inventory()[:-3] + b"xyz"})
    assert cli("repair", root, "--built", root / "none").fails_with("no such folder or file")
    assert cli("repair", root, "--built", root).fails_with("holds no HTML page")
    assert cli("repair", root, "--built", root / "conf.py").fails_with("neither a folder nor a Sphinx inventory")
    assert cli("repair", root, "--built", root / "bad.inv").fails_with("is damaged")

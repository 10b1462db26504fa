"""`link-template`, and reference links."""

import pytest
from conftest import PAGES
from helpers import linked, opened, record
from markdown_it import MarkdownIt

import linkdisc

KILN = "---\nslug: oven\n---\n# Gas kiln\n\nHot.\n\n## Top shelf\n\nHotter."
BY_REFERENCE = {"b.md": "A [loom], [wool][w] and [dye](Dye.md).\n\n[loom]: Loom.md\n[w]: Wool.md\n"}


def applied(cli, root, *records):
    run = cli("apply", root, "-", feed="".join(records))
    assert run.status == 0, run.err
    return (root / "a.md").read_bytes().decode()


@pytest.mark.parametrize(
    ("template", "url"),
    [
        ("https://wiki.example.org/{page}/", "https://wiki.example.org/tools/Big%20kiln/#top-shelf"),
        ("/docs/{slug}.html", "/docs/oven.html#top-shelf"),
        ("/view?page={title}", "/view?page=Gas%20kiln#top-shelf"),
        ("{name}", "Big%20kiln#top-shelf"),
        ("{{ root }}/{page}", "{{ root }}/tools/Big%20kiln#top-shelf"),
        ('{{< to "{path}{fragment}" >}}', '{{< to "tools/Big kiln.md#top-shelf" >}}'),
    ],
)
def test_a_template_is_written_and_read_back(folder, cli, template, url):
    files = {"tools/Big kiln.md": KILN, "a.md": "The kiln.", "b.md": "[[a]]"}
    root = folder(files | {"linkdisc.toml": f"dialect = 'markdown'\nlink-template = '{template}'"})
    assert (
        applied(cli, root, record("The kiln.", "kiln", "tools/Big kiln.md", section="Top shelf"))
        == f"The [kiln]({url})."
    )
    assert ("a.md", "kiln", "tools/Big kiln.md") in linked(opened(root))
    assert linkdisc.repair(root) == []
    assert cli("undo", root).status == 0 and (root / "a.md").read_text() == "The kiln."


def test_a_template_and_index_pages(folder, cli):
    text, settings = "At home, with tools.", 'link-template = "https://example.org/{page}/"'
    root = folder({"index.md": "", "tools/README.md": "", "a.md": text, "linkdisc.toml": settings})
    written = applied(cli, root, record(text, "home", "index.md"), record(text, "tools", "tools/README.md"))
    assert written == "At [home](https://example.org/), with [tools](https://example.org/tools/)."


def test_a_template_that_two_pages_share_is_refused(folder, cli):
    root = folder({"x/Loom.md": "", "y/Loom.md": "", "a.md": "A loom.", "linkdisc.toml": 'link-template = "/{name}"'})
    run = cli("apply", root, "-", feed=record("A loom.", "loom", "x/Loom.md"))
    assert run.status == 1 and "no destination of its own" in run.err


def test_a_templated_link_finds_a_page_that_comes_later(folder):
    files = {f"{number}.md": "Filler." for number in range(30)} | {
        "linkdisc.toml": 'link-template = "https://x.org/{page}"'
    }
    with linkdisc.Workspace(folder(files | {"a.md": "[It](https://x.org/new)."})) as workspace:
        workspace.update("new.md", "# New")
        assert linked(workspace.snapshot().collection) == [("a.md", "It", "new.md")]


@pytest.mark.parametrize("template", ["/docs/", "/{pgae}", "{fragment}"])
def test_a_bad_template_is_named(folder, cli, template):
    assert cli("suggest", folder(PAGES | {"linkdisc.toml": f'link-template = "{template}"'})).fails_with(
        "any of {path}"
    )


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("The loom.\n", "The [loom][loom].\n\n[loom]: Loom.md\n"),
        ("The loom", "The [loom][loom]\n\n[loom]: Loom.md\n"),
        ("The loom.\r\n\r\n", "The [loom][loom].\r\n\r\n[loom]: Loom.md\r\n"),
        ("- The loom, [x].\n\n[x]: Dye.md\n", "- The [loom][loom], [x].\n\n[x]: Dye.md\n[loom]: Loom.md\n"),
        ("The loom.\n\n[Frame]: Loom.md\n", "The [loom][Frame].\n\n[Frame]: Loom.md\n"),
        ("The loom, [LOOM].\n", "The [loom][loom-2], [LOOM].\n\n[loom-2]: Loom.md\n"),
        ("The loom.\n```\n[f]: Loom.md\n```\n", "The [loom][loom].\n```\n[f]: Loom.md\n```\n\n[loom]: Loom.md\n"),
        ("The loom.\n\n<!--\n[f]: Loom.md\n-->\n", "The [loom][loom].\n\n<!--\n[f]: Loom.md\n-->\n\n[loom]: Loom.md\n"),
        ("The loom.\n[f]: Dye.md\n", "The [loom][loom].\n[f]: Dye.md\n\n[loom]: Loom.md\n"),
    ],
)
def test_new_links_follow_the_collections_references(folder, cli, text, written):
    root = folder(PAGES | BY_REFERENCE | {"a.md": text, "c.md": BY_REFERENCE["b.md"]})
    assert applied(cli, root, record(text, "loom")) == written
    render = MarkdownIt().render
    assert render(written) == render(text.replace("The loom", "The [loom](Loom.md)"))
    assert cli("undo", root).status == 0 and (root / "a.md").read_bytes().decode() == text


@pytest.mark.parametrize(
    ("files", "link"),
    [
        (BY_REFERENCE | {"linkdisc.toml": "reference-links = false"}, "[loom](Loom.md)"),
        ({"b.md": "[A](Dye.md), [b](Wool.md), [c].\n\n[c]: Loom.md"}, "[loom](Loom.md)"),
        ({"linkdisc.toml": "reference-links = true"}, "[loom][loom]"),
        ({"linkdisc.toml": 'reference-links = true\nlink-template = "{{ root }}/{page}"'}, "[loom]({{ root }}/Loom)"),
    ],
)
def test_when_links_are_references(folder, cli, files, link):
    assert link in applied(cli, folder(PAGES | files | {"a.md": "The loom."}), record("The loom.", "loom"))


def test_definitions_follow_a_new_list(folder, cli):
    root = folder(PAGES | BY_REFERENCE | {"a.md": "The loom.\n"})
    written = applied(cli, root, record("The loom.", "loom"), '{"source": "a.md", "target": "Dye.md"}\n')
    assert written == "The [loom][loom].\n\n## See also\n\n- [Dye][dye]\n\n[loom]: Loom.md\n[dye]: Dye.md\n"
    (root / "a.md").write_text("First.\n\n" + written)
    assert linkdisc.undo(root).links == 2 and (root / "a.md").read_text() == "First.\n\nThe loom.\n"


def test_undo_keeps_a_definition_that_the_author_uses(folder, cli):
    text = "The loom.\n\nThe dye.\n"
    root = folder(PAGES | BY_REFERENCE | {"a.md": text})
    written = applied(cli, root, record(text, "loom"), record(text, "dye", "Dye.md"))
    (root / "a.md").write_text("My [frame][Loom].\n\n" + written)
    assert linkdisc.undo(root).links == 2
    assert (root / "a.md").read_text() == f"My [frame][Loom].\n\n{text}\n[loom]: Loom.md\n"

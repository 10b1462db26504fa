"""The pipe from `repair` to `apply` writes only what evidence makes certain, and obeys the user's rules."""

import json

import pytest
from helpers import snapshot
from repositories import change, commit, git, repository

import linkdisc
from linkdisc.repairs.contrasts import are_contrasted

REED = "# Reed\n\nA reed spaces the warp.\n\nIts slots are called dents.\n\nSteel ones last for decades.\n"
VAULT = {".obsidian/app.json": "{}"}
BIO = "# {0}\n\nA member of the guild.\n\nWeaves on Mondays and Fridays.\n\nAsk at the desk for a lesson.\n\n{0} likes {1}.\n"


def piped(cli, root):
    """Run the pipe, and return the new texts."""
    before = snapshot(root)
    run = cli("apply", root, "-", feed=cli("repair", root, "--format", "jsonl").out)
    assert run.status == 0, run.err
    return {name: data.decode() for name, data in snapshot(root).items() if data != before.get(name) and name[0] != "."}


@pytest.mark.parametrize("record", [None, "add", "commit"])
@pytest.mark.parametrize(
    ("files", "changes", "mended"),
    [
        ({"a.md": "[x](reed.md#reed)"}, {"reed.md": ("t/comb.md",)}, {"a.md": "[x](t/comb.md#reed)"}),
        ({"a.md": "![x](r.png)", "r.png": "\0r"}, {"r.png": ("i/s.png",)}, {"a.md": "![x](i/s.png)"}),
        (VAULT | {"a.md": "[[reed]] ![[reed]]"}, {"reed.md": ("comb.md",)}, {"a.md": "[[comb|reed]] ![[comb]]"}),
        (
            {"a.md": "Use a [reed](reed.md).", "t/u/reed.md": "x"},
            {"a.md": ("t/a.md",)},
            {"t/a.md": "Use a [reed](../reed.md)."},
        ),
        (
            {"a.md": "Use a [reed](reed.md)."},
            {"a.md": ("t/a.md",), "reed.md": ("u/b.md",)},
            {"t/a.md": "Use a [reed](../u/b.md)."},
        ),
        # Wrapped anew, so that Git sees no likeness.
        (
            {"a.md": "[x](reed.md)"},
            {"reed.md": None, "comb.md": REED.replace(" ", "\n").replace("#\nReed", "# Comb")},
            {"a.md": "[x](comb.md)"},
        ),
        ({"a.md": "[x](/t/w.md)", "t/w.md": "Wool."}, {"t": ("u",)}, {"a.md": "[x](/u/w.md)"}),
        (
            {"mkdocs.yml": "nav: [w.md]", "docs/w.md": "Wool."},
            {"docs/w.md": ("docs/t/w.md",)},
            {"mkdocs.yml": "nav: [t/w.md]"},
        ),
        # Decoys: another version, an opposite, and a page from the same template.
        ({"v1/reed.md": REED, "v2/reed.md": REED, "v2/a.md": "[x](reed.md)"}, {"v2/reed.md": None}, {}),
        ({"a.md": "[x](reed.md)"}, {"reed.md": None, "t/reed.md": "# Reed\n\nA marsh plant.\n"}, {}),
        (
            {"a.md": "[x](load.md)", "load.md": REED.replace("Reed", "Load the loom")},
            {"load.md": None, "unload.md": REED.replace("Reed", "Unload the loom")},
            {},
        ),
        (
            {"a.md": "[x](ash.md)", "ash.md": BIO.format("Ash", "silk"), "oak.md": BIO.format("Oak", "flax")},
            {"ash.md": None, "elm.md": BIO.format("Elm", "wool")},
            {},
        ),
    ],
)
def test_the_pipe_follows_what_git_and_the_content_show(folder, cli, files, changes, mended, record):
    root = repository(folder({"reed.md": REED} | files))
    change(root, changes)
    if record:
        commit(root) if record == "commit" else git(root, "add", "-A")
    assert piped(cli, root) == mended


def test_a_name_that_was_used_again_leads_to_the_file_that_had_it(folder, cli):
    root = repository(folder({"a.md": "[x](one.md)", "one.md": REED, "wool.md": "Wool is warm."}))
    for old, new in (("one.md", "two.md"), ("two.md", "three.md"), ("wool.md", "two.md")):
        change(root, {old: (new,)})
        commit(root)
    assert piped(cli, root) == {"a.md": "[x](three.md)"}


def test_a_link_written_after_its_page_moved_did_not_lead_from_the_old_place(folder, cli):
    root = repository(folder({"a.md": REED, "wool.md": "Wool is warm."}))
    change(root, {"a.md": ("t/a.md",)})
    commit(root)
    commit(root, {"t/a.md": REED + "[x](wool.md)"})
    assert piped(cli, root) == {}


@pytest.mark.parametrize(
    ("files", "mended"),
    [
        ({"a.md": "[x](Reed.md) [y](reed.md#REED_)"}, "[x](reed.md) [y](reed.md#reed)"),
        (VAULT | {"a.md": "[[comb]]", "reed.md": "---\naliases: [Comb]\n---\n"}, "[[reed|comb]]"),
        ({"a.md": "[x](202403051410-old.md)", "202403051410-new.md": ""}, "[x](202403051410-new.md)"),
        ({"a.md": "[x](old/reed.md) [y](reed.md#reeds) ![z](r.png)", "i/r.png": ""}, None),
        (VAULT | {"a.md": "[[reeds]] [[Dye II]]", "Dye III.md": "# Dye III"}, None),
    ],
)
def test_without_git_only_spelling_and_declared_names_are_certain(folder, cli, files, mended):
    assert piped(cli, folder({"reed.md": REED} | files)).get("a.md") == mended


def test_a_fingerprint_shows_a_rename_without_git(folder, cli):
    root = folder({"reed.md": REED, "a.md": "A comb."})
    cli(
        "apply",
        root,
        "-",
        feed=json.dumps({"source": "a.md", "start": 2, "end": 6, "anchor": "comb", "target": "reed.md"}),
    )
    change(root, {"reed.md": ("x.md",)})
    assert piped(cli, root) == {"a.md": "A [comb](x.md)."}


@pytest.mark.parametrize(
    "rule",
    [
        {"linkdisc.toml": 'never-targets = ["t/"]'},
        {"linkdisc.toml": 'never-phrases = ["comb"]'},
        {"linkdisc.toml": 'exclude = ["t/"]'},
        {"linkdisc.toml": '[[folders]]\nnever-to = "t/"'},
        {"t/reed.md": f"---\nlinkdisc: not-target\n---\n{REED}"},
        {"t/reed.md": f"---\ndraft: true\n---\n{REED}"},
        {"a.md": "---\nlinkdisc: false\n---\n[combs](reed.md)"},
        {"a.md": "<!-- linkdisc: off -->\n\n[combs](reed.md)"},
        {".linkdisc/decisions.jsonl": '{"version": 1, "verdict": "reject", "target": "t/reed.md"}'},
    ],
)
def test_a_certain_repair_obeys_the_rules(folder, cli, rule):
    root = repository(folder({"reed.md": REED, "a.md": "[combs](reed.md)"}))
    change(root, {"reed.md": ("t/reed.md",)})
    commit(root)
    (record,) = linkdisc.repair(root)
    assert record.certain
    change(root, rule)
    before = snapshot(root)
    assert [link.target for link in linkdisc.repair(root) if link.target] == []
    assert linkdisc.apply(root, [record]).links == 0 and snapshot(root) == before


def test_a_link_that_works_again_is_not_rewritten(folder):
    root = folder({"a.md": "[x](Reed.md)", "reed.md": REED})
    records = linkdisc.repair(root)
    folder({"Reed.md": "# Another"})
    assert linkdisc.apply(root, records).links == 0


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Hyperthyroidism", "Hypothyroidism", True),
        ("install-the-agent", "Uninstall the agent", True),
        ("Enable SSO", "Disable SSO", True),
        ("Login", "Logout", True),
        ("Woven", "Not woven", True),
        ("World War I", "World War II", True),
        ("Dyeing", "Dyeing, part 2", True),
        ("Warp loom", "Warp a loom", False),
        ("Plan A", "Plan B", True),
        ("Install", "Installing", False),
        ("Reed hook", "Reed hook guide", False),
        ("Reed", "reed", False),
    ],
)
def test_opposites_and_sequels(one, other, expected):
    assert are_contrasted(one, other) == are_contrasted(other, one) == expected


def test_no_guess_is_an_opposite_or_another_version(folder):
    files = {
        "v1/dye.md": "# Dye\n\n## Unwind the warp",
        "v2/a.md": "[dye](dye.md) [b](../v1/dye.md#wind-the-warp) [[Part I]]",
    }
    assert [
        link.target
        for link in linkdisc.repair(
            folder(files | {"Part II.md": "# Part II", "linkdisc.toml": 'dialect = "markdown"'}), min_score=0
        )
    ] == [None] * 3


def test_a_guess_in_a_menu_above_the_collection_is_reviewed_and_undone(folder, cli):
    top = folder({"mkdocs.yml": "nav: [reed.md]", "docs/t/reed.md": REED, "docs/a.md": "[A reed](reed.md)"})
    assert "mkdocs.yml" in cli("repair", top / "docs", "--format", "html").out
    assert cli("review", top / "docs", "--repairs", feed="y\ny\n").status == 0
    assert (top / "mkdocs.yml").read_text() == "nav: [t/reed.md]"
    assert cli("undo", top / "docs").status == 0 and (top / "mkdocs.yml").read_text() == "nav: [reed.md]"

"""`linkdisc server`, as a process that a client talks to. Most tests share one, and each adds a folder of its own."""

import json
import random
import shutil
import threading
from concurrent.futures import Future
from functools import partial

import pytest
from conftest import PAGES, write_files
from editor import Editor
from helpers import snapshot
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcRequestCancelled

import linkdisc
from linkdisc.server.buffer import Buffer
from linkdisc.server.session import Session

pytestmark = pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")
NOTE = "We set up the loom, and bought wool for it.\n"
BOTH = {"loom": "Loom.md", "wool": "Wool.md"}
EVERYTHING = {"linkdisc.toml": "min-score = 0.05\n"}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    places = {"LINKDISC_CACHE_DIR": str(home / "cache"), "LINKDISC_STATE_DIR": str(home / "state")}
    editor = Editor(write_files(home / "first", PAGES), arguments=["--jobs", "1"], **places)
    yield editor
    assert editor.exit() == 0


@pytest.fixture
def editor(shared):
    shared.client.messages.clear()
    yield shared
    for path in list(shared.texts):
        shared.close(path)
    assert [note.message for note in shared.client.messages if "internal error" in note.message] == []


@pytest.fixture
def add(editor, folder):
    """Add a folder to the editor: one that exists, or a new one with these files."""
    roots = []

    def added(files, name="notes"):
        roots.append(folder(files, name) if isinstance(files, dict) else files)
        editor.set_folders(roots[-1:])
        return roots[-1]

    yield added
    editor.set_folders(removed=roots)


def hints(editor, path, text):
    editor.type(path, text)
    editor.diagnostics(path)
    return editor.marks(path)


def decisions(root, name="decisions.jsonl"):
    lines = (root / ".linkdisc" / name).read_text(encoding="utf-8").splitlines()
    return [{key: value for key, value in json.loads(line).items() if key != "version"} for line in lines]


def at(editor, method, kind, path, words, **more):
    return editor.ask(method, kind(text_document=editor.document(path), position=editor.position(path, words), **more))


def test_hints_are_the_suggestions_of_the_command(editor, add, pottery):
    page = add(pottery) / "drafts" / "studio-diary.md"
    wanted = {link.anchor: link.target for link in linkdisc.suggest(pottery, [page])}
    assert len(wanted) > 5
    assert hints(editor, page, page.read_text(encoding="utf-8")) == wanted
    reports = editor.client.progress_reports.values
    assert editor.until(lambda: [p for p in reports() if len(p) == 2 and p[0].message == "Indexing pottery"])


def test_a_buffer_stands_for_its_file_until_it_is_closed(editor, add):
    root = add(PAGES | EVERYTHING)
    before, note = snapshot(root), root / "new folder" / "é #1 100%.md"
    assert hints(editor, note, NOTE) == BOTH
    assert hints(editor, note, "We sat at the shuttle and the loom.\n") == {"loom": "Loom.md"}
    editor.type(root / "Shuttle.md", "# Shuttle\n\nA shuttle carries the weft.\n")
    editor.until(lambda: editor.marks(note).get("shuttle") == "Shuttle.md")
    assert hints(editor, root / "README.md", NOTE)["loom"] == "Loom.md", "the server's own folder has one too"
    editor.close(root / "Shuttle.md")
    editor.until(lambda: editor.marks(note) == {"loom": "Loom.md"})
    editor.close(note)
    editor.until(lambda: not editor.published[note.as_uri()].diagnostics)
    assert snapshot(root) == before


def test_it_follows_files_and_settings(editor, add):
    root = add(PAGES | EVERYTHING)
    note, text = root / "a.md", "We set up the loom, and bought a shuttle for it.\n"
    assert hints(editor, note, text) == {"loom": "Loom.md"}
    write_files(root, {"tools/x.md": "# Shuttle\n\nA shuttle carries the weft.\n"})
    editor.until(lambda: editor.marks(note).get("shuttle") == "tools/x.md")
    shutil.move(root / "tools", root / "gear")
    editor.until(lambda: editor.marks(note).get("shuttle") == "gear/x.md")
    write_files(root, {"gear/x.md": "# Bobbin\n\nIt holds thread.\n"})
    editor.until(lambda: editor.marks(note) == {"loom": "Loom.md"})
    write_files(root, {"linkdisc.toml": "min-scor = 1\n"})
    editor.until(lambda: any("did you mean 'min-score'" in note.message for note in editor.client.messages))
    assert hints(editor, note, NOTE) == BOTH
    write_files(root, {"linkdisc.toml": "min-score = 0.2\nnever-phrases = ['wool']\n"})
    editor.until(lambda: editor.marks(note) == {"loom": "Loom.md"})
    (root / "Loom.md").unlink()
    editor.until(lambda: "Loom.md" not in editor.marks(note).values())


def test_a_file_that_never_stops_changing_holds_nothing_up(editor, add):
    root, stop = add(PAGES | EVERYTHING), threading.Event()

    def keep_writing():
        while not stop.wait(0.06):
            (root / "build.log").write_text(str(random.random()))

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        assert hints(editor, root / "a.md", NOTE + "[dye](old/Dye.md)") == BOTH
        editor.choose(root / "a.md", "old/", "Change the link to Dye.md")
    finally:
        stop.set()
        writer.join()


def test_each_folder_is_a_collection_and_the_innermost_wins(editor, add, tmp_path):
    outer = add(PAGES | EVERYTHING | {"inner/Frame.md": "# Loom\n\nA loom is a frame.\n"})
    note = outer / "inner" / "a.md"
    assert hints(editor, note, NOTE)["wool"] == "Wool.md"
    add(EVERYTHING, "notes/inner")
    editor.until(lambda: editor.marks(note) == {"loom": "Frame.md"})
    editor.set_folders(removed=[outer / "inner"])
    editor.until(lambda: editor.marks(note).get("wool") == "Wool.md")
    (tmp_path / "alias").symlink_to(outer)
    assert hints(editor, tmp_path / "alias" / "b.md", NOTE)["wool"] == "Wool.md"
    editor.type(tmp_path / "outside.md", NOTE)
    assert at(editor, types.TEXT_DOCUMENT_HOVER, types.HoverParams, tmp_path / "outside.md", "loom") is None


def test_an_empty_folder_is_served_once_it_has_pages(editor, add):
    root = add({})
    assert hints(editor, root / "a.md", NOTE) == {}
    write_files(root, PAGES | EVERYTHING)
    editor.until(lambda: editor.marks(root / "a.md") == BOTH)


def test_linking_makes_the_edit_of_apply_and_stores_the_answer(editor, add):
    text = "# 🧶\r\n\r\nA form\x0cfeed\u2028🐑 and we set up the loom, and bought wool for it.\r\n"
    root = add(PAGES | EVERYTHING | {"log/a.md": text})
    note = root / "log" / "a.md"
    assert hints(editor, note, text) == BOTH
    editor.choose(note, "loom", "Link “loom” to Loom (Loom.md)")
    assert editor.texts[note] == text.replace("loom", "[loom](../Loom.md)")
    assert decisions(root) == [{"verdict": "accept", "source": "log/a.md", "phrase": "loom", "target": "Loom.md"}]
    editor.until(lambda: editor.marks(note) == {"wool": "Wool.md"})
    assert note.read_bytes().decode() == text
    linkdisc.apply(root, [link for link in linkdisc.suggest(root, [note]) if link.anchor == "loom"])
    assert note.read_bytes().decode() == editor.texts[note]


def test_an_alternative_and_all_that_are_sure(editor, add, pottery):
    page = add(pottery) / "drafts" / "studio-diary.md"
    text = page.read_text(encoding="utf-8")
    hints(editor, page, text)
    (action,) = editor.actions(page, "#", only=["source"])
    assert action.kind == "source.linkAll"
    assert editor.actions(page, "#", only=["source.fixAll"]) == editor.actions(page, "#", only=["quickfix"]) == ()
    editor.choose(page, "#", "Link all that are sure")
    made = decisions(pottery, "unreviewed.jsonl")
    shutil.rmtree(pottery / ".linkdisc")
    assert linkdisc.apply(pottery, documents=[page], min_score=0.8).links == len(made) > 1
    assert (editor.texts[page], made) == (page.read_text(encoding="utf-8"), decisions(pottery, "unreviewed.jsonl"))

    text = "I threw a plate on the wheel, and lifted it off on a bat.\n"
    assert hints(editor, pottery / "a.md", text)["bat"] == "bat-wheel.md"
    editor.choose(pottery / "a.md", "bat", "Link “bat” to Bat (kiln shelf)")
    assert editor.texts[pottery / "a.md"] == text.replace("bat", "[bat](bat-kiln-shelf.md)")


@pytest.mark.parametrize(
    ("title", "stored", "elsewhere"),
    [
        ("Reject this link", {"source": "a.md", "phrase": "loom", "target": "Loom.md"}, {"loom", "weaving frame"}),
        ("Never link “loom”", {"phrase": "loom"}, {"weaving frame"}),
        ("Never link to Loom", {"target": "Loom.md"}, set()),
    ],
)
def test_a_rejection_is_shared_with_the_command(editor, add, title, stored, elsewhere):
    others = {"b.md": NOTE, "c.md": "We set up the weaving frame today.\n"}
    root = add(PAGES | EVERYTHING | others)
    assert hints(editor, root / "a.md", NOTE) == BOTH
    editor.choose(root / "a.md", "loom", title)
    editor.until(lambda: editor.marks(root / "a.md") == {"wool": "Wool.md"})
    assert decisions(root) == [{"verdict": "reject", **stored}]
    assert {link.anchor for link in linkdisc.suggest(root, list(others)) if link.target == "Loom.md"} == elsewhere


def test_an_edit_that_cannot_be_made_is_not_offered(editor, add):
    root = add(PAGES | EVERYTHING)
    assert hints(editor, root / "a.txt", NOTE) == BOTH
    assert [action.title[:6] for action in editor.actions(root / "a.txt", "loom") if not action.disabled] == [
        "Reject",
        "Never ",
        "Never ",
    ]


def test_no_edit_is_sent_for_an_older_text_and_a_request_can_be_cancelled(editor, add):
    # All is sent while the folder is still being opened.
    note = add(PAGES | EVERYTHING) / "a.md"
    editor.type(note, NOTE)
    outdated = editor.send(types.TEXT_DOCUMENT_CODE_ACTION, editor.action_params(note, "loom"))
    editor.type(note, "Today. " + NOTE)
    cancelled = editor.client.protocol.send_request(
        types.TEXT_DOCUMENT_CODE_ACTION, editor.action_params(note, "loom"), msg_id="x"
    )
    editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("x"))
    with pytest.raises(JsonRpcException, match="Content Modified"):
        editor.run(outdated)
    assert isinstance(editor.until(lambda: cancelled.done() and cancelled.exception()), JsonRpcRequestCancelled)
    editor.choose(note, "loom", "Link")
    assert editor.texts[note] == "Today. " + NOTE.replace("loom", "[loom](Loom.md)")


def test_broken_links_are_the_findings_of_repair_and_can_be_mended(editor, add):
    text = "🐑 [Wool](old/Wool.md), [dye](dye.md), [x](Loom.md#no), ![](a.png), [[Unwritten]], [a][1], [b][1].\r\n\r\n[1]: x/Loom.md\r\n"
    root = add(PAGES | {"a.md": text})
    note, warnings = root / "a.md", partial(editor.marks, root / "a.md", types.DiagnosticSeverity.Warning)
    hints(editor, note, text)
    assert warnings() == {link.destination: link.problem for link in linkdisc.repair(root)}
    assert [mark.severity for mark in editor.diagnostics(note)].count(types.DiagnosticSeverity.Warning) == 6
    assert [action for action in editor.actions(note, "Unwritten") if action.kind == "quickfix"] == []
    for words, title in (("old/", "Wool.md"), ("dye]", "Dye.md"), ("b][1]", "Loom.md")):
        editor.choose(note, words, f"Change the link to {title}")
    assert editor.texts[note] == text.replace("old/", "").replace("dye.md", "Dye.md").replace("x/", "")
    write_files(root, {"a.png": b"", "Unwritten.md": "Now it is.\n"})
    editor.until(lambda: warnings() == {"Loom.md#no": "no-section"})
    assert not (root / ".linkdisc").exists()


def test_hover_shows_title_opening_and_reason(editor, add):
    untitled = {"202401011200.md": "A **heddle** lifts <b>some</b> \x1b[31mthreads. Each heddle has an eye.\n"}
    note = add(PAGES | EVERYTHING | untitled) / "a.md"
    editor.type(note, NOTE + "See [this](202401011200.md).\n")
    shown = at(editor, types.TEXT_DOCUMENT_HOVER, types.HoverParams, note, "oom")
    title, opening, reason = shown.contents.value.split("\n\n")
    assert (title, opening) == ("Loom (Loom.md)", "A loom holds the warp tight for the weft.")
    assert "its title" in reason
    assert editor.words(editor.texts[note], shown.range) == "loom"
    shown = at(editor, types.TEXT_DOCUMENT_HOVER, types.HoverParams, note, "1200.md")
    assert shown.contents.value.startswith("Heddle (202401011200.md)\n\nA heddle lifts")
    assert shown.contents.kind == "plaintext"
    assert "\x1b" not in shown.contents.value
    assert at(editor, types.TEXT_DOCUMENT_HOVER, types.HoverParams, note, "bought") is None


def test_links_lead_to_pages_and_sections(editor, add):
    root = add(PAGES | {"Dye.md": "\ufeff# Dye\n\nA dye colours yarn.\n\n## Fixing it\n\nUse alum.\n"})
    note, text = root / "a.md", "[[Wool Combing|Comb]] it, [fix](Dye.md#fixing-it) it, [[Loom]], [x](https://a.org).\n"
    editor.type(note, text)
    links = editor.ask(types.TEXT_DOCUMENT_DOCUMENT_LINK, types.DocumentLinkParams(editor.document(note)))
    assert [(editor.words(text, link.range), link.target) for link in links] == [
        ("Wool Combing|Comb", (root / "Wool Combing.md").as_uri()),
        ("fix](Dye.md#fixing-it", (root / "Dye.md").as_uri()),
        ("Loom", (root / "Loom.md").as_uri()),
    ]
    place = at(editor, types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams, note, "fix")
    assert (place.uri, place.range.start) == ((root / "Dye.md").as_uri(), types.Position(4, 0))


def test_references_are_the_links_and_then_the_suggestions(editor, add):
    files = {"a.md": NOTE, "b.md": "\ufeff🐑 Use the [frame](Loom.md).\n"}
    root = add(PAGES | EVERYTHING | files)
    editor.type(root / "Loom.md", PAGES["Loom.md"])
    editor.type(root / "c.md", "Not saved: [[Loom]].\n")
    context = types.ReferenceContext(include_declaration=False)
    here, from_link = (
        at(editor, types.TEXT_DOCUMENT_REFERENCES, types.ReferenceParams, root / name, "Loom", context=context)
        for name in ("Loom.md", "c.md")
    )
    assert [(place.uri.rpartition("/")[2], str(place.range)) for place in here[:3]] == [
        ("b.md", "0:12-0:26"),
        ("c.md", "0:13-0:17"),
        ("a.md", "0:14-0:18"),
    ]
    assert from_link[:3] == here[:3]


def test_completion_ranks_by_the_sentence(editor, add, pottery):
    note = add(pottery) / "drafts" / "a.md"
    heat, spin = "The chamber is heated by gas or electricity.", "The head spins, driven by a kick or a motor."
    orders = [
        [item.label for item in editor.complete(note, f"{other}\n\n{sentence[:-1]} [[")]
        for sentence, other in ((heat, spin), (spin, heat))
    ]
    assert orders[0].index("Kiln") < orders[0].index("Potter's wheel")
    assert orders[1].index("Potter's wheel") < orders[1].index("Kiln")
    assert editor.complete(note, "We loaded the [furnace](")[0].detail == "../kiln.md"


def test_completion_works_at_any_word(editor, add, pottery):
    note, rng = add(pottery) / "a.md", random.Random(0)
    text = (pottery / "kiln.md").read_text(encoding="utf-8").partition("\n\n")[2]
    for cut in [0, *rng.sample([at for at, character in enumerate(text) if character == " "], 8)]:
        assert len(editor.complete(note, text[:cut] + " [[", rng.choice(["", "]] " + text[cut:]]))) == 20
    assert editor.complete(note, "We tried a bisque [[k")[0].label.startswith("K")


@pytest.mark.parametrize(
    ("before", "after", "result"),
    [
        ("[[wool c", "", "[[Wool Combing]]"),
        ("🐑 [[weaving f", "]] here", "🐑 [[Loom]] here"),
        ("[[Dy", "ke|colour]]", "[[Dye|colour]]"),
        ("[[Dy", " and [[Loom]]", "[[Dye]] and [[Loom]]"),
        ("We [comb wool](../Wool%20C", ").", "We [comb wool](../Wool%20Combing.md)."),
        ("The [loom](", " is old.", "The [loom](../Loom.md) is old."),
        ("[x](https://wool", "", None),
        ("![x](", "", None),
        ("```sh\nif [[", "\n```\n", None),
        ("Write `[[", "` for that.", None),
        ("See ![[dy", "", "See ![[Dye]]"),
        ('---\nup: "[[dy', ']]"\n---\n', '---\nup: "[[Dye]]"\n---\n'),
        ("[[Loom]] and [wool", "", None),
        ("[[no such page", "", None),
    ],
)
def test_completion_spells_a_whole_link(editor, add, before, after, result):
    items = editor.complete(
        add(PAGES | {".obsidian/app.json": "{}"} if "up:" in before else PAGES) / "log" / "a.md", before, after
    )
    assert (editor.edited(before + after, [items[0].text_edit]) if items else None) == result


SPHINX = {
    "conf.py": "project = 'Mill'\nextensions = ['myst_parser']\nexclude_patterns = ['old.rst']",
    "tools/loom.rst": ".. _loom:\n\nLoom\n====\n\n.. _tie-off:\n\nLast steps\n----------\n\n.. function:: wind_up()\n",
    "terms.rst": "Terms\n=====\n\n.. glossary::\n\n   warp beam\n      A roller.\n",
    "old.rst": ".. _retired:\n\nOld\n===\n",
}


@pytest.mark.parametrize(
    ("name", "before", "after", "result"),
    [
        ("a.rst", "See :ref:`ti", "", "See :ref:`tie-off`"),
        ("a.rst", "See :ref:`last st", "` now.", "See :ref:`tie-off` now."),
        ("a.rst", "See :ref:`the end <ti", "x>`.", "See :ref:`the end <tie-off>`."),
        ("a.rst", "See :ref:`the end <ti", "`.", "See :ref:`the end <tie-off>`."),
        ("a.rst", "See :ref:`lo", " and :doc:`terms` or ``x``.", "See :ref:`loom` and :doc:`terms` or ``x``."),
        ("a.rst", "See :ref:`lo", " or ``x``.", "See :ref:`loom` or ``x``."),
        ("a.md", "See {ref}`ti", "", "See {ref}`tie-off`"),
        ("a.rst", "See :doc:`lo", "", "See :doc:`tools/loom`"),
        ("log/a.md", "See {doc}`/lo", "`", "See {doc}`/tools/loom`"),
        ("a.rst", "A :term:`", "", "A :term:`warp beam`"),
        ("a.rst", "See :ref:`reti", "", None),
        ("a.rst", "Write::\n\n   :ref:`ti", "", None),
        ("a.rst", "See :ref:`loom`", "", None),
        ("a.md", "See :ref:`ti", "", None),
    ],
)
def test_completion_in_a_role(editor, add, name, before, after, result):
    items = editor.complete(add(SPHINX) / name, before, after)
    assert (editor.edited(before + after, [items[0].text_edit]) if items else None) == result


def test_an_action_writes_a_role(editor, add):
    note = add(SPHINX) / "a.rst"
    assert hints(editor, note, "Call ``wind_up()`` now.") == {"``wind_up()``": "tools/loom.rst"}
    editor.choose(note, "wind_up", "Link “wind_up” to Loom (tools/loom.rst) § wind_up")
    assert editor.texts[note] == "Call :func:`wind_up` now."


def test_an_action_follows_a_heading_that_was_edited_since(editor, add):
    root, text = add(PAGES | EVERYTHING), "We began the careful beaming."
    for heading, fragment in (("Careful beaming", "careful-beaming"), ("Careful beamings", "careful-beamings")):
        editor.type(root / "Loom.md", f"{PAGES['Loom.md']}\n## {heading}\n\nWind it.\n")
        hints(editor, root / "a.md", text)
        editor.choose(root / "a.md", "beaming", f"Link “careful beaming” to Loom (Loom.md) § {heading}")
        assert editor.texts[root / "a.md"] == f"We began the [careful beaming](Loom.md#{fragment})."


def test_completion_obeys_folder_rules(editor, add):
    root = add(PAGES | {"private/Dye recipes.md": "Secret.", "linkdisc.toml": '[[folders]]\nnever-to = "private/"'})
    assert [item.label for item in editor.complete(root / "a.md", "[[Dye")] == ["Dye"]
    assert len(editor.complete(root / "private" / "a.md", "[[Dye")) == 2


@pytest.mark.parametrize(
    ("name", "page", "result"), [("Loom.org", "#+title: Loom\n", "[[file:Loom.org]]"), ("Loom.wiki", "", "[[Loom]]")]
)
def test_completion_in_other_formats(editor, add, name, page, result):
    note = (add({name: page + "A loom holds the warp.\n"}) / name).with_stem("a")
    assert editor.edited("[[", [editor.complete(note, "[[")[0].text_edit]) == result


def test_bad_files_and_messages_do_not_end_it(editor, add):
    root = add(PAGES | EVERYTHING | {"binary.md": b"\0\1\2", ".linkdisc/decisions.jsonl": "{oops\n"})
    note = root / "a.md"
    assert hints(editor, note, NOTE) == hints(editor, note, NOTE + "More.") == {}
    assert len([note for note in editor.client.messages if "decisions.jsonl" in note.message]) == 1
    shutil.rmtree(root / ".linkdisc")
    editor.until(lambda: editor.marks(note) == BOTH)
    for text in ("", ">" * 5000 + " deep", "\0", "---\n: [\n---\n"):
        assert hints(editor, note, text) == {}
    assert hints(editor, note, "\ud83d " + NOTE) == BOTH
    assert hints(editor, root / "a.py", NOTE) == hints(editor, root / ".hidden" / "a.md", NOTE) == {}

    change = {"textDocument": {"uri": "file:///never/opened.md", "version": 2}, "contentChanges": [{"text": ""}]}
    notes = [("no/such", {}), ("textDocument/didOpen", {"textDocument": 3}), ("textDocument/didChange", change)]
    bodies = [json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode() for method, params in notes]
    for body in (b"{not json", b"[]", b"\xff\xfe\xfd", b'{"id": 1}', *bodies):
        editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    editor.client.protocol._request_futures["bad"] = answer = Future()
    body = b'{"jsonrpc": "2.0", "id": "bad", "method": "textDocument/hover", "params": {}}'
    editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    assert isinstance(editor.until(lambda: answer.done() and answer.exception()), JsonRpcInvalidParams)
    far = types.HoverParams(editor.document(note), types.Position(900, 900))
    assert editor.ask(types.TEXT_DOCUMENT_HOVER, far) is None
    wrong = types.ExecuteCommandParams("linkdisc.record", [note.as_uri(), {"verdict": "maybe"}])
    editor.ask(types.WORKSPACE_EXECUTE_COMMAND, wrong)
    assert "the answer was not stored" in editor.client.messages[-1].message
    assert not (root / ".linkdisc").exists()
    assert hints(editor, note, NOTE) == BOTH


def test_a_plain_client_with_positions_in_utf_8(folder):
    root = folder(PAGES | EVERYTHING)
    editor, note = Editor(root, like=None, encoding="utf-8", arguments=["--jobs", "1"]), root / "a.md"
    try:
        assert hints(editor, note, "Café 🐑 日本\rÉté: " + NOTE) == BOTH
        change = types.TextDocumentContentChangePartial(types.Range(types.Position(1, 5), types.Position(1, 6)), " 🧶.")
        document = types.VersionedTextDocumentIdentifier(2, note.as_uri())
        editor.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        editor.texts[note], editor.versions[note] = "Café 🐑 日本\rÉté 🧶. " + NOTE, 2
        editor.choose(note, "wool", "Link")
        assert editor.texts[note] == "Café 🐑 日本\rÉté 🧶. " + NOTE.replace("wool", "[wool](Wool.md)")
        assert editor.client.progress_reports == {}
    finally:
        assert editor.exit() == 0


@pytest.mark.parametrize(("encoding", "codec", "size"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2)])
def test_positions_count_code_units(encoding, codec, size):
    rng = random.Random(0)
    for _ in range(100):
        lines = [
            "".join(rng.choices("a\x7f\x80\u07ff\u0800\uffff🐑\x0c\u2028\ufeff", k=rng.randint(1, 4))) for _ in "abc"
        ]
        ends = [*rng.choices(["\n", "\r\n", "\r"], k=2), ""]
        buffer, start = Buffer("", "".join(map(str.__add__, lines, ends)), encoding, 1), 0
        for number, (line, end) in enumerate(zip(lines, ends, strict=True)):
            for column in range(len(line) + 1):
                position = types.Position(number, len(line[:column].encode(codec)) // size)
                assert (buffer.position(start + column), buffer.offset(position)) == (position, start + column)
            assert buffer.offset(types.Position(number, 99)) == start + len(line)
            start += len(line + end)


def test_a_buffer_has_its_files_id_however_the_editor_cases_the_path(folder):
    root = folder({"Tools/Loom.md": "A loom."})
    if not (root / "tools").exists():
        # What a file system that ignores case does by itself.
        (root / "tools").symlink_to("Tools")
    session = Session(lambda _: None)
    session.change_folders([root.as_uri()])
    assert session.locate((root / "tools" / "Loom.md").as_uri()).id == "Tools/Loom.md"

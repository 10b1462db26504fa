"""When the editor renames a file or a heading, the server gives it the edits that keep the links working."""

from pathlib import Path

import pytest
from editor import Editor
from helpers import snapshot
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

FILES = {
    "reed.md": "# Reed\n\nSee [below](#dents) and [🧶](t/wool.md).\n\n## Dents\n\n## Care\n\n## Dents\n",
    "a.md": "\ufeff🧶 [a](reed.md#dents)\r\n[b](reed.md#dents-1) [c](reed.md#care) [[reed#Dents]] [[Fleece]]\r\n",
    "t/wool.md": "# Fleece\n",
    "loom.rst": "====\nLoom\n====\n\nBeam\n----\n\nSee `Beam`_.\n",
    "linkdisc.toml": 'dialect = "markdown"',
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("renaming")
    places = {"LINKDISC_CACHE_DIR": str(home / "cache"), "LINKDISC_STATE_DIR": str(home / "state")}
    editor = Editor(None, like="visual-studio-code", arguments=["--jobs", "1"], **places)
    yield editor
    assert editor.exit() == 0


@pytest.fixture
def root(shared, folder):
    shared.set_folders([root := folder(FILES)])
    shared.client.messages.clear()
    yield root
    for path in list(shared.texts):
        shared.close(path)
    shared.set_folders(removed=[root])
    assert snapshot(root) == {name: text.encode() for name, text in FILES.items()}


def edited(editor, root, edit):
    """The new text of each file, as an editor shows it."""
    texts = {}
    for change in edit.document_changes:
        path = Path(to_fs_path(change.text_document.uri))
        assert change.text_document.version == (editor.versions[path] if path in editor.texts else None)
        text = editor.texts.get(path) or path.read_bytes().decode("utf-8-sig")
        texts[path.relative_to(root).as_posix()] = editor.edited(text, change.edits)
    return texts


def rename_files(editor, root, *pairs):
    files = [types.FileRename((root / old).as_uri(), (root / new).as_uri()) for old, new in pairs]
    return editor.ask(types.WORKSPACE_WILL_RENAME_FILES, types.RenameFilesParams(files))


def rename_heading(editor, root, name, words, new):
    editor.type(path := root / name, FILES[name])
    place = editor.document(path), editor.position(path, words, after=True)
    return edited(editor, root, editor.ask(types.TEXT_DOCUMENT_RENAME, types.RenameParams(*place, new)))


def test_files_are_renamed_with_their_links_in_unsaved_text_too(shared, root):
    shared.type(root / "new.md", "A [reed](reed.md).")
    assert edited(shared, root, rename_files(shared, root, ("reed.md", "x/comb.md"), ("t", "u"))) == {
        "new.md": "A [reed](x/comb.md).",
        "reed.md": FILES["reed.md"].replace("t/wool", "../u/wool"),
        "a.md": FILES["a.md"][1:].replace("reed.md", "x/comb.md").replace("[[reed", "[[comb#Dents|reed"),
    }


def test_a_renaming_that_links_cannot_follow_is_told(shared, root):
    assert rename_files(shared, root, ("reed.md", "reed.rst")) is None
    shared.until(lambda: any("no link was changed" in note.message for note in shared.client.messages))


def test_a_heading_takes_its_links_and_renumbers_its_namesake(shared, root):
    assert rename_heading(shared, root, "reed.md", "## Den", "Slots *per* inch") == {
        "reed.md": FILES["reed.md"].replace("#dents", "#slots-per-inch").replace("Dents", "Slots *per* inch", 1),
        "a.md": "🧶 [a](reed.md#slots-per-inch)\r\n[b](reed.md#dents) [c](reed.md#care) [[reed#Slots per inch|reed#Dents]] [[Fleece]]\r\n",
    }


def test_a_title_that_wikilinks_name(shared, root):
    assert rename_heading(shared, root, "t/wool.md", "# Fle", "Yarn")["a.md"].endswith("[[wool|Fleece]]\r\n")


def test_a_drawn_heading_keeps_its_lines(shared, root):
    assert rename_heading(shared, root, "loom.rst", "Lo", "Big loom")["loom.rst"].startswith(
        "========\nBig loom\n========\n"
    )
    shared.close(root / "loom.rst")
    new = rename_heading(shared, root, "loom.rst", "Bea", "Back beam")["loom.rst"]
    assert new.endswith("Back beam\n---------\n\nSee `Beam <Back beam_>`__.\n")


def test_only_a_heading_is_renamed(shared, root):
    shared.type(path := root / "reed.md", FILES["reed.md"])
    places = [
        types.PrepareRenameParams(shared.document(path), shared.position(path, words)) for words in ("## Care", "See")
    ]
    heading, prose = (shared.ask(types.TEXT_DOCUMENT_PREPARE_RENAME, place) for place in places)
    assert (shared.words(FILES["reed.md"], heading), prose) == ("Care", None)
    with pytest.raises(JsonRpcException, match="on one line"):
        rename_heading(shared, root, "reed.md", "## Ca", "a\nb")

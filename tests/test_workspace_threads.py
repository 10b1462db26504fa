"""What one thread sees of a workspace while another changes it."""

import threading
from concurrent.futures import ThreadPoolExecutor

from conftest import PAGES

import linkdisc
from linkdisc.api import workspace as module


def test_an_answer_in_the_middle_of_a_refresh_knows_the_updates(folder, monkeypatch):
    workspace = linkdisc.Workspace(folder(PAGES | {"a.md": "Nothing."}))
    workspace.update("a.md", "See [it](Gone.md) and [that](Dye.md).")
    workspace.remove("Dye.md")
    seen, edit = [], module.edit_collection

    def ask_and_edit(*arguments):
        seen.append([link.destination for link in workspace.broken_links(["a.md"])])
        return edit(*arguments)

    monkeypatch.setattr(module, "edit_collection", ask_and_edit)
    workspace.refresh()
    assert seen == [["Gone.md", "Dye.md"]]


def test_suggestions_follow_each_update_while_another_thread_refreshes(folder):
    workspace = linkdisc.Workspace(folder(PAGES | {"a.md": "Nothing."}))
    done = threading.Event()

    def keep_refreshing():
        while not done.is_set():
            workspace.refresh()

    with ThreadPoolExecutor(1) as pool:
        refreshing = pool.submit(keep_refreshing)
        try:
            for word in ["loom", "dye"] * 5:
                workspace.update("a.md", f"The {word}.")
                assert [link.anchor for link in workspace.suggest(["a.md"], min_score=0)] == [word]
        finally:
            done.set()
    refreshing.result()

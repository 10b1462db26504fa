"""Writing links, and taking them back."""

from collections.abc import Iterable
from pathlib import Path

from linkdisc.api.checks import root_of
from linkdisc.api.options import Location, Options, log
from linkdisc.api.snapshot import Snapshot
from linkdisc.api.suggesting import suggestions_in
from linkdisc.api.workspace import working_on
from linkdisc.collection.decisions import add_decisions
from linkdisc.editing import journal, planning, writing
from linkdisc.editing.patch import patch_lines
from linkdisc.editing.requests import Request
from linkdisc.errors import LinkdiscError
from linkdisc.formats.readers import format_named
from linkdisc.records import Decision, Outcome, Suggestion

Wanted = Iterable[Suggestion | Request]
STYLES = ("auto", "markdown", "wikilink")


def editable_root(collection: Location) -> Path:
    root = root_of(collection)
    if root.is_file():
        raise LinkdiscError(
            f"{root}: name a folder; a single file, such as a dump or JSON Lines, cannot be edited in place"
        )
    if not root.is_dir():
        raise LinkdiscError(f"{root}: no such folder")
    return root


def _say_waiting() -> None:
    log.warning("waiting for another linkdisc to finish editing")


def editable_sources(work: Snapshot) -> Snapshot:
    """Without the sources that cannot hold a link."""
    documents = work.collection.corpus.documents
    kept = [
        source
        for source in work.sources.tolist()
        if format_named(documents[source].format).spell and source < work.collection.size
    ]
    if not kept:
        raise LinkdiscError("nothing here can be edited in place: read-only formats and drafts from outside cannot")
    if len(kept) < len(work.sources):
        log.warning(
            "%d documents are plain text or drafts from outside, which cannot be edited", len(work.sources) - len(kept)
        )
    return work.narrowed(kept)


def _plan(
    root: Path, wanted: Wanted | None, min_score: float | None, style: str, options: Options | None
) -> planning.Plan:
    with working_on(root, options) as work:
        links = suggestions_in(editable_sources(work), min_score=min_score) if wanted is None else wanted
        requests = (link if isinstance(link, Request) else Request.of(link) for link in links)
        return planning.plan(
            work.collection, (item for item in requests if min_score is None or item.score >= min_score), style
        )


def apply(
    collection: Location,
    suggestions: Wanted | None = None,
    *,
    min_score: float | None = None,
    style: str = "auto",
    diff: bool = False,
    options: Options | None = None,
) -> Outcome:
    """Write these suggestions, or without any, all that score `min_score`. With `diff`, only return the patch."""
    root = editable_root(collection)
    if suggestions is None and min_score is None:
        raise LinkdiscError(
            "nothing was written: name a FILE of suggestions (- for standard input), or give --min-score"
        )
    if style not in STYLES:
        raise LinkdiscError(f"the style must be one of {', '.join(STYLES)}")
    wanted = None if suggestions is None else list(suggestions)
    if diff:
        plan = _plan(root, wanted, min_score, style, options)
        links, patch = sum(len(change.edits) for change in plan.changes), "".join(patch_lines(root, plan.changes))
        return Outcome(links, len(plan.changes), plan.skipped, tuple(plan.refusals), patch)
    with journal.exclusive(_say_waiting):
        return writing.carry_out(root, _plan(root, wanted, min_score, style, options))


def undo(collection: Location, *, skip: bool = False) -> Outcome | None:
    """Take back the last run that changed anything; `None` if there is none. `skip` forgets that run instead."""
    root = editable_root(collection)
    with journal.exclusive(_say_waiting):
        return writing.undo_last(root, skip)


def decide(collection: Location, decisions: Iterable[Decision]) -> None:
    with journal.exclusive(_say_waiting):
        add_decisions(editable_root(collection), decisions)

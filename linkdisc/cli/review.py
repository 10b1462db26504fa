import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from linkdisc.cli import common, edit


def _key() -> str:
    """One key from the terminal, or one character from a pipe."""
    if sys.stdin.isatty():
        return click.getchar().lower()
    while (key := sys.stdin.buffer.read(1)).isspace():
        pass
    if not key:
        raise EOFError
    return key.decode(errors="replace").lower()


@contextmanager
def _hang_up_as_interrupt() -> Iterator[None]:
    """A closed terminal window keeps the answers, as Ctrl-C does."""
    names = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    handlers = {name: signal.signal(name, signal.default_int_handler) for name in names}
    try:
        yield
    finally:
        for name, handler in handlers.items():
            signal.signal(name, handler)


def _ask(review: Any, collection: Any, places: Any) -> None:
    from linkdisc.report.editing import KEYS, question
    from linkdisc.report.suggestions import Ink

    ink = Ink(common.use_colour())
    while (place := review.next_place()) is not None:
        link = review.suggestions[place]
        print(question(link, collection, f"({place + 1}/{len(review.suggestions)})", places, ink))
        picks = "".join(f"{number}," for number in range(1, len(link.alternatives) + 1))
        while True:
            print(ink.bold(f"Link it [y,{picks}n,s,p,t,b,q,?]? "), end="", flush=True)
            key = _key()
            print(key if key.isprintable() else "")
            if key == "q":
                return
            if review.answer(place, key):
                break
            print(KEYS)


@click.command()
@common.collection_argument
@common.documents_argument
@click.option("--to", metavar="DOCUMENT", help="Only links to this page, by path or title.")
@common.min_score_option
@edit.style_option
@common.weights_option
@common.with_options
def review(collection: str, documents: tuple[str, ...], style: str, options: Any, **request: Any) -> int:
    """Accept or reject suggestions, one key each.

    \b
    linkdisc review notes/
    """
    from linkdisc.api import editing
    from linkdisc.api.suggesting import suggestions_in
    from linkdisc.api.workspace import working_on
    from linkdisc.collection.decisions import check_writable
    from linkdisc.editing.requests import Request
    from linkdisc.editing.reviewing import Review
    from linkdisc.report.wording import Places, counted

    check_writable(editing.editable_root(collection))
    with working_on(collection, options, documents) as work:
        found = suggestions_in(editing.editable_sources(work), **request)
    if not len(found):
        common.note(f"Nothing to review; {found.below:,} suggestions score under {found.min_score:g}.")
        return 0
    state = Review(sorted(found, key=lambda link: (link.source, link.start)), found.collection.language)
    with suppress(KeyboardInterrupt, EOFError, OSError), _hang_up_as_interrupt():
        _ask(state, found.collection, Places(collection))
    editing.decide(collection, state.decisions)
    accepted = [Request.of(link, "accept") for link in state.accepted]
    outcome = editing.apply(collection, accepted, style=style, options=options) if state.accepted else None
    common.note(f"Kept {counted(len(state.decisions), 'decision')}.")
    return edit.report(outcome, collection, "Wrote") if outcome else 0

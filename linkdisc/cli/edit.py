"""`apply` and `undo`."""

import sys
from typing import Any

import click

from linkdisc.cli import common

style_option = click.option(
    "--style",
    type=click.Choice(["auto", "markdown", "wikilink"]),
    default="auto",
    show_default=True,
    help="How to write links in Markdown files.",
)


def report(outcome: Any, collection: str, verb: str) -> int:
    """Say what was done and refused, and return the exit status."""
    from linkdisc.report.editing import outcome_line, refusal_lines
    from linkdisc.report.wording import Places

    for line in (*refusal_lines(outcome, Places(collection)), outcome_line(outcome, verb)):
        common.note(line)
    return int(bool(outcome.refusals))


@click.command()
@common.collection_argument
@click.argument("file", required=False)
@click.option("--min-score", type=common.Number(min=0), help="Write every suggestion with at least this score.")
@style_option
@click.option("--diff", is_flag=True, help="Print a patch for `git apply`, and write nothing.")
@common.weights_option
@common.with_options
def apply(collection: str, file: str | None, **request: Any) -> int:
    """Write the suggestions in FILE (- is standard input), or all above a score.

    \b
    linkdisc apply notes/ --min-score 0.8
    """
    from linkdisc.api import editing
    from linkdisc.editing.requests import Request
    from linkdisc.report.safety import printable

    wanted = None if file is None else map(Request.parse, common.records_from(file))
    outcome = editing.apply(collection, wanted, **request)
    shown = "\n".join(map(printable, outcome.patch.split("\n"))) if sys.stdout.isatty() else outcome.patch
    sys.stdout.write(shown)
    return report(outcome, collection, "Would write" if request["diff"] else "Wrote")


@click.command()
@common.collection_argument
@click.option(
    "--skip", is_flag=True, help="Leave the last run's links, and forget it, so that undo reaches the one before."
)
def undo(collection: str, skip: bool) -> int:
    """Take back the last apply or review that changed anything.

    \b
    linkdisc undo notes/
    """
    from linkdisc.api import editing

    common.show_notes()
    outcome = editing.undo(collection, skip=skip)
    if outcome is None or skip:
        common.note("Nothing to undo." if outcome is None else "Forgot the last run; its links stay.")
        return 0
    status = report(outcome, collection, "Removed")
    if status:
        common.note("Run undo again once that is mended, or `undo --skip` to leave those links and go on.")
    return status

"""What `suggest` and `repair` share: the gate's options, the output for CI, and the pre-commit hooks."""

import os
import sys
from collections.abc import Iterable
from typing import Any

import click

from linkdisc.cli import common

FORMATS = ("github", "sarif")
gate_options = common.combine(
    click.option("--since", metavar="REVISION", help="Only what is new since this Git revision."),
    click.option("--baseline", metavar="FILE", help="Pass over the findings that this file records."),
    click.option("--write-baseline", metavar="FILE", help="Record the present findings in this file."),
)


def check_format(form: str, collection: str) -> None:
    if form in FORMATS and os.path.isfile(collection):
        raise click.UsageError(f"--format {form} points into files, so the collection must be a folder")


def annotate(form: str, findings: Iterable[Any], collection: Any, check: bool) -> None:
    """Write findings for a CI service: as errors where they fail the run, and else as warnings."""
    from linkdisc.report.annotations import WRITERS, repository_paths

    WRITERS[form](sys.stdout, findings, repository_paths(collection), "error" if check else "warning")


def report_recorded(count: int, path: str) -> int:
    from linkdisc.report.wording import counted

    common.note(f"Recorded {counted(count, 'finding')} in {path}; --baseline passes over them.")
    return 0


def _pages_in(collection: str, files: Iterable[str]) -> tuple[str, ...]:
    """Leave out the files that are no documents, or that lie outside the collection."""
    from pathlib import Path

    from linkdisc.collection.files import real_path
    from linkdisc.formats.extensions import format_of

    root = real_path(Path(collection))
    return tuple(
        name
        for name in files
        if not os.path.isfile(name) or (format_of(name) and real_path(Path(name)).is_relative_to(root))
    )


@click.command("pre-commit", hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("command", type=click.Choice(["suggest", "repair"]))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def pre_commit(context: click.Context, command: str, arguments: tuple[str, ...]) -> int:
    """What the pre-commit hooks run: COMMAND --check, with a hook's `args` and the staged files.

    The collection is the first of the ARGUMENTS if that is a folder, and else the working folder. Files that lie
    outside it, or are no documents, are left out.
    """
    from linkdisc.cli import linkdisc

    check = linkdisc.commands[command]
    with check.make_context(command, [".", "--check", *arguments], context) as parsed:
        named = parsed.params["documents"]
        if named and not os.path.isfile(named[0]):
            parsed.params["collection"], *named = named
        if not os.path.isdir(parsed.params["collection"]):
            raise click.UsageError(f"{parsed.params['collection']}: no such folder")
        parsed.params["documents"] = _pages_in(parsed.params["collection"], named)
        return check.invoke(parsed) if parsed.params["documents"] or not named else 0

"""Arguments and options that commands share."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class Number(click.FloatRange):
    """A range that also turns away `nan`, which compares as inside any."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if number != number:
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def combine(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def output_format(*formats: str) -> Decorator:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option(
        "--format", "form", type=choice, default=formats[0], show_default=True, help="Form of the output."
    )


collection_argument = click.argument("collection")
documents_argument = click.argument("documents", nargs=-1, metavar="[DOCUMENT]...")
min_score_option = click.option("--min-score", type=Number(min=0), help="Lowest score to take.  [default: 0.3]")
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, help="Seed of every random choice.")
weights_option = click.option("--weights", metavar="FILE", help="Weights from `linkdisc train`, for the shipped ones.")

_READING = combine(
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out paths, as in .gitignore. Repeatable."),
    click.option("--language", metavar="CODE", help="Language of stems and stop words.  [default: detected]"),
    click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]"),
)


def note(message: str) -> None:
    from linkdisc.report.safety import printable

    click.echo(printable(message), err=True)


def _show_notes() -> None:
    import logging

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            note(f"linkdisc: {record.getMessage()}")

    logging.getLogger("linkdisc").handlers = [Notes()]


def with_options(command: Command) -> Command:
    """Add the options that every command has, and pass them (with `--weights`, if any) as one `options`."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> Any:
        from dataclasses import fields

        from linkdisc.api.options import Options

        _show_notes()
        given = {field.name: arguments.pop(field.name) for field in fields(Options) if field.name in arguments}
        return command(options=Options(**given), **arguments)

    return _READING(gathered)


def use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")

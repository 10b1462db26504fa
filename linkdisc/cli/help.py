"""Help pages on which the options and commands that rerun the papers stand apart from the everyday ones."""

from collections.abc import Callable, Sequence
from typing import Any

import click

PAPERS_OPTIONS = "Options for the papers' methods and experiments"
PAPERS_COMMANDS = "Commands for the papers' methods and experiments"
_UNCUT = 200
"""A limit on the length of a command's summary that none reaches."""


class PaperOption(click.Option):
    """An option that only serves to rerun a paper."""


def paper_option(*names: str, **settings: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare a `PaperOption`, with the arguments of `click.option`."""
    return click.option(*names, cls=PaperOption, **settings)


class CommandWithPapers(click.Command):
    """A command whose help lists its `PaperOption`s last, under a heading of their own."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], PAPERS_OPTIONS: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[PAPERS_OPTIONS if isinstance(parameter, PaperOption) else "Options"].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def write_commands(formatter: click.HelpFormatter, title: str, commands: Sequence[click.Command]) -> None:
    """Write a section that lists commands, each with the first sentence of its help."""
    with formatter.section(title):
        formatter.write_dl([(str(command.name), command.get_short_help_str(_UNCUT)) for command in commands])

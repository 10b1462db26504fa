import sys
from typing import TYPE_CHECKING

import click

from linkdisc.cli import common

if TYPE_CHECKING:
    from linkdisc.api.options import Options


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing; many editors pass it.")
@click.option("--clientProcessId", hidden=True, expose_value=False)
@common.weights_option
@common.with_options
def server(options: "Options") -> None:
    """Serve an editor: hints, links and completion, by the Language Server Protocol.

    \b
    The editor starts it, on standard input and output:
    linkdisc server
    """
    from linkdisc.server.server import serve

    if sys.stdin.isatty():
        raise click.UsageError("this is for an editor to start; it speaks the Language Server Protocol on a pipe")
    serve(options)

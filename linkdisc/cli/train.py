"""`train`."""

from typing import Any

import click

from linkdisc.cli import common


@click.command()
@click.argument("collections", nargs=-1, required=True, metavar="COLLECTION...")
@click.option("--output", required=True, metavar="FILE", help="Where to write the weights.")
@common.seed_option
@common.with_options
def train(collections: tuple[str, ...], output: str, **request: Any) -> None:
    """Train weights for --weights on well linked collections.

    \b
    linkdisc train wiki/ handbook/ --output weights.npz
    """
    from linkdisc.api import training

    training.train(collections, output, **request)
    common.note(f"Wrote {output}.")

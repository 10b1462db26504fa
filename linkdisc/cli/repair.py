import sys
from typing import Any

import click

from linkdisc.cli import common


@click.command()
@common.collection_argument
@common.documents_argument
@click.option("--min-score", type=common.Number(min=0), help="Lowest score at which a target is named.  [default: 0.5]")
@common.output_format("text", "jsonl", "csv")
@click.option("--check", is_flag=True, help="Exit 1 if any link is broken. A wish does not count.")
@common.with_options
def repair(collection: str, documents: tuple[str, ...], form: str, check: bool, **request: Any) -> int:
    """List broken links, each with the page or file that it probably means.

    \b
    linkdisc repair notes/ --format jsonl | linkdisc apply notes/ -
    """
    from linkdisc.api import linking
    from linkdisc.report import repair as report
    from linkdisc.report.suggestions import Ink
    from linkdisc.report.wording import Places

    found = linking.repair(collection, documents, **common.given(request))
    if form == "text":
        report.write_text(sys.stdout, found, Places(collection, documents), Ink(common.use_colour()))
        print(report.summary(found, collection, documents))
    else:
        {"jsonl": report.write_jsonl, "csv": report.write_table}[form](sys.stdout, found)
    return int(check and any(not link.wish for link in found))

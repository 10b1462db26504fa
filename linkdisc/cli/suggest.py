import sys
from typing import Any

import click

from linkdisc.cli import common


@click.command()
@common.collection_argument
@common.documents_argument
@click.option("--to", metavar="DOCUMENT", help="Only links to this page, by path or title.")
@common.min_score_option
@click.option("--limit", type=click.IntRange(min=1), help="Only the best so many.")
@click.option("--explain", "phrase", metavar="PHRASE", help="Say why this phrase is or is not suggested.")
@common.output_format("text", "jsonl", "csv")
@common.weights_option
@common.with_options
def suggest(
    collection: str, documents: tuple[str, ...], phrase: str | None, form: str, limit: int | None, **request: Any
) -> None:
    """Suggest links from some documents, or from all.

    \b
    linkdisc suggest notes/ notes/today.md
    """
    from linkdisc.api import suggesting
    from linkdisc.report import suggestions as report
    from linkdisc.report.wording import Places

    places, ink = Places(collection, documents), report.Ink(common.use_colour())
    if phrase is not None:
        if form != "text":
            raise click.UsageError("--explain writes text only")
        explanations = suggesting.explain(collection, phrase, documents, **request)
        report.write_explanations(sys.stdout, explanations, places, ink)
        if not explanations:
            print(f"{phrase!r} does not occur in {'those documents' if documents else 'the collection'}.")
        return
    found = suggesting.suggest(collection, documents, limit=limit, **request)
    if form == "jsonl":
        report.write_jsonl(sys.stdout, found)
    elif form == "csv":
        report.write_table(sys.stdout, found)
    else:
        report.write_text(sys.stdout, found, places, ink)
        print(
            report.summary(len(found), found.sources, found.searched, found.below, found.min_score, len(found) == limit)
        )

"""Turn plain texts with a table of anchorless links into a JSON Lines collection that `linkdisc train` can learn from.

Each text is cut to its lead, and a link is put on the first mention there of its target's name.
"""

import json
from pathlib import Path

from linkdisc.api.options import Options
from linkdisc.api.workspace import working_on
from linkdisc.evaluation.gold import gold_from_file
from linkdisc.text.prose import Style

LEAD_TOKENS = 500


def write_leads(texts: Path, table: Path, output: Path) -> None:
    with working_on(texts, Options(jobs=None, cache=False)) as work:
        corpus, links = work.collection.corpus, gold_from_file(table, work.collection).links
    with output.open("w", encoding="utf-8") as out:
        for number, document in enumerate(corpus.documents):
            low = corpus.bounds[number]
            lead = corpus.tokens[low : min(corpus.bounds[number + 1], low + LEAD_TOKENS)]
            own = links[slice(*links.source.searchsorted([number, number + 1]))]
            own = own[(own.last > own.first) & (own.last <= low + len(lead))]
            is_stock = lead.style & Style.BARRED > 0
            start = int(lead.start[is_stock.argmin()]) if len(lead) else 0
            spans = zip(own.target, lead.start[own.first - low], lead.end[own.last - low - 1], strict=True)
            record = {
                "id": document.id,
                "title": document.title,
                "text": corpus.source[number][start : lead.end.max(initial=0)],
                "links": [
                    {"target": corpus.ids[t], "start": int(a - start), "end": int(b - start)} for t, a, b in spans
                ],
            }
            out.write(json.dumps(record) + "\n")

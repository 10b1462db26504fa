"""Whether a score means the same in every language: starlight-docs with no links known, one translation at a time.

python benchmarks/languages.py [WEIGHTS]
"""

import sys
from pathlib import Path

import numpy as np
from kit import data, table

from linkdisc.api.options import Options
from linkdisc.api.workspace import working_on
from linkdisc.evaluation.bench import Bench
from linkdisc.evaluation.gold import own_links
from linkdisc.evaluation.splits import Split, fold_of
from linkdisc.evaluation.whole_links import measure
from linkdisc.methods import LEARNED
from linkdisc.model.weights import load_weights

FEWEST_PAGES = 20


def main(weights: Path | None) -> None:
    with working_on(data("wild", "starlight-docs"), Options(jobs=1, cache=False)) as work:
        collection = work.collection
        editions = collection.languages.editions
        fold = fold_of(collection, own_links(collection), np.arange(collection.size), Split())
        bench = Bench(collection, [fold], load_weights(weights), work.runner)
        predictions = bench.trial(LEARNED, fold, bench.knowledge(fold, fold.links)).predictions
    rows = []
    for number, tag in enumerate(editions.tags):
        pages = np.flatnonzero(editions.edition == number)
        if len(pages) >= FEWEST_PAGES:
            hidden = {pair: anchors for pair, anchors in fold.hidden.items() if editions.edition[pair >> 32] == number}
            found = measure(LEARNED, predictions[np.isin(predictions.source, pages)], hidden, collection, pages, 0)
            half = next(cut for cut in found.thresholds if cut.min_score == 0.5)
            figures = found.reach, found.ap.value, half.precision.value, half.recall.value
            rows.append([tag or "en", len(pages), len(hidden), *figures])
    header = "language", "pages", "links", "proposed", "AP", "precision at 0.5", "recall at 0.5"
    ap, recall = rows[0][4], rows[0][6]
    table(
        [*header, "AP, of English", "recall, of English"],
        ([*row, f"{row[4] / ap:.0%}", f"{row[6] / recall:.0%}"] for row in rows),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)

"""When a right suggestion names a section, is it the one that the author linked to?"""

from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from kit import command_line, data, table

from linkdisc.api.options import Options
from linkdisc.api.workspace import working_on
from linkdisc.collection.excerpts import visible_texts
from linkdisc.evaluation.bench import Bench
from linkdisc.evaluation.gold import normalised, own_links
from linkdisc.evaluation.splits import Split, folds_of
from linkdisc.linker.decode import choose
from linkdisc.linker.linker import Linker
from linkdisc.linker.reasons import section_of
from linkdisc.model.weights import load_weights
from linkdisc.runtime.arrays import pair_key

COLLECTIONS = ("obsidian-tasks", "silverbullet", "rustc-dev-guide", "mdn-de", "dendron", "oi-wiki-zh")
COLUMNS = ("right links", "author named a section", "linkdisc named one", "both did", "the same one")


def counts(path: Path) -> Counter[str]:
    found: Counter[str] = Counter()
    with working_on(path, Options(jobs=None)) as work:
        collection, corpus, fragments = work.collection, work.collection.corpus, defaultdict(set)
        addresses = corpus.destinations.take(np.flatnonzero(collection.is_internal)).tolist()
        for pair, address in zip(pair_key(collection.links.source, collection.links.target), addresses, strict=True):
            fragments[pair] |= {normalised(unquote(address.partition("#")[2]).replace("_", ""))} - {""}
        bench = Bench(collection, folds_of(collection, own_links(collection), Split()), load_weights(), work.runner)
        for fold in bench.folds:
            linker = Linker.fit(collection, fold.links, bench.model, work.runner, bench.stats)
            for shard in collection.shards(fold.held_out):
                links = linker.propose(shard, collection, fold.links)
                links = links[choose(links)]
                rows = pair_key(links.source, links.target), links.target, links.evidence
                for anchor, pair, target, evidence in zip(
                    visible_texts(collection, links.source, links), *rows, strict=True
                ):
                    if normalised(anchor) in fold.hidden.get(pair, ()):
                        section, theirs = section_of(collection, target, int(evidence)), fragments[pair]
                        headings = [item for item in corpus.document(target).headings if item.text == section]
                        ours = {
                            normalised(text.replace("_", ""))
                            for item in headings
                            for text in (item.text, item.fragment)
                        }
                        facts = True, theirs, section, section and theirs, ours & theirs
                        found.update(column for column, fact in zip(COLUMNS, facts, strict=True) if fact)
    return found


if __name__ == "__main__":
    paths = command_line(__doc__).parse_args().on or [data("wild", name) for name in COLLECTIONS]
    results = {path.name: counts(path) for path in paths}
    results["all"] = sum(results.values(), Counter())
    table(["", *COLUMNS], ([name, *(found[column] for column in COLUMNS)] for name, found in results.items()))

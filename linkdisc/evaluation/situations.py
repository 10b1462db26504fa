"""Two cases that hiding a page's own links does not show: a new page, and related pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkdisc.evaluation.bench import Bench
from linkdisc.evaluation.gold import Gold
from linkdisc.evaluation.splits import FEWEST_LINKS, Fold
from linkdisc.evaluation.trials import guesses_of
from linkdisc.evaluation.whole_links import Guesses, Hidden, WholeLinks, measure
from linkdisc.linker.linker import Linker
from linkdisc.linker.related import PagePairs, related_in_shard
from linkdisc.methods import LEARNED
from linkdisc.runtime.arrays import uniform, unpair

RELATED_PAGES = 10
_ENOUGH_LINKS = 200
"""Each fold of new pages needs a fit of its own, so no more are run once so many links have been looked for."""
_TOKENS = 500_000
"""Of a larger collection, only a sample of this size is searched for links to new pages."""


@dataclass(frozen=True)
class NewPages:
    """How well links are found to pages that have lost every link to them."""

    pages: int
    gold_links: int
    whole_links: WholeLinks


@dataclass(frozen=True)
class Related:
    """How well `related` ranks the pages that a held-out document had linked to."""

    documents: int
    map: float
    """The mean over documents of the average precision of their first `RELATED_PAGES`."""
    hit_at_3: float
    """The share of documents with a right page among the first three."""


def judge_new_pages(bench: Bench, gold: Gold, seed: int) -> NewPages | None:
    """Each fold's held-out documents are the new pages. `None` if too few links lead to them."""
    collection, corpus = bench.collection, bench.collection.corpus
    is_source = uniform(corpus.keys, seed + 30) * len(corpus.tokens) < _TOKENS
    sources, parts, hidden = np.flatnonzero(is_source), [], dict[int, set[str]]()
    for fold in bench.folds:
        is_new = np.isin(np.arange(collection.size), fold.held_out)
        lost = gold.links[is_new[gold.links.target] & is_source[gold.links.source]]
        if len(hidden) >= _ENOUGH_LINKS or not len(lost):
            continue
        hidden |= {pair: gold.anchors[pair] for pair in lost.pairs.tolist() if pair in gold.anchors}
        evidence = bench.evidence(fold, gold.links[~is_new[gold.links.target]])
        proposals = bench.linker(evidence).propose_all(sources, evidence.links, bench.runner)
        found = guesses_of(proposals, evidence, bench.rules, every=False)
        # The decoder has settled overlaps. Those between folds are none, so the spans are emptied.
        parts.append(replace(found, end=found.start)[is_new[found.target]])
    if len(hidden) < FEWEST_LINKS:
        return None
    result = measure(LEARNED, Guesses.join(parts), hidden, collection, sources, seed)
    return NewPages(len(set(unpair(np.array(list(hidden)))[1].tolist())), len(hidden), result)


def related_pages(bench: Bench, linker: Linker, fold: Fold) -> PagePairs:
    shared = bench.collection, fold.links, fold.links, linker, bench.rules, RELATED_PAGES, None
    shards = bench.collection.shards(fold.held_out)
    return PagePairs.join(list(bench.runner.map(related_in_shard, shards, *shared, label="Related pages")))


def judge_related(parts: Sequence[PagePairs], hidden: Hidden) -> Related:
    pairs, wanted, ranks = PagePairs.join(parts), defaultdict(set), defaultdict(list)
    for source, target in zip(*(side.tolist() for side in unpair(np.array(list(hidden)))), strict=True):
        wanted[source].add(target)
    for source, target in zip(pairs.source.tolist(), pairs.target.tolist(), strict=True):
        ranks[source].append(target)
    precisions, hits = [], []
    for source, targets in wanted.items():
        right = [rank for rank, target in enumerate(ranks[source], 1) if target in targets]
        precisions.append(sum(count / rank for count, rank in enumerate(right, 1)) / min(len(targets), RELATED_PAGES))
        hits.append(any(rank <= 3 for rank in right))
    return Related(len(wanted), float(np.mean(precisions)), float(np.mean(hits)))

"""A closer look at the learned ranker, on the gold corpora with held-out weights.

python benchmarks/ranker.py [baselines] [calibration] [everyday] [features]
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np
from kit import GOLD, IMAGES, data, table, weights_without
from linkdisc.index.links import thin, without_sources
from linkdisc.linker.adapting import adapt
from linkdisc.linker.candidates import Sources, find_candidates
from linkdisc.linker.knowledge import gather_knowledge
from threadpoolctl import threadpool_limits

from linkdisc.api.options import Options
from linkdisc.api.workspace import working_on
from linkdisc.evaluation.bench import Bench
from linkdisc.evaluation.gold import own_links
from linkdisc.evaluation.splits import Split, folds_of
from linkdisc.evaluation.trials import Trial, try_linker
from linkdisc.evaluation.whole_links import Guesses, average_precision, measure
from linkdisc.linker import features
from linkdisc.linker.linker import Linker
from linkdisc.methods import LEARNED
from linkdisc.model.model import Model
from linkdisc.model.network import Network
from linkdisc.model.weights import load_weights
from linkdisc.report.model import Chart, Series
from linkdisc.report.plots import save_charts
from linkdisc.runtime.arrays import find, pair_key

KEEPS = (1, 0.5, 0.1, 0.01, 0)
GROUPS = {
    "Look of the phrase": ("look",),
    "Words and marks around it": ("context",),
    "Place and count in the page": ("place",),
    "Its use in the collection": ("usage",),
    "How it names the target": ("name_match", "target_use"),
    "Likeness of source and target": ("nearness", "relation", "surroundings"),
    "Links with this phrase": ("phrase_links", "sense_links", "spelling_links"),
    "Links of similar pages": ("graph_links",),
    "Rivals and relatedness": ("rivals", "relatedness"),
}


@cache
def bench_of(corpus: str) -> Bench:
    with working_on(data("gold", corpus), Options(jobs=None)) as work:
        folds = folds_of(work.collection, own_links(work.collection), Split())
        return Bench(work.collection, folds, load_weights(weights_without(corpus)), work.runner)


@cache
def guesses(corpus: str, system: str, keep: float, by_page: bool = False) -> Guesses:
    bench = bench_of(corpus)
    known = ((fold, bench.evidence(fold, thin(fold.links, keep, 0, by_page))) for fold in bench.folds)
    return Trial.pool([bench.trial(system, *pair) for pair in known]).guesses


def ap(corpus: str, found: Guesses) -> float:
    return average_precision(found, bench_of(corpus).hidden, bench_of(corpus).collection.ids)


def with_mean(rows: Iterable[list]) -> list[list]:
    rows = list(rows)
    return [*rows, ["mean", *np.mean([row[1:] for row in rows], axis=0).tolist()]]


def baselines() -> None:
    for system in (LEARNED, "iclm", "titles"):
        keeps = KEEPS[:1] if system == "titles" else KEEPS
        rows = ([corpus, *(ap(corpus, guesses(corpus, system, keep)) for keep in keeps)] for corpus in GOLD)
        table([system, *keeps], with_mean(rows))
    table(
        ["links on a tenth of the pages", LEARNED, "iclm"],
        with_mean([c, *(ap(c, guesses(c, system, 0.1, True)) for system in (LEARNED, "iclm"))] for c in GOLD),
    )


def calibration() -> None:
    """Each corpus counts the same in a bin where it has ten suggestions."""
    series, reach = [], defaultdict(list)
    for keep in (1, 0.1, 0):
        bins = defaultdict(list)
        for corpus in GOLD:
            bench = bench_of(corpus)
            found = measure("", guesses(corpus, LEARNED, keep), bench.hidden, bench.collection, bench.held_out, 0)
            reach[corpus].append(found.reach)
            for item in found.calibration:
                bins[int(item.score * 10)] += [(item.score, item.precision)] * (item.suggestions >= 10)
        scores, shares = np.array([np.mean(bins[place], axis=0) for place in sorted(bins) if bins[place]]).T
        series.append(Series(f"{keep:.0%} of the links known", scores.tolist(), shares.tolist()))
    series.append(Series("as promised", [0, 1], [0, 1], dotted=True))
    save_charts([Chart("Calibration", "score", "share that the authors linked", series)], IMAGES / "calibration.png")
    table(["candidates", "keep 1", "0.1", "0"], with_mean([corpus, *shares] for corpus, shares in reach.items()))


def _everyday(corpus: str) -> list:
    """Half of a page's links are hidden. The pages that the other half lead to are no answers either way."""
    whole = bench_of(corpus)
    bench = replace(whole, folds=folds_of(whole.collection, own_links(whole.collection), Split(hide=0.5)))
    runs = [], [], []
    for fold in bench.folds:
        bare = without_sources(fold.links, fold.held_out)
        knowing, ignorant = (
            Linker.fit(bench.collection, whole.background, links, bench.model, bench.runner)
            for links in (fold.links, bare)
        )
        for run, linker, links in zip(runs, (knowing, knowing, ignorant), (fold.links, bare, bare), strict=True):
            found = try_linker(linker, bench.evidence(fold, links), fold, bench.runner).guesses
            run.append(found[find(fold.links.pairs, pair_key(found.source, found.target)) < 0])
    return [corpus, *(average_precision(Guesses.join(run), bench.hidden, bench.collection.ids) for run in runs)]


def everyday() -> None:
    header = "half of a page's links hidden", "the others seen", "unseen in scoring", "unseen in fitting too"
    table(header, with_mean(map(_everyday, GOLD)))


def _feature_names() -> dict[str, list[str]]:
    bench = bench_of(GOLD[-1])
    batch, links = bench.collection.batch(bench.held_out[:3]), bench.collection.links
    knowledge = gather_knowledge(bench.collection, bench.background, links, bench.runner)
    scene = find_candidates(Sources(knowledge, batch, batch.local(links)))
    rows, chance = scene.candidates, np.full(len(scene.candidates), 0.5, np.float32)
    return (
        {group.__name__: list(group(scene)) for group in (*features.OF_WORDING, *features.OF_CANDIDATE)}
        | {group.__name__: list(group(scene, rows)) for group in features.OF_LIKELY}
        | {group.__name__: list(group(scene, rows, chance)) for group in features.OF_FIRST_PASS}
    )


def _deaf(network: Network, names: set[str]) -> Network:
    """A feature that the program does not know stands at its mean, as it does under dropout in training."""
    return replace(network, names=tuple(f"no {name}" if name in names else name for name in network.names))


def contributions() -> None:
    known, scores = _feature_names(), defaultdict(list)
    groups = {"": set()} | {
        title: {n for part in parts for n in known[part]} - {"first_pass"} for title, parts in GROUPS.items()
    }
    for corpus in GOLD:
        bench = bench_of(corpus)
        collection, runner = bench.collection, bench.runner
        for keep in (1, 0):
            found = defaultdict(list)
            for fold in bench.folds:
                links = thin(fold.links, keep, 0)
                knowledge = gather_knowledge(collection, bench.background, links, runner)
                models = {"Adapting": bench.model} if keep else {}
                for title, names in groups.items():
                    if keep or not title.startswith("Links"):
                        model = Model(_deaf(bench.model.first, names), _deaf(bench.model.second, names))
                        models[title] = adapt(model, collection, knowledge, links, runner)
                for title, model in models.items():
                    found[title].append(
                        try_linker(Linker(knowledge, model), bench.evidence(fold, links), fold, runner, False).guesses
                    )
            for title, parts in found.items():
                scores[title, keep].append(ap(corpus, Guesses.join(parts)))

    def loss(title: str, keep: int) -> float | str:
        return float(np.mean(scores["", keep]) - np.mean(scores[title, keep])) if scores[title, keep] else "–"

    rows = ([title, len(groups.get(title, ())), loss(title, 1), loss(title, 0)] for title in (*GROUPS, "Adapting"))
    table(["mean AP lost without", "features", "keep 1", "keep 0"], rows)


PARTS: dict[str, Callable[[], None]] = {
    "baselines": baselines,
    "calibration": calibration,
    "everyday": everyday,
    "features": contributions,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()

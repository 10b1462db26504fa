"""The paper's Figures 6 and 8: what each system can do with fewer and fewer links. And with fewer titles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from linkdisc.evaluation.bench import ALL_SYSTEMS, Bench
from linkdisc.evaluation.stages import HIGH
from linkdisc.evaluation.trials import Trial
from linkdisc.evaluation.whole_links import average_precision
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.progress import progress

KEEPS = (1, 0.5, 0.1, 0.01, 0.001, 0.0001, 0.00001, 0)
RESULT_SET = 5
MEASURES = ("anchor_precision", "anchor_f", "target_accuracy", "ap")
_WITHOUT_LINKS = ("titles", "text")


@dataclass(frozen=True)
class Spread:
    """The mean and standard deviation over seeds."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Sequence[float] | Array) -> "Spread":
        return cls(float(np.mean(values)), float(np.std(values)))


@dataclass(frozen=True)
class Step:
    keep: float
    links: float
    systems: dict[str, dict[str, Spread]]
    titles: float = 1
    """The share of the pages that keep their titles."""


@dataclass(frozen=True)
class Crossing:
    """Where the link-based system first falls below another: between two steps, or `None` for beyond an end."""

    measure: str
    below: str
    above_at: float | None
    below_at: float | None


@dataclass(frozen=True)
class Simulation:
    documents: int
    held_out: int
    gold_links: int
    seeds: int
    steps: list[Step]
    crossings: list[Crossing]
    title_steps: list[Step] = field(default_factory=list)


def _figures(bench: Bench, trials: list[Trial]) -> dict[str, float]:
    trial = Trial.pool(trials)
    figures = {"ap": average_precision(trial.guesses, bench.hidden, bench.collection.ids)}
    if any(bench.hidden.values()):
        scores = trial.anchors.at(HIGH)
        figures |= dict(zip(MEASURES, (scores.precision, scores.f, trial.accuracy[RESULT_SET - 1]), strict=False))
    return figures


def _run(
    bench: Bench, systems: Sequence[str], keep: float, seed: int, by_page: bool
) -> tuple[float, dict[str, dict[str, float]]]:
    evidence = [bench.evidence(fold, fold.links.thinned(keep, seed, by_page)) for fold in bench.folds]
    pairs = list(zip(bench.folds, evidence, strict=True))
    figures = {name: _figures(bench, [bench.trial(name, *pair, every=False) for pair in pairs]) for name in systems}
    return float(np.mean([len(item.links.pairs) for item in evidence])), figures


def _crossing(steps: list[Step], measure: str, rival: str) -> Crossing:
    above = None
    for step in steps:
        if step.systems["iclm"][measure].mean < step.systems[rival][measure].mean:
            return Crossing(measure, rival, above, step.keep)
        above = step.keep
    return Crossing(measure, rival, above, None)


def _steps(benches: Sequence[Bench], keeps: Sequence[float], seeds: range, by_page: bool, titles: float) -> list[Step]:
    """There is one bench for all seeds, or where titles are drawn at random, one for each."""
    constant = [_run(bench, _WITHOUT_LINKS, 0, 0, by_page)[1] for bench in benches]
    varying, steps = [name for name in ALL_SYSTEMS if name not in _WITHOUT_LINKS], []
    for keep in progress(keeps, "Thinning"):
        draws = zip(seeds if 0 < keep < 1 else seeds[: len(benches)], cycle(benches))
        runs = [_run(bench, varying, keep, seed, by_page) for seed, bench in draws]
        figures = [found | fixed for (_, found), fixed in zip(runs, cycle(constant))]
        systems = {
            name: {
                measure: Spread.of([run[name][measure] for run in figures])
                for measure in MEASURES
                if measure in figures[0][name]
            }
            for name in ALL_SYSTEMS
        }
        steps.append(Step(keep, float(np.mean([links for links, _ in runs])), systems, titles))
    return steps


def simulate(bench: Bench, keeps: Sequence[float], titles: Sequence[float], seeds: range, by_page: bool) -> Simulation:
    steps = _steps([bench], sorted(set(keeps), reverse=True), seeds, by_page, 1)
    crossings = [_crossing(steps, measure, rival) for measure in steps[0].systems["iclm"] for rival in _WITHOUT_LINKS]
    ends = steps[:1] + steps[1:][-1:]
    title_steps = list(ends) if titles else []
    for share in sorted(set(titles) - {1}, reverse=True):
        benches = [bench.with_titles(share, seed) for seed in (seeds if share else seeds[:1])]
        title_steps += _steps(benches, [step.keep for step in ends], seeds, by_page, share)
    counts = bench.collection.size, len(bench.held_out), len(bench.hidden), len(seeds)
    return Simulation(*counts, steps, crossings, title_steps)

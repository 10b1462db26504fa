"""The paper's Figures 6 and 8: what each system can do with fewer and fewer links."""

from collections.abc import Sequence
from dataclasses import dataclass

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


def simulate(bench: Bench, keeps: Sequence[float], seeds: int, first_seed: int, by_page: bool) -> Simulation:
    _, constant = _run(bench, _WITHOUT_LINKS, 0, 0, by_page)
    varying, steps = [name for name in ALL_SYSTEMS if name not in constant], []
    for keep in progress(sorted(set(keeps), reverse=True), "Thinning"):
        runs = [_run(bench, varying, keep, first_seed + seed, by_page) for seed in range(seeds if 0 < keep < 1 else 1)]
        figures = [found | constant for _, found in runs]
        systems = {
            name: {
                measure: Spread.of([run[name][measure] for run in figures])
                for measure in MEASURES
                if measure in figures[0][name]
            }
            for name in ALL_SYSTEMS
        }
        steps.append(Step(keep, float(np.mean([links for links, _ in runs])), systems))
    crossings = [_crossing(steps, measure, rival) for measure in steps[0].systems["iclm"] for rival in _WITHOUT_LINKS]
    return Simulation(bench.collection.size, len(bench.held_out), len(bench.hidden), seeds, steps, crossings)

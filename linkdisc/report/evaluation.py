"""Evaluations and simulations as reports."""

from linkdisc.evaluation.evaluating import AnchorDiscovery, Evaluation
from linkdisc.evaluation.simulating import RESULT_SET, Crossing, Simulation
from linkdisc.evaluation.stages import DENSITIES, HIGH, LOW, MOST_TARGETS
from linkdisc.evaluation.whole_links import WholeLinks
from linkdisc.report.model import Cell, Chart, Report, Section, Series
from linkdisc.report.wording import counted

_MEASURES = {
    "anchor_precision": "Anchor precision at 6% (Figure 6)",
    "anchor_f": "Anchor F at 6%",
    "target_accuracy": f"Target accuracy at {RESULT_SET} (Figure 8)",
    "ap": "Whole-link average precision",
}


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _whole_links(systems: list[WholeLinks]) -> list[Section]:
    curves = [
        Series(s.system, [recall for recall, _ in s.curve], [precision for _, precision in s.curve]) for s in systems
    ]
    first = systems[0]
    bins = Series(
        first.system, [item.score for item in first.calibration], [item.precision for item in first.calibration]
    )
    diagonal = Series("as promised", [0, 1], [0, 1], dotted=True)
    return [
        Section(
            "Whole links: anchor and target",
            ("system", "AP", "AP low", "AP high", "best F1", "F1 low", "F1 high", "AP in prose", "reach"),
            [(s.system, *vars(s.ap).values(), *vars(s.best_f1).values(), s.prose_ap, s.reach) for s in systems],
            "AP is average precision; low and high bound a 95% bootstrap interval over documents. "
            "Reach is the share of hidden links that are proposed at any score.",
            [Chart("Whole links", "recall", "precision", curves, "curves")],
        ),
        Section(
            f"Choosing --min-score ({first.system})",
            ("min-score", "suggestions", "precision", "P low", "P high", "recall", "R low", "R high"),
            [
                (f"{t.min_score:g}", t.suggestions, *vars(t.precision).values(), *vars(t.recall).values())
                for t in first.thresholds
            ],
            "Authors leave many good links unmade, so precision understates what a reader would accept.",
            [Chart("Calibration", "score", "share that is right", [bins, diagonal])] if first.calibration else [],
        ),
    ]


def _anchor_discovery(rows: list[AnchorDiscovery]) -> list[Section]:
    def at(row: AnchorDiscovery, density: float) -> tuple[float, float, float]:
        scores = row.scores[DENSITIES.index(density)]
        return scores.precision, scores.recall, scores.f

    best_text = max((row for row in rows if row.system == "text"), key=lambda row: at(row, HIGH)[2])
    drawn = {row.system: row for row in reversed(rows[-3:])} | {
        f"text ({best_text.selection}, {best_text.ranking})": best_text
    }
    series = [
        Series(name, [100 * d for d in DENSITIES], [s.precision for s in row.scores]) for name, row in drawn.items()
    ]
    chart = Chart(
        "Anchor precision (Figure 5)", "anchors per 100 tokens", "precision", series, marks=(100 * LOW, 100 * HIGH)
    )
    return [
        Section(
            "Anchor discovery (Table I)",
            (
                "system",
                "selection",
                "ranking",
                *(f"{name} {_percent(d)}" for d in (LOW, HIGH) for name in "PRF"),
                "best F",
            ),
            [(row.system, row.selection, row.ranking, *at(row, LOW), *at(row, HIGH), row.best_f) for row in rows],
            "One rule for all: a method's best phrases fill each page's quota, however low they score, less those that "
            "the page still links. Best F is F at 6% with the floor on scores that suits each method best.",
        ),
        Section(
            "Anchor precision by linking threshold (Figure 5)",
            ("threshold", *drawn),
            [(_percent(density), *(line.y[place] for line in series)) for place, density in enumerate(DENSITIES)],
            charts=[chart],
        ),
    ]


def evaluation_report(name: str, result: Evaluation) -> Report:
    line = f"{result.held_out:,} of {counted(result.documents, 'document')} judged"
    line += f", on {counted(result.gold_links, 'link')}"
    if result.training_links:
        line += f", in {counted(result.folds, 'fold')}"
        line += f" with {counted(result.training_links, 'link')} left to learn from"
    report = Report(f"Evaluation of {name}", [line + ".", *result.notes], _whole_links(result.whole_links))
    if result.anchor_discovery:
        sizes = list(range(1, MOST_TARGETS + 1))
        series = [Series(row.system, sizes, row.accuracy) for row in result.target_discovery]
        targets = Section(
            "Target accuracy by size of the result set (Figure 7)",
            ("system", "anchors", *map(str, sizes)),
            [(row.system, row.anchors, *row.accuracy) for row in result.target_discovery],
            "Each system is judged on its own correct anchors at 6%, without dates and numbers.",
            [Chart("Target accuracy (Figure 7)", "targets shown", "accuracy", series)],
        )
        report.sections.extend([*_anchor_discovery(result.anchor_discovery), targets])
    return report


def _crossing_text(crossing: Crossing, links: dict[float, float]) -> str:
    def step(keep: float) -> str:
        return f"{_percent(keep)} ({counted(round(links[keep]), 'link')})"

    if crossing.below_at is None:
        return f"iclm never falls below {crossing.below}."
    if crossing.above_at is None:
        return f"iclm is below {crossing.below} already at {step(crossing.below_at)}."
    return f"iclm falls below {crossing.below} between {step(crossing.above_at)} and {step(crossing.below_at)}."


def simulation_report(name: str, result: Simulation) -> Report:
    line = f"{result.held_out:,} of {counted(result.documents, 'document')} held out"
    line += f", with {counted(result.gold_links, 'link')}."
    report = Report(
        f"Fewer and fewer links in {name}", [f"{line} Each figure is the mean of {counted(result.seeds, 'seed')}."]
    )
    systems, links = list(result.steps[0].systems), {step.keep: step.links for step in result.steps}
    drawn = [step for step in result.steps if step.keep]
    top_axis = ("links left", drawn[0].links / drawn[0].keep / 100) if drawn and drawn[0].links else None
    for measure in result.steps[0].systems[systems[0]]:
        series = [
            Series(
                system,
                [100 * step.keep for step in drawn],
                [step.systems[system][measure].mean for step in drawn],
                [step.systems[system][measure].deviation for step in drawn],
            )
            for system in systems
        ]
        rows: list[tuple[Cell, ...]] = [
            (_percent(s.keep), round(s.links), *(s.systems[system][measure].mean for system in systems))
            for s in result.steps
        ]
        note = " ".join(_crossing_text(crossing, links) for crossing in result.crossings if crossing.measure == measure)
        chart = Chart(
            _MEASURES[measure], "% of links left", measure.replace("_", " "), series, log_x=True, top_axis=top_axis
        )
        report.sections.append(
            Section(_MEASURES[measure], ("kept", "links", *systems), rows, note, [chart] * bool(drawn))
        )
    return report

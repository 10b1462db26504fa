"""`evaluate`: the paper's Table I and Figures 5 and 7, whole links, new pages and related pages."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from linkdisc.erbs.knowledge import PriorKnowledge
from linkdisc.erbs.ranking import scored
from linkdisc.erbs.selection import select
from linkdisc.evaluation.bench import ALL_SYSTEMS, Bench
from linkdisc.evaluation.gold import Gold
from linkdisc.evaluation.new_pages import NewPages, judge_new_pages
from linkdisc.evaluation.outlook import Outlook
from linkdisc.evaluation.related_pages import Related, judge_related, related_pages
from linkdisc.evaluation.splits import Fold
from linkdisc.evaluation.stage_measures import DENSITIES, AnchorTally, Scores, judge_anchors
from linkdisc.evaluation.trials import Trial, try_linker
from linkdisc.evaluation.whole_links import WholeLinks, measure
from linkdisc.methods import LEARNED, SYSTEMS, Methods
from linkdisc.runtime.progress import progress

_TEXT_SELECTIONS = ("tokens", "ngrams", "noun-phrases")
_TEXT_RANKINGS = ("cooccurrence", "tfidf", "length")
TableRow = tuple[str, str, str]
"""A row of Table I: the system, its selection and its ranking."""
_TEXT_ROWS = (
    ("baseline", "tokens", "position"),
    ("baseline", "noun-phrases", "position"),
    *(("text", selection, ranking) for ranking in _TEXT_RANKINGS for selection in _TEXT_SELECTIONS),
)


@dataclass(frozen=True)
class AnchorDiscovery:
    """A row of Table I, with its scores at each of `DENSITIES`."""

    system: str
    selection: str
    ranking: str
    scores: list[Scores]
    best_f: float
    """F at 6% with the floor on scores that suits this method best."""


@dataclass(frozen=True)
class TargetDiscovery:
    """A curve of Figure 7."""

    system: str
    anchors: int
    accuracy: list[float]
    """For result sets of 1 to 10."""


@dataclass(frozen=True)
class Evaluation:
    documents: int
    held_out: int
    folds: int
    gold_links: int
    training_links: int
    whole_links: list[WholeLinks]
    anchor_discovery: list[AnchorDiscovery] = field(default_factory=list)
    target_discovery: list[TargetDiscovery] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    new_pages: NewPages | None = None
    related: Related | None = None
    outlook: Outlook | None = None


def _text_rows(fold: Fold, knowledge: PriorKnowledge) -> dict[TableRow, AnchorTally]:
    """Judge the rows of Table I that use the text alone."""
    selections = _TEXT_SELECTIONS if knowledge.collection.language == "en" else _TEXT_SELECTIONS[:2]
    candidates = {name: select(name, fold.held_out, knowledge) for name in selections}
    return {
        row: judge_anchors(scored(candidates[row[1]], knowledge, Methods(*row[1:])), knowledge, fold).tally
        for row in _TEXT_ROWS
        if row[1] in candidates
    }


def evaluate(bench: Bench, gold: Gold, seed: int) -> Evaluation:
    """Run every system on every fold, and pool the folds' results."""
    collection, has_anchors = bench.collection, any(bench.hidden.values())
    runs, table, related = defaultdict(list), defaultdict(list), []
    for fold in progress(bench.folds, "Evaluating"):
        knowledge = bench.knowledge(fold, fold.links)
        linker = bench.linker(knowledge)
        runs[LEARNED].append(try_linker(linker, knowledge, fold, bench.rules))
        related.append(related_pages(bench, linker, fold))
        for system in progress(list(SYSTEMS), "Systems"):
            runs[system].append(bench.trial(system, fold, knowledge))
        if has_anchors:
            for row, tally in _text_rows(fold, knowledge).items():
                table[row].append(tally)
    trials = {system: Trial.pool(runs[system]) for system in ALL_SYSTEMS}
    whole_links = [
        measure(system, trial.predictions, bench.hidden, collection, bench.held_out, seed)
        for system, trial in trials.items()
    ]
    result = Evaluation(
        documents=collection.size,
        held_out=len(bench.held_out),
        folds=len(bench.folds),
        gold_links=len(bench.hidden),
        training_links=round(np.mean([len(fold.links.pairs) for fold in bench.folds])),
        whole_links=whole_links,
        new_pages=judge_new_pages(bench, gold, seed),
        related=judge_related(related, bench.hidden),
    )
    if bench.borrowed:
        result.notes.append("Link knowledge comes from the other collection; the learned ranker is given no links.")
    if not has_anchors:
        result.notes.append("The gold links have no anchors, so a link is right when its target is.")
        return result
    if collection.language != "en":
        result.notes.append("Noun phrases can be tagged in English only, so their rows are left out.")
    for system in ("gpnm", "iclm"):
        table[system, SYSTEMS[system].select, SYSTEMS[system].rank] = [trials[system].anchors]
    table[LEARNED, LEARNED, LEARNED] = [trials[LEARNED].anchors]
    for row, parts in table.items():
        tally = AnchorTally.pool(parts)
        result.anchor_discovery.append(AnchorDiscovery(*row, list(map(tally.at, DENSITIES)), tally.best_f))
    for system, trial in trials.items():
        result.target_discovery.append(TargetDiscovery(system, int(trial.target_counts[-1]), trial.accuracy))
    return result

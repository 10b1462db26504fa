"""Link statistics and classification."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from linkdisc.analysis import classification
from linkdisc.analysis.classification import Classification, Dataset
from linkdisc.analysis.experiments import ALPHAS, Curves, run_experiments
from linkdisc.analysis.labels import Labels, read_labels
from linkdisc.analysis.splits import Splits, check_labels
from linkdisc.analysis.stats import Stats, gather_stats
from linkdisc.analysis.suggested_links import LinkSets, compare_link_sets
from linkdisc.api.checks import check_model, within
from linkdisc.api.options import Location, Options
from linkdisc.api.related import page_pairs
from linkdisc.api.snapshot import Snapshot
from linkdisc.api.suggesting import suggestions_in
from linkdisc.api.workspace import working_on
from linkdisc.errors import LinkdiscError, require_extra
from linkdisc.linker.reasons import ROLE
from linkdisc.methods import CLASS_MODELS, EXPERIMENTS, ClassModel
from linkdisc.model.weights import load_weights
from linkdisc.records import RelatedPage, Suggestion
from linkdisc.runtime.arrays import DocIds, Floats, Rows, best_first, changes

_WORTH_A_LOOK = 0.05


@dataclass(frozen=True)
class LabelSource:
    """Where labels come from. Give at most one; with none, they are the `label` field or front-matter key."""

    file: Location | None = None
    key: str | None = None
    folders: int | None = None
    """How many leading folders of a document's path are its label."""


def _labels(work: Snapshot, source: LabelSource | None) -> Labels:
    source = source or LabelSource()
    return read_labels(work.collection, None if source.file is None else Path(source.file), source.key, source.folders)


def _best_rows(target: DocIds, score: Floats) -> Rows:
    """Return the best row of each target, in the rows' order."""
    rows = best_first(target, score)
    return np.sort(rows[changes(target[rows])])


def _best_links_to(work: Snapshot, targets: DocIds) -> dict[str, Suggestion | RelatedPage]:
    """Find for each target its best suggestion, or for want of one, the page to which it is most related."""
    if not len(targets):
        return {}
    found = suggestions_in(work, min_score=_WORTH_A_LOOK)
    # A role is no link between pages, so it would leave an orphan one.
    links = np.flatnonzero(found.chosen.evidence != ROLE)
    rows = links[_best_rows(found.chosen.target[links], found.chosen.score[links])]
    rows = rows[np.isin(found.chosen.target[rows], targets)]
    best: list[Suggestion | RelatedPage] = list(replace(found, chosen=found.chosen[rows], others=found.others[rows]))
    if len(unplaced := np.setdiff1d(targets, found.chosen.target[rows])):
        pages = page_pairs(work, len(unplaced), targets=unplaced)
        best += replace(pages, pairs=pages.pairs[_best_rows(pages.pairs.target, pages.pairs.score)])
    return {link.target: link for link in best}


def stats(
    collection: Location,
    *,
    labels: LabelSource | None = None,
    graphml: Location | None = None,
    options: Options | None = None,
) -> Stats:
    """Measure the density and health of a collection's links. `graphml` names a file for the graph."""
    with working_on(collection, options) as work:
        known = _labels(work, labels)
        if graphml is not None:
            from linkdisc.analysis.graphml import write_graphml

            write_graphml(work.collection, known, Path(graphml))
        return gather_stats(work.collection, known, partial(_best_links_to, work))


@contextmanager
def _labelled(
    collection: Location, labels: LabelSource | None, model: ClassModel, seeds: range, options: Options | None
) -> Iterator[tuple[Dataset, Splits]]:
    """Check the request, open the collection and read its labels."""
    if model.name not in CLASS_MODELS:
        raise LinkdiscError(f"the model must be {' or '.join(CLASS_MODELS)}")
    require_extra("classify", "sklearn", "classify")
    check_model(model)
    within(1, splits=seeds.stop - seeds.start)
    within(0, seed=seeds.start)
    with working_on(collection, options) as work:
        known = _labels(work, labels)
        check_labels(known)
        yield Dataset(work.collection, known, model), Splits(known, seeds, work.runner)


def classify(
    collection: Location,
    *,
    labels: LabelSource | None = None,
    model: ClassModel | None = None,
    splits: int = 10,
    seed: int = 0,
    options: Options | None = None,
) -> Classification:
    """Measure held-out accuracy, with and without links, and label each document that has no label."""
    with _labelled(collection, labels, model or ClassModel(), range(seed, seed + splits), options) as (dataset, trials):
        return classification.classify(dataset, trials)


def experiment(
    collection: Location,
    names: Sequence[str],
    alphas: Sequence[float] | None,
    labels: LabelSource,
    model: ClassModel,
    seeds: range,
    options: Options,
) -> Curves | LinkSets:
    """Run some of the paper's experiments, or else the one with suggested links."""
    model = model._replace(name="plsi-phits", cited=None)
    with _labelled(collection, labels, model, seeds, options) as (dataset, splits):
        if set(names) <= set(EXPERIMENTS):
            return run_experiments(names, dataset, splits, alphas or ALPHAS)
        return compare_link_sets(dataset, splits, load_weights(options.weights_path))

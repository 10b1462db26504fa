"""From the chance that an author would make a link, to the chance that the collection's editor accepts it.

Authors make only some of the links that an editor accepts, and a few that an editor would not.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkdisc.candidates.generators import CandidateBatch
from linkdisc.features import editorial
from linkdisc.features.columns import Features
from linkdisc.model.network import Network, logit, sigmoid
from linkdisc.runtime.arrays import Floats, Rows, group_max, numbered_pairs
from linkdisc.text.common_words import CommonWords

POSSIBLE = 0.004
"""The first pass's chance below which the network does not look at a candidate."""
UNSEEN_SHIFT = 1.4
"""What is added to the author's log odds of a candidate that the network does not look at."""
LESSER_WORDING = 1.2
"""How much a wording loses, in log odds, for each unit by which authors prefer another for the same page."""
EDITOR_SHARE, UNLINKED_SLOPE, UNLINKED_SHIFT = 0.75, 0.8, -0.1
"""From or to a page without links: how much the network adds to the author's chance, and how the sum is scaled."""
TYPICAL_SLOPE, TYPICAL_SHIFT, FOREIGN_TRUST = 0.6, 0.7, 0.25
"""An editor's typical log odds, given the author's, and how far the network may depart from them on such a page if it
is not in English, as nearly all its judgements were."""
SURE, SURE_SLOPE = 0.5, 0.7
"""Above these log odds a score rises more slowly, since a bulk `apply` relies on it in collections of every kind."""
CLUTTER = {"target_placeholder": (0.6, 0.85, 0.45), "same_terms": (0.35, 0.6, 0.2), "target_home": (0, 1, 0.4)}
"""Links that are clutter however readily an author would make them: to a placeholder, a copy, or the home page.

For each one's feature: the value at which it begins to count, that at which it is plain, and the factor there. They are
too few among the judgements for the network to weigh them enough.
"""


@dataclass(frozen=True)
class Estimate:
    """What the model of authors says of a batch's candidates."""

    found: CandidateBatch
    first: Floats
    chance: Floats
    """For each candidate, the first pass's chance that an author makes the link, and the final one."""
    rows: Rows
    features: tuple[Features, ...]
    """The candidates that the acceptance network looks at, and what the model of authors knows of them."""

    def of_rows(self, places: Rows) -> "Estimate":
        """Return the estimate in which the network looks only at these of the `rows`."""
        return replace(self, rows=self.rows[places], features=tuple(group.take(places) for group in self.features))


@dataclass(frozen=True)
class Acceptance:
    """A network that was trained on judged suggestions, and the table of words that some of its features need."""

    network: Network
    words: CommonWords

    def score(self, estimate: Estimate) -> Floats:
        """Return for each candidate the chance that the editor accepts it."""
        groups = acceptance_features(estimate, self.words)
        inflow = np.sum([self.network.inflow(group) for group in groups], axis=0)
        score = blended(estimate, self.network.layers(inflow)[-1][:, 0])
        score[estimate.rows] *= clutter_factor(groups[-1])
        return score


def clutter_factor(features: Features) -> Floats:
    """Return the factor on each score for the kinds of `CLUTTER` that these features show."""
    factor = np.ones(features.values.shape[1], np.float32)
    for name, (begins, is_plain, least) in CLUTTER.items():
        if name in features.names:
            factor *= np.interp(features[name], (begins, is_plain), (1, least))
    return factor


def acceptance_features(estimate: Estimate, words: CommonWords) -> list[Features]:
    """Return the groups of features that the acceptance network reads, for the candidates that it looks at."""
    found, rows = estimate.found, estimate.found.candidates[estimate.rows]
    groups = [group(found, rows) for group in (editorial.page_kinds, editorial.copies, editorial.subject)]
    groups += [editorial.wording(found, rows, words)]
    return [*estimate.features, Features.of(groups)]


def blended(estimate: Estimate, verdicts: Floats) -> Floats:
    """Combine the author's chances with the network's log odds for `estimate.rows`."""
    candidates, sources, rows = estimate.found.candidates, estimate.found.sources, estimate.rows
    author = logit(estimate.chance)
    pair = numbered_pairs(candidates.owner, candidates.target)[2]
    behind = group_max(pair, author, len(pair), -np.inf)[pair[rows]] - author[rows]
    editor = author + UNSEEN_SHIFT
    # The network's say grows from nothing, so that no score jumps at the threshold.
    say = np.minimum(estimate.first[rows] / POSSIBLE - 1, 1)
    editor[rows] += say * (verdicts - LESSER_WORDING * behind - editor[rows])

    # From a page without links, and to one, those that authors would make are all still to come, and are accepted too.
    is_english = sources.index.collection.languages.is_english[candidates.target]
    typical = TYPICAL_SLOPE * author + TYPICAL_SHIFT
    trusted = np.where(is_english, editor, typical + FOREIGN_TRUST * (editor - typical))
    either = 1 - (1 - estimate.chance) * (1 - EDITOR_SHARE * sigmoid(trusted))
    unlinked = UNLINKED_SLOPE * logit(either) + UNLINKED_SHIFT
    made = np.bincount(sources.links.owner, minlength=len(sources)).astype(np.float32)
    to_come = 1 / (1 + np.minimum(made[candidates.owner], candidates.inward)) ** 2
    odds = editor + to_come * (unlinked - editor)
    return sigmoid(odds - (1 - SURE_SLOPE) * np.maximum(odds - SURE, 0))


def without_caution(score: Floats) -> Floats:
    """Return the chance that a score stands for, by undoing its slower rise above `SURE`."""
    odds = logit(score)
    return sigmoid(odds + (1 / SURE_SLOPE - 1) * np.maximum(odds - SURE, 0))

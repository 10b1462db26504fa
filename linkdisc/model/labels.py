"""Which candidates the authors made into links."""

import numpy as np

from linkdisc.candidates.generators import CandidateBatch
from linkdisc.collection.collection import Links
from linkdisc.runtime.arrays import Floats, distinct, find, mix, owners, pair_key

NEAR_MISS = 0.45
"""The label of a candidate that overlaps the authors' anchor, where no candidate is that very anchor."""


def labels_of(found: CandidateBatch, links: Links) -> Floats:
    """Return 1 where the document links to the candidate's target with its spelling, at whichever mention."""
    batch, rows, forms = found.sources.batch, found.candidates, found.forms[found.candidates.form]
    made = batch.local(links)
    made, pair = made[made.last > made.first], pair_key(rows.owner, rows.target)
    spellings = mix(batch.words.keys(made, batch.words.folded), pair_key(made.owner, made.target))
    is_exact = find(distinct(spellings), mix(forms.folded, pair)) >= 0
    row, inside = owners(forms.last - forms.first), pair_key(made.tokens(), made.target.repeat(made.last - made.first))
    overlaps = np.bincount(row, find(distinct(inside), pair_key(forms.tokens(), rows.target[row])) >= 0, len(rows)) > 0
    is_near = overlaps & (find(distinct(pair[is_exact]), pair) < 0)
    return (is_exact + NEAR_MISS * is_near).astype(np.float32)

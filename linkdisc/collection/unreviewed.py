"""Links that `apply` wrote and nobody looked at: `.linkdisc/unreviewed.jsonl`.

They are the ranker's own guesses, so it must not learn from them. It is fitted and scores as if they were absent.
"""

import numpy as np

from linkdisc.collection import sidecar
from linkdisc.collection.collection import Collection
from linkdisc.collection.renames import follow_renames
from linkdisc.formats.tables import field
from linkdisc.runtime.arrays import Array, pair_key

UNREVIEWED = "unreviewed.jsonl"


def _one_line(anchor: str) -> str:
    """Line ends differ between clones, and paragraphs get wrapped again."""
    return " ".join(anchor.split())


def unreviewed_line(source: str, anchor: str, target: str) -> str:
    return sidecar.line_of(source=source, anchor=_one_line(anchor), target=target)


def unreviewed_mask(collection: Collection) -> Array:
    """For each of `collection.links`, whether it is unreviewed. A link whose label or target was changed is not."""
    links = collection.links
    mask = np.zeros(len(links), bool)
    if not (rows := follow_renames(collection, sidecar.read_records(collection.root, UNREVIEWED))):
        return mask
    numbers = collection.numbers
    named = [(field(row, "source", str), field(row, "anchor", str), field(row, "target", str)) for row in rows]
    wanted = {(numbers[s], anchor, numbers[t]) for s, anchor, t in named if s in numbers and t in numbers}
    pairs = np.array([source << 32 | target for source, _, target in wanted], np.int64)
    likely = np.flatnonzero(np.isin(pair_key(links.source, links.target), pairs))
    written, current, text = collection.corpus.links[np.flatnonzero(collection.is_internal)[likely]], -1, ""
    columns = likely, links.source[likely], links.target[likely], written.start, written.end
    for row, source, target, start, end in zip(*(column.tolist() for column in columns), strict=True):
        if source != current:
            current, text = source, collection.corpus.source[source]
        # A record stands for one link; a second one like it is the author's.
        if (key := (source, _one_line(text[start:end]), target)) in wanted:
            wanted.remove(key)
            mask[row] = True
    return mask

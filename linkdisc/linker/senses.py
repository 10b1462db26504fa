"""The table of what each phrase may mean: one row, a sense, for each phrase and target."""

from dataclasses import dataclass

import numpy as np

from linkdisc.index.links import Anchors
from linkdisc.index.titles import Kind, NameList
from linkdisc.runtime.arrays import Array, Table, changes, distinct, find, group_max, pair_key, unpair
from linkdisc.text.phrases import PhraseTable


@dataclass(frozen=True)
class Senses(Table):
    """Sorted by phrase, then target. A sense that comes from links alone has no `kind`."""

    key: Array
    kind: Array
    folded: Array
    other_folded: Array
    """Two spellings of the name, since a title and an alias often share their stems."""
    cased: Array
    shape: Array
    letters: Array
    share: Array
    heading: Array

    @property
    def phrase(self) -> Array:
        return self.key >> 32

    @property
    def target(self) -> Array:
        return unpair(self.key)[1]


def list_senses(named: NameList, anchors: Anchors, anchor_prefixes: Array) -> tuple[PhraseTable, Senses]:
    names = named.names
    table = PhraseTable.of(np.concatenate([names.key, anchors.key]), np.concatenate([named.prefixes, anchor_prefixes]))
    name_keys = pair_key(find(table.keys, names.key), names.target)
    order = np.lexsort((names.folded, -names.share, names.kind, name_keys))
    name_keys, names = name_keys[order], names[order]
    keys = distinct(np.concatenate([name_keys, pair_key(find(table.keys, anchors.key), anchors.target)]))
    firsts = np.flatnonzero(changes(name_keys))
    rows = np.searchsorted(keys, name_keys[firsts])

    def spread(values: Array) -> Array:
        column = np.zeros(len(keys), values.dtype)
        column[rows] = values
        return column

    best, group = names[firsts], np.cumsum(changes(name_keys)) - 1
    other = best.folded.copy()
    differs = np.flatnonzero((names.folded != best.folded[group]) & (names.kind & Kind.FULL > 0))
    other[group[differs]] = names.folded[differs]
    kind = np.bitwise_or.reduceat(names.kind, firsts) if len(firsts) else names.kind
    columns = (
        kind,
        best.folded,
        other,
        best.cased,
        best.shape,
        best.letters,
        best.share,
        group_max(group, names.heading, len(firsts)),
    )
    return table, Senses(keys, *map(spread, columns))

"""The groups of features, and which pass of the model reads each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkdisc.linker import link_features, mention_features, pair_features, rival_features
from linkdisc.linker.candidates import Scene
from linkdisc.linker.mention_features import Columns
from linkdisc.runtime.arrays import Array

OF_WORDING = (
    mention_features.look,
    mention_features.context,
    mention_features.place,
    mention_features.usage,
    link_features.phrase_links,
)
OF_CANDIDATE = (pair_features.name_match, pair_features.target_use, pair_features.nearness, link_features.sense_links)
OF_LIKELY = (
    pair_features.relation,
    pair_features.surroundings,
    link_features.graph_links,
    link_features.spelling_links,
)
OF_FIRST_PASS = (rival_features.rivals, rival_features.relatedness)


@dataclass(frozen=True)
class Features:
    """A row for each feature, and a column for each item."""

    names: tuple[str, ...]
    values: Array

    @classmethod
    def of(cls, groups: Sequence[Columns]) -> "Features":
        columns = {name: column for group in groups for name, column in group.items()}
        return cls(tuple(columns), np.stack(list(columns.values()), dtype=np.float32, casting="unsafe"))

    def take(self, items: Array) -> "Features":
        return Features(self.names, self.values.take(items, 1))

    @classmethod
    def join(cls, parts: Sequence["Features"]) -> "Features":
        return cls(sum((part.names for part in parts), ()), np.concatenate([part.values for part in parts]))

    def __getitem__(self, name: str) -> Array:
        return self.values[self.names.index(name)]


@dataclass(frozen=True)
class Described:
    """A scene with its features."""

    scene: Scene

    @cached_property
    def wordings(self) -> Features:
        return Features.of([group(self.scene) for group in OF_WORDING])

    @cached_property
    def candidates(self) -> Features:
        return Features.of([group(self.scene) for group in OF_CANDIDATE])

    def _first(self, rows: Array) -> list[Features]:
        return [self.wordings.take(self.scene.candidates.wording[rows]), self.candidates.take(rows)]

    def first_pass(self, rows: Array) -> Features:
        return Features.join(self._first(rows))

    def second_pass(self, rows: Array, chance: Array, wanted: Array) -> Features:
        """Of the `wanted` among the likely `rows`; the others count only as their rivals."""
        likely, scene = self.scene.candidates[rows], self.scene
        rivals = Features.of([group(scene, likely, chance) for group in OF_FIRST_PASS]).take(wanted)
        likely = likely[wanted]
        return Features.join(
            [*self._first(rows[wanted]), Features.of([group(scene, likely) for group in OF_LIKELY]), rivals]
        )

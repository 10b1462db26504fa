"""`PartRules`: the parts of a site between which no link is suggested, such as two versions of its docs."""

from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.runtime.arrays import DocIds, Ints, Mask


@dataclass(frozen=True)
class PartRules:
    part: Ints
    """The number of each document's part. It is 0 for a part that has no rule."""
    is_barred: Mask
    """Of shape (parts, parts): whether the pages of one part may not link to those of another."""

    @classmethod
    def of(cls, collection: Collection) -> "PartRules | None":
        """Return `None` if the site keeps no parts apart."""
        site = collection.site
        if not (pairs := site.parts_kept_apart()):
            return None
        names = sorted({name for pair in pairs for name in pair})
        numbers = {name: number for number, name in enumerate(names, 1)}
        is_barred = np.zeros((len(names) + 1, len(names) + 1), bool)
        for source, target in pairs:
            is_barred[numbers[source], numbers[target]] = True
        return cls(np.array([numbers.get(site.part(page), 0) for page in collection.corpus.documents]), is_barred)

    def forbid(self, source: DocIds, target: DocIds) -> Mask:
        return self.is_barred[self.part[source], self.part[target]]

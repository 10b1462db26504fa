"""`repair`: a collection's broken links, narrowed by the gate to the new ones."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from linkdisc.api.checks import within
from linkdisc.api.options import Location
from linkdisc.api.snapshot import Snapshot
from linkdisc.collection.collection import Collection
from linkdisc.gate.earlier import EarlierState
from linkdisc.gate.finding import broken_link
from linkdisc.gate.gate import Gate
from linkdisc.gate.revision import Revision
from linkdisc.records import BrokenLink
from linkdisc.repairs.broken_links import CONFIDENT, Repairs


class BrokenLinks(list[BrokenLink]):
    """The links, by position. `old` counts those that the gate left out, except wishes."""

    def __init__(self, links: Iterable[BrokenLink], collection: Collection, old: int = 0) -> None:
        super().__init__(links)
        self.collection, self.old = collection, old


def _worked_before(links: Sequence[BrokenLink], earlier: EarlierState, collection: Collection) -> list[bool]:
    """Tell for each link that is broken now whether it was not broken in the earlier state."""
    then, sources = earlier.collection, {link.source for link in links}

    def key(link: BrokenLink) -> tuple[str, str]:
        # A new page may be a removed one under another name, so all new and removed pages count as one.
        is_in_both = link.source in then.numbers and link.source in collection.numbers
        return link.source if is_in_both else "", link.destination

    numbers = [number for number, name in enumerate(then.ids) if name in sources or name not in collection.numbers]
    broken = set(map(key, Repairs(then, earlier.changed).findings(np.array(numbers, np.int64))))
    return [key(link) not in broken for link in links]


def repairs_in(
    snapshot: Snapshot,
    state_at: Callable[[Revision], EarlierState],
    min_score: float = CONFIDENT,
    since: str | None = None,
    baseline: Location | None = None,
    write_baseline: Location | None = None,
) -> BrokenLinks:
    within(0, min_score=min_score)
    collection = snapshot.collection
    gate = Gate("repair", collection, since, baseline, write_baseline)
    links = list(Repairs(collection, removed=snapshot.removed).broken_links(snapshot.sources, min_score))
    gate.record(map(broken_link, links), snapshot.sources)
    if not gate.is_narrow:
        return BrokenLinks(links, collection)
    findings, caused = list(map(broken_link, links)), np.zeros(len(links), bool)
    elsewhere = np.flatnonzero(~gate.on_changed_lines(findings))
    if gate.revision and len(elsewhere):
        caused[elsewhere] = _worked_before([links[row] for row in elsewhere], state_at(gate.revision), collection)
    # A wikilink that has lost its page is no wish, whether or not Git has been told.
    links = [replace(link, wish=False) if worked else link for link, worked in zip(links, caused, strict=True)]
    pairs = list(zip(links, gate.new_among(findings, caused).tolist(), strict=True))
    old = sum(not (is_new or link.wish) for link, is_new in pairs)
    return BrokenLinks((link for link, is_new in pairs if is_new), collection, old)

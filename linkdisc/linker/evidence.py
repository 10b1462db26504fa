"""A few words on why a link is proposed."""

from functools import lru_cache

import numpy as np

from linkdisc.index.titles import Kind
from linkdisc.linker.candidates import Scene
from linkdisc.runtime.arrays import Array

_SIMILAR = 1 << 16
_SIMILAR_FROM = 0.35
_KINDS = {
    Kind.TITLE: "its title",
    Kind.ALIAS: "its alias",
    Kind.BARE: "a form of its title",
    Kind.FILE: "its file name",
    Kind.ASIDE: "named in its title",
    Kind.INITIALS: "its initials",
    Kind.PART: "part of its title",
    Kind.HEADING: "a heading there",
    Kind.TERM: "a term marked there",
    Kind.KEYWORD: "a key word there",
}


def evidence_of(scene: Scene) -> Array:
    rows = scene.candidates
    kind = scene.sources.knowledge.senses.kind[rows.sense]
    return (rows.linked.astype(np.int64) << 32) | np.where(rows.topic > _SIMILAR_FROM, _SIMILAR, 0) | kind


@lru_cache(maxsize=4096)
def reason(evidence: int) -> str:
    reasons = [words for bit, words in _KINDS.items() if evidence & bit][:1]
    if pages := evidence >> 32:
        reasons.append(f"linked so in {pages:,} other page{'s' * (pages > 1)}")
    if evidence & _SIMILAR:
        reasons.append("similar subject")
    return ", ".join(reasons)

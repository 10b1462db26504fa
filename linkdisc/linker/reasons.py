"""Why a link is proposed: the evidence is packed into one integer, and put into words only when it is shown."""

from functools import lru_cache
from typing import TypeVar

import numpy as np

from linkdisc.candidates.generators import CandidateBatch
from linkdisc.collection.collection import Collection
from linkdisc.index.titles import Kind
from linkdisc.runtime.arrays import Ints

Evidence = TypeVar("Evidence", int, Ints)
PINNED, _SCORED, _SIMILAR = 1 << 14, 1 << 15, 1 << 16
_PAGES_SHIFT, _HEADING_SHIFT = 17, 38
_MOST_PAGES = (1 << 21) - 1
_OF_THE_PAGE = Kind.FULL | Kind.ASIDE | Kind.INITIALS | Kind.PART
_SIMILAR_FROM = 0.35
_KINDS = {
    Kind.TITLE: "its title",
    Kind.ALIAS: "its alias",
    Kind.BARE: "a form of its title",
    Kind.FILE: "its file name",
    Kind.INFERRED: "its inferred name",
    Kind.ASIDE: "named in its title",
    Kind.INITIALS: "its initials",
    Kind.PART: "part of its name",
    Kind.HEADING: "a heading there",
    Kind.SUBJECT: "the subject of its opening",
    Kind.TERM: "a term marked there",
    Kind.KEYWORD: "a key word there",
    Kind.OPENING: "among its first words",
}


def evidence_of(found: CandidateBatch) -> Ints:
    """Pack each candidate's evidence into an integer.

    From the low bits up, it holds the `Kind` of name, three flags, the number of pages that make the same link, and the
    offset of the heading that the anchor names.
    """
    rows, kind = found.candidates, found.names.kind
    heading = np.where(kind & _OF_THE_PAGE, 0, found.names.heading).astype(np.int64)
    pages = np.minimum(rows.linked.astype(np.int64), _MOST_PAGES)
    return (
        (heading << _HEADING_SHIFT)
        | (pages << _PAGES_SHIFT)
        | np.where(rows.topic > _SIMILAR_FROM, _SIMILAR, 0)
        | kind
        | _SCORED
    )


def name_evidence(kind: Ints) -> Ints:
    """Return the evidence of exact mentions, which is only their `Kind` of name."""
    return kind | _SCORED


def pinned_evidence(heading: int) -> int:
    """Return the evidence of a pin that leads to the heading at this offset, or to the whole page for 0."""
    return heading << _HEADING_SHIFT | PINNED


def linking_pages(evidence: Evidence) -> Evidence:
    """Unpack the number of other pages that make the same link."""
    return (evidence >> _PAGES_SHIFT) & _MOST_PAGES


@lru_cache(maxsize=4096)
def reason(evidence: int) -> str:
    """Put packed evidence into words, such as `its title, similar subject`."""
    if evidence & PINNED:
        return "pinned in linkdisc.toml"
    reasons = [words for bit, words in _KINDS.items() if evidence & bit][:1]
    if pages := linking_pages(evidence):
        reasons.append(f"linked so in {pages:,} other page{'s' * (pages > 1)}")
    reasons = reasons or ["words that weigh much there"] * bool(evidence)
    if evidence & _SIMILAR:
        reasons.append("similar subject")
    return ", ".join(reasons)


def section_of(collection: Collection, target: int, evidence: int) -> str | None:
    """Return the heading that the anchor names, unless it also names the whole page or the heading opens the page."""
    if not (place := evidence >> _HEADING_SHIFT):
        return None
    corpus = collection.corpus
    headings = [heading for heading in corpus.document(target).headings if heading.start <= place]
    opens_page = corpus.lengths[target] and place <= corpus.tokens.start[corpus.bounds[target]]
    return headings[-1].text if headings and not opens_page else None

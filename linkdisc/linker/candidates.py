"""Candidates in a batch of documents: each distinct wording of a known phrase, with each target that it may have."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from linkdisc.collection.collection import Batch, LocalLinks
from linkdisc.index.text import count_terms
from linkdisc.index.titles import Kind
from linkdisc.linker.knowledge import LEAST_STRENGTH, Knowledge
from linkdisc.runtime.arrays import (
    Array,
    Table,
    changes,
    find,
    group_max,
    owners,
    pair_key,
    pick,
    ranges,
    rank_within,
    stable_order,
)
from linkdisc.text.phrases import Matches

MOST_HOMONYMS = 5
_NEAREST_HOMONYMS = 40
_AMPLE_CHANCES = 40
_OPENING = 12


@dataclass(frozen=True)
class Sources:
    """A batch of documents as the knowledge sees them."""

    knowledge: Knowledge
    batch: Batch
    links: LocalLinks
    """The links that stand in them. Their anchors are taken, and their targets are context."""

    @cached_property
    def number(self) -> Array:
        """Each document's number in the knowledge, or -1 for a draft."""
        return np.where(self.batch.documents < self.knowledge.size, self.batch.documents, -1)

    @cached_property
    def counted(self) -> Array:
        """1 where a document is among those with links, and so must be taken out of their counts."""
        return pick(self.knowledge.graph.has_links, self.number).astype(np.float32)

    @cached_property
    def term(self) -> Array:
        return self.knowledge.background.text.terms_of(self.batch)

    @cached_property
    def weights(self) -> csr_array:
        text = self.knowledge.background.text
        return text.weigh(count_terms(self.batch.owner, self.term, (len(self.number), len(text.terms))))

    @cached_property
    def vectors(self) -> Array:
        return self.knowledge.background.topics.project(self.weights)


@dataclass(frozen=True)
class Mentions(Matches):
    """Places where an anchor could go, sorted by wording and then by position."""

    wording: Array
    name_on_left: Array
    name_on_right: Array
    """Whether some page's full name reaches across this edge of the mention."""
    anchor_on_edge: Array
    """The best anchor probability of a phrase that reaches across an edge."""
    part_on_edge: Array


@dataclass(frozen=True)
class Wordings(Matches):
    """One document's mentions of one phrase in one spelling. The span is the mention that would become the link."""

    owner: Array
    folded: Array
    mention: Array
    opening: Array
    """The rows of the chosen and of the first mention."""
    linked: Array
    seen: Array
    """Other documents that link the phrase, and that have links and could."""


@dataclass(frozen=True)
class Candidates(Table):
    wording: Array
    owner: Array
    sense: Array
    target: Array
    linked: Array
    """Other documents that link this phrase to this target."""
    topic: Array


@dataclass(frozen=True)
class Scene:
    sources: Sources
    mentions: Mentions
    wordings: Wordings
    candidates: Candidates


def _is_unsettled(knowledge: Knowledge, seen: Array) -> Array:
    """Whether a name is still worth a look where the authors, with this many chances, hardly ever linked it."""
    return seen * min(knowledge.graph.rate, 1) < _AMPLE_CHANCES


def _across(size: int, matches: Matches, values: Array) -> Array:
    """For each boundary between tokens, the greatest value of a match that reaches across it."""
    long = np.flatnonzero((matches.last - matches.first > 1) & (values > 0))
    inner = matches.last[long] - matches.first[long] - 1
    return group_max(ranges(matches.first[long] + 1, inner), values[long].repeat(inner), size + 1)


def _introduces(sources: Sources, matches: Matches, owner: Array) -> Array:
    """Whether each is a page's own name in its opening words, where it means that page and no homonym."""
    senses, is_own = sources.knowledge.senses, matches.first - sources.batch.bounds[owner] < _OPENING
    sense = find(senses.key, pair_key(matches.phrase[is_own], sources.number[owner[is_own]]))
    is_own[is_own] = pick(senses.kind, sense) & (Kind.TITLE | Kind.ALIAS | Kind.BARE) > 0
    return is_own


def _mentions(sources: Sources) -> tuple[Mentions, Wordings]:
    knowledge, batch = sources.knowledge, sources.batch
    matches = knowledge.table.match(batch.words)
    matches = matches[batch.may_anchor(matches)]
    owner, folded = batch.owner[matches.first], batch.words.keys(matches, batch.words.folded)
    # Twenty bits of the spelling's key are ample to tell apart the few spellings of one phrase.
    spelling = (folded >> np.uint64(44)).astype(np.int64)
    order = stable_order(owner, matches.phrase, spelling)
    matches, owner, folded = matches[order], owner[order], folded[order]

    opens = changes(owner, matches.phrase, folded)
    group, phrase, source = np.cumsum(opens) - 1, matches.phrase[opens], owner[opens]
    linked = knowledge.tallies.phrase.others_at(batch.documents[source], knowledge.tallies.phrase_place[phrase])
    seen = np.maximum(knowledge.usage.linked_documents[phrase] - sources.counted[source], linked)
    is_name = knowledge.full.bounds[phrase + 1] > knowledge.full.bounds[phrase]
    is_offered = knowledge.offers[phrase] > 0
    name, anchor, part = (
        _across(len(batch.words), matches, value.astype(np.float32)[group])
        for value in (is_name, linked / (seen + 1), is_offered)
    )

    free = np.flatnonzero(
        (knowledge.is_open[phrase] & _is_unsettled(knowledge, seen) | (linked > LEAST_STRENGTH * seen))[group]
    )
    free = free[batch.is_clear(matches[free], sources.links)]
    free = free[~_introduces(sources, matches[free], owner[free])]
    matches, group = matches[free], group[free]
    first, last = matches.first, matches.last
    opens = changes(group)
    edges = name[first] > 0, name[last] > 0, np.maximum(anchor[first], anchor[last]), part[first] + part[last] > 0
    mentions = Mentions(first, last, matches.phrase, np.cumsum(opens) - 1, *edges)

    # The link goes on the first mention that is not a piece of some longer name.
    openings = np.flatnonzero(opens)
    is_piece = mentions.name_on_left | mentions.name_on_right | (mentions.anchor_on_edge > 0.3)
    ranked = pair_key(is_piece, np.arange(len(mentions)))
    chosen = np.minimum.reduceat(ranked, openings) & 0xFFFFFFFF if len(openings) else openings
    span, kept = matches[chosen], group[openings]
    where = span.first, span.last, span.phrase, source[kept], folded[free[chosen]]
    return mentions, Wordings(*where, chosen, openings, linked[kept], seen[kept])


def _full_senses(sources: Sources, wordings: Wordings) -> tuple[Array, Array]:
    """Senses by full name. Of very many homonyms, only those nearest in the folder tree are weighed."""
    menu = sources.knowledge.full
    low = menu.bounds[wordings.phrase]
    counts = menu.bounds[wordings.phrase + 1] - low
    many = np.flatnonzero(counts > _NEAREST_HOMONYMS)
    if len(many):
        own = pair_key(wordings.phrase[many], sources.batch.documents[wordings.owner[many]])
        middle = np.searchsorted(menu.senses, np.searchsorted(sources.knowledge.senses.key, own))
        low[many] = np.clip(middle - _NEAREST_HOMONYMS // 2, low[many], low[many] + counts[many] - _NEAREST_HOMONYMS)
        counts[many] = _NEAREST_HOMONYMS
    return owners(counts), menu.senses[ranges(low, counts)]


def _candidates(sources: Sources, wordings: Wordings) -> Candidates:
    knowledge = sources.knowledge
    wording, sense = _full_senses(sources, wordings)
    homonyms = len(wording)
    low = knowledge.further.bounds[wordings.phrase]
    counts = knowledge.further.bounds[wordings.phrase + 1] - low
    wording = np.concatenate([wording, owners(counts)])
    sense = np.concatenate([sense, knowledge.further.senses[ranges(low, counts)]])
    is_full = np.arange(len(sense)) < homonyms

    owner, target = wordings.owner[wording], knowledge.senses.key[sense] & 0xFFFFFFFF
    source = sources.batch.documents[owner]
    linked = knowledge.tallies.sense.others_at(source, knowledge.tallies.sense_place[sense])
    is_linked = linked > LEAST_STRENGTH * wordings.seen[wording]
    is_offered = knowledge.is_offered[sense] & _is_unsettled(knowledge, wordings.seen[wording])
    kept = np.flatnonzero((target != source) & (is_offered | is_linked))
    kept = kept[stable_order(wording[kept])]
    wording, owner, sense, target = wording[kept], owner[kept], sense[kept], target[kept]
    linked, is_full = linked[kept], is_full[kept]

    vectors = knowledge.background.topics.vectors
    topic = np.einsum("ij,ij->i", sources.vectors.take(owner, 0), vectors.take(target, 0))
    candidates = Candidates(wording, owner, sense, target, linked, topic)
    crowded = np.flatnonzero(is_full & (np.bincount(wording, is_full)[wording] > MOST_HOMONYMS))
    if not len(crowded):
        return candidates
    folder = knowledge.background.layout.folder
    near = folder[target[crowded]] == pick(folder, sources.number[owner[crowded]], -1)
    merit = topic[crowded] + near + linked[crowded]
    return candidates[
        np.delete(np.arange(len(candidates)), crowded[rank_within(wording[crowded], merit) >= MOST_HOMONYMS])
    ]


def find_candidates(sources: Sources) -> Scene:
    mentions, wordings = _mentions(sources)
    return Scene(sources, mentions, wordings, _candidates(sources, wordings))

"""The generators that pair a mention of a known phrase with the pages that it names, or has led to."""

import numpy as np

from linkdisc.candidates.knowledge_base import LEAST_STRENGTH, Senses
from linkdisc.candidates.mentions import Anchors, Mentions, link_chances
from linkdisc.candidates.sources import Pairs
from linkdisc.index.link_counts import View
from linkdisc.index.titles import Kind
from linkdisc.index.usage import LINKABLE
from linkdisc.runtime.arrays import Rows, bounds_of, owners, pair_key, pick, ranges, rank_within

MOST_HOMONYMS = 5
_NEAREST_HOMONYMS = 40
_AMPLE_CHANCES = 20
"""Links that a phrase would have by now, at the collection's rate."""


def _paired(mentions: Mentions, senses: Senses) -> tuple[Rows, Rows]:
    """Each group of mentions with each of its phrase's senses. Of very many, only those nearest in the folder tree."""
    chosen, batch = mentions.chosen, mentions.sources.batch
    bounds = bounds_of(np.bincount(senses.phrase, minlength=len(mentions.knowledge.keys)))
    low, counts = bounds[chosen.phrase], np.diff(bounds)[chosen.phrase]
    many = np.flatnonzero(counts > _NEAREST_HOMONYMS)
    middle = np.searchsorted(
        senses.pair, pair_key(chosen.phrase[many], batch.documents[batch.owner[chosen.first[many]]])
    )
    low[many] = np.clip(middle - _NEAREST_HOMONYMS // 2, low[many], low[many] + counts[many] - _NEAREST_HOMONYMS)
    counts[many] = _NEAREST_HOMONYMS
    return owners(counts), ranges(low, counts)


def _anchors(mentions: Mentions, group: Rows, target: Rows) -> Anchors:
    return Anchors(mentions.chosen.first[group], mentions.chosen.last[group], target)


def full_names(mentions: Mentions) -> Anchors:
    """Titles, aliases, file names and inferred names. Of many homonyms, the few nearest in subject and folder."""
    sources, senses = mentions.sources, mentions.knowledge.senses[mentions.knowledge.senses.by_full_name]
    group, sense = _paired(mentions, senses)
    if (languages := sources.index.collection.languages).are_several:
        # English takes `printer` and `print` for two words, though German has the one stem for both.
        own = pick(languages.locale, sources.number, -1)[sources.batch.owner[mentions.chosen.first[group]]]
        is_borrowed = mentions.knowledge.names.kind[senses.name[sense]] & Kind.BORROWED > 0
        is_meant = ~is_borrowed | (own != languages.locale[senses.target[sense]])
        group, sense = group[is_meant], sense[is_meant]
    anchors = _anchors(mentions, group, senses.target[sense])
    crowded = np.flatnonzero(np.bincount(group)[group] > MOST_HOMONYMS)
    pairs, folder = (
        Pairs(sources.batch.owner[anchors.first[crowded]], anchors.target[crowded]),
        sources.index.stats.pages.folder,
    )
    merit = sources.topic(pairs) + (folder[pairs.target] == pick(folder, sources.number)[pairs.owner])
    return anchors[np.delete(np.arange(len(anchors)), crowded[rank_within(group[crowded], merit) >= MOST_HOMONYMS])]


def partial_names(mentions: Mentions) -> Anchors:
    """Parts of titles, headings, marked terms and key words.

    Where the authors have had ample chances to link such a phrase, it is left to their links, unless the page is new.
    """
    sources, senses = mentions.sources, mentions.knowledge.senses[mentions.knowledge.senses.by_partial_name]
    group, sense = _paired(mentions, senses)
    anchors = _anchors(mentions, group, senses.target[sense])
    pairs = Pairs(sources.batch.owner[anchors.first], anchors.target)
    seen = mentions.knowledge.usage[mentions.chosen.phrase[group], LINKABLE] - sources.counted[pairs.owner]
    return anchors[(seen * min(sources.index.link_rate, 1) < _AMPLE_CHANCES) | (sources.inward(pairs) == 0)]


def link_anchors(mentions: Mentions) -> Anchors:
    """Phrases that other documents link."""
    sources, knowledge = mentions.sources, mentions.knowledge
    senses = knowledge.senses[knowledge.senses.by_links]
    group, sense = _paired(mentions, senses)
    anchors, phrase = _anchors(mentions, group, senses.target[sense]), mentions.chosen.phrase[group]
    pairs = Pairs(sources.batch.owner[anchors.first], anchors.target)
    keys = View.PHRASE_AND_TARGET.key(knowledge.keys[phrase], sources.index.collection.corpus.keys[anchors.target])
    linked, seen = (
        sources.others(keys, pairs.owner, senses.linked[sense]),
        link_chances(sources, knowledge, phrase, pairs.owner)[1],
    )
    return anchors[(linked > LEAST_STRENGTH * seen) & ~sources.sees_as_new(pairs)]

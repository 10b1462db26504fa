"""Features from how the collection links phrases. A document's own links are taken out of every count."""

import numpy as np

from linkdisc.candidates.generators import CandidateBatch, Candidates
from linkdisc.candidates.sources import Pairs, SourceBatch
from linkdisc.features.columns import Columns, log
from linkdisc.index.link_counts import View, neighbour_words
from linkdisc.runtime.arrays import Floats, Keys, TokenIds, pick


def _surprise(linked: Floats, seen: Floats, rate: float) -> Floats:
    """Return the log ratio of links made to links expected at the collection's rate. It is 0 without evidence."""
    return np.log((linked + 0.3) / (seen * np.float32(min(rate, 1)) + 0.3))


def phrase_links(found: CandidateBatch) -> Columns:
    """Describe how often other documents use the phrase as an anchor, whatever its target."""
    forms, rate, crossing = found.forms, found.sources.index.link_rate, found.crossings.anchor
    return {
        "link_rate": np.full(len(forms), np.sqrt(min(rate, 0.5)), np.float32),
        "phrase_links": log(forms.linked),
        "anchor_probability": np.sqrt(forms.linked / (forms.seen + 1)),
        "anchor_on_edge": np.sqrt(np.maximum(crossing[forms.first], crossing[forms.last])),
    }


def target_links(sources: SourceBatch, pairs: Pairs, inward: Floats) -> Columns:
    """Compare the target's links with its mentions. A target without links may be new, and is only flagged."""
    named = np.maximum(sources.index.name_stats(pairs.target).named_by_linkers - sources.counted[pairs.owner], 0)
    rate = sources.index.link_rate
    return {
        "inward_links": log(inward),
        "target_surprise": _surprise(inward, named, rate) * (inward > 0),
        "target_unlinked": (inward == 0) * np.float32(np.sqrt(min(rate, 0.5))),
    }


def sense_links(found: CandidateBatch) -> Columns:
    """Describe how often other documents link the phrase to this target."""
    forms, rows, rate = found.forms, found.candidates, found.sources.index.link_rate
    linked, seen = forms.linked[rows.form], forms.seen[rows.form]
    return {
        "sense_links": log(rows.linked),
        "anchor_strength": np.sqrt(rows.linked / (seen + 1)),
        "target_strength": rows.linked / (np.maximum(linked, rows.linked) + 0.5),
        "phrase_chances": log(seen * np.float32(min(rate, 1))) * (rows.inward + linked > 0),
        "phrase_surprise": _surprise(linked, seen, rate) * (rows.inward + linked > 0),
        "sense_surprise": _surprise(rows.linked, seen, rate) * (rows.inward > 0),
        "share_of_inward_links": rows.linked / (rows.inward + 0.5),
        **target_links(found.sources, rows, rows.inward),
    }


def spelling_links(found: CandidateBatch, rows: Candidates) -> Columns:
    """Describe how often this spelling is an anchor, and how often its edge words and neighbours go with one."""
    sources, index, words = found.sources, found.sources.index, found.sources.batch.words
    forms, counted = found.forms[rows.form], sources.counted[rows.owner]
    spelling, is_known = words.keys(forms, words.cased), rows.inward + forms.linked > 0
    cased = np.minimum(sources.other_linkers(View.SPELLING.key(spelling), rows.owner), forms.linked)
    cased_seen = np.maximum(index.spellings[spelling][:, 0] - counted, cased)
    to_target = View.SPELLING_AND_TARGET.key(forms.folded, index.collection.corpus.keys[rows.target])
    linking_share = np.float32(index.graph.has_links.mean())

    def word_rate(view: View, stem: Keys, token: TokenIds) -> Floats:
        linked = sources.other_linkers(view.key(stem), rows.owner) * (stem != 0)
        holders = pick(sources.bags.frequency, sources.batch.words.terms[1].take(token, mode="clip")) - 1
        return _surprise(linked, np.maximum(holders * linking_share, linked) * (stem != 0), index.link_rate / 3)

    left, right = neighbour_words(words, forms)
    return {
        "spelling_probability": np.sqrt(cased / (cased_seen + 1)),
        "spelling_links": log(cased),
        "spelling_share": np.minimum(sources.other_linkers(to_target, rows.owner), rows.linked) / (rows.linked + 0.5),
        "word_before_links": word_rate(View.WORD_BEFORE, left, forms.first - 1),
        "word_after_links": word_rate(View.WORD_AFTER, right, forms.last),
        "first_word_links": word_rate(View.FIRST_WORD, words.stem[forms.first], forms.first) * is_known,
        "last_word_links": word_rate(View.LAST_WORD, words.stem[forms.last - 1], forms.last - 1) * is_known,
    }

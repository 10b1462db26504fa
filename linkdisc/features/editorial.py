"""Features by which an editor judges a link, beyond those that predict an author's: is it worth a reader's while?"""

import numpy as np

from linkdisc.candidates.generators import CandidateBatch, Candidates
from linkdisc.features.columns import Columns, log
from linkdisc.features.pages import holds_terms
from linkdisc.index.page_kinds import KIND_NAMES, PageKind
from linkdisc.index.topics import Topics
from linkdisc.runtime.arrays import DocIds, Floats, Ints, Mask, bounds_of, group_max, owners, pick, row_dots
from linkdisc.text.characters import Gap
from linkdisc.text.common_words import CommonWords, Habits
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import Spans
from linkdisc.text.prose import Style

_SOURCE_KINDS = ("dated", "release_notes", "minutes", "index")
_STUB, _SHORT = 30, 150
_MAIN_TERMS = 16
_COMMONEST = 6
"""The `Habits.frequency` from which a word says nothing."""


def page_kinds(found: CandidateBatch, rows: Candidates) -> Columns:
    """Describe what kinds of page the target and the source are."""
    index, source = found.sources.index, found.sources.number[rows.owner]
    corpus, pages = index.collection.corpus, index.stats.pages
    kind, own_kind = pages.kind[rows.target], pick(pages.kind, source)
    length = corpus.lengths[rows.target]
    # In a collection of short notes, a short page is no stub.
    typical = np.expm1(index.typical_length)
    stub, short = min(_STUB, typical / 5) + 1, min(_SHORT, typical) + 1
    return {
        **{f"target_{name}": kind & bit > 0 for name, bit in KIND_NAMES.items()},
        **{f"source_{name}": own_kind & KIND_NAMES[name] > 0 for name in _SOURCE_KINDS},
        "target_in_series": log(index.stats.series_size[rows.target] - 1),
        "source_in_series": log(pick(index.stats.series_size, source, 1) - 1),
        "target_stub": stub / (stub + length),
        # A page with no prose at all is often made from its front matter.
        "target_placeholder": stub / (stub + length) * (length > 0),
        "target_short": short / (short + length),
        "target_to_typical": log(length) - index.typical_length,
        "target_headings": log(pages.headings[rows.target]),
    }


def copies(found: CandidateBatch, rows: Candidates) -> Columns:
    """Measure whether the target is a copy or another version of the source."""
    stats, source = found.sources.index.stats, found.sources.number[rows.owner]
    pages = stats.pages
    is_index = pages.kind[rows.target] & PageKind.INDEX > 0
    return {
        "same_series": pick(pages.series, source) == pages.series[rows.target],
        "same_file_name": (pick(pages.file_name, source) == pages.file_name[rows.target]) & ~is_index,
        "same_terms": stats.topics.overlap(source, rows.target) ** 3 * (source >= 0),
    }


def habits_of(found: CandidateBatch, token: Ints, page: DocIds, common: CommonWords) -> Habits:
    """Look up these tokens of the batch among the common words. Each is taken to be in the language of its `page`."""
    is_english = found.sources.index.collection.languages.is_english[page]
    return common.of(found.sources.batch.words.folded[token], is_english)


def wording(found: CandidateBatch, rows: Candidates, common: CommonWords) -> Columns:
    """Describe how everyday the anchor's words are, and whether they make a whole noun phrase."""
    sources, words, forms = found.sources, found.sources.batch.words, found.forms[rows.form]
    size = forms.last - forms.first
    row, bounds = owners(size), bounds_of(size)
    inside = habits_of(found, forms.tokens(), rows.target[row], common)
    opening, closing = inside[bounds[:-1]], inside[bounds[1:] - 1]
    rarest = -group_max(row, -inside.frequency, len(rows), -_COMMONEST)
    columns: Columns = {
        "everyday": rarest,
        "everyday_word": rarest * (size == 1),
        "information": log(np.bincount(row, np.maximum(_COMMONEST - inside.frequency, 0), len(rows))),
        "first_word_capitalised": np.sqrt(opening.capitalised),
        "last_word_after_article": np.sqrt(closing.after_article),
        "last_word_verb": np.sqrt(closing.as_verb),
        "last_word_ends_phrase": np.sqrt(closing.ends_phrase),
    }
    before, after = np.maximum(forms.first - 1, 0), np.minimum(forms.last, len(words) - 1)
    for side, token, joint in (("left", before, forms.first), ("right", after, after)):
        joins = (words.pause[joint] == 0) & (words.shape[token] & Shape.STOP == 0)
        habits = habits_of(found, token, rows.target, common)
        held = sources.index.stats.topics.share_held(rows.target, sources.buckets[token, None], joins[:, None] * 1.0)
        columns[f"{side}_word_joins"] = joins
        columns[f"{side}_word_in_target"] = held
        columns[f"{side}_word_after_article"] = np.sqrt(habits.after_article) * joins
        columns[f"{side}_word_ends_phrase"] = np.sqrt(habits.ends_phrase) * joins
    return columns


def _in_anchor(buckets: Ints, anchors: Spans, terms: Ints) -> Mask:
    """Tell for each anchor which terms in its row of `terms` it holds."""
    size = anchors.last - anchors.first
    return np.logical_or.reduceat(terms[owners(size)] == buckets[anchors.tokens(), None], bounds_of(size)[:-1])


def _main_terms(topics: Topics, pages: DocIds) -> tuple[Ints, Floats]:
    """Return the buckets and weights of each page's top terms. A draft, numbered -1, has no weights."""
    known = np.maximum(pages, 0)
    weights = topics.weights.take(known, 0)[:, :_MAIN_TERMS] * (pages >= 0)[:, None]
    return topics.columns.take(known, 0)[:, :_MAIN_TERMS], weights


def subject(found: CandidateBatch, rows: Candidates) -> Columns:
    """Measure whether the place is about the target's subject, or mentions it in passing, or is about it itself."""
    sources, batch, forms = found.sources, found.sources.batch, found.forms[rows.form]
    topics, buckets, tokens = sources.index.stats.topics, sources.buckets, batch.words.tokens
    title, share = sources.titles(rows.target)
    main_terms, weights = _main_terms(topics, rows.target)
    terms, width = np.hstack([title, main_terms]), title.shape[1]
    unsaid: Floats = np.hstack([share, weights]) * ~_in_anchor(buckets, forms, terms)
    in_block = holds_terms(batch.block, buckets, batch.block[forms.first], terms)
    in_page = holds_terms(batch.owner, buckets, rows.owner, title)

    is_heading = tokens.style & Style.HEADING > 0
    section = np.cumsum(is_heading & (tokens.before & Gap.BLOCK > 0)) + batch.owner
    in_heading = holds_terms(section[is_heading], buckets[is_heading], section[forms.first], title)
    own_title, own_share = sources.titles(sources.number)
    own = sources.number[rows.owner]
    own_terms, own_weights = _main_terms(topics, own)
    return {
        "title_missing_from_page": row_dots(~in_page, unsaid[:, :width]),
        "title_missing_from_block": row_dots(~in_block[:, :width], unsaid[:, :width]),
        "text_in_block": np.sqrt(row_dots(in_block[:, width:], unsaid[:, width:])),
        "title_in_heading": row_dots(in_heading, share),
        "anchor_in_own_title": row_dots(_in_anchor(buckets, forms, own_title[rows.owner]), own_share[rows.owner]),
        "anchor_in_own_text": np.sqrt(row_dots(_in_anchor(buckets, forms, own_terms), own_weights)),
    }

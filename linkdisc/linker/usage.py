"""How the collection uses each phrase: one pass over all documents, a shard at a time."""

from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Batch, Collection
from linkdisc.index.titles import case_keys
from linkdisc.runtime.arrays import Array, Table, changes, distinct, find, pair_key, stable_order, unpair
from linkdisc.runtime.shards import Runner
from linkdisc.text.characters import Gap
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import Matches, PhraseTable, Spans, is_pause
from linkdisc.text.prose import Style
from linkdisc.text.word_classes import WordClass

HABITS = (
    "mid_sentence",
    "capital_mid_sentence",
    "code",
    "emphasised",
    "whole_block",
    "heading",
    "left_free",
    "right_free",
    "after_determiner",
    "after_preposition",
    "as_verb",
    "after_cue",
)


@dataclass(frozen=True)
class Setting:
    """The immediate surroundings of some spans."""

    before: Array
    after: Array
    style: Array
    shape: Array
    left: Array
    right: Array
    """The shape of the word on each side, or 0 where punctuation or a block's edge comes first."""

    @classmethod
    def of(cls, batch: Batch, spans: Spans) -> "Setting":
        tokens, shape = batch.words.tokens, batch.words.shape
        before, after = tokens.before[spans.first], tokens.after[spans.last - 1]
        left = np.where(is_pause(before & ~np.uint16(Gap.QUOTE)), 0, shape[spans.first - 1])
        right = np.where(is_pause(after & ~np.uint16(Gap.QUOTE)), 0, shape.take(spans.last, mode="clip"))
        return cls(before, after, tokens.style[spans.first], shape[spans.first], left, right)

    @property
    def mid_sentence(self) -> Array:
        return self.before & (Gap.BLOCK | Gap.STOP) == 0

    @property
    def whole_block(self) -> Array:
        return (self.before & self.after & Gap.BLOCK > 0) & (self.style & Style.HEADING == 0)

    def habits(self) -> dict[str, Array]:
        in_prose = self.mid_sentence & (self.style & Style.HEADING == 0)
        return {
            "mid_sentence": in_prose,
            "capital_mid_sentence": in_prose & (self.shape & Shape.CAPITAL > 0),
            "code": self.style & Style.CODE > 0,
            "emphasised": self.style & (Style.EMPHASIS | Style.STRONG) > 0,
            "whole_block": self.whole_block,
            "heading": self.style & Style.HEADING > 0,
            "left_free": is_pause(self.before) | (self.left & (Shape.STOP | WordClass.FUNCTION) > 0),
            "right_free": is_pause(self.after) | (self.right & (Shape.STOP | WordClass.FUNCTION) > 0),
            "after_determiner": self.left & (WordClass.DEFINITE | WordClass.INDEFINITE) > 0,
            "after_preposition": self.left & (WordClass.PREPOSITION | WordClass.OF) > 0,
            "as_verb": (self.left & WordClass.BEFORE_VERB | self.right & (WordClass.DEFINITE | WordClass.INDEFINITE))
            > 0,
            "after_cue": (self.left & (WordClass.SEE | WordClass.CALLED) | self.right & WordClass.PAGE) > 0,
        }


@dataclass(frozen=True)
class OwnUse(Table):
    """How a sense's target itself uses the phrase."""

    count: Array
    position: Array
    mid_sentence: Array
    capital_mid_sentence: Array


@dataclass(frozen=True)
class Usage:
    documents: Array
    linked_documents: Array
    """For each phrase, the documents that hold it, and those of them that make links and could link it."""
    mentions: Array
    habits: Array
    """Mentions of each phrase, and a column of those for each of `HABITS`."""
    own: OwnUse
    spelt_in: Array
    """For each anchor's exact spelling, the documents with links that hold it."""
    namers: Array
    named: Array
    """Pairs of a document and a phrase in it that is some page's full name."""


@dataclass(frozen=True)
class _Question:
    table: PhraseTable
    sense_keys: Array
    is_name: Array
    is_anchor: Array
    has_links: Array
    spellings: Array


@dataclass(frozen=True)
class _Answer:
    phrases: Array
    sums: Array
    senses: Array
    own: Array
    spellings: Array
    namers: Array
    named: Array


def _spellings_in(batch: Batch, matches: Matches, known: Array) -> Array:
    place = find(known, batch.words.keys(matches, case_keys(batch.words)))
    return unpair(distinct(pair_key(batch.owner[matches.first], place)[place >= 0]))[1]


def _sum_runs(columns: Array, firsts: Array) -> Array:
    return np.add.reduceat(columns, firsts, axis=1, dtype=np.int32) if len(firsts) else columns.astype(np.int32)


def _survey(documents: Array, collection: Collection, question: _Question) -> _Answer:
    batch = collection.batch(documents)
    matches = question.table.match(batch.words)
    matches = matches[stable_order(matches.phrase)]
    owner = batch.owner[matches.first]
    source = documents[owner]
    linkable = batch.may_anchor(matches) & question.has_links[source]
    habits = Setting.of(batch, matches).habits()

    opens_use = changes(matches.phrase, owner)
    uses, phrases = np.flatnonzero(opens_use), np.flatnonzero(changes(matches.phrase))
    rows = np.flatnonzero(linkable)
    opens_linkable = np.zeros(len(matches), bool)
    opens_linkable[rows[changes(matches.phrase[rows], owner[rows])]] = True
    columns = np.stack([opens_use, opens_linkable, np.ones(len(matches), bool), *(habits[name] for name in HABITS)])

    phrase = matches.phrase[uses]
    sense = find(question.sense_keys, pair_key(phrase, source[uses]))
    is_own = sense >= 0
    count, mid, capital = _sum_runs(columns[2:5], uses)[:, is_own]
    position = (matches.first - batch.bounds[owner])[uses[is_own]]
    naming = uses[question.is_name[phrase]]
    return _Answer(
        matches.phrase[phrases],
        _sum_runs(columns, phrases).T,
        sense[is_own],
        np.stack([count, position, mid, capital], 1),
        _spellings_in(batch, matches[linkable & question.is_anchor[matches.phrase]], question.spellings),
        source[naming].astype(np.int32),
        matches.phrase[naming],
    )


def survey(
    collection: Collection,
    table: PhraseTable,
    sense_keys: Array,
    is_name: Array,
    is_anchor: Array,
    has_links: Array,
    spellings: Array,
    runner: Runner,
) -> Usage:
    question = _Question(table, sense_keys, is_name, is_anchor, has_links, spellings)
    sums = np.zeros((len(table), 3 + len(HABITS)), np.float32)
    own, spelt_in = np.zeros((len(sense_keys), 4), np.float32), np.zeros(len(spellings), np.float32)
    namers, named = [], []
    for answer in runner.map(_survey, collection.shards(), collection, question, label="Counting phrases"):
        sums[answer.phrases] += answer.sums
        own[answer.senses] = answer.own
        np.add.at(spelt_in, answer.spellings, np.float32(1))
        namers.append(answer.namers)
        named.append(answer.named)
    documents, linked, mentions = sums[:, :3].T.copy()
    return Usage(
        documents,
        linked,
        mentions,
        sums[:, 3:].copy(),
        OwnUse(*own.T.copy()),
        spelt_in,
        np.concatenate(namers),
        np.concatenate(named),
    )

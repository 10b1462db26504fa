"""Phrases as 64-bit keys, and finding every known phrase in a run of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkdisc.runtime.arrays import Array, Table, distinct, find, hash_index, ranges, stable_order
from linkdisc.text.characters import Gap
from linkdisc.text.lexicon import Lexicon
from linkdisc.text.prose import Prose
from linkdisc.text.tokens import Tokens, tokenize

LONGEST = 32
"""Tokens in a phrase. It takes a script with one token a character to come near."""
_JOINERS = Gap.BLANK | Gap.HYPHEN | Gap.APOSTROPHE | Gap.SLASH | Gap.UNDERSCORE
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def extend(keys: Array, words: Array) -> Array:
    """The keys of phrases that are one word longer."""
    return (keys ^ (keys >> np.uint64(29))) * _MULTIPLIER + words


def is_pause(gap: Array) -> Array:
    """Whether punctuation parts two words. A hyphen does not, nor does the dot of `Node.js`."""
    return (gap | _JOINERS != _JOINERS) & (gap != Gap.STOP)


def opens_sentence(before: Array) -> Array:
    return (before & Gap.BLOCK > 0) | ((before & Gap.STOP > 0) & (before & Gap.SPACE > 0))


@dataclass(frozen=True)
class Spans(Table):
    """Half-open ranges of tokens."""

    first: Array
    last: Array

    def tokens(self) -> Array:
        return ranges(self.first, self.last - self.first)


@dataclass(frozen=True)
class Words:
    """Tokens with their lexicon. Two spans have one key when their stems and the pauses between them agree."""

    tokens: Tokens
    lexicon: Lexicon

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> tuple["Words", Spans]:
        """The words of short plain texts, such as titles, and the span of each text."""
        read = tokenize([Prose.plain(text) for text in texts])
        return cls(read.tokens, Lexicon.of(read.forms, language)), Spans(read.bounds[:-1], read.bounds[1:])

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def stem(self) -> Array:
        return self.lexicon.stem.take(self.tokens.form)

    @cached_property
    def folded(self) -> Array:
        return self.lexicon.folded.take(self.tokens.form)

    @cached_property
    def shape(self) -> Array:
        return self.lexicon.shape.take(self.tokens.form)

    @cached_property
    def pause(self) -> Array:
        return is_pause(self.tokens.before).astype(np.uint8)

    def keys(self, spans: Spans, words: Array | None = None) -> Array:
        """The key of each span, which is not empty, made of `words` (one hash a token) or else of stems."""
        words = self.stem if words is None else words
        keys = words[spans.first]
        growing, offset = np.flatnonzero(spans.last - spans.first > 1), 1
        while len(growing):
            at = spans.first[growing] + offset
            keys[growing] = extend(keys[growing], words[at] + self.pause[at])
            growing, offset = growing[at + 1 < spans.last[growing]], offset + 1
        return keys

    def prefixes(self, spans: Spans) -> Array:
        """The keys of all the spans' proper prefixes."""
        keys, at, last = self.stem[spans.first], spans.first + 1, spans.last
        found = [keys[:0]]
        while (growing := at < last).any():
            keys, at, last = keys[growing], at[growing], last[growing]
            found.append(keys)
            keys, at = extend(keys, self.stem[at] + self.pause[at]), at + 1
        return distinct(np.concatenate(found))


@dataclass(frozen=True)
class Matches(Spans):
    phrase: Array


@dataclass(frozen=True)
class PhraseTable:
    """A trie flattened into sorted keys: a node for each phrase and each prefix of one."""

    keys: Array
    nodes: Array
    node_phrase: Array
    node_goes_on: Array
    node_index: Array

    @classmethod
    def of(cls, keys: Array, prefixes: Array) -> "PhraseTable":
        keys, prefixes = distinct(keys), distinct(prefixes)
        nodes = distinct(np.concatenate([keys, prefixes]))
        return cls(keys, nodes, find(keys, nodes).astype(np.int32), find(prefixes, nodes) >= 0, hash_index(nodes))

    def __len__(self) -> int:
        return len(self.keys)

    def match(self, words: Words) -> Matches:
        """Every occurrence of every phrase, overlapping ones too, by start and then by length."""
        goes_on = words.tokens.after & Gap.BARRIER == 0
        first, keys, size = np.arange(len(words)), words.stem, 1
        found = [Matches(first[:0], first[:0], self.node_phrase[:0])]
        while len(first):
            node = find(self.nodes, keys, self.node_index)
            known = node >= 0
            first, keys, node = first[known], keys[known], node[known]
            phrase = self.node_phrase[node]
            whole = phrase >= 0
            found.append(Matches(first[whole], first[whole] + size, phrase[whole]))
            growing = self.node_goes_on[node] & goes_on[first + size - 1]
            first = first[growing]
            keys = extend(keys[growing], words.stem[first + size] + words.pause[first + size])
            size += 1
        matches = Matches.join(found)
        return matches[stable_order(matches.first)]

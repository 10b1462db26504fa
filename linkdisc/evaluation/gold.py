"""The links that count as right."""

import html
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linkdisc.collection.collection import Collection, Links
from linkdisc.collection.lookup import document_finder
from linkdisc.errors import LinkdiscError
from linkdisc.formats.readers import format_named
from linkdisc.formats.tables import field, read_table
from linkdisc.index.titles import Kind, title_names
from linkdisc.runtime.arrays import Array, changes, find, pair_key, ranges
from linkdisc.text.phrases import LONGEST, PhraseTable

_NOT_WORD = re.compile(r"\W")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_COLUMNS = {"source": ("from", "document"), "target": ("to", "destination"), "anchor": ("text", "phrase")}


def plain(anchor: str) -> str:
    """An anchor as it is compared: letters and digits, without case."""
    return _NOT_WORD.sub("", unicodedata.normalize("NFC", anchor)).casefold()


@dataclass(frozen=True)
class Gold:
    links: Links
    """The same links as spans, which is how those of the training documents are learned from."""
    anchors: dict[int, set[str]]
    """The plain anchors of each `pair_key`; none for a pair that any anchor will match."""

    @property
    def has_anchors(self) -> bool:
        return any(self.anchors.values())


def own_links(collection: Collection) -> Gold:
    """The collection's links. Where most have anchors, the rest (embeds, citations) are not asked for."""
    links, written = collection.links, collection.corpus.links[collection.is_internal]
    anchors: dict[int, set[str]] = defaultdict(set)
    is_anchored, current = written.end > written.start, -1
    rows = np.flatnonzero(is_anchored | (2 * is_anchored.sum() < len(links)))
    columns = (links.source[rows], pair_key(links.source, links.target)[rows], written.start[rows], written.end[rows])
    for source, pair, start, end in zip(*(column.tolist() for column in columns), strict=True):
        if source != current:
            current, text = source, collection.corpus.source[source]
            has_tags = not format_named(collection.corpus.document(source).format).is_site_source
        label = html.unescape(_TAG.sub("", text[start:end]) if has_tags else text[start:end])
        anchors[pair].update([plain(label)] * (end > start))
    return Gold(links, dict(anchors))


def _locate(collection: Collection, source: Array, target: Array, texts: list[str]) -> Links:
    """Links on the first mention of the given anchor, or for want of one, of a name of the target."""
    words, spans = collection.languages.words_in(texts, source)
    given = np.flatnonzero((spans.last > spans.first) & (spans.last - spans.first <= LONGEST))
    titles, names = title_names(collection)
    names = names[names.kind & Kind.FULL > 0]
    bare = np.flatnonzero(spans.last == spans.first)
    low = np.searchsorted(names.target, target[bare])
    counts = np.searchsorted(names.target, target[bare], "right") - low
    link = np.concatenate([given, bare.repeat(counts)])
    keys = np.concatenate([words.keys(spans[given]), titles.keys(names)[ranges(low, counts)]])
    table = PhraseTable.of(keys, np.concatenate([titles.prefixes(names), words.prefixes(spans[given])]))
    first = collection.corpus.bounds[source]
    last = first.copy()
    for shard in collection.shards(np.unique(source)):
        batch = collection.batch(shard)
        matches = table.match(batch.words)
        matches = matches[batch.may_anchor(matches)]
        owner = batch.owner[matches.first]
        seen, earliest = np.unique(pair_key(shard[owner], matches.phrase), return_index=True)
        rows = np.flatnonzero((source[link] >= shard[0]) & (source[link] <= shard[-1]))
        place = find(seen, pair_key(source[link[rows]], find(table.keys, keys[rows])))
        rows, match = link[rows[place >= 0]], earliest[place[place >= 0]]
        order = np.lexsort((-matches.last[match], matches.first[match], rows))
        rows, match = rows[order][changes(rows[order])], match[order][changes(rows[order])]
        first[rows], last[rows] = (edge[match] + batch.shift[owner[match]] for edge in (matches.first, matches.last))
    return Links(first, last, source, target)[np.argsort(source, kind="stable")]


def gold_from_file(path: Path, collection: Collection) -> Gold:
    number_of = document_finder(collection)
    anchors: dict[int, set[str]] = defaultdict(set)
    pairs, texts = [], []
    for row in read_table(path, _COLUMNS):
        source, target = (number_of(str(field(row, name, (str, int))), row[0]) for name in ("source", "target"))
        if source != target:
            text = str(field(row, "anchor", (str, int), required=False) or "")
            anchors[source << 32 | target].update([plain(text)] * bool(text))
            pairs.append((source, target))
            texts.append(text)
    if not pairs:
        raise LinkdiscError(f"{path}: it holds no link from one document to another")
    sources, targets = np.array(pairs, np.int64).reshape(-1, 2).T
    return Gold(_locate(collection, sources, targets, texts), dict(anchors))

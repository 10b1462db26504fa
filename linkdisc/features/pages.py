"""Features of a source and a target, whatever phrase may link them."""

import numpy as np
from scipy.sparse import csr_array

from linkdisc.candidates.sources import Pairs, SourceBatch
from linkdisc.features.columns import Columns, log
from linkdisc.index.link_counts import View
from linkdisc.index.terms import BUCKETS
from linkdisc.runtime.arrays import (
    Floats,
    Ints,
    Mask,
    Rows,
    distinct,
    find,
    group_max,
    numbered,
    numbered_pairs,
    pair_key,
    pick,
    ranges,
    row_dots,
)
from linkdisc.runtime.sparse import DenseRows, Profiles, entries, from_rows, rows_of, strongest

_VOTERS = 12
_SIBLINGS = 4
_LIKELIEST = 30
_SOURCE_TERMS = 16


def _salt(holder: Rows) -> Ints:
    return holder * 40_503 & (BUCKETS - 1)


def holds_terms(holder: Rows, bucket: Ints, asked: Rows, terms: Ints) -> Mask:
    """Tell whether each `asked` holder contains each term in its row of `terms`.

    A holder is a document, a sentence or a title. `holder` and `bucket` give the holder and the term of every token.
    """
    used, bits = np.flatnonzero(bucket >= 0), np.zeros(BUCKETS, bool)
    holder, bucket = holder[used], bucket[used]
    # Most terms are absent, which a Bloom filter tells in a fraction of the time of a search.
    bits[bucket ^ _salt(holder)] = True
    held = bits.take(terms ^ _salt(asked)[:, None])
    likely = np.flatnonzero(held)
    pairs = pair_key(asked[likely // terms.shape[1]], terms.take(likely))
    held.put(likely, find(distinct(pair_key(holder, bucket)), pairs) >= 0)
    return held


def target(sources: SourceBatch, pairs: Pairs) -> Columns:
    """Describe the target alone: its length, its title, and how often it is mentioned."""
    index = sources.index
    return {
        "target_length": log(index.collection.corpus.lengths[pairs.target]),
        "target_named_by": log(index.name_stats(pairs.target).named_by) / np.log(sources.peers + 2)[pairs.owner],
        "target_untitled": index.stats.pages.untitled[pairs.target],
        "target_title_size": log(index.stats.title_size[pairs.target]),
    }


def layout(sources: SourceBatch, pairs: Pairs) -> Columns:
    """Describe where the source and the target lie in the folder tree."""
    stats, pages = sources.index.stats, sources.index.stats.pages
    place, folder, top = (pick(c, sources.number)[pairs.owner] for c in (pages.place, pages.folder, pages.top))
    there = pages.folder[pairs.target]
    return {
        "same_folder": (there == folder) * (1 - stats.folder_share[pairs.target]),
        "same_top_folder": (pages.top[pairs.target] == top) & (there != folder),
        "target_is_child": (there == place) & (place != folder),
        "target_is_parent": pages.place[pairs.target] == folder,
    }


def likeness(sources: SourceBatch, pairs: Pairs) -> Columns:
    """Measure how much of each page's text and title the other holds."""
    cosine, similar, topics = sources.cosine(pairs), sources.similar, sources.index.stats.topics
    best = group_max(rows_of(similar), similar.data, len(sources))[pairs.owner]
    title, share = sources.titles(pairs.target)
    own_title, own_share = sources.titles(sources.number)
    row, place = np.nonzero(own_share)
    own = Profiles.of(sources.weights, _SOURCE_TERMS)[pairs.owner]
    named_back = topics.share_held(pairs.target, own_title[pairs.owner], own_share[pairs.owner])
    in_source = holds_terms(sources.batch.owner, sources.buckets, pairs.owner, title)
    in_title = holds_terms(row, own_title[row, place], pairs.owner, title)
    return {
        "cosine": np.sqrt(cosine),
        "cosine_to_best": cosine / (np.maximum(best, cosine) + 0.02),
        "title_in_source": row_dots(in_source, share),
        "title_in_title": row_dots(in_title, share),
        "source_title_in_target": named_back,
        "rare_title_in_target": named_back**2
        / (1 + log(sources.index.name_stats(sources.number).named_by[pairs.owner])),
        "source_in_target": np.sqrt(topics.share_held(pairs.target, own.columns, own.weights**2)),
    }


def voters(sources: SourceBatch) -> csr_array:
    """Return the documents with links that are most similar to each source, weighted by similarity.

    The weights fall to nearly 0 at the cut-off, so that a document that enters or leaves the list changes little.
    """
    similar = sources.similar.copy()
    similar.data *= sources.index.graph.has_links[similar.indices]
    best = strongest(similar, _VOTERS + 1)
    counts = np.diff(best.indptr)
    best.data -= 0.95 * pick(best.data, np.where(counts > _VOTERS, best.indptr[1:] - 1, -1)).repeat(counts)
    return best


def spread(sources: SourceBatch, weights: csr_array) -> csr_array:
    """Pass each source's weights on pages along those pages' links, and return the summed weights of the targets."""
    pages, column = numbered(weights.indices)
    links = sources.index.link_profiles(pages).matrix(sources.index.size)
    links.data[:] = 1
    return csr_array((weights.data, column, weights.indptr), shape=(len(sources), len(pages))) @ links


def _votes(sources: SourceBatch, weights: csr_array, pairs: Pairs) -> tuple[Floats, Floats]:
    """Return the weighted share of each source's voters that link to the target, and the voters' total weight."""
    weight = np.bincount(rows_of(weights), weights.data, len(sources)).astype(np.float32)[pairs.owner]
    votes = entries(spread(sources, weights), pairs.owner, pairs.target) * ~sources.sees_as_new(pairs)
    return votes / (weight + 0.02), weight


def graph_links(sources: SourceBatch, pairs: Pairs) -> Columns:
    """Describe the target's links: from documents similar to the source, from its folder, and back to the source."""
    index, graph, source = sources.index, sources.index.graph, sources.number[pairs.owner]
    similar, similarity = _votes(sources, voters(sources), pairs)
    keys = View.FOLDER_AND_TARGET.key(
        pick(index.stats.pages.folder, source), index.collection.corpus.keys[pairs.target]
    )
    from_folder = sources.other_linkers(keys, pairs.owner) * ~sources.sees_as_new(pairs)
    linkers = pick(index.linked_in_folder, source) - sources.counted[pairs.owner]
    return {
        "similar_documents_link": np.sqrt(similar + 0.04) - 0.2,
        "similar_documents_weight": np.sqrt(similarity),
        "folder_links": np.sqrt(from_folder / (linkers + 2)),
        "links_back": graph.holds(pairs.target, source),
        "target_out_links": log(graph.out_degree[pairs.target]),
    }


def sibling_links(sources: SourceBatch, pairs: Pairs) -> Columns:
    """Measure how many of the documents next to the source in its folder link to the target."""
    index, count, folder = sources.index, len(sources), sources.index.stats.folder
    owner = np.arange(count).repeat(2 * _SIBLINGS + 1)
    other, number = ranges(sources.number - _SIBLINGS, np.full(count, 2 * _SIBLINGS + 1)), sources.number[owner]
    inside = (other >= 0) & (other < index.size) & (other != number) & (number >= 0)
    owner, other, number = owner[inside], other[inside], number[inside]
    kept = index.graph.has_links[other] & (folder[other] == folder[number])
    siblings = from_rows(owner[kept], other[kept], 1 / np.sqrt(np.abs(other - number))[kept], (count, index.size))
    return {"siblings_link": np.sqrt(_votes(sources, siblings, pairs)[0])}


def likeliest_targets(sources: SourceBatch, pairs: Pairs, chance: Floats) -> csr_array:
    """Return each source's likeliest targets with their scores. Those that it already links to score 1."""
    standing = sources.links[sources.links.target < sources.index.size]
    owner, page, place = numbered_pairs(
        np.append(pairs.owner, standing.owner), np.append(pairs.target, standing.target)
    )
    weight = group_max(place, np.concatenate([chance, np.ones(len(standing), np.float32)]), len(owner))
    return strongest(from_rows(owner, page, weight, (len(sources), sources.index.size)), _LIKELIEST)


def relatedness(sources: SourceBatch, pairs: Pairs, chance: Floats) -> Columns:
    """Measure how related the target is to the source's likeliest other targets, after Milne and Witten (2008)."""
    index, likeliest = sources.index, likeliest_targets(sources, pairs, chance)
    vectors, (pages, column) = index.stats.topics.vector, numbered(likeliest.indices)
    own = entries(likeliest, pairs.owner, pairs.target)
    rest, vector = likeliest.sum(axis=1)[pairs.owner] - own + 0.5, vectors.take(pairs.target, 0)
    centre = csr_array((likeliest.data, column, likeliest.indptr), shape=(len(sources), len(pages))) @ vectors.take(
        pages, 0
    )
    agreement = row_dots(centre.take(pairs.owner, 0), vector) - own * row_dots(vector, vector)
    targets, row = numbered(pairs.target)
    onward = index.link_profiles(targets).dot(row, DenseRows.of(likeliest), pairs.owner)
    return {
        "related_topic": agreement / rest,
        "related_links": np.sqrt(onward / rest / np.float32(np.log(index.size + 2))),
    }

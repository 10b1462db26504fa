"""Features from the links in force. A document's own links are taken out of every count."""

import numpy as np
from scipy.sparse import csr_array

from linkdisc.index.links import Tally, neighbour_words, with_target
from linkdisc.index.titles import case_keys
from linkdisc.linker.candidates import Candidates, Scene, Sources
from linkdisc.linker.mention_features import Columns, log
from linkdisc.runtime.arrays import Array, find, pair_key, pick, ranges
from linkdisc.runtime.sparse import Profiles, entries, from_rows, rows_of, strongest

_NEIGHBOURS = 12
_QUERY_TERMS = 20
_SIBLINGS = 4


def _surprise(linked: Array, seen: Array, rate: float) -> Array:
    """The log of links made to links expected at the collection's rate, which is 0 where nothing is known."""
    return np.log((linked + 0.3) / (seen * np.float32(min(rate, 1)) + 0.3))


def phrase_links(scene: Scene) -> Columns:
    knowledge, wordings = scene.sources.knowledge, scene.wordings
    rate, linked, seen = knowledge.graph.rate, wordings.linked, wordings.seen
    return {
        "link_rate": np.full(len(wordings), np.sqrt(min(rate, 0.5)), np.float32),
        "phrase_links": log(linked),
        "phrase_chances": log(seen * np.float32(min(rate, 1))),
        "anchor_probability": np.sqrt(linked / (seen + 1)),
        "phrase_surprise": _surprise(linked, seen, rate),
        "anchor_on_edge": np.sqrt(scene.mentions.anchor_on_edge[wordings.mention]),
    }


def sense_links(scene: Scene) -> Columns:
    sources, wordings, rows = scene.sources, scene.wordings, scene.candidates
    tallies, graph = sources.knowledge.tallies, sources.knowledge.graph
    inward = tallies.target.others_at(sources.batch.documents[rows.owner], tallies.target_place[rows.target])
    named = np.maximum(graph.named_by_linked[rows.target] - sources.counted[rows.owner], 0)
    seen = wordings.seen[rows.wording]
    return {
        "sense_links": log(rows.linked),
        "anchor_strength": np.sqrt(rows.linked / (seen + 1)),
        "target_strength": rows.linked / (wordings.linked[rows.wording] + 0.5),
        "sense_surprise": _surprise(rows.linked, seen, graph.rate),
        "inward_links": log(inward),
        "share_of_inward_links": rows.linked / (inward + 0.5),
        "target_surprise": _surprise(inward, named, graph.rate),
    }


def _similar_documents(sources: Sources) -> csr_array:
    """A few documents with links that are like each source, found through bounded lists of postings."""
    graph = sources.knowledge.graph
    query = strongest(sources.weights, _QUERY_TERMS)
    query.resize((query.shape[0], graph.postings.shape[0]))
    scores = query @ graph.postings
    scores.data[scores.indices == sources.number[rows_of(scores)]] = 0
    return strongest(scores, _NEIGHBOURS)


def _siblings(sources: Sources) -> csr_array:
    """The documents with links that stand next to each source in its folder."""
    knowledge, count = sources.knowledge, len(sources.number)
    owner = np.arange(count).repeat(2 * _SIBLINGS + 1)
    other, number = ranges(sources.number - _SIBLINGS, np.full(count, 2 * _SIBLINGS + 1)), sources.number[owner]
    inside = (other >= 0) & (other < knowledge.size) & (other != number) & (number >= 0)
    owner, other, number = owner[inside], other[inside], number[inside]
    folder = knowledge.background.layout.folder
    kept = knowledge.graph.has_links[other] & (folder[other] == folder[number])
    return from_rows(owner[kept], other[kept], 1 / np.sqrt(np.abs(other - number))[kept], (count, knowledge.size))


def _votes(voters: csr_array, links: Profiles, rows: Candidates) -> tuple[Array, Array]:
    """The weighted share of each source's voters that link to the target, and the voters' whole weight."""
    weight = np.bincount(rows_of(voters), voters.data, voters.shape[0]).astype(np.float32)[rows.owner]
    return entries(links.spread(voters, voters.shape[1]), rows.owner, rows.target) / (weight + 0.02), weight


def graph_links(scene: Scene, rows: Candidates) -> Columns:
    """What documents like the source link to."""
    sources, knowledge = scene.sources, scene.sources.knowledge
    graph, tallies = knowledge.graph, knowledge.tallies
    source = sources.number[rows.owner]
    similar, similarity = _votes(_similar_documents(sources), graph.links, rows)
    siblings, _ = _votes(_siblings(sources), graph.links, rows)

    folder = pick(knowledge.background.layout.folder, source)
    from_folder = tallies.folder_to_target.others(sources.batch.documents[rows.owner], pair_key(folder, rows.target))
    own = (find(graph.pairs, pair_key(source, rows.target)) >= 0).astype(np.float32)
    linkers = graph.linkers.take(rows.target, 0) - own[:, None] * knowledge.background.topics.vectors.take(source, 0)
    inward = pick(tallies.target.counts, tallies.target_place[rows.target]) - own
    affinity = np.einsum("ij,ij->i", linkers, sources.vectors.take(rows.owner, 0))
    norm = np.sqrt(np.einsum("ij,ij->i", linkers, linkers))
    return {
        "similar_documents_link": np.sqrt(similar),
        "similar_documents_weight": np.sqrt(similarity),
        "siblings_link": np.sqrt(siblings),
        "folder_links": np.sqrt(from_folder / (graph.linked_in_folder[folder] - sources.counted[rows.owner] + 2)),
        "like_its_linkers": np.where(inward > 0, affinity / (norm + 0.1), 0),
        "links_back": find(graph.pairs, pair_key(rows.target, source)) >= 0,
        "target_out_links": log(graph.out_degree[rows.target]),
    }


def spelling_links(scene: Scene, rows: Candidates) -> Columns:
    """How often this very spelling is an anchor, and how often the words in it and beside it go with one."""
    sources, knowledge = scene.sources, scene.sources.knowledge
    words, tallies, graph = sources.batch.words, knowledge.tallies, knowledge.graph
    wordings = scene.wordings[rows.wording]
    source, counted = sources.batch.documents[rows.owner], sources.counted[rows.owner]
    place = find(tallies.cased.keys, words.keys(wordings, case_keys(words)))
    cased = tallies.cased.others_at(source, place)
    cased_seen = np.maximum(pick(knowledge.usage.spelt_in, place) - counted, cased)
    folded = tallies.folded.others(source, with_target(wordings.folded, rows.target))

    def word_rate(tally: Tally, stem: Array, token: Array) -> Array:
        linked = tally.others(source, stem) * (stem != 0)
        seen = np.maximum(pick(graph.linked_terms, sources.term.take(token, mode="clip")) - counted, linked)
        return _surprise(linked, seen * (stem != 0), graph.rate / 3)

    left, right = neighbour_words(words.stem, words.tokens.before, words.tokens.after, wordings)
    return {
        "spelling_probability": np.sqrt(cased / (cased_seen + 1)),
        "spelling_links": log(cased),
        "spelling_share": folded / (rows.linked + 0.5),
        "word_before_links": word_rate(tallies.word_before, left, wordings.first - 1),
        "word_after_links": word_rate(tallies.word_after, right, wordings.last),
        "first_word_links": word_rate(tallies.first_word, words.stem[wordings.first], wordings.first),
        "last_word_links": word_rate(tallies.last_word, words.stem[wordings.last - 1], wordings.last - 1),
    }

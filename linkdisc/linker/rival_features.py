"""Features from the first pass: a candidate's rivals, and its relatedness to the document's surest links.

Relatedness follows the idea of Milne and Witten (2008), with the first pass's probabilities as weights. Links that
already stand in the document count as certain.
"""

import numpy as np
from scipy.sparse import csr_array

from linkdisc.linker.candidates import Candidates, Scene
from linkdisc.linker.mention_features import Columns, log
from linkdisc.runtime.arrays import Array, best_other, group_max, owners, pair_key, ranges, rank_within, unpair
from linkdisc.runtime.sparse import entries, from_rows, strongest
from linkdisc.text.characters import Gap

_SUREST = 30


def _dense(keys: Array) -> Array:
    return np.unique(keys, return_inverse=True)[1]


def rivals(scene: Scene, rows: Candidates, chance: Array) -> Columns:
    batch, wordings = scene.sources.batch, scene.wordings
    first, last = wordings.first[rows.wording], wordings.last[rows.wording]
    pair = _dense(pair_key(rows.owner, rows.target))
    earliest = -group_max(
        pair, np.where(chance >= 0.3 * group_max(pair, chance, len(pair))[pair], -first, -(2**40)), len(pair), -(2**40)
    )

    wording_chance = group_max(rows.wording, chance, len(wordings))
    live = np.flatnonzero(wording_chance)
    sizes = wordings.last[live] - wordings.first[live]
    token, holder = ranges(wordings.first[live], sizes), live[owners(sizes)]
    overlap = group_max(holder, best_other(token, wording_chance[holder]), len(wordings))

    standing = scene.sources.links[scene.sources.links.last > scene.sources.links.first]
    at_token = group_max(token, wording_chance[holder], len(batch.words) + 1)
    at_token[standing.tokens()] = 1
    block = np.cumsum(batch.words.tokens.before & Gap.BLOCK > 0)
    in_block = np.bincount(block[first], chance, len(block) + 2) + np.bincount(
        block[standing.first], None, len(block) + 2
    )
    sizes = np.bincount(block, minlength=len(block) + 2)
    same_document = np.pad(batch.owner[batch.words.tokens.before & Gap.BLOCK > 0], 1, constant_values=-1)
    around = np.zeros(len(rows))
    for other in (block[first] - 1, block[first] + 1):
        is_near = same_document[other] == rows.owner
        around += is_near * in_block[other] / (sizes[other] + 1)
    total = np.bincount(np.append(rows.owner, standing.owner), np.append(chance, np.ones(len(standing))))[rows.owner]
    goes_on = batch.words.tokens.after & Gap.BLOCK == 0
    return {
        "first_pass": np.log(chance / (1 - chance + 1e-4)),
        "rival_target": np.sqrt(best_other(rows.wording, chance)),
        "rival_wording": np.sqrt(best_other(pair, chance)),
        "rival_overlap": np.sqrt(overlap[rows.wording]),
        "wordings_of_target": log(np.bincount(pair)[pair]),
        "chance_of_target": log(np.bincount(pair, chance)[pair] - chance),
        "first_for_target": first <= earliest[pair],
        "beside_a_link": np.sqrt(
            np.maximum(at_token[first - 1] * goes_on[first - 1], at_token[last] * goes_on[last - 1])
        ),
        "block_links": np.sqrt(np.maximum(in_block[block[first]] - chance, 0) / sizes[block[first]]),
        "nearby_block_links": np.sqrt(around),
        "document_links": np.sqrt(total / (np.diff(batch.bounds)[rows.owner] + 10)),
        "rank_in_document": log(rank_within(rows.owner, chance)),
    }


def _surest(scene: Scene, rows: Candidates, chance: Array) -> csr_array:
    sources = scene.sources
    standing = sources.links[sources.links.target < sources.knowledge.size]
    keys = np.concatenate([pair_key(rows.owner, rows.target), pair_key(standing.owner, standing.target)])
    keys, place = np.unique(keys, return_inverse=True)
    weight = group_max(place, np.concatenate([chance, np.ones(len(standing), np.float32)]), len(keys))
    return strongest(from_rows(*unpair(keys), weight, (len(sources.number), sources.knowledge.size)), _SUREST)


def relatedness(scene: Scene, rows: Candidates, chance: Array) -> Columns:
    knowledge = scene.sources.knowledge
    vectors, graph = knowledge.background.topics.vectors, knowledge.graph
    surest = _surest(scene, rows, chance)
    own = entries(surest, rows.owner, rows.target)
    rest = surest.sum(axis=1)[rows.owner] - own + 0.5
    target = vectors.take(rows.target, 0)
    agreement = np.einsum("ij,ij->i", (surest @ vectors).take(rows.owner, 0), target)
    onward = graph.links.dot(rows.target, surest, rows.owner)
    return {
        "related_topic": (agreement - own * np.einsum("ij,ij->i", target, target)) / rest,
        "related_links": np.sqrt(onward / rest / np.float32(np.log(knowledge.size + 2))),
    }

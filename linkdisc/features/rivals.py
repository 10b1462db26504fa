"""Features from the first pass: a candidate's rivals, and the links that are likely around it."""

import numpy as np

from linkdisc.candidates.generators import CandidateBatch, Candidates
from linkdisc.features import pages
from linkdisc.features.columns import Columns, log
from linkdisc.runtime.arrays import (
    Floats,
    best_other,
    changes,
    group_max,
    numbered_pairs,
    owners,
    ranges,
    stable_order,
)
from linkdisc.text.characters import Gap


def rivals(found: CandidateBatch, rows: Candidates, chance: Floats) -> Columns:
    """Describe the candidates that compete for the same span or target, and the density of likely links nearby.

    Each is weighted by its `chance`, so that a candidate on the verge of being likely changes little.
    """
    batch, forms = found.sources.batch, found.forms
    first, last = forms.first[rows.form], forms.last[rows.form]
    pair = numbered_pairs(rows.owner, rows.target)[2]
    order, earlier = stable_order(pair), np.zeros(len(rows))
    running = np.cumsum(chance[order], dtype=np.float64) - chance[order]
    earlier[order] = running - np.maximum.accumulate(np.where(changes(pair[order]), running, 0))

    form_chance = group_max(rows.form, chance, len(forms))
    live = np.flatnonzero(form_chance > 0)
    sizes = forms.last[live] - forms.first[live]
    token, holder = ranges(forms.first[live], sizes), live[owners(sizes)]
    overlap = group_max(holder, best_other(token, form_chance[holder]), len(forms))

    standing = found.sources.links[found.sources.links.last > found.sources.links.first]
    at_token = group_max(token, form_chance[holder], len(batch.words) + 1)
    at_token[standing.tokens()] = 1
    opens_block = batch.words.tokens.before & Gap.BLOCK > 0
    block = batch.block
    blocks, here = int(opens_block.sum()) + 2, block[first]
    in_block = np.bincount(here, chance, blocks) + np.bincount(block[standing.first], None, blocks)
    sizes, document = np.bincount(block, minlength=blocks), np.pad(batch.owner[opens_block], 1, constant_values=-1)
    around = sum((document[near] == rows.owner) * in_block[near] / (sizes[near] + 1) for near in (here - 1, here + 1))
    total = np.bincount(np.append(rows.owner, standing.owner), np.append(chance, np.ones(len(standing))))[rows.owner]
    goes_on = batch.words.tokens.after & Gap.BLOCK == 0
    beside = np.maximum(at_token[first - 1] * goes_on[first - 1], at_token[last] * goes_on[last - 1])
    return {
        "rival_target": np.sqrt(best_other(rows.form, chance)),
        "rival_wording": np.sqrt(best_other(pair, chance)),
        "rival_overlap": np.sqrt(overlap[rows.form]),
        "chance_of_target": log(np.maximum(np.bincount(pair, chance)[pair] - chance, 0)),
        "chance_before": np.sqrt(np.maximum(earlier, 0)),
        "beside_a_link": np.sqrt(beside),
        "block_links": np.sqrt(np.maximum(in_block[here] - chance, 0) / sizes[here]),
        "nearby_block_links": np.sqrt(around),
        "document_links": np.sqrt(total / (np.diff(batch.bounds)[rows.owner] + 10)),
    }


def relatedness(found: CandidateBatch, rows: Candidates, chance: Floats) -> Columns:
    """Apply `pages.relatedness` to the likely candidates."""
    return pages.relatedness(found.sources, rows, chance)

"""Features of a wording and a target together that need no links."""

import numpy as np

from linkdisc.index.titles import Kind, case_keys
from linkdisc.index.topics import unit
from linkdisc.linker.candidates import Candidates, Scene
from linkdisc.linker.mention_features import Columns, letters_of, log
from linkdisc.runtime.arrays import Array, best_other, find, pair_key, pick
from linkdisc.runtime.sparse import from_rows
from linkdisc.text.lexicon import Shape

_STRETCH = 10
_KINDS = {name.lower(): bit for name, bit in vars(Kind).items() if name.isupper() and name != "FULL"}


def _lead(wording: Array, cosine: Array) -> Array:
    """By how much a cosine beats that of the wording's best other target; 0 for its only target."""
    rival = best_other(wording, cosine + 2)
    return np.where(rival > 0, cosine + 2 - rival, 0)


def name_match(scene: Scene) -> Columns:
    """In what way the wording names the target, and how exactly."""
    words, wordings, rows = scene.sources.batch.words, scene.wordings, scene.candidates
    sense = scene.sources.knowledge.senses[rows.sense]
    folded, is_name = wordings.folded[rows.wording], sense.kind > 0
    shape = words.shape[wordings.first][rows.wording]
    is_exact = (folded == sense.folded) | (folded == sense.other_folded)
    is_full = sense.kind & Kind.FULL > 0
    merit = (is_full * 2 + is_exact + (sense.kind & Kind.TITLE > 0) + sense.share).astype(np.float32)
    growth = np.clip(letters_of(scene)[rows.wording] - sense.letters, -4, 4) * (is_name & ~is_exact)
    return {
        **{f"by_{name}": sense.kind & bit > 0 for name, bit in _KINDS.items()},
        "by_full_name": is_full,
        "same_spelling": is_exact,
        "same_case": words.keys(wordings, case_keys(words))[rows.wording] == sense.cased,
        "acronym_as_word": (sense.shape & (Shape.UPPER | Shape.MIXED) > 0) & (shape & (Shape.UPPER | Shape.MIXED) == 0),
        "longer_than_name": np.maximum(growth, 0),
        "shorter_than_name": np.maximum(-growth, 0),
        "share_of_title": sense.share,
        "lead_in_match": merit - best_other(rows.wording, merit),
    }


def target_use(scene: Scene) -> Columns:
    """What the target is like, and what it makes of the phrase."""
    knowledge, rows = scene.sources.knowledge, scene.candidates
    own, phrase = knowledge.usage.own[rows.sense], scene.wordings.phrase[rows.wording]
    length = knowledge.background.lengths[rows.target]
    is_capital = (scene.sources.batch.words.shape[scene.wordings.first] & Shape.CAPITAL > 0)[rows.wording]
    capital_share = (own.capital_mid_sentence + 0.25) / (own.mid_sentence + 0.5)
    named_by = knowledge.graph.named_by[rows.target]
    return {
        "target_count": log(own.count),
        "target_earliness": (own.count > 0) / (1 + log(own.position)),
        "target_share": np.sqrt(own.count / (knowledge.usage.mentions[phrase] + 1)),
        "target_density": np.sqrt(own.count / (length + 20)),
        "target_case_agrees": np.where(is_capital, capital_share, 1 - capital_share),
        "target_length": log(length),
        "target_named_by": log(named_by) / np.float32(np.log(knowledge.size + 2)),
    }


def nearness(scene: Scene) -> Columns:
    """How near the source and the target are, in subject and in the folder tree."""
    rows, sources = scene.candidates, scene.sources
    layout = sources.knowledge.background.layout
    count = np.maximum(np.bincount(rows.owner, minlength=len(sources.number)), 1)
    mean = np.bincount(rows.owner, rows.topic, len(count)) / count
    deviation = np.sqrt(np.maximum(np.bincount(rows.owner, rows.topic**2, len(count)) / count - mean**2, 0)) + 0.05
    place, folder, top = (
        pick(column, sources.number, -1)[rows.owner] for column in (layout.place, layout.folder, layout.top)
    )
    there = layout.folder[rows.target]
    folder_share = (np.bincount(layout.folder) / len(layout)).astype(np.float32)[there]
    return {
        "topic": rows.topic,
        "topic_in_document": (rows.topic - mean.astype(np.float32)[rows.owner])
        / deviation.astype(np.float32)[rows.owner],
        "topic_lead": _lead(rows.wording, rows.topic),
        "same_folder": (there == folder) * (1 - folder_share),
        "same_top_folder": (layout.top[rows.target] == top) & (there != folder),
        "target_is_child": (there == place) & (place > 0),
        "target_is_parent": layout.place[rows.target] == folder,
    }


def relation(scene: Scene, rows: Candidates) -> Columns:
    """The costlier comparisons of source and target, made only for the likely candidates."""
    sources, knowledge = scene.sources, scene.sources.knowledge
    source = sources.number[rows.owner]
    cosine, contested = np.zeros(len(rows), np.float32), np.bincount(rows.wording)[rows.wording] > 1
    profiles = knowledge.background.topics.profiles
    cosine[contested] = profiles.dot(rows.target[contested], sources.weights, rows.owner[contested])
    names_back: Array = find(knowledge.graph.naming, pair_key(rows.target, source)) >= 0
    return {
        "cosine_lead": _lead(rows.wording, np.sqrt(cosine)),
        "target_names_source": names_back,
        "rarely_named_source": names_back / (1 + log(pick(knowledge.graph.named_by, source))),
    }


def surroundings(scene: Scene, rows: Candidates) -> Columns:
    """How like the target the words around the mention are, which tells apart two senses in one document."""
    sources, background = scene.sources, scene.sources.knowledge.background
    batch, wordings = sources.batch, scene.wordings[rows.wording]
    column = pick(background.topics.column, sources.term, -1)
    weight = pick(background.text.idf, sources.term) * (column >= 0)
    stretch = np.cumsum((np.arange(len(column)) - batch.bounds[batch.owner]) % _STRETCH == 0) - 1
    used = np.flatnonzero(weight)
    shape = int(stretch.max(initial=0)) + 1, len(background.topics.axes)
    sums = from_rows(stretch[used], column[used], weight[used], shape) @ background.topics.axes
    here = stretch[wordings.first]
    around = sums.take(here, 0)
    for other in (here - 1, here + 1):
        in_document = (other >= stretch[batch.bounds[rows.owner]]) & (
            other <= stretch[batch.bounds[rows.owner + 1] - 1]
        )
        around += sums.take(other, 0, mode="clip") * in_document[:, None]
    if len(background.topics.axes):
        around -= background.topics.axes.take(column[wordings.first], 0) * weight[wordings.first, None]
    local = np.einsum("ij,ij->i", unit(around), background.topics.vectors.take(rows.target, 0))
    return {"local_topic": local, "local_topic_lead": _lead(rows.wording, local)}

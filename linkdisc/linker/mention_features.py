"""Features of a wording: how it looks, where it stands, and how the collection uses its phrase."""

import numpy as np

from linkdisc.index.titles import Kind
from linkdisc.linker.candidates import Scene
from linkdisc.linker.usage import HABITS, Setting
from linkdisc.runtime.arrays import Array, bounds_of, changes, find, pair_key, pick
from linkdisc.text.characters import Gap
from linkdisc.text.lexicon import Shape
from linkdisc.text.phrases import is_pause
from linkdisc.text.prose import Style
from linkdisc.text.word_classes import WordClass

Columns = dict[str, Array]

_CUE_REACH = 4
_SHAPES = {"upper": Shape.UPPER, "mixed": Shape.MIXED, "number": Shape.NUMBER, "spaceless": Shape.SPACELESS}
_ENDINGS = {"plural": WordClass.PLURAL, "participle": WordClass.PARTICIPLE, "adjective": WordClass.ADJECTIVE}
_NEIGHBOURS = {
    "capital": Shape.CAPITAL,
    "stop": Shape.STOP,
    "number": Shape.NUMBER,
    "definite": WordClass.DEFINITE,
    "indefinite": WordClass.INDEFINITE,
    "preposition": WordClass.PREPOSITION,
    "of": WordClass.OF,
    "conjunction": WordClass.CONJUNCTION,
    "before_verb": WordClass.BEFORE_VERB,
    "be": WordClass.BE,
}
_GAPS = {
    "block": Gap.BLOCK,
    "stop": Gap.STOP,
    "comma": Gap.COMMA,
    "colon": Gap.COLON,
    "bracket": Gap.OPEN | Gap.CLOSE,
    "quote": Gap.QUOTE,
    "other": Gap.OTHER | Gap.SLASH,
}
_STYLES = {"code": Style.CODE, "emphasis": Style.EMPHASIS | Style.STRONG, "list": Style.LIST | Style.TABLE}


def log(values: Array) -> Array:
    return np.log1p(values, dtype=np.float32)


def _bits(prefix: str, values: Array, bits: dict[str, int]) -> Columns:
    return {f"{prefix}_{name}": values & bit > 0 for name, bit in bits.items()}


def _span_sums(scene: Scene, values: Array) -> Array:
    running = np.concatenate([[0], np.cumsum(values, dtype=np.float64 if values.dtype.kind == "f" else np.int64)])
    return (running[scene.wordings.last] - running[scene.wordings.first]).astype(np.float32)


def letters_of(scene: Scene) -> Array:
    words = scene.sources.batch.words
    return _span_sums(scene, words.lexicon.size[words.tokens.form])


def look(scene: Scene) -> Columns:
    """The wording's own letters."""
    wordings, shape = scene.wordings, scene.sources.batch.words.shape
    size = (wordings.last - wordings.first).astype(np.float32)
    first, final = shape[wordings.first], shape[wordings.last - 1]
    spaceless = _span_sums(scene, shape & Shape.SPACELESS > 0)
    return {
        "words": log(size - 0.6 * spaceless),
        "one_word": size == 1,
        "letters": log(letters_of(scene) + 1.5 * spaceless),
        "capital": first & Shape.CAPITAL > 0,
        "capitals": _span_sums(scene, shape & Shape.CAPITAL > 0) / size,
        "stops": _span_sums(scene, shape & Shape.STOP > 0) / size,
        "opens_with_function_word": first & WordClass.FUNCTION > 0,
        "ends_with_function_word": final & WordClass.FUNCTION > 0,
        "ends_with_page_word": final & WordClass.PAGE > 0,
        **_bits("is", first, _SHAPES),
        **_bits("is", final, _ENDINGS),
    }


def context(scene: Scene) -> Columns:
    """The words and marks around the chosen mention, and around the wording's other mentions."""
    batch, mentions, wordings = scene.sources.batch, scene.mentions, scene.wordings
    tokens, shape = batch.words.tokens, batch.words.shape
    every, chosen = Setting.of(batch, mentions), Setting.of(batch, wordings)
    count = np.bincount(mentions.wording, minlength=len(wordings)).astype(np.float32)

    def share(values: Array) -> Array:
        return np.bincount(mentions.wording[values], minlength=len(wordings)) / count

    sentence = np.cumsum(tokens.before & (Gap.BLOCK | Gap.STOP) > 0)
    see = np.maximum.accumulate(np.where(shape & WordClass.SEE, np.arange(len(tokens)), 0))[mentions.first - 1]
    after_see = (
        (mentions.first - see <= _CUE_REACH) & (see < mentions.first) & (sentence[see] == sentence[mentions.first])
    )
    pages = bounds_of(shape & WordClass.PAGE > 0)
    before_page = pages.take(mentions.last + 2, mode="clip") > pages[mentions.last]
    after_page = pages[mentions.first] > pages[np.maximum(mentions.first - 3, 0)]
    within = sentence.take(mentions.last + 1, mode="clip") == sentence[mentions.last - 1]
    began = sentence[np.maximum(mentions.first - 3, 0)] == sentence[mentions.first]
    script = Shape.SPACELESS | Shape.KATAKANA | Shape.HIRAGANA
    marked = every.style & (Style.CODE | Style.EMPHASIS | Style.STRONG) > 0
    edge_left = (tokens.scope[mentions.first - 1] != tokens.scope[mentions.first]) | (every.style & Style.CODE > 0)
    edge_right = (tokens.scope.take(mentions.last, mode="clip") != tokens.scope[mentions.first]) | (
        every.style & Style.CODE > 0
    )
    fills = marked & (edge_left | (every.before & Gap.BLOCK > 0)) & (edge_right | (every.after & Gap.BLOCK > 0))
    habits = every.habits()
    return {
        **_bits("left", chosen.left, _NEIGHBOURS),
        **_bits("right", chosen.right, _NEIGHBOURS),
        **_bits("before", chosen.before, _GAPS),
        **_bits("after", chosen.after, _GAPS),
        **_bits("in", chosen.style, _STYLES),
        "hyphen_before": chosen.before == Gap.HYPHEN,
        "hyphen_after": chosen.after == Gap.HYPHEN,
        "apostrophe_before": chosen.before == Gap.APOSTROPHE,
        "apostrophe_after": chosen.after == Gap.APOSTROPHE,
        "run_on_left": (chosen.before == 0) & (chosen.left & script == chosen.shape & script),
        "run_on_right": (chosen.after == 0) & (chosen.right & script == shape[wordings.last - 1] & script),
        "spaced_out": (chosen.shape & Shape.SPACELESS > 0) & (chosen.before & chosen.after & Gap.SPACE > 0),
        "capital_mid_sentence": share(habits["capital_mid_sentence"]) > 0,
        "lower_somewhere": share(every.shape & Shape.CAPITAL == 0) > 0,
        "after_see": share(after_see & (shape[see] & WordClass.SEE > 0)) > 0,
        "after_called": share(every.left & WordClass.CALLED > 0) > 0,
        "before_page_word": share(before_page & within) > 0,
        "after_page_word": share(after_page & began) > 0,
        "fills_markup": share(fills) > 0,
        "fills_block": share(every.whole_block) > 0,
        "opens_item": share((every.before & Gap.BLOCK > 0) & is_pause(every.after)) > 0,
        "between_pauses": share(is_pause(every.before) & is_pause(every.after)),
        "free_on_left": share(habits["left_free"]),
        "free_on_right": share(habits["right_free"]),
        "free_on_both": share(habits["left_free"] & habits["right_free"]) > 0,
        "name_on_left": mentions.name_on_left[wordings.mention],
        "name_on_right": mentions.name_on_right[wordings.mention],
        "part_on_edge": mentions.part_on_edge[wordings.mention],
        "inside_names": share(mentions.name_on_left | mentions.name_on_right),
        "first_is_inside_name": wordings.mention != wordings.opening,
    }


def place(scene: Scene) -> Columns:
    """Where in the document it stands, and how often."""
    sources, wordings = scene.sources, scene.wordings
    batch, knowledge = sources.batch, sources.knowledge
    length = np.diff(batch.bounds)[wordings.owner]
    position = wordings.first - batch.bounds[wordings.owner]
    count = np.bincount(scene.mentions.wording, minlength=len(wordings))
    opens_use = changes(wordings.owner, wordings.phrase)
    use = np.cumsum(opens_use) - 1
    earliest = np.full(len(wordings), len(batch.words))
    np.minimum.at(earliest, use, wordings.first)
    opens_block = batch.words.tokens.before & Gap.BLOCK > 0
    edges = np.append(np.flatnonzero(opens_block), len(opens_block))
    block = np.cumsum(opens_block)[wordings.first] - 1
    block_size = edges[block + 1] - edges[block]
    source = sources.number[wordings.owner]
    own_kind = pick(knowledge.senses.kind, find(knowledge.senses.key, pair_key(wordings.phrase, source)))
    typical = np.median(knowledge.background.lengths[:: max(1, knowledge.size // 1000)])
    return {
        "length": log(length),
        "length_to_typical": log(length) - np.log1p(typical),
        "position": log(position),
        "relative_position": position / length,
        "count": log(count),
        "count_of_stem": log(np.bincount(use, count)[use]),
        "first_of_stem": wordings.first == earliest[use],
        "block_size": log(block_size),
        "share_of_block": (wordings.last - wordings.first) / block_size,
        "place_in_block": log(wordings.first - edges[block]),
        "own_name": own_kind & Kind.FULL > 0,
        "own_name_part": own_kind & (Kind.PART | Kind.ASIDE | Kind.INITIALS) > 0,
        "own_heading": own_kind & Kind.HEADING > 0,
        "own_keyword": own_kind & Kind.KEYWORD > 0,
    }


def usage(scene: Scene) -> Columns:
    """How the whole collection uses the phrase."""
    knowledge, phrase = scene.sources.knowledge, scene.wordings.phrase
    counts, text = knowledge.usage, knowledge.background.text
    documents, mentions = counts.documents[phrase], counts.mentions[phrase]
    habits = dict(zip(HABITS, counts.habits.take(phrase, 0).T, strict=True))
    mid_sentence, capital = habits.pop("mid_sentence"), habits.pop("capital_mid_sentence")
    frequency = text.frequency_of(scene.sources.term)
    scale = np.float32(np.log(text.size + 2))
    rarest = np.minimum(frequency[scene.wordings.first], frequency[scene.wordings.last - 1])
    return {
        "documents": log(documents),
        "spread": np.sqrt(documents / (text.size + 5)),
        "rarity": 1 - log(documents) / scale,
        "word_rarity": 1 - _span_sums(scene, log(frequency)) / (scene.wordings.last - scene.wordings.first) / scale,
        "cohesion": np.minimum((documents + 1) / (rarest + 1), 1),
        "burstiness": np.log((mentions + 1) / (documents + 1)),
        "usually_capital": (capital + 0.3) / (mid_sentence + 1),
        "usually_mid_sentence": (mid_sentence + 0.7) / (mentions + 1),
        **{f"usually_{name}": np.sqrt(values / (mentions + 1)) for name, values in habits.items()},
        "homonyms": log(knowledge.full.bounds[phrase + 1] - knowledge.full.bounds[phrase]),
        "offers": log(knowledge.offers[phrase]),
        "offered_share": knowledge.offers[phrase] / (np.maximum(documents, knowledge.offers[phrase]) + 1),
    }

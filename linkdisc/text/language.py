"""A collection's language, and the stems and stop words that go with it."""

import re
from collections.abc import Callable
from functools import cache

import Stemmer

from linkdisc.errors import LinkdiscError

# The detector answers in ISO 639-3; stop lists and users go by ISO 639-1.
_CODES = """
    afr:af ara:ar ben:bn bul:bg cat:ca ces:cs cmn:zh dan:da deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu
    heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jpn:ja kor:ko lat:la lav:lv lit:lt mar:mr nep:ne nld:nl nob:no
    pes:fa pol:pl por:pt ron:ro rus:ru slk:sk slv:sl spa:es srp:sr swe:sv tam:ta tgl:tl tha:th tur:tr ukr:uk urd:ur
    vie:vi yid:yi zul:zu
"""
_SHORT_CODE = dict(re.findall(r"(\w+):(\w+)", _CODES))
# These have no stemmer, and the Latin words among them are nearly always English.
_BORROW_ENGLISH = frozenset({"ja", "ko", "th", "zh"})
_PLURALS = """
    children:child men:man women:woman feet:foot teeth:tooth geese:goose mice:mouse oxen:ox lice:louse wolves:wolf
    knives:knife wives:wife leaves:leaf shelves:shelf halves:half calves:calf loaves:loaf thieves:thief elves:elf
    indices:index matrices:matrix vertices:vertex appendices:appendix analyses:analysis hypotheses:hypothesis
    crises:crisis theses:thesis criteria:criterion phenomena:phenomenon fungi:fungus nuclei:nucleus cacti:cactus
    radii:radius stimuli:stimulus bacteria:bacterium corpora:corpus genera:genus larvae:larva formulae:formula
    buses:bus gases:gas
"""
_IRREGULAR = dict(re.findall(r"(\w+):(\w+)", _PLURALS))
_SURE = 0.9
_AMPLE = 5000


def detect_language(sample: str) -> str:
    """The sample's language code. Latin text too short to tell counts as English."""
    from turbohtml.detect import detect_language as detect

    match = detect(sample)
    if match.language is None or (match.script == "Latin" and match.confidence < _SURE and len(sample) < _AMPLE):
        return "en"
    return _SHORT_CODE.get(match.language, match.language)


def language_code(name: str) -> str:
    """The code that a user means by `de`, `DE`, `deu` or `de-AT`."""
    match = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", name.strip().lower())
    if not match:
        raise LinkdiscError(f"{name!r} is not a language code such as en, de or zh")
    return _SHORT_CODE.get(match[1]) or match[1]


def stemmer_for(language: str) -> Callable[[list[str]], list[str]]:
    """A function from case-folded words to their stems; without a stemmer, a word is its own stem."""
    if language == "en" or language in _BORROW_ENGLISH:
        english = Stemmer.Stemmer("en", 0)
        return lambda words: english.stemWords([_IRREGULAR.get(word, word) for word in words])
    try:
        return Stemmer.Stemmer(language, 0).stemWords
    except KeyError:
        return list


@cache
def stop_words(language: str) -> frozenset[str]:
    import stopwordsiso

    return frozenset(word.casefold() for word in stopwordsiso.stopwords(language))

"""Closed classes of words, which stand in for a part-of-speech tagger in the ranker's features."""

from typing import Final


class WordClass:
    """Bits above those of `Shape`, with which they share an integer."""

    DEFINITE: Final = 1 << 8
    INDEFINITE: Final = 1 << 9
    PREPOSITION: Final = 1 << 10
    OF: Final = 1 << 11
    CONJUNCTION: Final = 1 << 12
    BEFORE_VERB: Final = 1 << 13
    BE: Final = 1 << 14
    SEE: Final = 1 << 15
    CALLED: Final = 1 << 16
    PAGE: Final = 1 << 17
    PLURAL: Final = 1 << 18
    PARTICIPLE: Final = 1 << 19
    ADJECTIVE: Final = 1 << 20

    FUNCTION: Final = DEFINITE | INDEFINITE | PREPOSITION | OF | CONJUNCTION | BEFORE_VERB | BE


_CLASSES = {
    "en": {
        WordClass.DEFINITE: "the this these those its their your our his her my",
        WordClass.INDEFINITE: "a an any some each every many other another",
        WordClass.PREPOSITION: "in on at for with by from into about via through as like under between over using",
        WordClass.OF: "of",
        WordClass.CONJUNCTION: "and or but if when because than",
        WordClass.BEFORE_VERB: "to can will may must should could would not we you they it i he she that which who",
        WordClass.BE: "is are was were be been being has have had",
        WordClass.SEE: "see refer read described explained documented discussed covered consult learn "
        "wrote announced mentioned",
        WordClass.CALLED: "called named known termed e.g example including",
        WordClass.PAGE: "chapter section page documentation docs guide article details more information reference post",
    },
    "de": {
        WordClass.DEFINITE: "der die das den dem diese dieser dieses",
        WordClass.INDEFINITE: "ein eine einen einem einer eines",
        WordClass.PREPOSITION: "in im an am auf für mit aus über bei durch wie als zum zur unter",
        WordClass.OF: "von vom des",
        WordClass.CONJUNCTION: "und oder aber wenn weil",
        WordClass.BEFORE_VERB: "zu kann können muss nicht wir sie es ich er dass",
        WordClass.BE: "ist sind war waren wird werden hat haben",
        WordClass.SEE: "siehe vgl beschrieben lesen",
        WordClass.CALLED: "genannt namens sogenannte sogenannten",
        WordClass.PAGE: "kapitel abschnitt seite dokumentation leitfaden artikel informationen",
    },
    "fr": {
        WordClass.DEFINITE: "le la les l ce cette ces",
        WordClass.INDEFINITE: "un une",
        WordClass.PREPOSITION: "à au aux dans en sur pour avec par comme",
        WordClass.OF: "de du des d",
        WordClass.CONJUNCTION: "et ou mais si",
        WordClass.BEFORE_VERB: "ne se il elle ils nous vous on qui que",
        WordClass.BE: "est sont était a ont",
        WordClass.SEE: "voir consultez",
        WordClass.CALLED: "appelé appelée nommé",
        WordClass.PAGE: "chapitre section page documentation guide article",
    },
    "es": {
        WordClass.DEFINITE: "el la los las este esta su sus",
        WordClass.INDEFINITE: "un una unos unas",
        WordClass.PREPOSITION: "a al en con por para sobre como",
        WordClass.OF: "de del",
        WordClass.CONJUNCTION: "y o pero si",
        WordClass.BEFORE_VERB: "no se que puede",
        WordClass.BE: "es son era fue está ha han",
        WordClass.SEE: "ver véase consulte consulta",
        WordClass.CALLED: "llamado llamada conocido",
        WordClass.PAGE: "capítulo sección página documentación guía artículo",
    },
    "zh": {WordClass.OF: "的", WordClass.CONJUNCTION: "和 或 与 及", WordClass.BE: "是", WordClass.SEE: "见 見 阅"},
    "ja": {
        WordClass.OF: "の",
        WordClass.CONJUNCTION: "と や",
        WordClass.PREPOSITION: "に で を",
        WordClass.BE: "は が",
    },
}
_POINTERS = {
    "en": "here,click here,see here,there,this,that,this one,this page,this link,link,more,read more,above,below",
    "de": "hier,hier klicken,dort,diese Seite,dieser Seite,Link,mehr,weiterlesen,oben,unten",
    "fr": "ici,cliquez ici,là,cette page,ce lien,lien",
    "es": "aquí,haga clic aquí,esta página,este enlace,enlace",
    "ru": "здесь,тут,сюда,ссылка",
    "zh": "这里,這裡,此处,链接",
    "ja": "こちら,ここ,リンク",
}
_ENGLISH_ENDINGS = (
    (("ing", "ed"), WordClass.PARTICIPLE),
    (("ly", "al", "ic", "ive", "ous", "ful", "able", "ish", "ian", "ese", "est"), WordClass.ADJECTIVE),
    (("ss", "us", "is"), 0),
    (("s",), WordClass.PLURAL),
)
_ANY_ENDING = tuple(ending for endings, _ in _ENGLISH_ENDINGS for ending in endings)


def pointers(language: str) -> list[str]:
    """Anchors that only point. Where one led in another sentence says nothing of this one."""
    return _POINTERS.get(language, _POINTERS["en"]).split(",")


def _ending(word: str) -> int:
    return next(bit for endings, bit in _ENGLISH_ENDINGS if word.endswith(endings))


def classes_of(words: list[str], language: str) -> list[int]:
    """The `WordClass` of each case-folded word; 0 for most, and for all in a language without a list."""
    known = {word: bit for bit, listed in _CLASSES.get(language, {}).items() for word in listed.split()}
    endings = _ANY_ENDING if language == "en" else ()
    return [known.get(word) or (_ending(word) if len(word) > 4 and word.endswith(endings) else 0) for word in words]

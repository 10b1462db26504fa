import pytest

from linkdisc.text.phrases import Words


def keys(texts, language):
    words, spans = Words.of(texts, language)
    return words.keys(spans).tolist()


FORMS = {
    "en": "Café cafe cafés, Zürich Zurich, Łódź Lodz",
    "fr": "sécurité securite sécurités, École ecole",
    "es": "configuración configuracion configuraciones",
    "pt": "configuração configuracao configurações, pão pães",
    "de": "Brennofen Brennöfen, Straße Strasse",
    "tr": "Işık ışık IŞIK ışığı ışıklar isik, İstanbul istanbul Istanbul, kitap kitabı kitaplar, kedi kediler",
    "he": "ירושלים לירושלים ובירושלים, בית הבית בבית, מחשב המחשב מחשבים, שָׁלוֹם שלום, תנור לתנור",
    "ar": "القاهرة بالقاهرة والقاهرة للقاهرة, كتاب الكتاب بكتاب, بغداد ببغداد لبغداد, أحمد احمد",
    "ru": "горшок горшка горшками, отец отца, день дня, окно окон, система систем системой, канал каналом, "
    "литьё литья литье, боец бойца, палец пальца, ветер ветра, Москва Москве Москвой, plugin plugins",
    "uk": "Київ Києва Києві, Львів Львова Львові, рука руці, піч печі, горщик горщика, стіл стола",
    "pl": "Warszawa Warszawie, Praga Pradze, Polska Polsce, Kraków Krakowie Krakowa, miasto mieście, stół stole, "
    "garnek garnka, pies psa, woda wodzie, komputer komputerze, kot kocie",
    "cs": "Praha Praze Prahou, dům domu, hrnec hrnce, ruka ruce, pes psa",
    "hr": "lonac lonca, Zagreb Zagrebu, knjiga knjizi",
    "bg": "град градът градове, театър театри",
}


@pytest.mark.parametrize("language", FORMS)
def test_the_forms_of_a_word_agree_and_other_words_differ(language):
    groups = [group.split() for group in FORMS[language].split(",")]
    assert [group for group in groups if len(set(keys(group, language))) > 1] == []
    assert len(set(keys([group[0] for group in groups], language))) == len(groups)


def test_accents_stay_where_they_make_another_word():
    assert len(set(keys(["ma", "má", "mã"], "vi"))) == 3
    assert len(set(keys(["får", "far"], "sv"))) == 2
    assert len(set(keys(["か", "が"], "ja"))) == 2

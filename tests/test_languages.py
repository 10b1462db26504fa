import unicodedata

import pytest
from helpers import anchors

from linkdisc import Options, Workspace
from linkdisc.collection.excerpts import visible_texts
from linkdisc.linker import model_cache
from linkdisc.text.language import detect_language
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


GERMAN = "Der Ofen ist heiß, und wir haben ihn schon seit dem Morgen nicht mehr geöffnet, weil er noch glüht."
ENGLISH = "The oven is hot, and we have not opened it since the morning, because it is still aglow."
RUSSIAN = "Печь горячая, и мы не открывали её с самого утра, потому что она ещё светится."
SITE = {
    "kiln.md": f"# Raku\n\nRaku is a way to fire pots. {ENGLISH}\n",
    "slip.md": f"# Engobe\n\nAn engobe is a coat of clay. {ENGLISH}\n",
    "log.md": f"# Log\n\nWe tried raku with an engobe. {ENGLISH}\n",
    "de/kiln.md": f"# Raku\n\nRaku ist eine Art, Töpfe zu brennen. {GERMAN}\n",
    "de/log.md": f"# Tagebuch\n\nWir haben Raku mit einer Engobe versucht. {GERMAN}\n",
}


def languages_of(workspace):
    collection = workspace.snapshot().collection
    return dict(zip(collection.ids, collection.languages.codes.astype(str).tolist(), strict=True))


def pairs(workspace, *sources):
    return {(link.source, link.target) for link in workspace.suggest(sources, min_score=0)}


def test_each_page_has_its_own_language(folder):
    files = {"a.md": ENGLISH, "b.md": ENGLISH, "c.md": GERMAN, "d.md": RUSSIAN, "e.md": "窯の温度を上げます。"}
    files |= {"f.md": f"{ENGLISH} In Chinese it is 窑炉.", "g.md": f"{ENGLISH}\n\n`der die das und nicht`"}
    assert list(languages_of(Workspace(folder(files))).values()) == ["en", "en", "de", "ru", "ja", "en", "en"]
    assert set(languages_of(Workspace(folder(files), Options(language="de"))).values()) == {"de"}


@pytest.mark.parametrize("name", ["de/{}.md", "{}.de.md", "content.de/{}.md", "de-AT/{}.md"])
def test_translations_link_within_their_language(folder, name):
    home = "content/" * name.startswith("content")
    files = {name.format(path[3:-3]) if "/" in path else home + path: text for path, text in SITE.items()}
    found = pairs(Workspace(folder(files)))
    assert {(name.format("log"), name.format("kiln")), (f"{home}log.md", f"{home}kiln.md")} <= found
    assert all(("de" in source) == ("de" in target) for source, target in found)


def test_translations_link_across_where_their_authors_do(folder):
    found = pairs(Workspace(folder({**SITE, "de/kiln.md": SITE["de/kiln.md"] + "\nSiehe [Slip](../slip.md).\n"})))
    assert ("de/log.md", "slip.md") in found
    assert not found & {("log.md", "de/kiln.md"), ("de/kiln.md", "kiln.md")}


def test_a_language_switcher_is_no_such_practice(folder):
    found = pairs(Workspace(folder({**SITE, "de/kiln.md": SITE["de/kiln.md"] + "\n[English](../kiln.md)\n"})))
    assert ("de/log.md", "slip.md") not in found


def test_a_folder_that_only_looks_like_a_language(folder):
    files = {"it/index.md": f"# Desk\n\nAsk about raku. {ENGLISH}", "index.md": SITE["kiln.md"], "x.md": GERMAN}
    assert ("it/index.md", "index.md") in pairs(Workspace(folder(files)))


def test_notes_in_two_languages_link_across(folder):
    files = {
        "de/a.md": f"# Brennofen\n\nEin Brennofen steht neben dem Printer. {GERMAN}",
        "en/b.md": f"# Printer\n\nThe printer is next to the Brennofen. {ENGLISH}",
        "en/c.md": f"# Monday\n\nI had to print it. {ENGLISH}",
    }
    found = {(link.anchor, link.target) for link in Workspace(folder(files)).suggest(min_score=0)}
    assert {("Printer", "en/b.md"), ("Brennofen", "de/a.md")} <= found
    assert ("print", "en/b.md") not in found


def test_settings_name_a_phrase_in_any_language(folder):
    assert ("de/log.md", "de/kiln.md") not in pairs(
        Workspace(folder({**SITE, "linkdisc.toml": 'never-phrases = ["raku"]'}))
    )


def test_a_draft_goes_with_the_edition_in_its_language(folder, tmp_path):
    (tmp_path / "draft.md").write_text(f"Heute ist Raku dran. {GERMAN}", encoding="utf-8")
    found = {target for _, target in pairs(Workspace(folder(SITE)), tmp_path / "draft.md")}
    assert "de/kiln.md" in found and all(target.startswith("de/") for target in found)


def test_an_updated_index_of_several_languages_equals_a_fresh_one(folder, monkeypatch):
    monkeypatch.setattr(model_cache, "SMALLEST", 0)
    files = SITE | {f"note{n}.md": f"# Pot {n}\n\nAshes and raku. {ENGLISH} {ENGLISH}" for n in range(20)}
    workspace = Workspace(folder(files), Options(cache=False), auto_refit=False)
    workspace.suggest()
    changes = {
        "de/slip.md": f"# Töpfe\n\nEin Topf ist rund. {GERMAN}",
        "note1.md": f"# Asche\n\n{GERMAN}",
        "note2.md": f"# Печь\n\n{RUSSIAN}",
        "note3.md": "# Ashes\n\nThe [raku](kiln.md) is out of the печи.",
        "de/log.md": f"# Morgen\n\nSiehe [Raku](../kiln.md). {GERMAN}",
    }
    for name, text in changes.items():
        workspace.update(name, text)
        files[name] = text
        other = Workspace(folder(files, "copy"), Options(cache=False))
        updated, fresh = (item.snapshot().linker().index for item in (workspace, other))
        assert languages_of(workspace) == languages_of(other)
        for ours, theirs in ((updated.usage, fresh.usage), (updated.stats.terms, fresh.stats.terms)):
            assert ours[theirs.segment.keys].tolist() == theirs.segment.counts.tolist()


@pytest.mark.parametrize(
    ("title", "text", "is_found"),
    [
        ("京都", "私の工房は東京都にあります。", False),
        ("京都", "東京都を出て、京都に行きます。", True),
        ("ビル", "サイトをビルドします。", False),
        ("サーバー", "このサーバを使います。", True),
        ("和服", "我们的产品和服务很好。", False),
        ("中国", "这是一个发展中国家。", False),
        ("服务", "请重启服务器。", False),
        ("陶器", "我喜欢陶器和茶。", True),
        ("서울", "어제 서울에서는 비가 왔다.", True),
        ("서울", "그는 서울대학교에 다닌다.", False),
        ("고양이", "우리 집 고양이가 잔다.", True),
        (unicodedata.normalize("NFD", "고양이"), "우리 집 고양이를 보았다.", True),
        ("Raku", "오늘은 Raku를 구웠다.", True),
    ],
)
def test_names_begin_and_end_with_words_in_scripts_without_spaces(folder, title, text, is_found):
    workspace = Workspace(folder({"page.md": f"# {title}\n", "note.md": text}))
    found = [link for link in workspace.suggest(["note.md"], min_score=0) if link.target == "page.md"]
    assert len(found) == is_found
    assert all(len(link.anchor) <= len(title) and link.start == text.rindex(link.anchor) for link in found)


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("The plates were made for Marie Antoinette.", []),
        ("Pierre Curie broke the plates.", []),
        ("The plates were made for Marie de Medici.", []),
        ("The plates were made for Marie Antoinette, and the cups for Marie in her lab.", [60]),
        ("The plates were made for Madame Curie in her lab.", [32]),
    ],
)
def test_nothing_is_found_inside_another_persons_name(folder, text, anchors):
    page = "---\naliases: [Marie, Curie]\n---\nShe found radium and polonium in her lab.\n"
    found = Workspace(folder({"Marie Curie.md": page, "note.md": text})).suggest(["note.md"], min_score=0.1)
    assert [link.start for link in found if link.anchor in ("Marie", "Curie")] == anchors


@pytest.mark.parametrize(
    ("text", "anchor"),
    [
        ("See the guide to raku for more.", "guide to raku"),
        ("Подробнее см. в руководстве по raku.", "руководстве по raku"),
        ("詳しくはrakuのガイドを参照してください。", "rakuのガイド"),
    ],
)
def test_the_word_for_a_page_may_be_part_of_the_anchor(folder, text, anchor):
    snapshot = Workspace(folder({"a.md": "# Raku\n", "note.md": text})).snapshot()
    found = snapshot.linker().propose(snapshot.sources, snapshot.collection, snapshot.links)
    assert anchor in visible_texts(snapshot.collection, found.source, found)


def test_letters_tell_a_language_where_stop_words_do_not():
    texts = "Łódź: żółte książki, świeże masło", "Dobře vypálené hrnečky, řemeslo, umění", "A trip to Łódź"
    assert list(map(detect_language, texts)) == ["pl", "cs", "en"]


def test_a_score_means_the_same_in_english_and_russian(folder):
    texts = {
        "en": ("Slip casting", "is the pouring of liquid clay into a plaster mould.", "Today we tried {}: we poured liquid clay into a new plaster mould."),
        "ru": ("Шликерное литьё", "это заливка жидкой глины в гипсовую форму.", "Сегодня мы пробовали {}: заливали жидкую глину в новую гипсовую форму."),
    }  # fmt: skip
    scores = []
    for language, (title, definition, note) in texts.items():
        files = {"a.md": f"# {title}\n\n{title} {definition}\n", "note.md": note.format(title.lower())}
        scores.append(max(link.score for link in Workspace(folder(files, language)).suggest(["note.md"], min_score=0)))
    assert min(scores) > 0.75 * max(scores)


def test_a_compound_in_katakana_is_read_as_its_words(folder):
    pages = {"mesh.md": "# サービスメッシュ\n", "a.md": "このサービスメッシュアーキテクチャは速い。\n"}
    assert anchors(folder(pages), "a.md", "mesh.md") == ["サービスメッシュ"]

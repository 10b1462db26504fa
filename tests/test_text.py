import random

import numpy as np
import pytest

from linkdisc.errors import LinkdiscError
from linkdisc.text.language import detect_language, language_code
from linkdisc.text.phrases import PhraseTable, Spans, Words
from linkdisc.text.prose import Prose
from linkdisc.text.tokens import tokenize, tokenize_plain


def split(text):
    read = tokenize([Prose.plain(text)])
    assert [read.forms[form] for form in read.tokens.form] == [
        text[start:end] for start, end in zip(read.tokens.start, read.tokens.end, strict=True)
    ]
    return [read.forms[form] for form in read.tokens.form]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Two looms, one loom’s beam.", ["Two", "looms", "one", "loom", "s", "beam"]),
        ("C++17, F# and .NET; a+b", ["C++17", "F#", "and", ".NET", "a", "b"]),
        ("Cafe\u0301 ❤\ufe0f hi", ["Cafe\u0301", "hi"]),
        ("用Git管理", ["用", "Git", "管", "理"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("", []),
        ("?!", []),
    ],
)
def test_tokens(text, tokens):
    assert split(text) == tokens


def same_phrase(one, other, language="en"):
    words, spans = Words.of([one, other], language)
    return len(set(words.keys(spans).tolist())) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Wool combing", "wool-\ncombed"),
        ("mouse", "Mice"),
        ("Café", "CAFE\u0301"),
        ("Node.js", "node js"),
        ("ﬁbre", "fibres"),
    ],
)
def test_spellings_of_one_phrase(one, other):
    assert same_phrase(one, other)


@pytest.mark.parametrize(("one", "other"), [("wool combing", "wool, combing"), ("C++", "C"), ("a b", "b a")])
def test_different_phrases(one, other):
    assert not same_phrase(one, other)


def test_stems_follow_the_language():
    assert same_phrase("Haus", "Häuser", "de")
    assert not same_phrase("Haus", "Häuser", "ltg")
    assert same_phrase("Haus", "HAUS", "ltg")


def test_language_detection_and_codes():
    assert detect_language("Der Webstuhl hält die Kette straff, während der Schuss eingewebt wird.") == "de"
    assert detect_language("Le four cuit la terre, et il est très chaud.") == "fr"
    assert detect_language("El horno cuece la arcilla hasta que se endurece.") == "es"
    assert detect_language("Піч випалює глину, і вона стає твердою, тому що там дуже гаряче.") == "uk"
    assert detect_language("Starlight の sidebar を設定します。") == "ja"
    assert detect_language("用 Starlight 配置 sidebar。") == "zh"
    assert detect_language("It is in the kiln, which is 窯 in Japanese, or so we hear.") == "en"
    assert detect_language("loom dye") == detect_language("") == "en"
    assert [language_code(code) for code in ("DE", "deu", "pt-BR")] == ["de", "de", "pt"]
    with pytest.raises(LinkdiscError, match="language code"):
        language_code("German")


@pytest.mark.parametrize("seed", range(10))
def test_a_batch_gives_each_document_the_tokens_it_has_alone(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("ab C+#.,@/:é\u0301陶한\n_(", k=rng.randrange(30))) for _ in range(12)]
    together = tokenize([Prose.plain(text) for text in texts])
    for number, text in enumerate(texts):
        alone = tokenize([Prose.plain(text)])
        part = together.tokens[together.bounds[number] : together.bounds[number + 1]]
        assert [together.forms[form] for form in part.form] == split(text)
        for column in ("start", "end", "at", "style", "before", "after"):
            assert getattr(part, column).tolist() == getattr(alone.tokens, column).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_matching_finds_what_a_naive_search_finds(seed):
    rng = random.Random(seed)
    phrases = {tuple(rng.choices("xyz", k=rng.randint(1, 4))) for _ in range(12)}
    text = rng.choices("xyz", k=60)
    known, spans = Words.of([" ".join(phrase) for phrase in phrases], "en")
    table, (words, _) = PhraseTable.of(known.keys(spans), known.prefixes(spans)), Words.of([" ".join(text)], "en")
    found = table.match(words)
    expected = [(a, b) for a in range(60) for b in range(a + 1, 61) if tuple(text[a:b]) in phrases]
    assert list(zip(found.first.tolist(), found.last.tolist(), strict=True)) == expected
    assert np.array_equal(table.keys[found.phrase], words.keys(Spans(found.first, found.last)))


def test_short_texts_together_are_tokenized_as_each_alone():
    texts = [
        "",
        "C++ (2011)",
        ".NET",
        "?",
        "-flag a_",
        "컨테이너는 서비스를",
        "サービスメッシュ",
        "a\u2029b",
        "www.x.org/",
        "y",
    ]
    together, alone = tokenize_plain(texts), tokenize([Prose.plain(text) for text in texts])
    assert together.forms == alone.forms and together.bounds.tolist() == alone.bounds.tolist()
    for name, column in vars(alone.tokens).items():
        assert getattr(together.tokens, name).tolist() == column.tolist(), name

"""The order of `suggest`'s text, and the one shortlist that `suggest` and `related` share."""

import json
import re
from dataclasses import replace

import pytest
from conftest import EXAMPLES, PAGES
from helpers import linked, opened
from test_reasons import holds, random_pages, words

import linkdisc
from linkdisc.api import suggesting
from linkdisc.linker import backlinks
from linkdisc.linker.related import LEAST_WORDS

DIARY = "drafts/studio-diary.md"
STRANGER = "# Sourdough\n\nFlour, yeast, patience.\n"


def entries(out):
    """The suggestions in a text, as (source, line, column, score, target)."""
    found = re.findall(rf"^  {EXAMPLES}/(\S+):(\d+):(\d+)  (\d\.\d\d)  → (\S+)", out, re.M)
    return [(source, int(line), int(column), float(score), target) for source, line, column, score, target in found]


def shortlist(out):
    """The related pages in a text, each with all its lines."""
    return re.findall(r"^  \d\.\d\d  .*\n(?:        .*\n)+", out, re.M)


@pytest.mark.parametrize("chunk", [7, 10_000])
def test_a_whole_collection_is_listed_best_first(cli, monkeypatch, chunk):
    monkeypatch.setattr(suggesting, "_CHUNK", chunk)
    out = cli("suggest", EXAMPLES, "--min-score", 0.01).out
    records = cli("suggest", EXAMPLES, "--min-score", 0.01, "--format", "jsonl").records
    assert records == sorted(records, key=lambda record: (record["source"], -record["score"]))
    shown, scores = entries(out), {(r["source"], r["line"], r["column"], r["target"]): r["score"] for r in records}
    ranked = [scores.pop((source, line, column, target)) for source, line, column, _, target in shown]
    assert len(ranked) > 40 and ranked == sorted(ranked, reverse=True) and not scores
    assert entries(out.partition("\n")[0]) == shown[:1] and out.endswith("--limit 20 shows only those.\n")
    assert entries(cli("suggest", EXAMPLES, "--min-score", 0.01, "--limit", 3).out) == shown[:3]


def test_a_folder_is_listed_best_first_without_shortlists(cli, folder):
    root = folder({**PAGES, "log/a.md": "Some combing today.\n", "log/b.md": "We tried *Wool Combing* on fibres.\n"})
    out = cli("suggest", root, "log", "--min-score", 0).out
    assert out.startswith(f"  {root}/log/b.md:1:") and not shortlist(out)


def test_related_opens_with_the_page_that_has_the_best(cli):
    groups = cli("related", EXAMPLES).out.split("\n\n")[:-1]
    best = [float(shortlist(group + "\n")[0].split()[0]) for group in groups]
    assert len(best) == len(opened(EXAMPLES).ids) and best == sorted(best, reverse=True)


@pytest.mark.parametrize("page", [DIARY, "kiln.md", "porcelain.md"])
def test_a_named_page_ends_with_what_related_lists_next(cli, page):
    out = cli("suggest", EXAMPLES, page).out
    suggested = {target for *_, target in entries(out)}
    listed = shortlist(cli("related", EXAMPLES, page, "--top", len(suggested) + 5).out)
    rest = [item for item in listed if item.split()[2] not in suggested][:5]
    assert len(rest) == 5 and out.endswith("".join(rest)) and shortlist(out) == rest


def test_each_named_page_has_its_own_shortlist(cli):
    out = cli("suggest", EXAMPLES, "kiln.md", "porcelain.md").out
    alone = [shortlist(cli("suggest", EXAMPLES, page).out) for page in ("kiln.md", "porcelain.md")]
    assert shortlist(out) == alone[0] + alone[1]


@pytest.mark.parametrize("flags", [["--limit", 1], ["--check"], ["--mentions"], ["--system", "titles"]])
def test_a_narrower_question_gets_no_shortlist(cli, flags):
    out = cli("suggest", EXAMPLES, DIARY, *flags).out
    assert entries(out) and not shortlist(out)


def test_related_holds_every_suggestion_with_its_words_and_no_lower_score():
    suggested = {(s.source, s.target): s for s in linkdisc.suggest(EXAMPLES, min_score=LEAST_WORDS)}
    worded = [page for page in linkdisc.related(EXAMPLES, top=100) if page.words]
    assert len(worded) == len(suggested) > 100
    for page in worded:
        assert page.words == replace(suggested[page.source, page.target], alternatives=())
        assert page.score >= page.words.score


def test_the_words_of_a_related_page_can_be_applied(folder, cli):
    root = folder({**PAGES, "a.md": "Thread the loom today.\n"})
    (record,) = cli("related", root, "a.md", "--top", 1, "--format", "jsonl").records
    assert cli("apply", root, "-", feed=json.dumps(record["words"])).status == 0
    assert (root / "a.md").read_text() == "Thread the [loom](Loom.md) today.\n"


def test_a_pin_leads_the_shortlist(folder):
    root = folder({**PAGES, "a.md": "Thread the loom with blue.\n", "linkdisc.toml": '[pins]\nblue = "Dye.md"\n'})
    best = next(iter(linkdisc.related(root, ["a.md"])))
    assert (best.target, best.score, best.why) == ("Dye.md", 1, "“blue”: pinned in linkdisc.toml")


def test_rejected_words_no_longer_speak_for_their_page(folder, cli):
    root = folder({**PAGES, "Loom.md": "---\naliases: [jacquard]\n---\n# Loom\n", "a.md": "Thread the jacquard.\n"})
    (before,) = linkdisc.related(root, ["a.md"], to="Loom.md")
    (record,) = cli("suggest", root, "a.md", "--to", "Loom", "--min-score", 0, "--format", "jsonl").records
    assert cli("apply", root, "-", feed=json.dumps({**record, "verdict": "reject"})).status == 0
    (after,) = linkdisc.related(root, ["a.md"], to="Loom.md")
    assert before.words and not after.words and after.score < before.score / 2 and "its alias" not in after.why


def test_a_draft_gets_a_shortlist(folder, cli, tmp_path):
    (tmp_path / "draft.md").write_text("Thread the loom today.\n")
    out = cli("suggest", folder(PAGES), tmp_path / "draft.md", "--min-score", 1).out
    assert f"The best pages for {tmp_path}/draft.md" in out and "Thread the [loom] today." in shortlist(out)[0]


def test_suggest_to_ends_with_the_sources_that_related_lists_next(cli):
    best = next(iter(linkdisc.suggest(EXAMPLES, to="trimming.md", min_score=0, limit=1)))
    out = cli("suggest", EXAMPLES, "--to", "trimming.md", "--min-score", best.score).out
    listed = shortlist(cli("related", EXAMPLES, "--to", "trimming.md", "--top", 6).out)
    assert [source for source, *_ in entries(out)] == [best.source]
    assert shortlist(out) == [item for item in listed if best.source not in item] and len(shortlist(out)) == 5


@pytest.mark.parametrize("is_large", [False, True])
def test_a_page_that_shares_nothing_with_any_other_still_gets_sources(pottery, cli, monkeypatch, is_large):
    (pottery / "sourdough.md").write_text(STRANGER)
    if is_large:
        monkeypatch.setattr(backlinks, "_SMALLEST", 0)
    for command in ("suggest", "related"):
        out = cli(command, pottery, "--to", "Sourdough").out
        assert "The best sources for sourdough.md" in out and len(shortlist(out)) == 5
    assert [page.source for page in linkdisc.related(pottery, ["clay.md"], to="Sourdough")] == ["clay.md"]
    with linkdisc.Workspace(pottery) as workspace:
        assert len(workspace.unplaced(workspace.suggest(to="Sourdough"), "Sourdough")) == 5


def test_the_source_with_a_common_subject_is_the_best(pottery):
    (pottery / "sourdough.md").write_text("# Sourdough\n\nA starter of rye needs a warm place.\n")
    (pottery / "lunch.md").write_text("# Lunch\n\nWe ate a loaf of rye, made with a starter.\n")
    best = next(iter(linkdisc.related(pottery, to="Sourdough")))
    assert best.source == "lunch.md" and "both mention" in best.why
    assert "“starter”" in best.why and "“rye”" in best.why


def test_a_page_that_may_get_no_link_says_so(folder, cli):
    root = folder({**PAGES, "x.md": f"---\nlinkdisc: not-target\n---\n{STRANGER}"})
    for command in ("suggest", "related"):
        out = cli(command, root, "--to", "x.md").out
        assert "No source is left" in out and not shortlist(out)


def test_a_title_in_a_reason_stays_text(folder, cli):
    root = folder({**PAGES, "x.md": "# Reed \x1b[2J\u202e (weaving)\n", "a.md": "Clean the reed.\n"})
    for command in ("suggest", "related"):
        out = cli(command, root, "a.md", "--min-score", 0).out
        assert "part of the title “Reed" in out and not re.search("[\x1b\u202e]", out)


FILLER = "It rained all day, and then it did not. " * 20
NO_SUBJECTS = {
    "code": "Look in `src` and then in the `src`.",
    "passing mention": "It was written in Zig.",
    "verb": "You must rebuild it, and we rebuild it.",
    "part of a word": "It is a cross-stitch or a cross-hatch.",
}


@pytest.mark.parametrize("sentence", NO_SUBJECTS.values(), ids=NO_SUBJECTS)
def test_only_a_subject_of_both_pages_is_named(folder, sentence):
    text = f"{sentence} Boil it with alum. Weigh the alum. {FILLER}\n"
    others = {f"{number}.md": FILLER for number in range(4)}
    root = folder({**PAGES, **others, "Madder.md": text, "Woad.md": f"Hello. {text}"})
    (page,) = linkdisc.related(root, ["Madder.md"], to="Woad.md")
    named = re.findall("“(.*?)”", page.why.partition("both mention")[2])
    assert set(named) - {"stitch", "hatch"} == {"alum"} or (page.words and "alum" in page.words.anchor and not named)


def test_words_with_one_stem_are_no_common_subject(folder):
    root = folder({**PAGES, "a.md": "It is for a university.\n", "b.md": "It is in the universe.\n"})
    (page,) = linkdisc.related(root, ["a.md"], to="b.md")
    assert "both mention" not in page.why


def checked_kinds(root):
    """Check every reason of every related page against the files, and return the kinds that occurred."""
    found, seen = linkdisc.related(root, top=15), set()
    pairs = {(source, target) for source, _, target in linked(found.collection)}
    text = {name: (root / name).read_text(encoding="utf-8") for name in found.collection.ids}
    said = {name: words(re.sub(r"\]\([^)]*\)", "", text[name])) for name in text}
    for page in found:
        source, target = page.source, page.target
        linkers = {other for other, to in pairs if to == target}
        for claim in page.why.split("; "):
            quoted = re.findall("“(.*?)”", claim)
            if claim.startswith("“"):
                kind, is_true = "phrase", holds(said[source], words(quoted[0]))
                assert not page.words or claim == f"“{page.words.sentence[1]}”: {page.words.why}"
            elif claim.startswith("both mention "):
                kind = "subjects"
                is_true = all(holds(said[name], words(subject)) for subject in quoted for name in (source, target))
            elif count := re.fullmatch(r"(\d+) (similar )?pages link to it", claim):
                alike = [other for other in linkers if len(set(said[other]) & set(said[source])) > 5]
                kind = "similar linkers" if count[2] else "linkers"
                is_true = 2 <= int(count[1]) <= len(alike) if count[2] else int(count[1]) == len(linkers)
            else:
                facts = {
                    "it links back": (target, source) in pairs,
                    "similar wording": any(len(word) > 3 for word in set(said[source]) & set(said[target])),
                    "in the same folder": source.rpartition("/")[0] == target.rpartition("/")[0],
                    "little in common": (target, source) not in pairs and not page.words,
                }
                kind, is_true = claim, facts[claim]
            assert is_true, (page, claim)
            seen.add(kind)
    return seen


@pytest.mark.parametrize("seed", range(3))
def test_reasons_for_pages_are_true_in_random_collections(folder, seed):
    assert checked_kinds(folder(random_pages(seed))) >= {"phrase", "it links back"}


def test_reasons_for_pages_are_true_in_the_sample():
    assert checked_kinds(EXAMPLES) >= {"phrase", "subjects", "it links back", "similar linkers", "linkers"}


def test_a_small_folder_is_a_last_reason(folder):
    others = {f"{number}.md": f"Day {number}.\n" for number in range(6)}
    root = folder({**others, "bread/a.md": STRANGER, "bread/b.md": "# Ovens\n\nHeat matters.\n"})
    why = {page.source: page.why for page in linkdisc.related(root, to="bread/a.md", top=10)}
    assert why == {**dict.fromkeys(others, "little in common"), "bread/b.md": "in the same folder"}

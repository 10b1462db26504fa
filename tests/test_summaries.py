"""The last line of a command says what happened, whatever the counts."""

from conftest import PAGES

from linkdisc.report.suggestions import lower_scores


def test_lower_scores_are_counted_in_the_right_number():
    assert lower_scores(0, 0.3, limited=True) == ""
    assert lower_scores(1, 0.3, limited=False) == " 1 more scores under 0.3; --min-score shows it."
    assert lower_scores(2000, 0.3, limited=True) == " 2,000 more score lower."


def test_a_collection_with_nothing_to_do_is_told_so_plainly(folder, cli):
    root = folder({"a.md": "", "b.txt": ""})
    left_out = "linkdisc: left out 1 document: read-only formats and drafts cannot be edited\n"
    assert cli("review", root).err == left_out + "Nothing to review.\n"
    assert cli("evaluate", root).fails_with("0 could be held out, and 10 are needed")


def test_pages_related_to_one_are_found_among_the_others(folder, cli):
    root = folder(PAGES | {"a.md": "The loom holds the warp."})
    assert cli("related", root, "--to", "Loom", "--top", 1).out.endswith("1 related page among 5 documents.\n")

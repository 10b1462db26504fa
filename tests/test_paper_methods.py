"""The methods of Erbs, Zesch and Gurevych, against the paper's example and against libraries."""

import json
import math
from itertools import product

import networkx as nx
import numpy as np
import pytest
from conftest import EXAMPLES, PAGES
from helpers import opened
from rank_bm25 import BM25Okapi
from scipy.sparse import block_diag, csr_array

import linkdisc
from linkdisc.erbs.anchor_counts import AnchorCounts
from linkdisc.erbs.cooccurrence import pagerank
from linkdisc.erbs.full_text import Bm25, TermCounts
from linkdisc.index.index import Index
from linkdisc.methods import RANKINGS, RETRIEVALS, SELECTIONS
from linkdisc.runtime.shards import Runner
from linkdisc.runtime.sparse import best_in_rows

WASHINGTON = {
    "president.md": "The first president.\n",
    "capital.md": "The capital city.\n",
    "a.md": "[Washington](president.md) led the army.\n",
    "b.md": "Then [Washington](president.md) retired.\n",
    "c.md": "Congress meets in [Washington](capital.md).\n",
    "d.md": "We read of Washington.\n",
}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def selected(cli, root, method, document="a.md"):
    return cli("select", root, document, "--method", method).records


def test_the_papers_washington_example(folder, cli):
    root = folder(WASHINGTON)
    candidates = lines(selected(cli, root, "link-anchors", "d.md"))
    (probability,) = cli("rank", root, "--method", "anchor-probability", feed=candidates).records
    (strength,) = cli("rank", root, "--method", "anchor-strength", feed=candidates).records
    (link,) = cli("targets", root, "--method", "links", feed=candidates).records
    assert (probability["score"], strength["score"]) == (3 / 4, 2 / 4)
    assert (link["target"], link["score"]) == ("president.md", pytest.approx(2 / 3, abs=1e-6))
    assert link["alternatives"] == [{"target": "capital.md", "score": pytest.approx(1 / 3, abs=1e-6)}]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("tokens", ["yellow", "spindle", "Bank", "England", "weaves", "wool"]),
        ("noun-phrases", ["yellow spindle", "Bank", "England", "wool"]),
        ("entities", ["Bank of England"]),
        ("titles", ["wool"]),
        ("link-anchors", ["yellow"]),
    ],
)
def test_selection(folder, cli, method, expected):
    text = "# Dye\n\nThe yellow spindle is at the Bank of England, and it weaves with wool. A yellow spindle!\n"
    root = folder({**PAGES, "a.md": text, "b.md": "[Yellow](Dye.md)"})
    found = [record["anchor"] for record in selected(cli, root, method)]
    assert [anchor for anchor in found if method == "tokens" or anchor != "weaves"] == expected


def test_ngrams_cross_no_punctuation(folder, cli):
    found = [record["anchor"] for record in selected(cli, folder({"a.md": "Bolt of cloth, red dye."}), "ngrams")]
    assert found == ["Bolt", "Bolt of cloth", "cloth", "red", "red dye", "dye"]


def test_a_language_that_cannot_be_tagged(folder, cli):
    assert cli("select", folder(PAGES), "--method", "noun-phrases", "--language", "de").fails_with("English only")


def ranked(cli, root, method, *flags, select="tokens"):
    records = cli("rank", root, "--method", method, *flags, feed=lines(selected(cli, root, select))).records
    return {record["anchor"]: record["score"] for record in records}


def test_position_length_and_tfidf(folder, cli):
    root = folder({"a.md": "warp weft weft reed", "b.md": "warp reed", "c.md": "warp", "d.md": "yarn"})
    assert ranked(cli, root, "position", "--density", "1") == {"warp": 1, "weft": 0.5, "reed": 0.25}
    expected = {"weft": 2 * math.log(4), "reed": math.log(2), "warp": math.log(4 / 3)}
    assert ranked(cli, root, "tfidf", "--density", "1") == pytest.approx(expected, abs=1e-5)
    assert ranked(cli, root, "length", "--density", "0.5", select="ngrams") == {
        "warp weft weft": 3,
        "weft weft reed": 3,
    }


@pytest.mark.parametrize(("density", "count"), [("0.001", 1), ("0.06", 3), ("0.1", 5)])
def test_density_is_relative_to_length(folder, cli, density, count):
    root = folder({"a.md": " ".join(f"w{n}" for n in range(50))})
    assert len(ranked(cli, root, "position", "--density", density)) == count


@pytest.mark.parametrize(
    ("window", "edges"),
    [
        ("1", [("warp", "weft", 2), ("warp", "reed", 1), ("reed", "yarn", 1)]),
        ("0", [("warp", "weft", 2), ("warp", "reed", 2), ("weft", "reed", 1)]),
    ],
)
def test_cooccurrence_is_pagerank_of_the_hand_built_graph(folder, cli, window, edges):
    graph = nx.Graph()
    graph.add_nodes_from(["warp", "weft", "reed", "yarn"])
    graph.add_weighted_edges_from(edges)
    found = ranked(
        cli, folder({"a.md": "warp weft warp reed. yarn"}), "cooccurrence", "--density", "1", "--window", window
    )
    assert found == pytest.approx(
        {node: 4 * rank for node, rank in nx.pagerank(graph, tol=1e-10, max_iter=999).items()}, abs=1e-4
    )


def test_pagerank_of_many_graphs_at_once_equals_networkx():
    graphs = [nx.gnm_random_graph(size, size, seed=size) for size in (1, 6, 25)]
    for graph in graphs:
        nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 4 for edge in graph.edges}, "weight")
    weights = csr_array(block_diag([nx.to_scipy_sparse_array(graph) for graph in graphs]))
    expected = [rank for graph in graphs for rank in nx.pagerank(graph, tol=1e-12, max_iter=999).values()]
    assert pagerank(weights, np.repeat([0, 1, 2], [1, 6, 25])) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_bm25_equals_rank_bm25_given_its_idf(seed):
    rng = np.random.default_rng(seed)
    documents = [rng.zipf(1.5, rng.integers(1, 40)).clip(max=30) - 1 for _ in range(40)]
    oracle = BM25Okapi([document.tolist() for document in documents])
    counts = csr_array(np.array([np.bincount(document, minlength=30) for document in documents], float))
    index = Bm25.of(counts, np.array([oracle.idf.get(term, 0) for term in range(30)]), np.ones(40, bool))
    queries = rng.integers(0, 30, (10, 3))
    (scores,) = index.scores(csr_array(np.array([np.bincount(query, minlength=30) for query in queries], float)))
    expected = np.array([oracle.get_scores(query.tolist()) for query in queries])
    assert scores.toarray() == pytest.approx(expected, abs=1e-4)
    assert best_in_rows(scores, 1).sum(axis=1) == pytest.approx(expected.max(axis=1), abs=1e-4)


def targets_of(cli, root, anchor, *flags):
    start = (root / "a.md").read_text(encoding="utf-8").index(anchor)
    record = {"source": "a.md", "start": start, "end": start + len(anchor), "mine": 7}
    (link,) = cli("targets", root, *flags, feed=lines([record])).records
    assert (link["mine"], link["anchor"]) == (7, anchor)
    return [link["target"], *(other["target"] for other in link["alternatives"])]


BANKS = {
    "Bank (money).md": "A bank lends money. The bank keeps savings at a bank.",
    "Bank (river).md": "A bank is the muddy edge of a river, where herons fish.",
    "Sand bank.md": "Sand lies under the sea.",
    **PAGES,
}


@pytest.mark.parametrize("method", ["bm25", "okapi"])
def test_full_text_search_and_its_expansions(folder, cli, method):
    root = folder({**BANKS, "a.md": "# Log\n\nHerons fish in the muddy river. We left. My savings are in a bank."})
    assert targets_of(cli, root, "bank", "--method", method) == ["Bank (money).md", "Bank (river).md"]
    assert targets_of(cli, root, "bank", "--method", method, "--expand", "first-sentence")[0] == "Bank (river).md"
    assert targets_of(cli, root, "bank", "--method", method, "--expand", "sentence", "--top", "1") == [
        "Bank (money).md"
    ]


@pytest.mark.parametrize(
    ("text", "first"), [("Herons on the banks of a river.", "river"), ("Money in two banks.", "money")]
)
def test_title_search_settles_homonyms_by_context(folder, cli, text, first):
    found = targets_of(cli, folder({**BANKS, "a.md": text}), "banks", "--method", "titles")
    assert (found[0], found[2:]) == (f"Bank ({first}).md", ["Sand bank.md"])


@pytest.mark.parametrize("select", SELECTIONS)
def test_every_combination_of_methods_chains(folder, cli, select):
    root = folder({**PAGES, "a.md": "The Wool goes on a loom.", "b.md": "Some [Wool](Wool.md)."})
    candidates = lines(selected(cli, root, select))
    for rank, targets in product(RANKINGS, RETRIEVALS):
        anchors = cli("rank", root, "--method", rank, "--density", "1", feed=candidates).out
        links = cli("targets", root, "--method", targets, feed=anchors).records
        assert any("Wool" in link["anchor"] and link["target"].startswith(("Wool", "b")) for link in links), (
            rank,
            targets,
        )


@pytest.mark.parametrize("system", ["gpnm", "iclm", "text", "titles"])
def test_suggest_gives_what_the_chain_gives(cli, system):
    methods, draft = linkdisc.methods.SYSTEMS[system], "drafts/studio-diary.md"
    anchors = cli(
        "rank", EXAMPLES, "--method", methods.rank, feed=lines(selected(cli, EXAMPLES, methods.select, draft))
    ).out
    chain = {
        (r["start"], r["target"], round(r["score"], 4))
        for r in cli("targets", EXAMPLES, "--method", methods.targets, feed=anchors).records
    }
    direct = cli("suggest", EXAMPLES, draft, "--system", system, "--format", "jsonl").records
    assert len(direct) > 3 and {(r["start"], r["target"], r["score"]) for r in direct} <= chain


def test_a_draft_passes_through_the_chain(folder, cli):
    root, draft = folder(PAGES), folder({"d.md": "A loom."}, "desk") / "d.md"
    (link,) = cli("targets", root, feed=cli("rank", root, feed=cli("select", root, draft).out).out).records
    assert (link["source"], link["target"]) == (str(draft), "Loom.md")
    assert opened(root).size == len(PAGES)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{oops", "line 3: not JSON"),
        ("[1]", "line 3: a record must be"),
        ('{"source": "Dye.md", "start": 9}', "line 3: the record has no 'end'"),
        ('{"source": "Dye.md", "start": "9", "end": 12}', "line 3: 'start' cannot be"),
        ('{"source": "No.md", "start": 9, "end": 12}', "line 3: 'No.md' is no document"),
        ('{"source": "Dye.md", "start": 9, "end": 12, "anchor": "ink"}', "line 3: Dye.md does not have that anchor"),
        ('{"source": "Dye.md", "start": 0, "end": 1}', "line 3: an anchor must hold"),
    ],
)
def test_a_malformed_record_is_named_by_its_line(folder, cli, line, words):
    feed = '{"source": "Dye.md", "start": 9, "end": 12}\r\n\r\n' + line
    assert cli("rank", folder(PAGES), feed=feed).fails_with(words)


def test_no_records_give_no_records(folder, cli):
    assert cli("rank", folder(PAGES)).records == cli("targets", folder(PAGES)).records == []


def test_the_papers_settings_need_a_papers_method(folder, cli):
    assert cli("suggest", folder(PAGES), "--density", "0.1").fails_with("--density belongs")


@pytest.mark.parametrize("method", ["bm25", "okapi"])
def test_pages_that_are_no_targets_crowd_out_no_others(folder, cli, method):
    lists = {f"List {n} (disambiguation).md": "Bank, bank, bank." for n in range(15)}
    root = folder({**BANKS, **lists, **{f"n{n}.md": "Yarn." for n in range(30)}, "a.md": "A bank."})
    assert targets_of(cli, root, "bank", "--method", method, "--top", "1") == ["Bank (money).md"]


def test_full_text_search_stems_a_query_as_its_own_page_does(folder, cli):
    english, german = "We have not had the {} since it was here.", "Wir haben die {} nicht mehr, und das ist auch gut."
    texts = {"a.md": english, "b.md": english, "c.md": english, "x.md": german, "y.md": german}
    root = folder({name: text.format("Glasuren" if name != "c.md" else "oven") for name, text in texts.items()})
    found = [record for record in cli("select", root, "--method", "tokens").records if record["anchor"] == "Glasuren"]
    links = cli("targets", root, "--method", "bm25", feed=lines(found)).records
    assert [link["target"] for link in links] == ["b.md", "a.md", "y.md", "x.md"]


@pytest.mark.parametrize("command", [*(("rank", "--method", method) for method in RANKINGS), ("targets",)])
def test_shards_and_the_order_of_sources_change_no_result(cli, monkeypatch, command):
    records = cli("select", EXAMPLES).records
    expected = cli(*command, EXAMPLES, feed=lines(records)).records
    monkeypatch.setattr("linkdisc.collection.collection.SHARD_TOKENS", 1000)
    monkeypatch.setattr("linkdisc.api.stages._ANCHORS_AT_ONCE", 100)
    monkeypatch.setattr("linkdisc.runtime.spool.IN_MEMORY", 1000)
    mixed = sorted(records, key=lambda record: record["start"])
    assert len(expected) > 100 and cli(*command, EXAMPLES, feed=lines(mixed)).records == expected


def test_the_counts_agree_with_the_index_where_their_definitions_do():
    collection = opened(EXAMPLES)
    index = Index.build(collection, collection.links, Runner())
    stemmed = AnchorCounts.of(collection, collection.links, None, Runner())
    assert stemmed.documents.tolist() == index.usage[stemmed.table.keys][:, 0].tolist()
    terms = TermCounts.of(collection, Runner())
    assert terms.document_frequency.tolist() == index.stats.terms[terms.terms][:, 0].tolist()

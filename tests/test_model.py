from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
from conftest import EXAMPLES, PAGES
from helpers import opened

import linkdisc
from linkdisc.index.links import Tally, thin, without_sources
from linkdisc.linker import training
from linkdisc.linker.background import Background
from linkdisc.linker.candidates import Sources, find_candidates
from linkdisc.linker.features import Described
from linkdisc.linker.knowledge import gather_knowledge
from linkdisc.linker.linker import Linker
from linkdisc.linker.model import likely_features
from linkdisc.linker.network import Examples, Network, Schedule, fit, sigmoid
from linkdisc.linker.weights import load_weights
from linkdisc.runtime.arrays import pair_key
from linkdisc.runtime.shards import Runner


def test_a_tally_counts_documents_and_leaves_one_out():
    tally = Tally.of(np.array([0, 0, 1, 2]), np.array([7, 7, 7, 9]))
    assert tally.others(np.array([0, 2, 2, 5]), np.array([7, 7, 9, 8])).tolist() == [1, 2, 0, 0]


def described(collection, links, source):
    knowledge = gather_knowledge(collection, Background.of(collection, Runner()), links, Runner())
    batch = collection.batch(np.array([collection.numbers[source]]))
    return Described(find_candidates(Sources(knowledge, batch, batch.local(links[:0]))))


def test_a_documents_own_links_are_no_evidence_for_it():
    collection, model = opened(EXAMPLES), load_weights()
    others = without_sources(collection.links, np.array([collection.numbers["raku.md"]]))
    with_own, without = (described(collection, links, "raku.md") for links in (collection.links, others))
    assert with_own.scene.candidates.target.tolist() == without.scene.candidates.target.tolist()
    expected = likely_features(model.first, without)[2]
    actual = likely_features(model.first, with_own)[2]
    counts = ("phrase_links", "sense_links", "anchor_probability", "anchor_strength", "inward_links", "folder_links")
    for name in (*counts, "spelling_probability", "spelling_share", "siblings_link", "like_its_linkers"):
        assert np.allclose(actual[name], expected[name], atol=1e-4), name
        assert actual[name].any(), name


def test_adapting_does_not_learn_by_heart_that_a_link_is_missing():
    collection = opened(EXAMPLES)
    left = thin(collection.links, 0.8, 0)
    linker = Linker.fit(collection, Background.of(collection, Runner()), left, load_weights(), Runner())
    apart = np.concatenate([documents for documents, _ in linker.model.spares])
    assert sorted(apart) == np.unique(left.source).tolist()

    def missing_links_score(model):
        found = Linker(linker.knowledge, model).propose(np.arange(collection.size), collection, left)
        return found.score[
            np.isin(pair_key(found.source, found.target), np.setdiff1d(collection.links.pairs, left.pairs))
        ].sum()

    assert missing_links_score(linker.model) > 1.03 * missing_links_score(replace(linker.model, spares=()))


@pytest.mark.parametrize("exposure", [1, 0.3])
def test_the_network_recovers_known_chances_from_partly_hidden_labels(exposure):
    rng = np.random.default_rng(0)
    side = rng.integers(0, 2, (20_000, 2)).astype(np.float32)
    label = rng.random(20_000) < np.where(side[:, 0] != side[:, 1], 0.8, 0.1) * exposure
    fresh = Network.fresh(["a", "b"], side, (16,), 0)
    examples = Examples(fresh.standardise(side), label, np.ones(20_000), np.full(20_000, exposure, np.float32))
    network = fit(fresh, examples, Schedule(600, 256, 0.02, 0), 0)
    corners = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], np.float32)
    assert sigmoid(network.logits(network.inflow(["a", "b"], corners))) == pytest.approx([0.1, 0.8, 0.8, 0.1], abs=0.06)


def test_the_shipped_weights_are_small_and_read_only_features_that_exist():
    collection, model = opened(EXAMPLES), load_weights()
    features = likely_features(model.first, described(collection, collection.links, "raku.md"))[2]
    assert set(model.first.names) < set(model.second.names) == set(features.names)
    assert len((resources.files("linkdisc.linker") / "weights.npz").read_bytes()) < 1_000_000


def test_trained_weights_are_reproducible_and_usable(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "FIRST", Schedule(100, 128, 0.01, 0))
    monkeypatch.setattr(training, "SECOND", Schedule(100, 128, 0.01, 0))
    one, two = tmp_path / "one.npz", tmp_path / "two.npz"
    assert [cli("train", EXAMPLES, "--output", path).status for path in (one, two)] == [0, 0]
    assert one.read_bytes() == two.read_bytes()
    found = linkdisc.suggest(EXAMPLES, ["drafts"], options=linkdisc.Options(weights=one))
    assert "kiln.md" in {link.target for link in found}


def test_training_needs_links(folder, cli, tmp_path):
    run = cli("train", folder({**PAGES, "a.md": "[loom](Loom.md)"}), "--output", tmp_path / "w.npz")
    assert run.fails_with("too few links") and not (tmp_path / "w.npz").exists()


def test_weights_of_a_later_format_are_refused(tmp_path):
    np.savez(tmp_path / "w.npz", format_version=2)
    with pytest.raises(linkdisc.LinkdiscError, match="newer linkdisc"):
        load_weights(tmp_path / "w.npz")

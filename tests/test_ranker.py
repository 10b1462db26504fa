"""Guards on the ranker that hold for any sound weights. `benchmarks/breakages.py` shows that they notice a fault."""

import random

import numpy as np
import pytest
from conftest import EXAMPLES, write_files
from helpers import opened
from test_model import all_features, features_of

import linkdisc
from linkdisc.features import batch
from linkdisc.index.index import Index
from linkdisc.linker.linker import Linker
from linkdisc.model.weights import load_weights
from linkdisc.runtime.shards import Runner

GROUPS = {group.__name__: name for name in vars(batch) if name.startswith("OF_") for group in getattr(batch, name)}
WORKSHOP = {
    "Loom.md": "# Loom\n\nA loom holds the warp tight. The shuttle crosses the warp, and the loom beats the weft.\n",
    "Dye.md": "# Dye\n\nA dye colours a vat of water. Madder and indigo need a mordant in the vat.\n",
    "Combing.md": "# Wool Combing\n\nCombing lays the long fibres of a fleece side by side.\n",
    "Wool.md": "# Wool\n\nWool is the fleece of a sheep.\n",
    "a.md": "The shuttle and the warp of a [loom](Loom.md) make the weft.\n",
    "b.md": "The shuttle runs through the warp of the loom and lays the weft.\n\n## Related\n\n"
    "Then see Wool Combing, or a dye.\n",
    "c.md": "A [loom](Loom.md) has a shuttle, a warp and a weft.\n",
}
LOOM, DYE, COMBING, WOOL = (
    ("loom", "Loom.md"),
    ("dye", "Dye.md"),
    ("Wool Combing", "Combing.md"),
    ("Wool", "Wool.md"),
)
EXPECTED = {
    "look": ("letters", COMBING, DYE),
    "context": ("left_definite", LOOM, DYE),
    "lead_in": ("under_pointer_heading", DYE, LOOM),
    "place": ("position", DYE, LOOM),
    "usage": ("documents", LOOM, DYE),
    "phrase_links": ("anchor_probability", LOOM, DYE),
    "name_match": ("by_title", WOOL, ("Wool", "Combing.md")),
    "target_use": ("target_count", LOOM, DYE),
    "description_match": ("title_in_anchor", ("Wool", "Combing.md"), ("warp", "Loom.md")),
    "nearness": ("topic", COMBING, WOOL),
    "sense_links": ("sense_links", LOOM, DYE),
    "sentence_match": ("sentence_says_see", COMBING, LOOM),
    "surroundings": ("local_topic", LOOM, DYE),
    "spelling_links": ("spelling_links", LOOM, DYE),
    "likeness": ("cosine", LOOM, DYE),
    "graph_links": ("similar_documents_link", LOOM, DYE),
    "sibling_links": ("siblings_link", LOOM, DYE),
    "rivals": ("rival_overlap", WOOL, DYE),
    "relatedness": ("related_topic", LOOM, DYE),
}
"""For each group: one of its features, and two candidates in b.md, of which the first must have more of it."""


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """The features of each (anchor, target) in b.md."""
    collection = opened(write_files(tmp_path_factory.mktemp("workshop"), WORKSHOP), cache=False)
    features = features_of(collection, collection.links, "b.md")
    found, columns = features.found, all_features(features)
    tokens, forms = found.sources.batch.words.tokens, found.forms[found.candidates.form]
    rows = zip(
        tokens.start[forms.first], tokens.end[forms.last - 1], found.candidates.target, columns.values.T, strict=True
    )
    return {
        (WORKSHOP["b.md"][start:end], collection.ids[target]): dict(zip(columns.names, values, strict=True))
        for start, end, target, values in rows
    }


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_of_features_tells_two_candidates_apart(workshop, group):
    feature, more, less = EXPECTED[group]
    assert workshop[more][feature] > workshop[less][feature] + 0.01


@pytest.fixture(scope="module")
def scores():
    """A function that scores the examples' pages as if they had no links, and the others had theirs."""
    collection = opened(EXAMPLES, cache=False)
    linker = Linker(Index.build(collection, collection.links, Runner()), load_weights())
    return lambda: linker.estimate(np.arange(20), collection, collection.links[:0]).chance


def zeroed(groups, name):
    def zeros(group):
        return lambda *given: {feature: np.zeros_like(column) for feature, column in group(*given).items()}

    return tuple(zeros(group) if group.__name__ == name else group for group in groups)


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_of_features_reaches_the_scores(scores, monkeypatch, group):
    whole = scores()
    monkeypatch.setattr(batch, GROUPS[group], zeroed(getattr(batch, GROUPS[group]), group))
    assert np.abs(scores() - whole).max() > 0.002


@pytest.mark.parametrize("source", ["raku.md", "kiln.md", "clay.md", "slip.md"])
def test_no_feature_gives_away_a_pages_own_links(source):
    collection = opened(EXAMPLES)
    others = collection.links[collection.links.source != collection.numbers[source]]
    actual, expected = (all_features(features_of(collection, links, source)) for links in (collection.links, others))
    assert actual.values.shape == expected.values.shape
    # One page's links move the collection's rates a little. `target_surprise` knows that it has some, but not which.
    moved = {name for name in actual.names if np.abs(actual[name] - expected[name]).max() > 0.05}
    assert moved <= {"target_surprise"}


def test_a_house_style_is_learned_from_the_collections_links(folder):
    """These authors link nothing in a page's first paragraph, and every name in its second."""
    rng = random.Random(0)
    names = [
        start + end
        for start in ["Bor", "Cal", "Dun", "Fen", "Gil", "Har", "Kel", "Lom", "Mar", "Nor"]
        for end in ("ada", "ek", "is", "on", "uth", "ymo")
    ]

    def page(link):
        some = rng.sample(names, 12)
        first, second = some[:6], [link.format(name) for name in some[6:]]
        return "\n\n".join(" ".join(f"We went to {name} by road." for name in part) for part in (first, second))

    files = {f"{name}.md": f"# {name}\n\n{name} is a town.\n" for name in names}
    files |= {f"trip {number}.md": page("[{0}]({0}.md)") for number in range(120)} | {"draft.md": page("{}")}
    root = folder(files)
    found = [link for link in linkdisc.suggest(root, ["draft.md"], min_score=0) if link.anchor in names]
    first, second = (np.mean([link.score for link in found if link.line == line]) for line in (1, 3))
    assert second > first + 0.25

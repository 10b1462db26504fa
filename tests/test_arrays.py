import numpy as np
import pytest
from scipy.sparse import random_array

from linkdisc.collection.collection import Proposals
from linkdisc.linker.decode import choose
from linkdisc.runtime import arrays
from linkdisc.runtime.arrays import Strings, numbered, numbered_pairs, stable_order
from linkdisc.runtime.shards import Runner, split
from linkdisc.runtime.sparse import DenseRows, Profiles, entries, strongest


def test_ranges_and_covered():
    assert arrays.ranges(np.array([5, 0, 2]), np.array([2, 0, 3])).tolist() == [5, 6, 2, 3, 4]
    assert arrays.covered(5, np.array([0, 3]), np.array([1, 5])).tolist() == [True, False, False, True, True]


def test_rank_within_orders_negative_scores_and_keeps_ties():
    rank = arrays.rank_within(np.array([1, 0, 1, 1, 0, 1]), np.array([-2.0, 0.0, 3.0, -1.0, -0.0, 3.0]))
    assert rank.tolist() == [3, 0, 0, 2, 1, 1]


def test_best_other():
    assert arrays.best_other(np.array([0, 0, 0, 1, 2, 2]), np.array([1, 5, 3, 9, 4, 4])).tolist() == [5, 3, 5, 0, 4, 4]


def test_strings_round_trip():
    strings = arrays.Strings.of(["é", "", "陶器", "x"])
    assert (strings.tolist(), strings[2], strings.slice(1, 3).tolist()) == (
        ["é", "", "陶器", "x"],
        "陶器",
        ["", "陶器"],
    )


def test_profiles_agree_with_dense_products():
    matrix = random_array((20, 30), density=0.3, format="csr", rng=1, dtype=np.float32)
    queries = random_array((4, 30), density=0.4, format="csr", rng=2, dtype=np.float32)
    profiles, top = Profiles.of(matrix, 5), strongest(matrix, 5).toarray()
    assert np.allclose(np.sort(top)[:, -5:], np.sort(matrix.toarray())[:, -5:])
    rows, query = np.arange(20), np.arange(20) % 4
    assert np.allclose(
        profiles.dot(rows, DenseRows.of(queries), query), (top @ queries.toarray().T)[rows, query], atol=1e-4
    )
    assert np.allclose(profiles.matrix(30).toarray(), top)
    assert np.allclose(entries(matrix, rows, rows), matrix.toarray()[rows, rows])


def test_shards_keep_every_item_in_order():
    shards = split(np.arange(6), np.array([4, 4, 4, 30, 1, 1]), 10)
    assert [shard.tolist() for shard in shards] == [[0, 1, 2], [3], [4, 5]]


@pytest.mark.parametrize("holds_gil", [False, True])
def test_runner_keeps_order(holds_gil):
    assert list(Runner(2).map(pow, range(9), 2, holds_gil=holds_gil)) == [n * n for n in range(9)]


@pytest.mark.parametrize("seed", range(10))
def test_choose_equals_a_greedy_loop(seed):
    rng = np.random.default_rng(seed)
    source = rng.integers(0, 3, 80)
    first = source * 100 + rng.integers(0, 30, 80)
    last, target, score = first + rng.integers(1, 4, 80), rng.integers(0, 12, 80), rng.random(80)
    pairs, taken, expected = set(), set(), []
    for row in np.argsort(-score):
        tokens = set(range(first[row], last[row]))
        if (source[row], target[row]) not in pairs and not tokens & taken:
            pairs.add((source[row], target[row]))
            taken |= tokens
            expected.append(row)
    assert choose(Proposals(first, last, source, target, score, source)).tolist() == expected


@pytest.mark.parametrize("seed", range(3))
def test_stable_order_and_find_against_plain_numpy(seed):
    rng = np.random.default_rng(seed)
    columns = rng.integers(-3, 3, (3, 500))
    assert arrays.stable_order(*columns).tolist() == np.lexsort(columns[::-1]).tolist()
    table, keys = np.unique(rng.integers(0, 20_000, 9000)), rng.integers(-5, 20_005, 3000)
    places = {key: place for place, key in enumerate(table.tolist())}
    assert arrays.find(table, keys).tolist() == [places.get(key, -1) for key in keys.tolist()]


def test_strings_may_hold_nul():
    assert arrays.Strings.of(["a\0b", ""]).tolist() == ["a\0b", ""]


@pytest.mark.parametrize("kind", [np.int32, np.int64, np.uint64])
@pytest.mark.parametrize(("size", "asked"), [(1, 2000), (3000, 50), (3000, 5000), (9000, 2000)])
def test_find_gives_the_first_place_by_hashing_as_by_searching(kind, size, asked):
    rng = np.random.default_rng(size)
    values = rng.integers(np.iinfo(kind).min, np.iinfo(kind).max, 2 * size, kind)
    table, keys = np.sort(rng.choice(values, size)), rng.choice(values, asked)
    first = {key: place for place, key in reversed(list(enumerate(table.tolist())))}
    expected = [first.get(key, -1) for key in keys.tolist()]
    assert arrays.find(table, keys).tolist() == expected
    assert arrays.find(table, keys, arrays.hash_index(table)).tolist() == expected


@pytest.mark.parametrize("largest", [3, 5000, 2**31 - 1])
def test_numbering_and_ordering_against_plain_numpy_whatever_the_range(largest):
    one, two, three = np.random.default_rng(largest).integers(0, largest, (3, 3000))
    assert [part.tolist() for part in numbered(one)] == [part.tolist() for part in np.unique(one, return_inverse=True)]
    pairs, place = np.unique(np.column_stack([one, two]), axis=0, return_inverse=True)
    assert [part.tolist() for part in numbered_pairs(one, two)] == [*pairs.T.tolist(), place.ravel().tolist()]
    assert stable_order(one % 2, -two, three).tolist() == np.lexsort((three, -two, one % 2)).tolist()


def test_strings_of_every_width_are_cut_and_joined_where_they_end():
    rng = np.random.default_rng(0)
    strings = ["".join(rng.choice(["a", "é", "語", "😀", "\udc80"], size)) for size in rng.integers(0, 4, 200)]
    assert Strings.join([Strings.of(strings[:50]), Strings.of(()), Strings.of(strings[50:])]).tolist() == strings

"""Ropes and keyed tables read as plain arrays and dictionaries do."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from linkdisc.runtime import rope, tables
from linkdisc.runtime.rope import Rope, merged, spliced
from linkdisc.runtime.tables import Counts, Posting, Postings, RunningTally, Tally

seeds = pytest.mark.parametrize("seed", range(6))


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(rope, "SMALLEST", 0)
    monkeypatch.setattr(tables, "_FEWEST_MERGED", 10)


def same(actual, expected):
    return np.array_equal(actual, expected) and actual.dtype == expected.dtype


@seeds
@pytest.mark.parametrize("row", [(), (3,)])
def test_a_rope_reads_as_the_joined_array(seed, row):
    rng = np.random.default_rng(seed)
    pieces = [rng.integers(99, size=(size, *row), dtype=np.int32) for size in rng.permutation([0, 1, 2, 3, 5])]
    ours, plain = spliced([spliced(pieces[:3]), *pieces[3:]]), np.concatenate(pieces)
    assert isinstance(ours, Rope) and (len(ours), ours.shape) == (11, plain.shape)
    edges, places = [None, *range(-13, 14)], rng.integers(-11, 11, (4, 5))
    slices = [slice(start, stop) for start in edges for stop in edges]
    for where in [
        *slices,
        slice(None, None, -2),
        *range(-11, 11),
        places,
        places[0],
        places[0, :0],
        [3, -1],
        rng.random(11) < 0.5,
    ]:
        assert same(ours[where], plain[where]), where
    assert same(ours.take(2 * places, 0, mode="clip"), plain.take(2 * places, 0, mode="clip"))
    assert same(ours + 1, plain + 1) and same(ours > ours[::-1], plain > plain[::-1]) and ours.sum() == plain.sum()
    assert np.shares_memory(ours[1:].pieces[-1], [piece for piece in pieces if len(piece)][-1])


@pytest.mark.parametrize("place", [5, -6, -8])
def test_a_rope_has_no_place_outside_it(place):
    with pytest.raises(IndexError):
        spliced([np.arange(3), np.arange(2)])[place]


def tally(rng, size, low=1):
    return Tally(
        rng.integers(1, 30, size).astype(np.uint64) << np.uint64(58), rng.integers(low, 4, (size, 2), np.int32)
    )


@seeds
def test_merged_rows_are_where_their_origin_says(seed):
    rng = np.random.default_rng(seed)
    origin = np.where(rng.random(20) < 0.3, -1, np.sort(rng.choice(25, 20, replace=False)))
    old, new = tally(rng, 25), tally(rng, (origin < 0).sum())
    expected = old.counts[origin]
    expected[origin < 0] = new.counts
    assert same(merged(old, new, origin).counts, expected) and not len(merged(old, new, origin[:0]))


@seeds
def test_counts_are_the_sums_of_what_was_added_and_taken(seed):
    rng, running = np.random.default_rng(seed), RunningTally()
    parts, asked = [tally(rng, size) for size in (8, 0, 30, 5)], np.arange(32, dtype=np.uint64) << np.uint64(58)
    for part in parts:
        running.add(part)

    def sums(parts):
        return sum((asked[:, None] == part.keys) @ part.counts for part in parts)

    built, added = Counts.of(running.total()), tally(rng, 9)
    changed = built.plus(-parts[2], added).plus(-parts[0])
    assert np.array_equal(built[asked], sums(parts)) and np.array_equal(changed[asked], sums([parts[3], added]))
    assert built.changed_share == built.plus(added, -added).changed_share == 0 < changed.changed_share
    once = Tally.of(added.keys)
    assert dict(zip(once.keys, once.counts[:, 0], strict=True)) == Counter(added.keys)


@dataclass(frozen=True)
class Ranked(Posting):
    rank: np.ndarray


@seeds
def test_postings_are_the_rows_that_stand(seed):
    rng, asked = np.random.default_rng(seed), np.array([3, 99, 0, 3, 5], np.uint64)

    def rows_about(pages):
        """Each page has at most one row for a key."""
        pairs = np.array([(key, page) for page in pages for key in range(6) if rng.random() < 0.7], np.uint64)
        return Ranked(*pairs.reshape(-1, 2).T, rng.permutation(len(pairs)).astype(np.int32))

    def listed(places, rows):
        return sorted(zip(places.tolist(), rows.rank.tolist(), rows.page.tolist(), strict=True))

    plain = rows_about(range(12))
    postings = Postings.of(plain, plain.rank)
    for _ in range(4):
        place, row = np.nonzero(asked[:, None] == plain.key)
        expected = listed(place, plain[row])
        assert listed(*postings.get(asked)) == expected
        best = {item for number in range(5) for item in [item for item in expected if item[0] == number][:2]}
        assert best <= set(listed(*postings.get(asked, 2))) <= set(expected)
        pages = rng.choice(14, 3, replace=False).astype(np.uint64)
        new = rows_about(pages[:2])
        postings, plain = postings.replaced(pages, new), Ranked.join([plain[~np.isin(plain.page, pages)], new])

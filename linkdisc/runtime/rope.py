"""A long column that is edited without being copied."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from linkdisc.runtime.arrays import Array, Rows, Table

T = TypeVar("T", bound=Table)

SMALLEST = 1_000_000
"""The size in bytes below which copying a column is quicker than keeping its pieces."""


class Rope(NDArrayOperatorsMixin):
    """Several arrays that behave as one. Indexing touches only the pieces it needs; any other use joins them first."""

    def __init__(self, pieces: list[Array]) -> None:
        self.pieces, self.dtype = pieces, pieces[0].dtype
        self.bounds = [0, *accumulate(map(len, pieces))]
        self.shape = self.bounds[-1], *pieces[0].shape[1:]

    def __len__(self) -> int:
        return self.bounds[-1]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.concatenate(self.pieces, dtype=dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*(np.asarray(x) if isinstance(x, Rope) else x for x in inputs), **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def __getitem__(self, where: Any) -> Any:
        if isinstance(where, slice) and where.step is None:
            start, stop, _ = where.indices(len(self))
            low = min(bisect_right(self.bounds, start), len(self.pieces)) - 1
            high = max(bisect_right(self.bounds, stop - 1), low + 1)
            pairs = zip(self.pieces[low:high], self.bounds[low:high], strict=False)
            return spliced(piece[max(start - at, 0) : max(stop - at, 0)] for piece, at in pairs)
        if isinstance(where, slice) or np.asarray(where).dtype == bool:
            return np.asarray(self)[where]
        return self.take(np.asarray(where)) if np.ndim(where) else self.take(np.array([where]))[0]

    def take(self, places: Array, axis: int = 0, mode: str = "raise") -> Array:
        places = places.clip(0, len(self) - 1) if mode == "clip" else np.where(places < 0, places + len(self), places)
        if places.size and places.min() < 0:
            raise IndexError(f"a place is before the start of {len(self)} rows")
        holder = np.searchsorted(self.bounds[1:-1], places, "right")
        taken = np.empty(places.shape + self.shape[1:], self.dtype)
        for number in np.flatnonzero(np.bincount(holder.ravel())).tolist():
            here = holder == number
            taken[here] = self.pieces[number].take(places[here] - self.bounds[number], 0)
        return taken


def pieces_of(column: Array | Rope) -> list[Array]:
    return column.pieces if isinstance(column, Rope) else [column]


def spliced(columns: Iterable[Array]) -> Array:
    """Concatenate columns. A long result is a `Rope`, which shares the memory of its parts."""
    every = [piece for column in columns for piece in pieces_of(column)]
    pieces = [piece for piece in every if len(piece)] or every[:1]
    if len(pieces) == 1:
        return pieces[0]
    return np.concatenate(pieces) if sum(p.nbytes for p in pieces) < SMALLEST else cast(Array, Rope(pieces))


def spliced_tables(parts: Sequence[T]) -> T:
    """Concatenate tables, with each column `spliced`."""
    return type(parts[0])(*(spliced(getattr(part, field.name) for part in parts) for field in fields(parts[0])))


def runs_of(origin: Rows) -> Iterator[tuple[bool, int, int]]:
    """Yield the runs of rows that make up a merged table: whether each is of the new table, its start and its stop.

    `origin` has for each row its place in the old table, or -1 for the next row of the new one.
    """
    is_new = origin < 0
    row = np.where(is_new, np.cumsum(is_new) - 1, origin)
    breaks = np.flatnonzero((np.diff(row) != 1) | (is_new[1:] != is_new[:-1])) + 1
    for start, stop in pairwise([0, *breaks.tolist(), len(origin)] if len(origin) else []):
        yield bool(is_new[start]), int(row[start]), int(row[start]) + stop - start


def merged(old: T, new: T, origin: Rows) -> T:
    """Merge the rows of an old and a new table in the order that `origin` gives. See `runs_of`."""
    return spliced_tables([old[:0], *((new if is_new else old)[a:b] for is_new, a, b in runs_of(origin))])

"""Text knowledge: what each document is about, in forms whose comparison costs the same for any length."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from linkdisc.index.text import TextIndex
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.shards import Runner, split
from linkdisc.runtime.sparse import Profiles, from_rows, rows_of

DIMENSIONS = 64
PROFILE_TERMS = 32
_MOST_DOCUMENTS = 4000
_MOST_TERMS = 30_000


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-6))


def _narrow(weights: csr_array, column: Array, width: int) -> csr_array:
    kept = column[weights.indices] >= 0
    return from_rows(
        rows_of(weights)[kept], column[weights.indices[kept]], weights.data[kept], (weights.shape[0], width)
    )


def _latent_axes(sample: csr_array) -> Array:
    """The leading right singular vectors, by randomised subspace iteration (Halko, Martinsson and Tropp 2011).

    The first is dropped where there are many: it is the words that all documents share.
    """
    rank = min(DIMENSIONS + 1, *sample.shape)
    axes = np.zeros((sample.shape[1], DIMENSIONS), np.float32)
    if rank:
        basis = np.random.default_rng(0).standard_normal((sample.shape[0], rank), np.float32)
        for _ in range(2):
            basis = np.linalg.qr(sample @ (sample.T @ basis))[0]
        image = sample.T @ basis
        values, turn = np.linalg.eigh((image.T @ image).astype(np.float64))
        turn = (turn / np.sqrt(np.maximum(values, 1e-4)))[:, ::-1][:, rank > 8 :][:, :DIMENSIONS]
        axes[:, : turn.shape[1]] = image @ turn.astype(np.float32)
    return axes


def _describe(documents: Array, text: TextIndex, column: Array, axes: Array) -> tuple[Array, Profiles]:
    weights = text.weigh(text.counts[documents])
    return unit(_narrow(weights, column, len(axes)) @ axes), Profiles.of(weights, PROFILE_TERMS)


@dataclass(frozen=True)
class Topics:
    column: Array
    """Each term's row in `axes`, or -1."""
    axes: Array
    vectors: Array
    """Unit vectors of latent semantic analysis."""
    profiles: Profiles
    """Each document's weightiest terms."""

    @classmethod
    def of(cls, text: TextIndex, runner: Runner) -> "Topics":
        sample = text.weigh(text.counts[np.arange(0, text.size, -(-text.size // _MOST_DOCUMENTS))])
        frequency = np.bincount(sample.indices, minlength=len(text.terms)) * text.is_content
        common = np.sort(np.argsort(-frequency, kind="stable")[: min(_MOST_TERMS, int((frequency > 1).sum()))])
        column = np.full(len(text.terms), -1, np.int32)
        column[common] = np.arange(len(common))
        axes = _latent_axes(_narrow(sample, column, len(common)))
        shards = split(np.arange(text.size), np.diff(text.counts.indptr), 100_000)
        vectors, profiles = zip(*runner.map(_describe, shards, text, column, axes), strict=True)
        columns, weights = (np.concatenate([getattr(p, name) for p in profiles]) for name in ("columns", "weights"))
        return cls(column, axes, np.concatenate(vectors), Profiles(columns, weights))

    def project(self, weights: csr_array) -> Array:
        return unit(_narrow(weights, self.column, len(self.axes)) @ self.axes)

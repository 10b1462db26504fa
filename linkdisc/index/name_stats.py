"""`NameStats`: how rare and how often mentioned a page's names are. A change to any other page can alter these."""

from dataclasses import dataclass

import numpy as np

from linkdisc.index.stats import CorpusStats
from linkdisc.index.terms import bucket_of, idf_of
from linkdisc.index.usage import LINKABLE
from linkdisc.runtime.arrays import DocIds, Floats, Ints, Table
from linkdisc.runtime.tables import Counts


@dataclass(frozen=True)
class NameStats(Table):
    """Statistics of each page's names, a row for each page."""

    named_by: Floats
    named_by_linkers: Floats
    """About how many other documents mention its names, and how many of those have links. A name that several pages
    share counts for each in part."""
    title_terms: Ints
    title_shares: Floats
    """Of shape (pages, terms): the buckets of its title's terms, and their shares of the title by idf."""

    @classmethod
    def of(cls, pages: DocIds, stats: CorpusStats, usage: Counts) -> "NameStats":
        names, stems = stats.pages.names.take(pages, 0), stats.pages.title_terms.take(pages, 0)
        page, place = np.nonzero(names)
        counts = usage[names[page, place]][:, : LINKABLE + 1] / np.maximum(
            stats.name_counts[names[page, place]][:, 1:], 1
        )
        # The page itself is among those that mention its names.
        sums = [np.bincount(page, column, len(pages)) - own for column, own in zip(counts.T, (1, 0.5), strict=True)]
        idf = np.zeros(stems.shape, np.float32)
        idf[stems > 0] = idf_of(stats.terms[stems[stems > 0]][:, 0], len(stats.pages) + 1)
        named_by, by_linkers = np.maximum(sums, 0).astype(np.float32)
        return cls(named_by, by_linkers, bucket_of(stems), idf / np.maximum(idf.sum(1, keepdims=True), 1e-6))

"""Counts as unit vectors."""

import numpy as np
from scipy.sparse import csr_array

from linkdisc.runtime.sparse import scale_rows


def tfidf(counts: csr_array) -> csr_array:
    """Sublinear counts times a smoothed inverse document frequency, in rows of length 1."""
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
    data = (1 + np.log(counts.data)) * idf[counts.indices]
    return scale_rows(csr_array((data, counts.indices, counts.indptr), shape=counts.shape))

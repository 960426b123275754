"""Turning counts into weights."""

from typing import Any

import numpy as np

from ..support.checks import checked
from ..support.hints import Array
from ..support.sums import bands


def ppmi(counts: Any, smoothing: float = 1.0, shift: float = 1.0) -> Any:
    """max(0, log(P(word, context) / (P(word) P(context))) - log(shift)), as a new CSR matrix.

    P(context) comes from the columns' sums to the power `smoothing`. 0.75 lowers the scores of rare contexts.
    """
    from scipy import sparse

    checked({"smoothing": smoothing, "shift": shift})
    counts = sparse.csr_matrix(counts)
    if not counts.has_canonical_format:
        counts = counts.copy()
        counts.sum_duplicates()
    if counts.nnz and not (counts.data.min() >= 0 and np.isfinite(counts.data.max())):
        raise ValueError("counts must be finite, and not negative")
    dtype = np.float32 if counts.dtype == np.float32 else np.float64
    parts = bands(counts.indptr, 1 << 22)
    contexts = sum((counts[a:b].astype(np.float64).sum(0).A1 for a, b in parts), np.zeros(counts.shape[1]))
    contexts = np.where(contexts > 0, contexts**smoothing, 0)
    result = [sparse.csr_matrix((0, counts.shape[1]), dtype=dtype)]
    for first, stop in parts:
        part = counts[first:stop].astype(np.float64)
        part.eliminate_zeros()
        expected = np.repeat(part.sum(1).A1, np.diff(part.indptr)) * contexts[part.indices] * (shift / contexts.sum())
        part.data = np.log(np.maximum(part.data / expected, 1)).astype(dtype)
        part.eliminate_zeros()
        result.append(part.copy())
    return sparse.vstack(result, "csr")


def inverse_document_frequencies(counts: Any) -> Array:
    """Of a document-by-word matrix, smoothed as if one more document held every word."""
    idf: Array = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
    return idf


def tfidf(counts: Any, idf: Array) -> Any:
    """Counts times `idf`, with each document scaled to length 1."""
    weights = counts.astype(np.float32)
    weights.data *= idf[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(1).A1), np.diff(weights.indptr))
    return weights

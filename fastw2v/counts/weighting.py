"""Turning counts into weights."""

from typing import Any

import numpy as np

from ..support import tuning
from ..support.checks import checked
from ..support.hints import Array
from ..support.sums import bands


def ppmi(counts: Any, smoothing: float = 1.0, shift: float = 1.0) -> Any:
    """Turn counts into positive pointwise mutual information.

    Each cell becomes max(0, log(P(word, context) / (P(word) P(context))) - log(shift)).

    Parameters
    ----------
    counts : sparse matrix or array
        A row for each word, and a column for each context. It is not changed.
    smoothing : float, default 1.0
        P(context) comes from the columns' sums to this power. 0.75 lowers the scores of rare contexts.
    shift : float, default 1.0
        Its logarithm is taken off each score, as negative sampling does with this many negatives.

    Returns
    -------
    scipy.sparse.csr_matrix
        The weights: float32 if the counts are, and otherwise float64.

    Raises
    ------
    ValueError
        If a count is negative or not finite, or a setting is out of range.
    """
    from scipy import sparse

    smoothing, shift = checked("smoothing", smoothing), checked("shift", shift)
    counts = sparse.csr_matrix(counts)
    if not counts.has_canonical_format:
        counts = counts.copy()
        counts.sum_duplicates()
    if counts.nnz and not (counts.data.min() >= 0 and np.isfinite(counts.data.max())):
        raise ValueError("counts must be finite, and not negative")
    dtype = np.float32 if counts.dtype == np.float32 else np.float64
    # Working on bands of rows keeps the float64 copies small.
    parts = bands(counts.indptr, tuning.BAND_CELLS)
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
    """Weigh each word by how few documents hold it, as if one more document held every word.

    Parameters
    ----------
    counts : scipy.sparse.csr_matrix
        A row for each document, and a column for each word.

    Returns
    -------
    ndarray
        Each word's weight, which is at least 1.
    """
    idf: Array = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
    return idf


def tfidf(counts: Any, idf: Array) -> Any:
    """Multiply counts by their words' weights, and scale each document to length 1.

    Parameters
    ----------
    counts : scipy.sparse.csr_matrix
        A row for each document, and a column for each word. It is not changed.
    idf : ndarray
        Each word's weight.

    Returns
    -------
    scipy.sparse.csr_matrix
        The weights as float32. An empty document stays empty.
    """
    weights = counts.astype(np.float32)
    weights.data *= idf[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(1).A1), np.diff(weights.indptr))
    return weights

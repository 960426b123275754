"""Vectors for texts without training: a mean of whitened word vectors, in which frequent words count for little.

The weights are those of Arora et al. (2017), times each vector's length relative to that of equally frequent words. A
word that is used in few kinds of context gets a long vector, and says more about its text. The whitening keeps the few
directions that all words share from drowning the others.
"""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from .._native.text.pooling import normalize_rows, same_rows, whiten
from ..corpus.encoded import EncodedCorpus
from ..support import tuning
from ..support.hints import Array
from ..support.rows import padded_zeros, row_blocks, unit
from ..support.sums import row_sums
from ..support.threads import ordered_map
from .frequencies import estimated_counts, given_counts
from .table import Table
from .texts import Words, words_of

GOLDEN = (5**0.5 - 1) / 2  # The fractions of its multiples spread evenly over any stretch of rows.
NOT_FINITE = "the word vectors hold NaN or infinity"
FIRST_ROW = np.zeros(1, np.int64)


def _fall(counts: Array) -> bool:
    """Whether keys with these counts are in order of frequency. That is assumed if there are none."""
    return bool(not counts.any() or (counts[0] > counts[-1] and (counts[1:] <= counts[:-1]).all()))


def _sample(shares: Array) -> tuple[Array, Array]:
    """The rows that the whitening is estimated from, and their weights."""
    chances = shares**tuning.WHITENING_POWER
    if len(shares) <= tuning.WHITENING_ROWS:
        return np.arange(len(shares), dtype=np.int64), chances
    chances *= tuning.WHITENING_ROWS / chances.sum()
    # Each row has a fixed lot, so that a few more keys or other counts hardly change the sample.
    rows = np.flatnonzero(np.arange(len(shares)) * GOLDEN % 1 < chances).astype(np.int64)
    return rows, np.maximum(chances[rows], 1)


def _whitening(vectors: Array, weights: Array) -> tuple[Array, Array]:
    """The centre of some unit vectors, and the padded matrix that gives them the same spread in every direction."""
    size, weights = vectors.shape[1], weights * vectors.any(1)
    # With few words for each dimension, full whitening would leave every word equally far from every other.
    doubt = (tuning.WORDS_PER_DIMENSION * size / max(np.count_nonzero(weights), 1)) ** 2
    weights /= weights.sum() or 1
    centre = weights @ vectors / (1 + doubt)
    spreads, axes = np.linalg.eigh((vectors - centre).T * weights @ (vectors - centre))
    spreads = spreads / (spreads.mean() or 1) + tuning.LEAST_SPREAD + doubt
    # Turning back to the old axes makes the result independent of the signs and the order that LAPACK gives them.
    matrix = padded_zeros(size, size)
    matrix[:, :size] = axes / np.sqrt(spreads) @ axes.T
    return centre.astype(np.float32), matrix


def _usual_lengths(sample: Array, shares: Array, rows: Array, weights: Array) -> Array:
    """For each key, the length that a vector of its frequency tends to have. That curve differs between models."""
    lengths = np.linalg.norm(sample.astype(np.float64), axis=1)
    if not (used := lengths > 0).any():
        return np.zeros(len(shares))
    seen, logs = rows[used], np.log(shares)
    # A parabola in the logarithms fits it. Frequent words are few, and would otherwise have no say in it.
    powers = np.vander(logs.clip(logs[seen].min(), logs[seen].max()) - logs[seen].mean(), 3)
    roots = np.sqrt(weights[used] * shares[seen] ** tuning.LENGTH_POWER)
    usual: Array = np.exp(powers @ np.linalg.lstsq(powers[seen] * roots[:, None], np.log(lengths[used]) * roots)[0])
    return usual


class Embedder:
    """What `embed` derives from the counts and from a sample of the rows, with a copy of both to notice changes."""

    def __init__(self, table: Table) -> None:
        self._keys = self._counted = len(vocabulary := table.vocabulary)
        # Where the frequent keys come first, the rest are all rare. Ignoring them bounds the time that `fits` takes.
        if self._keys > tuning.FREQUENT_KEYS and _fall(given_counts(vocabulary, tuning.FREQUENT_KEYS)):
            self._counted = tuning.FREQUENT_KEYS
        self._counts = given_counts(vocabulary, self._counted).copy()
        counts = estimated_counts(vocabulary, self._counted)
        shares = counts / counts.sum()
        self._rows, weights = _sample(shares)
        self._constant = table.rows if table.rows.constant else None
        self._sample = np.ascontiguousarray(table.matrix()[self._rows])
        if not np.isfinite(self._sample).all():
            raise ValueError(NOT_FINITE)
        self._centre, self._matrix = _whitening(unit(self._sample, np.float64), weights)
        usual = _usual_lengths(self._sample, shares, self._rows, weights)
        scales = np.column_stack([tuning.HALF_WEIGHT / (tuning.HALF_WEIGHT + shares), usual])
        # The last two rows are for the keys that were not counted, and for the words that have only n-grams.
        self._scales = np.vstack([scales, [1, usual[-1] if len(usual) else 0], [1, 0]], dtype=np.float32)

    def fits(self, table: Table) -> bool:
        """Whether these vectors would give the same embedder. Users can write into them without a trace."""
        counts = given_counts(table.vocabulary, self._counted)
        if len(table.vocabulary) != self._keys or counts.dtype != self._counts.dtype:
            return False
        if not same_rows(counts.view(np.uint8)[None], FIRST_ROW, self._counts.view(np.uint8)[None]):
            return False
        if table.rows is self._constant and table.rows.constant:
            return True
        matrix, sample = table.matrix(), self._sample
        return matrix.dtype == sample.dtype and same_rows(matrix.view(np.uint8), self._rows, sample.view(np.uint8))

    def _terms(self, words: Words) -> Array:
        """What each distinct word adds to a text. It takes the place of the word's vector."""

        def fill(block: slice) -> bool:
            rows: Array = np.minimum(words.rows[block], self._counted)
            scales = self._scales[rows]
            return whiten(words.vectors[block], self._centre, self._matrix, scales, tuning.MOST_LENGTH_RATIO)

        with closing(ordered_map(fill, row_blocks(words.vectors), words.workers)) as finite:
            if not all(finite):
                raise ValueError(NOT_FINITE)
        return words.vectors

    def blocks(self, table: Table, corpus: EncodedCorpus, normalize: bool, size: int | None = None) -> Iterator[Array]:
        """Yield the vectors of a corpus's sentences, `size` at a time or else all at once."""
        words = words_of(table, corpus)
        terms, count = self._terms(words), len(words.starts) - 1
        for first in range(0, count, size) if size else [0]:
            starts = words.starts[first : first + (size or count) + 1]
            tokens = words.tokens[starts[0] : starts[-1]]
            means = row_sums(terms, starts - starts[0], tokens, mean=True, workers=words.workers)
            if normalize:
                normalize_rows(means)
            yield means

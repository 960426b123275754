"""Keys as bags of rows: a word's vector is the mean of its own row and the rows of its character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native.text.ngrams import ngram_rows
from ..support.checks import checked
from ..support.hints import Array
from ..support.machine import usable_cpus
from ..support.rows import Room, Rows
from ..support.sums import row_sums
from .vocabulary import Vocabulary

LINE_END = "</s>"  # fastText gives this word no n-grams.


@dataclass(frozen=True)
class NGrams:
    """How words are cut into n-grams, and into how many rows those are hashed."""

    min_n: int
    max_n: int
    bucket: int
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, checked(name, value))

    def rows_of(self, words: Sequence[Any], first: int | None = None) -> tuple[Array, Array]:
        """Where each word's rows start, and the rows. With `first`, the words are known from that row on."""
        if not all(isinstance(word, str) for word in words):
            raise TypeError("FastText needs words that are strings, since it reads their characters")
        marked = [b"" if word == LINE_END else f"<{word}>".encode(self.encoding, "surrogateescape") for word in words]
        starts, rows = ngram_rows(marked, self.min_n, self.max_n, self.bucket, first is not None)
        if first:
            rows[starts[1:] - 1] += first
        return starts, rows


class Bags:
    """One matrix with the n-grams' rows and then the words' own. Only this class computes E from it."""

    def __init__(self, ngrams: NGrams, vocabulary: Vocabulary, parts: Rows) -> None:
        self.ngrams, self.vocabulary, self.parts = ngrams, vocabulary, parts
        self._room = Room()
        self._before_edits: Array | None = None
        self._agreed: tuple[Rows, int] | None = None  # E and its count of writes, when all its rows were composed.
        self.forget_lists()

    def forget_lists(self) -> None:
        """The words have been renamed."""
        self._agreed = None
        self._starts, self._rows = np.zeros(1, np.int64), np.zeros(0, np.int32)

    def lists(self) -> tuple[Array, Array]:
        """Where each word's rows start, and the rows."""
        words, listed, used = self.vocabulary.keys, len(self._starts) - 1, len(self._rows)
        if len(self.parts.values) != self.ngrams.bucket + len(words):
            raise ValueError("the keys were replaced by others that do not fit the n-grams' rows")
        if listed < len(words):
            starts, rows = self.ngrams.rows_of(words[listed:], listed)
            self._starts = self._room.extend("starts", self._starts, len(words) + 1)
            self._rows = self._room.extend("rows", self._rows, used + len(rows))
            self._starts[listed:], self._rows[used:] = starts + used, rows
        return self._starts, self._rows

    def _lists_of(self, words: Array) -> tuple[Array, Array]:
        starts, rows = self.lists()
        if len(words) == len(starts) - 1:
            return starts, rows
        sizes = starts[words + 1] - starts[words]
        own = np.append(0, np.cumsum(sizes))
        return own, rows[np.repeat(starts[words] - own[:-1], sizes) + np.arange(own[-1])]

    def compose(self, words: Array) -> Array:
        """The vectors of the words with these rising numbers."""
        return row_sums(self.parts.values, *self._lists_of(words), mean=True, workers=usable_cpus())

    def unseen(self, word: str) -> Array:
        """The vector of a word that has no row of its own."""
        rows = self.ngrams.rows_of([word])[1]
        vector: Array = self.parts.values[rows].sum(0) / np.float32(max(len(rows), 1))
        return vector

    def sharing_rows(self, words: Array) -> Array:
        """The words whose vectors move when these words are trained."""
        starts, rows = self.lists()
        if self._before_edits is not None or 4 * len(words) > len(starts):
            return np.arange(len(starts) - 1)
        touched = np.zeros(len(self.parts.values), bool)
        touched[self._lists_of(np.sort(words))[1]] = True
        return np.flatnonzero(np.logical_or.reduceat(touched[rows], starts[:-1]))

    def hand_out(self) -> Array:
        """The matrix for a user. What it composes to now is kept, to tell writes into it from writes into E."""
        if self._before_edits is None:
            self._before_edits = self.compose(np.arange(len(self.vocabulary)))
        return self.parts.hand_out()

    @property
    def handed_out(self) -> bool:
        return self._before_edits is not None

    def take_in(self, vectors: Rows, words: Array) -> None:
        """Where a user has written into E, move that word's own row so that its bag composes to what was written."""
        if self._agreed == (vectors, vectors.writes) and not vectors.held:
            return
        composed, wanted = self.compose(words), vectors.values[words]
        expected = composed.copy()
        if self._before_edits is not None:
            known = words < len(self._before_edits)
            expected[known] = self._before_edits[words[known]]
        # Sums are rounded differently by other processors and libraries, and such differences are no edits.
        edited = ~(np.abs(wanted - expected).max(1) <= 1e-5 * np.abs(expected).max(1))
        if not edited.any() and len(words) == len(vectors.values) and not self.handed_out:
            self._agreed = vectors, vectors.writes
        if edited.any():
            own, sizes = self.ngrams.bucket + words[edited], np.diff(self.lists()[0])[words[edited], None]
            self.parts.write(own, self.parts.values[own] + (wanted - composed)[edited] * sizes)

    def show(self, vectors: Rows, words: Array, locks: Array | None = None) -> None:
        """Compute these rows of E. Words share their n-grams, so a lock can only scale the change of their mean."""
        composed = self.compose(words)
        if self._before_edits is not None:
            self._before_edits = self.compose(np.arange(len(self.vocabulary)))
        if locks is not None:
            locked = locks[words] != 1
            before = vectors.values[words[locked]]
            composed[locked] = before + locks[words[locked], None] * (composed[locked] - before)
        whole = len(words) == len(vectors.values)
        agrees = locks is None and (whole or self._agreed == (vectors, vectors.writes))
        vectors.write(slice(None) if whole else words, composed)
        self._agreed = (vectors, vectors.writes) if agrees else None

    def take(self, vocabulary: Vocabulary, words: Array) -> Bags:
        """Bags for a vocabulary that holds some of these words."""
        bucket = self.ngrams.bucket
        return Bags(self.ngrams, vocabulary, Rows(self.parts.values[np.append(np.arange(bucket), bucket + words)]))

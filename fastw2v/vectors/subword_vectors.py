"""Vectors that also cover unseen words, from their character n-grams."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from ..formats import native
from ..support.checks import checked
from ..support.hints import Array, Key
from ..support.rows import Rows, unit
from .bags import bags_of, word_vectors
from .keyed import KeyedVectors
from .store import KEY_TYPES, VectorStore


class FastTextKeyedVectors(KeyedVectors):
    """A known word's vector is the mean of its own row and its n-grams' rows. An unseen word has only the latter."""

    def __init__(self, vector_size: int, min_n: int = 3, max_n: int = 6, bucket: int = 0) -> None:
        super().__init__(vector_size)
        self._subwords = checked({"min_n": min_n, "max_n": max_n, "bucket": bucket, "encoding": "utf-8"})
        self._parts = Rows(np.zeros((bucket, vector_size), np.float32))  # the n-grams' rows, then the words' own
        self._shown: Array = np.zeros(0)  # the signatures of `vectors` when it last agreed with the parts
        self._bags: tuple[list[Any], Array, Array] | None = None

    min_n = property(lambda self: self._subwords["min_n"])
    max_n = property(lambda self: self._subwords["max_n"])
    bucket = property(lambda self: self._subwords["bucket"])
    vectors_ngrams = property(lambda self: self._parts.array[: self.bucket])
    vectors_vocab = property(lambda self: self._parts.array[self.bucket :])

    def _word_bags(self) -> tuple[Array, Array]:
        if self._parts.array.shape != (self.bucket + len(self), self._matrix().shape[1]):
            raise ValueError("the keys or vectors were replaced by others that do not fit the n-grams' rows")
        if self._bags is None or self._bags[0] != self.index_to_key:
            self._bags = list(self.index_to_key), *bags_of(self.index_to_key, **self._subwords)
        return self._bags[1:]

    def _composed(self) -> Array:
        return word_vectors(self._parts.array, *self._word_bags())

    def adjust_vectors(self) -> None:
        """Compute `vectors` from `vectors_vocab` and `vectors_ngrams`, after a write into those."""
        self._show(self._composed())

    def _signatures(self) -> Array:
        """A number for each row of `vectors`, which any write is all but sure to change."""
        matrix = self._matrix()
        signatures: Array = np.einsum("ij,j->i", matrix, np.sqrt(np.arange(2, 2 + matrix.shape[1], dtype=np.float32)))
        return signatures

    def _show(self, vectors: Array) -> None:
        self._writable()[:] = vectors
        self._shown = self._signatures()

    def _match_parts(self, rows: Array) -> None:
        """Move these words' own rows so that the mean of each word's rows is its row of `vectors`."""
        if len(rows):
            gaps = (self._matrix()[rows] - self._composed()[rows]) * np.diff(self._word_bags()[0])[rows, None]
            self._parts.padded()[self.bucket + rows, : self.vector_size] += gaps

    def _take_in_edits(self) -> None:
        """Carry what the user wrote into `vectors` over to the rows that training and fastText's files use."""
        now, edited = self._signatures(), np.ones(len(self), bool)
        seen = min(len(now), len(self._shown))
        edited[:seen] = now[:seen] != self._shown[:seen]
        self._match_parts(np.flatnonzero(edited))
        self._shown = now

    def _is_unseen(self, key: Any) -> bool:
        return isinstance(key, str) and self.bucket > 0 and key not in self.key_to_index

    def __contains__(self, key: Any) -> bool:
        """True for any string, as in gensim. `key in wv.key_to_index` tells whether it was seen."""
        return self._is_unseen(key) or super().__contains__(key)

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        if not self._is_unseen(key):
            return super().get_vector(key, norm)
        rows = bags_of([key], **self._subwords, own_row=False)[1]
        vector: Array = self._parts.array[rows].sum(0) / np.float32(max(len(rows), 1))
        return unit(vector) if norm else vector

    def __getitem__(self, key_or_keys: Any) -> Array:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.array([self.get_vector(key) for key in key_or_keys], np.float32).reshape(-1, self.vector_size)

    def _inferred(self, term: Any, norm: bool) -> Any:
        return self.get_vector(term, norm) if self._is_unseen(term) else term

    def get_sentence_vector(self, sentence: Iterable[str]) -> Array:
        """The mean of the words' vectors, each of length 1."""
        return self.get_mean_vector(sentence)

    def vectors_for_all(self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False) -> Any:
        """Plain `KeyedVectors` for these keys, unseen ones included unless `allow_inference` is off."""
        wanted = [key for key in dict.fromkeys(keys) if key in (self if allow_inference else self.key_to_index)]
        result = KeyedVectors(self.vector_size)
        rows = self._own_rows(wanted)
        extras = {name: np.where(rows >= 0, values[rows], 0) for name, values in self.expandos.items() if copy_vecattrs}
        result.add_vectors(wanted, self[wanted], extras)
        return result

    def _append(self, keys: list[Key]) -> Array:
        bags_of(keys, 0, 0, 0)  # refuses integers
        if keys:
            self._parts.grow(len(keys))
        return super()._append(keys)

    def _take(self, rows: Array, into: VectorStore) -> None:
        assert isinstance(into, FastTextKeyedVectors)
        self._take_in_edits()
        into._shown = self._shown[rows]
        into._parts = Rows(self._parts.array[np.append(np.arange(self.bucket), self.bucket + rows)])
        super()._take(rows, into)

    def _contents(self, gensim_options: dict[str, Any]) -> native.Contents:
        self._take_in_edits()
        contents = super()._contents(gensim_options)
        contents.sections["parts"], contents.meta["subwords"] = self._parts.array, self._subwords
        return contents

    @classmethod
    def _with_parts(cls, contents: native.Contents) -> Self:
        wv = cls(0)
        wv._subwords, wv._parts = wv._subwords | checked(contents.meta["subwords"]), Rows(contents.sections["parts"])
        count, size = contents.sections["vectors"].shape
        if wv._parts.array.shape != (wv.bucket + count, size):
            raise ValueError("its n-gram rows do not fit its words")
        wv._replace(contents.sections["keys"], Rows(contents.sections["vectors"]), {})
        wv._shown = wv._signatures()
        return wv

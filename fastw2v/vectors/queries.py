"""Searching for the nearest keys, with gensim's answers."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..support.hints import Array, Key
from ..support.rows import unit
from . import search
from .store import KEY_TYPES, VectorStore


def _is_number(value: Any) -> bool:
    return isinstance(value, float | np.floating)


def _terms(value: Any) -> list[Any]:
    """One key, one vector, or several of either, as a list. A 1-D array of integers lists keys."""
    if value is None:
        return []
    if isinstance(value, KEY_TYPES) or (isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "f"):
        return [value]
    terms = list(value)
    return [np.array(terms)] if terms and all(map(_is_number, terms)) else terms


def _best(scores: Array, topn: int) -> list[int]:
    """The places of the highest scores. Ties go to the lower place."""
    places = np.arange(len(scores))
    if topn < len(scores):
        places = np.flatnonzero(-scores <= np.partition(-scores, topn)[topn])
    best: list[int] = places[np.argsort(-scores[places], kind="stable")[:topn]].tolist()
    return best


class Indexer:
    """An approximate index that can also leave rows out and answer batches."""

    def nearest(self, wv: VectorStore, queries: Array, topn: int, skipped: Array) -> tuple[Array, Array]:
        raise NotImplementedError


class Queries(VectorStore):
    def _raw(self, vectors: Any, ndim: int = 1) -> Array:
        array = np.asarray(vectors)
        if array.ndim != ndim or array.shape[-1] != self.vector_size or array.dtype.kind not in "fiu":
            raise ValueError(f"a query vector must have {self.vector_size} numbers, but the shape is {array.shape}")
        if not np.isfinite(array).all():
            raise ValueError("the query holds NaN or infinity")
        return array

    def _vector(self, term: Any, norm: bool) -> Array:
        """A key's vector, of length 1 if `norm`. An array stays as it is."""
        return self.get_vector(term, norm) if isinstance(term, KEY_TYPES) else self._raw(term)

    def _inferred(self, term: Any, norm: bool) -> Any:
        """Vectors with subwords turn an unseen word into an array here."""
        return term

    def _own_rows(self, terms: list[Any]) -> Array:
        return np.array([self.get_index(term, -1) if isinstance(term, KEY_TYPES) else -1 for term in terms], np.int64)

    def _terms(self, value: Any) -> list[Any]:
        whole_vector = isinstance(value, np.ndarray) and value.shape == (self.vector_size,) and value.dtype.kind in "iu"
        return [value] if whole_vector and not self._has_integer_keys() else _terms(value)

    def get_mean_vector(
        self,
        keys: Iterable[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of keys' vectors and of arrays. With no known key it is zero."""
        terms = [self._inferred(term, pre_normalize) for term in ([keys] if isinstance(keys, str) else keys)]
        if not terms:
            raise ValueError("cannot compute mean with no input")
        weights = np.ones(len(terms)) if weights is None else np.asarray(weights, np.float64)
        if weights.shape != (len(terms),):
            raise ValueError("keys and weights array must have same number of elements")
        missing = -1 if ignore_missing else None
        rows = [self.get_index(term, missing) if isinstance(term, KEY_TYPES) else -2 for term in terms]
        known = [i for i, row in enumerate(rows) if row >= 0]
        vectors = self._matrix()[[rows[i] for i in known]]
        total, weight = weights[known] @ (unit(vectors) if pre_normalize else vectors), np.abs(weights[known]).sum()
        for i in (i for i, row in enumerate(rows) if row == -2):
            total, weight = total + weights[i] * self._raw(terms[i]), weight + abs(weights[i])
        mean: Array = unit(total) if post_normalize else total / (weight or 1)
        return mean.astype(vectors.dtype if vectors.itemsize >= 4 else np.float32)

    def _unit_queries(self, vectors: Any) -> Array:
        return unit(self._raw(vectors, 2), np.float32)

    def _span(self, start: int, stop: int | None, restrict_vocab: int | None) -> range:
        rows = range(len(self._matrix()))
        return rows[:restrict_vocab] if restrict_vocab else rows[start : stop or None]

    def _filter(self, keys: Any) -> Array | None:
        """The rows of a set of keys. One that is unknown could not be found anyway."""
        if keys is None:
            return None
        rows = np.array(
            [self.get_index(key, -1) for key in ([keys] if isinstance(keys, KEY_TYPES) else keys)], np.int64
        )
        return rows[rows >= 0]

    def _nearest(
        self, queries: Array, topn: int, own: Array, span: range, include: Any, exclude: Any, indexer: Indexer | None
    ) -> tuple[Array, Array]:
        if indexer is None:
            return search.nearest(self._rows, queries, topn, own, span, self._filter(include), self._filter(exclude))
        if include is not None or len(span) < len(self):
            raise ValueError("an indexer searches all keys: to search some, leave it out")
        banned = np.tile(np.asarray(self._filter(() if exclude is None else exclude)), (len(own), 1))
        return indexer.nearest(self, queries, topn, np.hstack([own, banned]))

    def _pairs(self, rows: Iterable[int], scores: Iterable[float]) -> list[tuple[Key, float]]:
        keys = self.index_to_key
        return [(keys[row], score) for row, score in zip(rows, scores) if row >= 0 and keys[row] is not None]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
        *,
        include: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> Any:
        """The (key, cosine) pairs nearest to the sum of `positive` less that of `negative`, best first.

        A term is a key, which counts with length 1 and is left out of the result, an array, or a (term, weight) pair.
        `include` limits the search to some keys, and `exclude` leaves some out. `topn=None` gives all cosines.
        """
        if topn is not None and topn < 1:
            return []
        terms, weights = [], []
        for sign, side in ((1.0, positive), (-1.0, negative)):
            for term in self._terms(side):
                paired = isinstance(term, tuple | list) and len(term) == 2 and not _is_number(term[0])
                terms.append(term[0] if paired else term)
                weights.append(term[1] if paired else sign)
        if weights == [1]:
            query = self._unit_queries(self._vector(terms[0], False)[None])[0]
        else:
            query = self._raw(self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False))
        span = self._span(clip_start, clip_end, restrict_vocab)
        if topn is None:
            if include is not None or exclude is not None:
                raise ValueError("include and exclude need a topn")
            return search.cosines(self._matrix()[span.start : span.stop], query)
        if not isinstance(indexer, Indexer | None):  # one of gensim's
            return indexer.most_similar(query, topn)
        rows, scores = self._nearest(query[None], topn, self._own_rows(terms)[None], span, include, exclude, indexer)
        return self._pairs(rows[0].tolist(), scores[0].tolist())

    def most_similar_batch(
        self,
        keys_or_vectors: Any,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        indexer: Indexer | None = None,
        include: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> tuple[Array, Array]:
        """`most_similar` for each key, or each row of a matrix. Returns rows and cosines, one line a query.

        The arrays have `topn` columns, or fewer if fewer rows can be found.
        A query with fewer answers than the others has -1 and -inf in its last places.
        """
        if isinstance(keys_or_vectors, np.ndarray) and keys_or_vectors.ndim == 2:
            queries = keys_or_vectors
            own = np.full(len(queries), -1)
        else:
            terms = self._terms(keys_or_vectors)
            own = self._own_rows(terms)
            queries = np.empty((len(own), self.vector_size), np.result_type(self._matrix(), np.float32))
            queries[own >= 0] = self._matrix()[own[own >= 0]]
            for i in np.flatnonzero(own < 0):
                queries[i] = self._vector(terms[i], False)
        span = self._span(0, None, restrict_vocab)
        rows, scores = self._nearest(self._unit_queries(queries), topn, own[:, None], span, include, exclude, indexer)
        width = int((rows >= 0).any(0).sum()) if len(rows) else rows.shape[1]
        return rows[:, :width], scores[:, :width]

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        term = vector if isinstance(vector, KEY_TYPES) else np.asarray(vector)
        return self.most_similar([term], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """`most_similar` by 3CosMul (Levy and Goldberg 2014), which multiplies cosines where 3CosAdd adds them."""
        if topn is not None and topn < 1:
            return []
        positive, negative = self._terms(positive), self._terms(negative)
        if not positive:
            raise ValueError("cannot compute similarity with no input")
        matrix = self._matrix()[: restrict_vocab or None]

        def product(terms: list[Any]) -> Any:
            return math.prod((1 + search.cosines(matrix, self._vector(term, True))) / 2 for term in terms)

        scores = product(positive) / (product(negative) + 1e-6)
        if topn is None:
            return scores
        own = set(self._own_rows(positive + negative).tolist())
        rows = [row for row in _best(scores, topn + len(own)) if row not in own][:topn]
        return self._pairs(rows, scores[rows].tolist())

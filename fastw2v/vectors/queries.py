"""From the terms of a query to its nearest keys, with gensim's answers."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..support.checks import whole
from ..support.hints import Array
from ..support.rows import unit
from . import search
from .filters import Filters
from .row_sets import RowLists
from .table import Table
from .vocabulary import KEY_TYPES, as_list

METRICS = ("cosine", "dot")
Neighbours = list[tuple[Any, float]]  # Each key has the type of the vocabulary, which a type checker cannot know.


@runtime_checkable
class Indexer(Protocol):
    """An approximate index that can also leave rows out and answer batches."""

    def nearest(self, table: Table, queries: Array, topn: int, skipped: Array) -> tuple[Array, Array]: ...


class Scope(NamedTuple):
    """Where a search looks."""

    span: range
    include: Any = None
    exclude: Any = None
    indexer: Any = None
    metric: str = "cosine"

    @property
    def dot(self) -> bool:
        """Whether scores are dot products, and not cosines."""
        if self.metric not in METRICS:
            raise ValueError(f"metric must be 'cosine' or 'dot', not {self.metric!r}")
        if self.metric == "dot" and self.indexer is not None:
            raise ValueError("an indexer searches by cosine: for metric='dot', leave it out")
        return self.metric == "dot"


def span_of(table: Table, restrict_vocab: int | None, start: int = 0, stop: int | None = None) -> range:
    rows = range(len(table.matrix()))
    return rows[:restrict_vocab] if restrict_vocab else rows[start : stop or None]


def _is_number(value: Any) -> bool:
    return isinstance(value, float | np.floating)


def terms_of(table: Table, value: Any) -> list[Any]:
    """One key, one vector, or several of either, as a list."""
    if value is None or isinstance(value, KEY_TYPES):
        return [] if value is None else [value]
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.ndim:
        if value.ndim > 1:
            return list(value)
        # An array of integers lists keys, unless it can only be a vector.
        if value.dtype.kind == "f" or (len(value) == table.size and not table.vocabulary.has_integers()):
            if value.dtype.kind != "f" and len(value):
                table.vocabulary.check_new(int(value[0]))
            return [value]
    terms = as_list(value)
    return [np.array(terms)] if terms and all(map(_is_number, terms)) else terms


def checked_vectors(table: Table, vectors: Any, ndim: int = 1) -> Array:
    array = np.asarray(vectors)
    if array.ndim != ndim or array.shape[-1] != table.size or array.dtype.kind not in "fiu":
        raise ValueError(f"a query vector must have {table.size} numbers, but the shape is {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError("the query holds NaN or infinity")
    return array


def _is_key(term: Any) -> bool:
    """What has no length cannot be a vector, so it gets the errors of a key."""
    return isinstance(term, str | bytes) or not hasattr(term, "__len__")


def vector_of(table: Table, term: Any, norm: bool = False) -> Array:
    """A key's vector, of length 1 if `norm`. An array stays as it is."""
    return table.vector(term, norm) if _is_key(term) else checked_vectors(table, term)


def own_rows(table: Table, terms: list[Any]) -> Array:
    """The row of each term, or -1 if it is no known key."""
    return np.array([table.vocabulary.row(term, -1, True) if _is_key(term) else -1 for term in terms], np.int64)


def mean_vector(table: Table, terms: list[Any], weights: Any, normalize: bool, ignore_missing: bool) -> Array:
    """The weighted mean in float64. `normalize` gives each key's vector length 1 first."""
    if not terms:
        raise ValueError("cannot compute mean with no input")
    weights = np.ones(len(terms)) if weights is None else np.asarray(weights, np.float64)
    if weights.shape != (len(terms),):
        raise ValueError("keys and weights array must have same number of elements")
    rows = own_rows(table, terms)
    known = rows >= 0
    vectors = table.matrix()[rows[known]]
    total, weight = weights[known] @ (unit(vectors) if normalize else vectors), np.abs(weights[known]).sum()
    for i in np.flatnonzero(~known).tolist():
        if not (ignore_missing and _is_key(terms[i])) or table.is_unseen(terms[i]):
            total, weight = total + weights[i] * vector_of(table, terms[i], normalize), weight + abs(weights[i])
    mean: Array = total / (weight or 1)
    return mean


def _prepared(table: Table, queries: Array, ndim: int, dot: bool) -> Array:
    queries = checked_vectors(table, queries, ndim)
    return queries.astype(np.result_type(queries, np.float32), copy=False) if dot else unit(queries, np.float32)


def _nearest(table: Table, queries: Array, topn: int, own: Array, scope: Scope) -> tuple[Array, Array]:
    filters, skipped = Filters.of(table.vocabulary, scope.include, scope.exclude, len(queries)), RowLists.of_matrix(own)
    if scope.indexer is None:
        return filters.nearest(table.rows, queries, topn, skipped, scope.span, scope.dot)
    if filters.include is not None or len(scope.span) < len(table.vocabulary):
        raise ValueError("an indexer searches all keys: to search some, leave it out")
    own = own if filters.exclude is None else filters.with_excluded(skipped).padded()
    found: tuple[Array, Array] = scope.indexer.nearest(table, queries, topn, own)
    return found


def _neighbours(table: Table, rows: Iterable[int], scores: Iterable[float]) -> Neighbours:
    keys = table.vocabulary.keys_at(rows)
    return [(key, score) for key, score in zip(keys, scores) if key is not None]


def keys_at(table: Table, rows: Any) -> Any:
    """The key of one row, or lists of keys in the shape of an array of rows. The -1 of a spare place is dropped."""
    rows, vocabulary = np.asarray(rows), table.vocabulary
    if rows.size and rows.dtype.kind not in "iu":
        raise TypeError(f"rows must be integers, not {rows.dtype}")
    if rows.size and not -1 <= rows.min() <= rows.max() < len(vocabulary):
        raise IndexError(f"rows must be from 0 to {len(vocabulary) - 1}, or -1 for a spare place")

    def listed(part: Array) -> list[Any]:
        return [listed(line) for line in part] if part.ndim > 1 else vocabulary.keys_at(part[part >= 0].tolist())

    return listed(rows) if rows.ndim else vocabulary.keys_at([int(rows)])[0]


def most_similar(table: Table, positive: Any, negative: Any, topn: int | None, scope: Scope) -> Neighbours | Array:
    if (topn := whole("topn", topn)) is not None and topn < 1:
        return []
    terms, weights = [], []
    for sign, side in ((1.0, positive), (-1.0, negative)):
        for term in terms_of(table, side):
            paired = isinstance(term, tuple | list) and len(term) == 2 and not _is_number(term[0])
            terms.append(term[0] if paired else term)
            weights.append(term[1] if paired else sign)
    dot = scope.dot
    total = vector_of(table, terms[0]) if weights == [1] else mean_vector(table, terms, weights, not dot, False)
    if dot and weights != [1]:  # Cosines need only the direction, but a dot product is with the sum, not the mean.
        total = total * float(sum(map(abs, weights)))
    query = _prepared(table, total, 1, dot)
    if topn is None:
        if scope.include is not None or scope.exclude is not None:
            raise ValueError("include and exclude need a topn")
        return search.cosines(table.matrix()[scope.span.start : scope.span.stop], query, dot)
    if scope.indexer is not None and not isinstance(scope.indexer, Indexer):  # It is one of gensim's.
        if scope.include is not None or scope.exclude is not None:
            raise ValueError("this indexer takes no include or exclude: use ApproximateIndex")
        return list(scope.indexer.most_similar(query, topn))
    rows, scores = _nearest(table, query[None], topn, own_rows(table, terms)[None], scope)
    return _neighbours(table, rows[0].tolist(), scores[0].tolist())


def most_similar_batch(table: Table, keys_or_vectors: Any, topn: int, scope: Scope) -> tuple[Array, Array]:
    if isinstance(keys_or_vectors, np.ndarray) and keys_or_vectors.ndim == 2:
        queries, own = keys_or_vectors, np.full(len(keys_or_vectors), -1)
    else:
        terms, matrix = terms_of(table, keys_or_vectors), table.matrix()
        own = own_rows(table, terms)
        queries = np.empty((len(own), table.size), np.result_type(matrix, np.float32))
        known: Array = own >= 0
        known_rows: Array = own[known]
        queries[known] = matrix[known_rows]
        for i in np.flatnonzero(own < 0):
            queries[i] = vector_of(table, terms[i])
    queries = _prepared(table, queries, 2, scope.dot)
    rows, scores = _nearest(table, queries, whole("topn", topn), own[:, None], scope)
    width = int((rows >= 0).any(0).sum()) if len(rows) else rows.shape[1]
    return rows[:, :width], scores[:, :width]


def best_places(scores: Array, topn: int) -> list[int]:
    """The places of the highest scores. Ties go to the lower place."""
    places = np.arange(len(scores))
    if topn < len(scores):
        places = np.flatnonzero(-scores <= np.partition(-scores, topn)[topn])
    best: list[int] = places[np.argsort(-scores[places], kind="stable")[:topn]].tolist()
    return best


def most_similar_cosmul(table: Table, positive: Any, negative: Any, topn: int | None, span: range) -> Any:
    if (topn := whole("topn", topn)) is not None and topn < 1:
        return []
    positive, negative, matrix = terms_of(table, positive), terms_of(table, negative), table.matrix()[: span.stop]
    if not positive:
        raise ValueError("cannot compute similarity with no input")

    def product(terms: list[Any]) -> Any:
        return math.prod((1 + search.cosines(matrix, vector_of(table, term, True))) / 2 for term in terms)

    scores = product(positive) / (product(negative) + 1e-6)
    if topn is None:
        return scores
    own = set(own_rows(table, positive + negative).tolist())
    rows = [row for row in best_places(scores, topn + len(own)) if row not in own][:topn]
    return _neighbours(table, rows, scores[rows].tolist())

"""`include` and `exclude`: keys turned into rows once, for all queries of a batch or for each."""

from typing import Any, NamedTuple

import numpy as np

from ..support import tuning
from ..support.hints import Array
from ..support.rows import Rows
from . import search
from .row_sets import RowLists, RowSet
from .vocabulary import Vocabulary, as_list

type Side = RowSet | list[RowSet | None] | None  # One set for all queries, or one for each.


def _is_sliced_cheaply(keys: Any) -> bool:
    """Whether this is a NumPy, Arrow or polars column, whose values are no Python objects yet."""
    if isinstance(keys, np.ndarray):
        return keys.ndim == 1
    return hasattr(keys, "null_count") and not hasattr(keys, "columns")


def _row_set(vocabulary: Vocabulary, keys: Any) -> RowSet:
    """An unknown key is skipped, since a search could not find it anyway."""
    step = tuning.KEY_BLOCK
    blocks = [keys[at : at + step] for at in range(0, len(keys) or 1, step)] if _is_sliced_cheaply(keys) else [keys]
    return RowSet(np.concatenate([vocabulary.rows(block, -1) for block in blocks], dtype=np.int32), len(vocabulary))


class KeyFilter:
    """Keys that were looked up once, to pass as `include` or `exclude` to many searches.

    `KeyedVectors.key_filter` makes one. Its `len` is the number of its keys that are known. It serves only the
    vectors that made it, and only until their keys change. After that a search raises ValueError.

    Parameters
    ----------
    vocabulary : Vocabulary
        The keys of the vectors.
    keys : column of keys
        Unknown keys are skipped.
    """

    def __init__(self, vocabulary: Vocabulary, keys: Any) -> None:
        self._edition, self._rows = vocabulary.edition, _row_set(vocabulary, keys)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"KeyFilter<{len(self)} of {self._rows.total} keys>"

    def rows_in(self, vocabulary: Vocabulary) -> RowSet:
        """Give the rows to a search. This is for fastw2v's own layers.

        Parameters
        ----------
        vocabulary : Vocabulary
            The keys of the vectors that are searched.

        Returns
        -------
        RowSet

        Raises
        ------
        ValueError
            If the filter was made for other keys. A key that was unknown then could be known now.
        """
        if vocabulary.edition is not self._edition or len(vocabulary) != self._rows.total:
            raise ValueError(
                "this filter was made for other vectors, or their keys have changed: call key_filter again"
            )
        return self._rows


def _is_collection(value: Any) -> bool:
    return isinstance(value, KeyFilter) or (hasattr(value, "__iter__") and not isinstance(value, str | bytes))


def _side(vocabulary: Vocabulary, name: str, given: Any, count: int) -> Side:
    if given is None:
        return None
    if isinstance(given, KeyFilter):
        return given.rows_in(vocabulary)
    first = as_list(given[:1]) if _is_sliced_cheaply(given) else []
    if first and first[0] is not None and not _is_collection(first[0]):
        return _row_set(vocabulary, given)
    items = as_list(given)
    if not items or not _is_collection(next((item for item in items if item is not None), ())):
        return _row_set(vocabulary, items)
    if len(items) != count:
        raise ValueError(f"{name} must be one collection of keys, or one for each of {count} queries, not {len(items)}")
    sets: dict[int, RowSet | None] = {id(None): None}  # Queries that share a collection are searched together.
    for item in items:
        if id(item) not in sets:
            if not _is_collection(item):
                raise TypeError(f"{name} mixes collections of keys with single values, such as {item!r:.60}")
            sets[id(item)] = item.rows_in(vocabulary) if isinstance(item, KeyFilter) else _row_set(vocabulary, item)
    return [sets[id(item)] for item in items]


def _each(side: Side, count: int) -> list[RowSet | None]:
    return side if isinstance(side, list) else [side] * count


class Filters(NamedTuple):
    """The `include` and `exclude` of a batch of queries."""

    include: Side = None
    exclude: Side = None

    @classmethod
    def of(cls, vocabulary: Vocabulary, include: Any, exclude: Any, count: int) -> Filters:
        """From what a user passed for `count` queries."""
        return cls(_side(vocabulary, "include", include, count), _side(vocabulary, "exclude", exclude, count))

    def take(self, queries: Array) -> Filters:
        return Filters(*([side[i] for i in queries.tolist()] if isinstance(side, list) else side for side in self))

    def without(self, rows: Array, total: int) -> Filters:
        """The same filters, under which no query can find these rows."""
        widened = {
            each: RowSet(rows if each is None else np.append(each.rows, rows), total)
            for each in set(_each(self.exclude, 1))
        }
        exclude: Side = (
            [widened[each] for each in self.exclude] if isinstance(self.exclude, list) else widened[self.exclude]
        )
        return Filters(self.include, exclude)

    def with_excluded(self, skipped: RowLists) -> RowLists:
        """Each query's skipped rows, and all that it excludes."""
        sets = _each(self.exclude, len(skipped.starts) - 1)
        return skipped.joined([skipped.rows[:0] if each is None else each.rows for each in sets])

    def nearest(
        self, store: Rows, queries: Array, topn: int, skipped: RowLists, span: range, dot: bool
    ) -> tuple[Array, Array]:
        """`search.nearest` under these filters. Queries with the same filters share one pass over the matrix."""
        include, exclude, count = self.include, self.exclude, len(queries)
        if isinstance(exclude, list):  # A short list is skipped by its own query, so that it needs no pass of its own.
            short = [each if each is not None and len(each) <= tuning.SKIPPED_ROWS else None for each in exclude]
            skipped = Filters(None, short).with_excluded(skipped)
            exclude = [each if taken is None else None for each, taken in zip(exclude, short)]
        elif not isinstance(include, list):
            return search.nearest(store, queries, topn, skipped, span, include, exclude, dot)
        groups: dict[tuple[RowSet | None, RowSet | None], list[int]] = {}
        for query, pair in enumerate(zip(_each(include, count), _each(exclude, count))):
            groups.setdefault(pair, []).append(query)
        width = max(0, min(topn, max((len(span if own is None else own) for own, _ in groups), default=0)))
        rows, scores = search.no_answers(count, width)
        for pair, members in groups.items():
            chosen = np.array(members)
            found, values = search.nearest(store, queries[chosen], width, skipped.take(chosen), span, *pair, dot)
            rows[chosen, : found.shape[1]], scores[chosen, : found.shape[1]] = found, values
        return rows, scores

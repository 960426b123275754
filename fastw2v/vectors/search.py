"""Exact nearest rows by cosine or dot product, on all cores and in bounded memory."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._native import kernel
from ..support import limits, tuning
from ..support.compact import bands_of, can_compact, compact_copy
from ..support.hints import Array
from ..support.rows import Rows, is_native, padded_zeros, row_blocks, unit
from ..support.threads import quick_map, standing_workers
from .codes import CodedRows
from .row_sets import RowLists, RowSet


def _split(start: int, stop: int, parts: int) -> list[tuple[int, int]]:
    edges = [start + (stop - start) * i // parts for i in range(parts + 1)]
    return list(pairwise(edges))


def _threads(products: int) -> int:
    return max(1, min(standing_workers(), products // tuning.THREAD_WORK)) if products >= 2 * tuning.THREAD_WORK else 1


def _each_block(
    matrix: Array, chosen: Array | None, span: tuple[int, int], visit: Callable[[Array, int], None]
) -> None:
    """Hand over rows as float32, with the number of the first. `span` counts within `chosen`, if that is given."""
    start, stop = span
    direct = chosen is None and is_native(matrix)
    step = max(1, stop - start if direct else (1 << 18) // matrix.shape[1])
    for first in range(start, stop, step):
        block = slice(first, min(first + step, stop))
        rows = matrix[block] if chosen is None else matrix[chosen[block]]
        visit(rows if direct else np.require(rows, np.float32, ["C", "A"]), first)


def cosines(matrix: Array, query: Array, dot: bool = False) -> Array:
    """Every row's cosine with a query of length 1, or with `dot` its dot product with any query."""
    result = np.empty(len(matrix), np.float32)
    query = np.ascontiguousarray(query, np.float32)

    def visit(rows: Array, first: int) -> None:
        kernel.build.fill_cosines(rows, query, result[first : first + len(rows)], dot)

    quick_map(lambda span: _each_block(matrix, None, span, visit), _split(0, len(matrix), _threads(matrix.size)))
    return result


def _merge(searches: list[kernel.build.Search], topn: int) -> tuple[Array, Array]:
    if len(searches) == 1:
        return searches[0].results()
    rows, scores = map(np.hstack, zip(*(search.results() for search in searches)))
    best = np.lexsort((rows, -scores))[:, :topn]
    return np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1)


class _Candidates(NamedTuple):
    """The rows that a search may find."""

    span: range
    chosen: Array | None = None  # If it is given, only these rows are read, and all numbers are places in it.
    allowed: Array | None = None  # If it is given, it has a bit for each row.


def _candidates(span: range, include: RowSet | None, exclude: RowSet | None, queries: int) -> _Candidates:
    for rows in (include, exclude):
        if rows is not None:  # Another thread may have added rows since, and the kernel must not read past the bits.
            span = range(span.start, min(span.stop, rows.total))
    if include is None:
        return _Candidates(span, None, ~exclude.bits if exclude else None)
    chosen = include.within(span)
    if len(chosen) * (queries + tuning.GATHER_COST) > len(span) * queries:
        return _Candidates(span, None, include.bits & ~exclude.bits if exclude else include.bits)
    chosen = chosen[exclude.lacks(chosen)] if exclude else chosen
    return _Candidates(range(len(chosen)), chosen)


def _search_batch(
    store: Rows, queries: Array, topn: int, skipped: RowLists, candidates: _Candidates, dot: bool
) -> tuple[Array, Array]:
    matrix, count, (span, chosen, allowed) = store.values, len(queries), candidates
    products = len(span) * matrix.shape[1] * count
    kept = store.constant and chosen is None and can_compact(matrix)
    bands, lengths = bands_of(store.derived(compact_copy), matrix) if kept else (None, None)
    searches = [kernel.build.Search(queries, topn, *skipped, allowed, dot) for _ in range(_threads(products))]
    shortlist = kept or (matrix.shape[1] <= limits.WIDEST_PANEL and count >= tuning.SHORTLIST_FROM)
    visits = [partial(each.shortlist, bands=bands, lengths=lengths) if shortlist else each.scan for each in searches]
    if products < 2 * tuning.THREAD_WORK:
        _each_block(matrix, chosen, (span.start, span.stop), visits[0])
        return searches[0].results()
    for start, stop in _split(span.start, span.stop, 1 + products // (tuning.ROUND_WORK * len(searches))):
        tasks = list(zip(_split(start, stop, len(searches)), visits))
        quick_map(lambda task: _each_block(matrix, chosen, *task), tasks)
    return _merge(searches, topn)


def no_answers(count: int, topn: int) -> tuple[Array, Array]:
    """Rows and scores for `count` queries, with every place still spare."""
    return np.full((count, topn), -1, np.int64), np.full((count, topn), -np.inf, np.float32)


def nearest(
    store: Rows,
    queries: Array,
    topn: int,
    skipped: Array | RowLists,
    span: range,
    include: RowSet | None = None,
    exclude: RowSet | None = None,
    dot: bool = False,
) -> tuple[Array, Array]:
    """The `topn` best rows in `span` for each query, and their scores. -1 and -inf fill spare places.

    The scores are cosines with queries of length 1, or with `dot` the dot products with any queries.
    `skipped` has the rows to leave out for each query. As a matrix, it is filled up with -1.
    """
    skipped = skipped if isinstance(skipped, RowLists) else RowLists.of_matrix(skipped)
    candidates = _candidates(span, include, exclude, min(len(queries), tuning.BATCH_QUERIES))
    # The codes rule out most rows before any is decoded.
    if isinstance(store, CodedRows) and candidates.chosen is None:
        keep = topn + int(np.diff(skipped.starts).max(initial=0))
        if (listed := store.matrix.shortlist(queries, keep, span, candidates.allowed, dot)) is not None:
            candidates = _Candidates(range(len(listed)), listed)
    topn, chosen = max(0, min(topn, len(candidates.span), len(span if include is None else include))), candidates.chosen
    rows, scores = np.empty((len(queries), topn), np.int64), np.empty((len(queries), topn), np.float32)
    if not topn:
        return rows, scores
    starts, left_out = skipped if chosen is None else skipped.places_in(chosen)
    step = max(1, min(tuning.BATCH_QUERIES, tuning.BATCH_HITS // (topn * standing_workers())))
    for start in range(0, len(queries), step):
        part, own = slice(start, start + step), RowLists(starts[start : start + step + 1], left_out)
        batch = queries[part]
        if dot:  # The kernel needs values up to 1. Scaling by a power of two changes no digit of a score.
            powers = np.frexp(np.abs(batch).max(1, keepdims=True))[1]
            batch = np.ldexp(batch, -powers)
        rows[part], found = _search_batch(store, np.ascontiguousarray(batch, np.float32), topn, own, candidates, dot)
        scores[part] = np.ldexp(found, powers) if dot else found
    return rows if chosen is None else np.where(rows < 0, rows, chosen[rows]), scores


def nearest_by_product(matrix: Array, triples: Array, topn: int) -> Array:
    """3CosMul: for each a, b, c the other rows that are most like b and c and least like a."""
    words, picks = np.unique(triples, return_inverse=True)
    terms = unit(matrix[words].astype(np.float32))
    search = kernel.build.Search(np.zeros((len(triples), 1), np.float32), topn, *RowLists.of_matrix(triples))
    for block in row_blocks(matrix, matrix[:1024].nbytes):
        count = block.stop - block.start
        shifted = padded_zeros(len(words), count)
        shifted[:, :count] = (1 + terms @ unit(matrix[block].astype(np.float32)).T) / 2
        search.scan_products(shifted, picks.reshape(triples.shape).astype(np.int64), block.start, count)
    return search.results()[0]

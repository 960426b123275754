"""Exact nearest rows by cosine, on all cores and in bounded memory."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from .._native import kernel
from ..support import limits, tuning
from ..support.hints import Array
from ..support.rows import Rows, aligned_empty, is_native, padded_zeros, row_blocks, unit
from ..support.threads import quick_map, standing_workers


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


def _panels(matrix: Array) -> Array:
    rows, size = kernel.build.panel_shape(matrix.shape[1])
    count = -(-len(matrix) // rows)
    panels = aligned_empty(count * size // 4).view(np.uint8).reshape(count, size)
    quick_map(lambda span: kernel.build.fill_panels(matrix, panels, *span), _split(0, count, _threads(matrix.size)))
    return panels


def cosines(matrix: Array, query: Array) -> Array:
    """Every row's cosine with a query of length 1."""
    result = np.empty(len(matrix), np.float32)
    query = np.ascontiguousarray(query, np.float32)

    def visit(rows: Array, first: int) -> None:
        kernel.build.fill_cosines(rows, query, result[first : first + len(rows)])

    quick_map(lambda span: _each_block(matrix, None, span, visit), _split(0, len(matrix), _threads(matrix.size)))
    return result


def _merge(searches: list[kernel.build.Search], topn: int) -> tuple[Array, Array]:
    if len(searches) == 1:
        return searches[0].results()
    rows, scores = map(np.hstack, zip(*(search.results() for search in searches)))
    best = np.lexsort((rows, -scores))[:, :topn]
    return np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1)


def _search_batch(
    store: Rows, queries: Array, topn: int, skipped: Array, span: range, chosen: Array | None, banned: Array | None
) -> tuple[Array, Array]:
    matrix, count = store.values, len(queries)
    products = len(span) * matrix.shape[1] * count
    narrow = matrix.shape[1] <= limits.WIDEST_PANEL
    panels = store.derived(_panels) if store.constant and narrow and chosen is None and is_native(matrix) else None
    searches = [kernel.build.Search(queries, topn, skipped, banned) for _ in range(_threads(products))]
    shortlist = panels is not None or (narrow and count >= tuning.SHORTLIST_FROM)
    visits = [partial(search.shortlist, panels=panels) if shortlist else search.scan for search in searches]
    if products < 2 * tuning.THREAD_WORK:
        _each_block(matrix, chosen, (span.start, span.stop), visits[0])
        return searches[0].results()
    for start, stop in _split(span.start, span.stop, 1 + products // (tuning.ROUND_WORK * len(searches))):
        tasks = list(zip(_split(start, stop, len(searches)), visits))
        quick_map(lambda task: _each_block(matrix, chosen, *task), tasks)
    return _merge(searches, topn)


def nearest(
    store: Rows,
    queries: Array,
    topn: int,
    skipped: Array,
    span: range,
    include: Array | None = None,
    exclude: Array | None = None,
) -> tuple[Array, Array]:
    """The `topn` best rows in `span` for each unit query, and their cosines. -1 and -inf fill spare places.

    `skipped` has a row of rows to leave out for each query, padded with -1.
    """
    banned = None
    if include is not None:
        include = np.setdiff1d(
            include[(include >= span.start) & (include < span.stop)], [] if exclude is None else exclude
        )
        span = range(len(include))
        places = np.searchsorted(include, skipped)
        skipped = np.where(np.append(include, -1)[places] == skipped, places, -1)
    elif exclude is not None:
        banned = np.zeros(len(store.values), np.uint8)
        banned[exclude] = 1
    topn = max(0, min(topn, len(span)))
    rows, scores = np.empty((len(queries), topn), np.int64), np.empty((len(queries), topn), np.float32)
    step = max(1, min(tuning.BATCH_QUERIES, tuning.BATCH_HITS // max(topn * standing_workers(), 1)))
    for start in range(0, len(queries) if topn else 0, step):
        part = slice(start, start + step)
        batch = np.ascontiguousarray(queries[part], np.float32)
        rows[part], scores[part] = _search_batch(store, batch, topn, skipped[part], span, include, banned)
    return rows if include is None else np.append(include, -1)[rows], scores


def nearest_by_product(matrix: Array, triples: Array, topn: int) -> Array:
    """3CosMul: for each a, b, c the other rows that are most like b and c and least like a."""
    words, picks = np.unique(triples, return_inverse=True)
    terms = unit(matrix[words].astype(np.float32))
    search = kernel.build.Search(np.zeros((len(triples), 1), np.float32), topn, triples, None)
    for block in row_blocks(matrix, matrix[:1024].nbytes):
        count = block.stop - block.start
        shifted = padded_zeros(len(words), count)
        shifted[:, :count] = (1 + terms @ unit(matrix[block].astype(np.float32)).T) / 2
        search.scan_products(shifted, picks.reshape(triples.shape).astype(np.int64), block.start, count)
    return search.results()[0]

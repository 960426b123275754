"""Rows that a search may find or must leave out, in the forms that the kernel reads."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..support.hints import Array


class RowSet:
    """Distinct rows of a matrix that has `total` rows. Negative ones are dropped."""

    def __init__(self, rows: Array, total: int) -> None:
        rows = rows.astype(np.int32)
        rows.sort()
        rows = rows[np.searchsorted(rows, np.int32(0)) :]
        self.rows, self.total = np.concatenate([rows[:1], rows[1:][rows[1:] != rows[:-1]]]), total

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def bits(self) -> Array:
        """A bit for each row of the matrix, lowest first."""
        bits = np.zeros(-(-self.total // 8), np.uint8)
        np.bitwise_or.at(bits, self.rows >> 3, np.uint8(1) << (self.rows & 7).astype(np.uint8))
        return bits

    def within(self, span: range) -> Array:
        start, stop = np.searchsorted(self.rows, np.array([span.start, span.stop], np.int32))
        return self.rows[start:stop]

    def lacks(self, rows: Array) -> Array:
        lacking: Array = self.bits[rows >> 3] >> (rows & 7) & 1 == 0
        return lacking


class RowLists(NamedTuple):
    """Some rows for each query. Those of query q are rows[starts[q]:starts[q + 1]], and are sorted."""

    starts: Array
    rows: Array

    @classmethod
    def of_matrix(cls, matrix: Array) -> RowLists:
        """From a line of rows for each query, which may be filled up with -1."""
        starts = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
        return cls(starts, np.sort(matrix.astype(np.int64, copy=False)).ravel())

    @classmethod
    def of_pairs(cls, queries: Array, rows: Array, count: int) -> RowLists:
        """From each row with the number of its query, in any order."""
        pairs = np.sort((queries.astype(np.int64) << 32) + rows + 1)  # Adding 1 keeps -1 out of the high half.
        return cls(np.searchsorted(pairs, np.arange(count + 1, dtype=np.int64) << 32), (pairs & 0xFFFFFFFF) - 1)

    def queries(self) -> Array:
        """The query of each row."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def joined(self, more: list[Array]) -> RowLists:
        """These lists, each with some more rows."""
        queries = np.repeat(np.arange(len(more)), [len(rows) for rows in more])
        return self.of_pairs(np.append(self.queries(), queries), np.concatenate([self.rows, *more]), len(more))

    def take(self, queries: Array) -> RowLists:
        sizes = self.starts[queries + 1] - self.starts[queries]
        starts = np.append(0, np.cumsum(sizes))
        return RowLists(starts, self.rows[np.repeat(self.starts[queries] - starts[:-1], sizes) + np.arange(starts[-1])])

    def places_in(self, chosen: Array) -> RowLists:
        """The same lists with places in the sorted array `chosen` for rows. Rows that it lacks are dropped."""
        places = np.searchsorted(chosen, self.rows.astype(chosen.dtype))
        found = chosen.take(places, mode="clip") == self.rows
        return RowLists(np.append(0, np.cumsum(found))[self.starts], places[found])

    def padded(self) -> Array:
        """A line for each query, filled up with -1."""
        sizes = np.diff(self.starts)
        matrix = np.full((len(sizes), sizes.max(initial=0)), -1)
        matrix[np.arange(matrix.shape[1]) < sizes[:, None]] = self.rows
        return matrix

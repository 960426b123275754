"""Counting which words stand near which, a row at a time.

With the places of a word at hand, its row is a sum into one dense array. No hashing or sorting is needed.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ..kernel.subsampling cimport Span, Text, span_of, subsample, text_of
from ..shared.bits cimport trailing_zeros
from ..shared.simd cimport prefetch
from ..text.lexicon cimport END


cdef class Stretch:
    """The surviving words of ids[start:stop], with the context beyond both ends, and the places of each word."""

    cdef int32_t[::1] kept
    cdef uint32_t[::1] places
    cdef readonly object starts  # The places of word i are places[starts[i]:starts[i + 1]].
    cdef Py_ssize_t length, left, right, words

    def __init__(
        self, const int32_t[::1] ids, const uint32_t[:, ::1] lookup, Py_ssize_t start, Py_ssize_t stop,
        Py_ssize_t words, Py_ssize_t left, Py_ssize_t right, uint64_t seed,
    ):
        cdef Text text = text_of(ids, lookup, seed, 0)
        cdef Span span = span_of(&text, start, stop, left, right)
        cdef Py_ssize_t i
        self.left, self.right, self.words = left, right, words
        self.kept = np.empty(span.room, np.int32)
        counts = np.zeros(words + 1, np.int64)
        cdef int64_t[::1] at = counts
        with nogil:
            subsample(&text, &span, &self.kept[0], 0)
            self.length = span.end
            for i in range(span.first, span.last):
                at[self.kept[i] + 1] += self.kept[i] != END
        self.starts = np.cumsum(counts)
        self.places = np.empty(self.starts[words] + 1, np.uint32)
        at = self.starts.copy()
        with nogil:
            for i in range(span.first, span.last):
                if self.kept[i] != END:
                    self.places[at[self.kept[i]]] = <uint32_t>i
                    at[self.kept[i]] += 1

    def count(self, Py_ssize_t first, Py_ssize_t stop, const double[::1] weights, Py_ssize_t room):
        """Count the rows first..stop-1. Returns the length of each, their columns in rising order, and their values.

        `weights` is by distance, and its last value holds for all greater ones. `room` bounds the cells.
        """
        lengths, columns, values = np.zeros(stop - first, np.int64), np.empty(room, np.int32), np.empty(room)
        cdef int64_t[::1] length_view = lengths, starts = self.starts
        cdef int32_t[::1] column_view = columns
        cdef double[::1] value_view = values, sums = np.zeros(self.words)
        # `fine` has a bit for each touched column and `coarse` for each 64, so that a short row is quick to collect.
        cdef uint64_t[::1] fine = np.zeros(self.words // 64 + 1, np.uint64)
        cdef uint64_t[::1] coarse = np.zeros(self.words // 4096 + 1, np.uint64)
        cdef Py_ssize_t row, k, place, side, distance, i, j, column, cells = 0, far = weights.shape[0] - 1
        cdef const int32_t* kept = &self.kept[0]
        with nogil:
            for row in range(first, stop):
                for k in range(starts[row], starts[row + 1]):
                    place = self.places[min(k + 8, starts[stop] - 1)]
                    prefetch(kept + place - 8)
                    prefetch(kept + place + 8)
                    place = self.places[k]
                    for side in range(2):
                        for distance in range(
                            1, 1 + (min(self.right, self.length - 1 - place) if side else min(self.left, place))
                        ):
                            column = kept[place + distance if side else place - distance]
                            if column == END:
                                break
                            if sums[column] == 0:
                                fine[column >> 6] |= <uint64_t>1 << (column & 63)
                                coarse[column >> 12] |= <uint64_t>1 << (column >> 6 & 63)
                            sums[column] += weights[min(distance, far)]
                for i in range(coarse.shape[0] if starts[row] < starts[row + 1] else 0):
                    while coarse[i]:
                        j = 64 * i + trailing_zeros(coarse[i])
                        coarse[i] &= coarse[i] - 1
                        while fine[j]:
                            column = 64 * j + trailing_zeros(fine[j])
                            fine[j] &= fine[j] - 1
                            column_view[cells], value_view[cells], sums[column] = <int32_t>column, sums[column], 0
                            cells += 1
                            length_view[row - first] += 1
        return lengths, columns[:cells], values[:cells]

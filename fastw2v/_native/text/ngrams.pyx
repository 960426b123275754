"""fastText's character n-grams."""

import numpy as np

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t


def ngram_rows(list words, Py_ssize_t min_n, Py_ssize_t max_n, uint32_t buckets, bint own_row):
    """Where each word's rows start, and the rows: its buckets and, with `own_row`, buckets + its number.

    The words are UTF-8 between < and >.
    """
    cdef Py_ssize_t spans = max(0, max_n - max(min_n, 1) + 1) if buckets else 0
    starts = np.zeros(len(words) + 1, np.int64)
    rows = np.empty(sum(map(len, words)) * spans + len(words), np.int32)
    cdef int64_t[::1] start_view = starts
    cdef int32_t[::1] out = rows
    cdef Py_ssize_t number, size, first, at, n, count = 0
    cdef const char* text
    cdef uint32_t code
    for number in range(len(words)):
        text, size = <bytes?>words[number], len(words[number])
        for first in range(size if spans else 0):
            if text[first] & 0xC0 == 0x80:
                continue
            code, at, n = 2166136261U, first, 0
            while at < size and n < max_n:
                code = (code ^ <uint32_t><int8_t>text[at]) * 16777619U  # FNV-1a, but fastText's bytes are signed
                at += 1
                if at == size or text[at] & 0xC0 != 0x80:
                    n += 1
                    if n >= min_n and not (n == 1 and (first == 0 or at == size)):
                        out[count] = code % buckets
                        count += 1
        if own_row:
            out[count] = buckets + number
            count += 1
        start_view[number + 1] = count
    return starts, rows[:count].copy()

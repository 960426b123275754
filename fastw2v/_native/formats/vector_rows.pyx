"""The rows of word2vec's text and binary files, to and from arrays."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memcpy

include "floats.pxi"

cdef enum:
    LONGEST_FLOAT = 20  # This includes the space, as in " -1234567900000000.0".

cdef enum:  # These are the values of `Spacing` in formats/spacing.py.
    SINGLE, PADDED, TAB


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    return byte == 32 or byte == 9


cdef inline bint parse_values(const uint8_t* at, const uint8_t* end, Py_ssize_t size, float* out) noexcept nogil:
    """Whether the text is exactly `size` finite numbers, each after spaces or tabs. It does not end in a blank."""
    cdef Py_ssize_t i
    for i in range(size):
        if at == end or not is_blank(at[0]):
            return False
        at += 1
        while is_blank(at[0]):
            at += 1
        at = parse_float(at, end, out + i)
        if not at:
            return False
    return at == end


cdef inline const uint8_t* parse_row(
    const uint8_t* line, const uint8_t* end, Py_ssize_t size, int spacing, float* out
) noexcept nogil:
    """Read a row's values. Returns the end of its key, or NULL if the row is bad."""
    cdef const uint8_t* gap = <const uint8_t*>memchr(line, 9 if spacing == TAB else 32, end - line)
    cdef Py_ssize_t _
    if gap and spacing == TAB:
        return gap if parse_values(gap, end, size, out) else NULL
    if not gap or not parse_values(gap, end, size, out):
        gap = end  # The key may hold spaces, so count the fields from the end.
        for _ in range(size):
            while gap > line and not is_blank((gap - 1)[0]):
                gap -= 1
            while gap > line and is_blank((gap - 1)[0]):
                gap -= 1
        if not parse_values(gap, end, size, out):
            return NULL
    if spacing == SINGLE:
        while is_blank(gap[1]):
            gap += 1
    else:
        while gap > line and is_blank((gap - 1)[0]):
            gap -= 1
    return gap


def parse_text(const uint8_t[::1] text, Py_ssize_t size, Py_ssize_t most, int spacing=SINGLE):
    """Parse lines until `most` rows are read or one is bad. Blank lines are skipped.

    Returns the keys, each ended by a newline, their vectors, and the lines and bytes that were used.
    """
    cdef Py_ssize_t length = text.shape[0], rows = 0, lines = 0, used = 0
    vectors = np.empty((min(most, length // (2 * size)) + 1, size), np.float32)
    keys = np.empty(length + 1, np.uint8)
    cdef float[:, ::1] out = vectors
    cdef uint8_t[::1] names = keys
    cdef const uint8_t* first = &text[0] if length else NULL
    cdef const uint8_t* line = first
    cdef const uint8_t* stop
    cdef const uint8_t* end
    cdef const uint8_t* gap
    with nogil:
        while line < first + length and rows < most:
            stop = <const uint8_t*>memchr(line, 10, first + length - line)
            stop = end = stop + 1 if stop else first + length
            while end > line and (end - 1)[0] in (9, 10, 13, 32):
                end -= 1
            if end > line:
                gap = parse_row(line, end, size, spacing, &out[rows, 0])
                if not gap:
                    break
                while spacing == PADDED and line < gap and is_blank(line[0]):
                    line += 1
                memcpy(&names[used], line, gap - line)
                used += gap - line + 1
                names[used - 1] = 10
                rows += 1
            line = stop
            lines += 1
    return keys[:used].tobytes(), vectors[:rows], lines, line - first


def parse_binary(const uint8_t[::1] data, float[:, ::1] out):
    """Read whole rows into `out`, until it is full or the data ends or a row is bad.

    Returns the keys, each ended by a newline, the rows, the bytes used, and whether the next row is bad.
    """
    cdef Py_ssize_t length = data.shape[0], size = out.shape[1], rows = 0, used = 0, done = 0, start, i
    keys = np.empty(length + 1, np.uint8)
    cdef uint8_t[::1] names = keys
    cdef const uint8_t* gap
    cdef uint32_t bits, special = 0
    cdef bint bad = False
    with nogil:
        while rows < out.shape[0]:
            start = done
            while start < length and data[start] == 10:  # word2vec.c ends each row with a newline.
                start += 1
            gap = <const uint8_t*>memchr(&data[start], 32, length - start) if start < length else NULL
            if not gap or gap + 1 + 4 * size > &data[0] + length:
                break
            for i in range(size):
                memcpy(&bits, gap + 1 + 4 * i, 4)
                special |= (bits & 0x7F800000U) + 0x00800000U  # Infinity and NaN set the top bit.
            bad = special >> 31 or memchr(&data[start], 10, gap - &data[start]) != NULL
            if bad:
                break
            memcpy(&out[rows, 0], gap + 1, 4 * size)
            memcpy(&names[used], &data[start], gap - &data[start])
            used += gap - &data[start] + 1
            names[used - 1] = 10
            done = gap + 1 + 4 * size - &data[0]
            rows += 1
    return keys[:used].tobytes(), rows, done, bad


def format_rows(const uint8_t[::1] keys, const float[:, ::1] vectors, bint binary):
    """The rows of a text or binary file. `keys` holds a line for each row of `vectors`, which are finite."""
    cdef Py_ssize_t size = vectors.shape[1], row, i
    result = np.empty(keys.shape[0] + vectors.shape[0] * size * (4 if binary else LONGEST_FLOAT) + 32, np.uint8)
    cdef uint8_t[::1] view = result
    cdef char* out = <char*>&view[0]
    cdef int64_t at = 0
    with nogil:
        for row in range(vectors.shape[0]):
            while keys[at] != 10:
                out[0] = keys[at]
                out += 1
                at += 1
            at += 1
            if binary:
                out[0] = 32
                memcpy(out + 1, &vectors[row, 0], 4 * size)
                out += 1 + 4 * size
            else:
                for i in range(size):
                    out[0] = 32
                    out = print_float(vectors[row, i], out + 1)
                out[0] = 10
                out += 1
    return result[:out - <char*>&view[0]].data

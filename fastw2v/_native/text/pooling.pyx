"""The arithmetic of vectors for texts. Unlike BLAS, it rounds a row in the same way whatever the other rows are."""

import numpy as np

from libc.math cimport isfinite, sqrt
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from ..shared.simd cimport LANES, LINE, prefetch, splat, vec, vfma, vload, vstore


cdef inline double rescale(const float* row, float* out, Py_ssize_t size, double wanted) noexcept nogil:
    """Give a row the wanted length, unless it is zero. Returns its old length."""
    cdef double even = 0, odd = <double>row[size - 1] * row[size - 1] if size % 2 else 0, length, factor
    cdef Py_ssize_t i
    for i in range(size // 2):
        even += <double>row[2 * i] * row[2 * i]
        odd += <double>row[2 * i + 1] * row[2 * i + 1]
    length = sqrt(even + odd)
    factor = wanted / length if length else 0
    for i in range(size):
        out[i] = <float>(row[i] * factor)
    return length


def normalize_rows(float[:, ::1] rows):
    """Scale each row to length 1, in place."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            rescale(&rows[i, 0], &rows[i, 0], rows.shape[1], 1)


def whiten(
    float[:, ::1] rows, const float[::1] centre, const float[:, ::1] matrix, const float[:, ::1] scales, double most
):
    """Replace each row by (row / |row| - centre) @ matrix, at a new length. A zero row stays zero.

    `scales` has a weight and a usual length for each row. The new length is the weight, times |row| over the usual
    length if that is not zero. This ratio is kept within a factor of `most` from 1.
    The matrix's rows are padded to whole cache lines. Returns whether all values were finite.
    """
    cdef Py_ssize_t size = rows.shape[1], width = matrix.shape[1], row, block, i, k
    if not (centre.shape[0] == matrix.shape[0] == size <= width and width % LINE == 0):
        raise ValueError("the whitening does not fit the vectors")
    cdef float[::1] product = np.empty(width, np.float32)
    cdef vec sums[4]
    cdef vec factor
    cdef double length = 0, ratio
    cdef float* values
    with nogil:
        for row in range(rows.shape[0]):
            values = &rows[row, 0]
            length = rescale(values, values, size, 1)
            if not isfinite(length):
                break
            for block in range(width // (4 * LANES)):
                for k in range(4):
                    sums[k] = splat(0)
                for i in range(size):
                    factor = splat(values[i] - centre[i])
                    for k in range(4):
                        sums[k] = vfma(factor, vload(&matrix[i, (4 * block + k) * LANES]), sums[k])
                for k in range(4):
                    vstore(&product[(4 * block + k) * LANES], sums[k])
            for block in range(width // (4 * LANES) * 4, width // LANES):  # Only a build with wide vectors gets here.
                sums[0] = splat(0)
                for i in range(size):
                    sums[0] = vfma(splat(values[i] - centre[i]), vload(&matrix[i, block * LANES]), sums[0])
                vstore(&product[block * LANES], sums[0])
            ratio = min(max(length / scales[row, 1], 1 / most), most) if scales[row, 1] else 1
            rescale(&product[0], values, size, scales[row, 0] * ratio if length else 0)
    return isfinite(length) != 0


def same_rows(const uint8_t[:, :] matrix, const int64_t[::1] rows, const uint8_t[:, ::1] copy):
    """Whether `copy` has the bytes of matrix[rows]. The bytes of each row must lie together."""
    cdef Py_ssize_t i, line, count = rows.shape[0], width = copy.shape[1]
    cdef bint same = copy.shape[0] == count and width == matrix.shape[1]
    with nogil:
        for i in range(count if same and width else 0):
            for line in range(min(width // 64 + 1, 8)):
                prefetch(&matrix[0, 0] + rows[min(i + 6, count - 1)] * matrix.strides[0] + 64 * line)
            if not 0 <= rows[i] < matrix.shape[0] or memcmp(&matrix[rows[i], 0], &copy[i, 0], width):
                same = False
                break
    return same

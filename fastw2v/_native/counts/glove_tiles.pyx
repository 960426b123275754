"""Shuffling a sparse matrix into tiles whose rows and columns fit in a core's cache."""

import numpy as np

from libc.math cimport expf, logf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ..shared.rng cimport below, random_at

CELL_BYTES = sizeof(Cell)


def tile_rows(
    const int64_t[::1] starts, const int32_t[::1] columns, const float[::1] counts,
    uint32_t block, uint32_t blocks, float x_max, float power, uint64_t seed,
):
    """The cells of the rows with row % blocks == block, by block of columns, and the end of each such tile."""
    ends = np.zeros(blocks, np.int64)
    cdef int64_t[::1] end = ends
    cdef Py_ssize_t rows = (starts.shape[0] - 1 - block + blocks - 1) // blocks, i, k, other
    cdef uint32_t tile
    cdef float log_max = logf(x_max), value
    with nogil:
        for i in range(rows):
            for k in range(starts[i * blocks + block], starts[i * blocks + block + 1]):
                end[<uint32_t>columns[k] % blocks] += 1
    result = np.empty((ends.sum() + 1) * sizeof(Cell), np.uint8)
    cdef uint8_t[::1] view = result
    cdef Cell* cells = <Cell*>&view[0]
    cdef int64_t[::1] first = np.cumsum(ends) - ends
    end[:] = first
    with nogil:
        for i in range(rows):
            for k in range(starts[i * blocks + block], starts[i * blocks + block + 1]):
                tile, value = <uint32_t>columns[k] % blocks, logf(counts[k])
                # Each new cell swaps with a random one of those so far, which leaves the tile shuffled.
                other = first[tile] + below(random_at(seed, k), <uint32_t>(end[tile] - first[tile] + 1))
                cells[end[tile]] = cells[other]
                cells[other] = Cell(i, <uint32_t>columns[k] // blocks, value, expf(power * min(value - log_max, 0)))
                end[tile] += 1
    return result[:len(result) - sizeof(Cell)], ends

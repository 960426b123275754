from libc.stdint cimport int32_t, int64_t

from ..shared.simd cimport LANES, REGISTERS

cdef enum:
    READ_AHEAD = 2048  # Rows are prefetched this many bytes ahead.
    GROUPS = REGISTERS // 8  # A panel is this many vectors wide.
    PANEL = GROUPS * LANES  # It holds this many rows. See compact.pxi.
    MAX_QUERIES = GROUPS + 2  # This many queries are scored against a panel at once.
    QUERY_OFFSET = 64  # Adding it makes a query's bytes non-negative, as idot4 needs.

cdef struct Matrix:
    const float* data
    Py_ssize_t count, size, stride

cdef struct Panel:  # The bytes of its rows follow it in memory.
    float scale[PANEL]
    float error[PANEL]
    int32_t start[PANEL]  # Starting a row's sum from this cancels QUERY_OFFSET.

cdef struct Rounded:  # A row of bytes times `scale` is within `error` of the unit row. Its bytes sum to `total`.
    float scale, error, total

cdef struct Hit:
    int64_t row
    float score

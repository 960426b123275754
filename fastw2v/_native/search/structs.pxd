from libc.stdint cimport int32_t, int64_t

from ..shared.simd cimport LANES, REGISTERS

cdef enum:
    READ_AHEAD = 2048  # Rows are prefetched this many bytes ahead.
    PANEL = 16  # A panel holds this many rows. Files hold panels, so it is the same in every build. See compact.pxi.
    GROUPS = REGISTERS // 8  # A sweep is this many vectors wide.
    SWEEP = GROUPS * LANES  # It scores this many rows at once: part of a panel, or several.
    BAND = 64  # This many rows are whole panels, and whole sweeps in every build.
    MAX_QUERIES = GROUPS + 2  # This many queries share a sweep.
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
    float length  # This is the length of the original row. If `error` is 2, it is only an upper bound.

cdef struct Hit:
    int64_t row
    float score

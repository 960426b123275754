from libc.stdint cimport uint16_t


cdef struct Cell:
    uint16_t row, column  # Each is word // blocks. The cell's tile says what word % blocks is.
    float log_count, weight

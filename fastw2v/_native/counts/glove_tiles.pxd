from libc.stdint cimport uint16_t


cdef struct Cell:
    uint16_t row, column  # word // blocks; its tile says what word % blocks is
    float log_count, weight

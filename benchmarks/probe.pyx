# cython: language_level=3
"""What the machine can do at this moment."""

from libc.stdint cimport int64_t


cdef extern from "simd.h" nogil:
    ctypedef struct vec:
        pass
    enum: LANES
    vec splat(float)
    vec vfma(vec, vec, vec)
    void vstore(float*, vec)


def bounce(int64_t[::1] cell, int side, int64_t trips):
    """Two threads, with sides 0 and 1, pass one cache line back and forth."""
    cdef volatile int64_t* ball = &cell[0]
    cdef int64_t trip
    with nogil:
        for trip in range(trips):
            while ball[0] != 2 * trip + side:
                pass
            ball[0] += 1


def multiply(float[::1] results, int64_t rounds):
    """Run ten chains of multiply-adds in registers, and return how many operations that was."""
    cdef vec x = splat(results[0])
    cdef vec a = splat(0), b = splat(1), c = splat(2), d = splat(3), e = splat(4)
    cdef vec f = splat(5), g = splat(6), h = splat(7), i = splat(8), j = splat(9)
    cdef int64_t _
    for _ in range(rounds):
        a, b, c, d, e = vfma(x, x, a), vfma(x, x, b), vfma(x, x, c), vfma(x, x, d), vfma(x, x, e)
        f, g, h, i, j = vfma(x, x, f), vfma(x, x, g), vfma(x, x, h), vfma(x, x, i), vfma(x, x, j)
    vstore(&results[0], vfma(vfma(a, b, c), vfma(d, e, f), vfma(g, h, vfma(i, j, x))))
    return 20 * LANES * rounds

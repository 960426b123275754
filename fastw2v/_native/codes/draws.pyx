"""The starting values of any rows, from the state of the PCG64 generator (O'Neill 2014) that first drew them.

Saved files depend on every bit of this, so it calls no other library and must never change.
"""

from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef struct Wide:  # It is a number of 128 bits, which not every compiler has.
    uint64_t high
    uint64_t low

cdef Wide MULTIPLIER = Wide(0x2360ED051FC65DA4ULL, 0x4385DF649FCCF645ULL)


cdef inline Wide times_plus(Wide a, Wide b, Wide c) noexcept nogil:
    cdef uint64_t a0 = <uint32_t>a.low, a1 = a.low >> 32, b0 = <uint32_t>b.low, b1 = b.low >> 32
    cdef uint64_t middle = a1 * b0 + (a0 * b0 >> 32), low = a.low * b.low + c.low
    cdef uint64_t carried = a1 * b1 + (middle >> 32) + (a0 * b1 + <uint32_t>middle >> 32)
    return Wide(carried + a.high * b.low + a.low * b.high + c.high + (low < c.low), low)


cdef Wide advanced(Wide state, Wide increment, uint64_t steps) noexcept nogil:
    cdef Wide factor = MULTIPLIER
    while steps:
        if steps & 1:
            state = times_plus(state, factor, increment)
        increment, factor = times_plus(increment, factor, increment), times_plus(factor, factor, Wide(0, 0))
        steps >>= 1
    return state


def fill_rows(state, increment, const int64_t[::1] rows, float[:, :] out):
    """Write what `randomize` gives these rows of a matrix that is as wide as `out`."""
    cdef Wide origin = Wide(state >> 64, state & 0xFFFFFFFFFFFFFFFF)
    cdef Wide step = Wide(increment >> 64, increment & 0xFFFFFFFFFFFFFFFF)
    cdef Wide now = origin
    cdef uint64_t size = out.shape[1], at, drawn = 0, bits = 0, turn
    cdef float divisor = size << 23
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(rows.shape[0]):
            at = rows[i] * size
            if i == 0 or rows[i] != rows[i - 1] + 1:
                now, drawn = advanced(origin, step, at // 2), at // 2
            for j in range(out.shape[1]):
                if drawn == at // 2:  # One draw makes two values.
                    now, drawn = times_plus(now, MULTIPLIER, step), drawn + 1
                    bits, turn = now.high ^ now.low, now.high >> 58
                    bits = bits >> turn | bits << (-turn & 63)
                out[i, j] = (<int>(<uint32_t>(bits >> 32 * (at & 1)) >> 8) - (1 << 23)) / divisor
                at += 1

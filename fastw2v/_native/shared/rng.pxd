from libc.stdint cimport uint32_t, uint64_t

cdef extern from *:  # Multiplying by these odd numbers spreads a value's bits. They are too large for an enum.
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"
    const uint64_t MIXER "0xBF58476D1CE4E5B9ULL"


cdef inline uint64_t golden_step() noexcept nogil:
    """2 ** 64 divided by the golden ratio."""
    return 0x9E3779B97F4A7C15ULL


cdef inline uint64_t random_at(uint64_t seed, uint64_t position) noexcept nogil:
    """SplitMix64. It has no state, so any thread can compute any position's draw."""
    cdef uint64_t z = seed + position * GOLDEN
    z = (z ^ (z >> 30)) * MIXER
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline uint32_t below(uint64_t draw, uint32_t limit) noexcept nogil:
    """Map the high half of a draw onto 0..limit-1."""
    return <uint32_t>(((draw >> 32) * limit) >> 32)


cdef inline uint64_t spread_at(uint64_t seed, uint64_t position, uint64_t turn) noexcept nogil:
    """A draw for a position. Those of successive turns advance by the golden ratio, and so cover their range evenly."""
    return random_at(seed, position) + turn * golden_step()

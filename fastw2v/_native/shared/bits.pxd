from libc.stdint cimport uint64_t

cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static CYTHON_INLINE int trailing_zeros(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return i; }
    #else
    #define trailing_zeros __builtin_ctzll
    #endif
    """
    int trailing_zeros(uint64_t)

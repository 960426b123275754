from libc.stdint cimport int8_t, int32_t


cdef extern from "simd.h" nogil:
    ctypedef struct vec:
        pass
    enum: LANES, REGISTERS  # They count the floats in a vector, and the processor's vector registers.
    vec vload(const float*)
    void vstore(float*, vec)
    vec vload_part(const float*, int n)  # It reads only the first n floats, for 0 < n < LANES. The rest are zero.
    void vstore_part(float*, vec, int n)  # It writes only the first n floats.
    vec splat(float)
    vec vadd(vec, vec)
    vec vsub(vec, vec)
    vec vmul(vec, vec)
    vec vdiv(vec, vec)
    vec vmin(vec, vec)  # Where the first argument is NaN, it gives the second.
    vec vmax(vec, vec)
    vec vfma(vec a, vec b, vec c)  # It gives a * b + c.
    vec vrsqrt(vec)  # It gives 1 / sqrt, to three digits or more.
    vec vand(vec, vec)
    vec vor(vec, vec)
    vec vfold(vec, vec)  # It sums neighbouring lanes.
    vec vfold_blocks(vec, vec)  # It sums neighbouring blocks of four lanes.
    vec vto_exponent(vec)  # It moves the low bits into the exponent field.
    vec vfrom_exponent(vec)  # It gives the exponent field, bias included, as a number.
    unsigned vat_least(vec a, vec b)  # It sets a bit for each lane where a >= b.
    void vstore_bytes(int8_t*, vec)  # It rounds each lane to a byte.

    ctypedef struct ivec:  # It holds LANES integers of 32 bits.
        pass
    ivec iload(const void*)
    ivec isplat(int32_t)
    vec ito_float(ivec)
    ivec idot4(ivec small, ivec bytes, ivec sums)  # It adds each lane's four byte products. `small` is under 128.

    void prefetch(const void*)
    void prefetch_write(const void*)

cdef enum:
    LINE = 16  # A cache line holds this many floats.
    ROUNDER = 12582912  # A float32 this large (1.5 * 2 ** 23) has no fraction, so adding it rounds a small number.

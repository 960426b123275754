from libc.stdint cimport int8_t, int32_t


cdef extern from "simd.h" nogil:
    ctypedef struct vec:
        pass
    enum: LANES, REGISTERS
    vec vload(const float*)
    void vstore(float*, vec)
    vec splat(float)
    vec vadd(vec, vec)
    vec vsub(vec, vec)
    vec vmul(vec, vec)
    vec vdiv(vec, vec)
    vec vmin(vec, vec)  # the second argument, where the first is NaN
    vec vmax(vec, vec)
    vec vfma(vec a, vec b, vec c)  # a * b + c
    vec vrsqrt(vec)  # 1 / sqrt, to three digits or more
    vec vand(vec, vec)
    vec vor(vec, vec)
    vec vfold(vec, vec)
    vec vfold_blocks(vec, vec)
    vec vto_exponent(vec)  # moves the low bits into the exponent field
    vec vfrom_exponent(vec)  # the exponent field, bias included, as a number
    unsigned vat_least(vec a, vec b)  # a bit for each lane where a >= b
    void vstore_bytes(int8_t*, vec)  # rounds each lane to a byte

    ctypedef struct ivec:  # as many 32-bit integers
        pass
    ivec iload(const void*)
    ivec isplat(int32_t)
    vec ito_float(ivec)
    ivec idot4(ivec small, ivec bytes, ivec sums)  # adds each lane's four byte products; `small` holds 0..127

    void prefetch(const void*)
    void prefetch_write(const void*)

cdef extern from "simd.h" nogil:
    ctypedef struct vec:
        pass
    enum: LANES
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
    vec vand(vec, vec)
    vec vor(vec, vec)
    vec vfold(vec, vec)
    vec vto_exponent(vec)  # moves the low bits into the exponent field
    vec vfrom_exponent(vec)  # the exponent field, bias included, as a number
    void prefetch(const void*)
    void prefetch_write(const void*)

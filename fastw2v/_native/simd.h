/* One vector type, as wide as the instruction set that this unit is compiled for. No other logic. */
#pragma once
#include <stdint.h>

#define PRIMITIVE static CYTHON_INLINE

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define LANES 4
typedef float32x4_t vec;
#define BITS(v) vreinterpretq_u32_f32(v)
#define FLOATS(v) vreinterpretq_f32_u32(v)
#define vload vld1q_f32
#define vstore vst1q_f32
#define splat vdupq_n_f32
#define vadd vaddq_f32
#define vsub vsubq_f32
#define vmul vmulq_f32
#define vdiv vdivq_f32
#define vmin vminnmq_f32
#define vmax vmaxnmq_f32
#define vfma(a, b, c) vfmaq_f32(c, a, b)
#define vfold vpaddq_f32
#define vand(a, b) FLOATS(vandq_u32(BITS(a), BITS(b)))
#define vor(a, b) FLOATS(vorrq_u32(BITS(a), BITS(b)))
#define vto_exponent(a) FLOATS(vshlq_n_u32(BITS(a), 23))
#define vfrom_exponent(a) vcvtq_f32_u32(vshrq_n_u32(BITS(a), 23))

#else
#include <immintrin.h>
#if defined(__AVX512F__)
#define LANES 16
typedef __m512 vec;
#define X86(name) _mm512_##name
#define BITS _mm512_castps_si512
#define FLOATS _mm512_castsi512_ps
#elif defined(__AVX2__)
#define LANES 8
typedef __m256 vec;
#define X86(name) _mm256_##name
#define BITS _mm256_castps_si256
#define FLOATS _mm256_castsi256_ps
#else
#define LANES 4
typedef __m128 vec;
#define X86(name) _mm_##name
#define BITS _mm_castps_si128
#define FLOATS _mm_castsi128_ps
#endif
#define vload X86(loadu_ps)
#define vstore X86(storeu_ps)
#define splat X86(set1_ps)
#define vadd X86(add_ps)
#define vsub X86(sub_ps)
#define vmul X86(mul_ps)
#define vdiv X86(div_ps)
#define vmin X86(min_ps)
#define vmax X86(max_ps)
#define vand X86(and_ps)
#define vor X86(or_ps)
#define vto_exponent(a) FLOATS(X86(slli_epi32)(BITS(a), 23))
#define vfrom_exponent(a) X86(cvtepi32_ps)(X86(srli_epi32)(BITS(a), 23))
#if LANES == 4
#define vfma(a, b, c) vadd(vmul(a, b), c)
#else
#define vfma X86(fmadd_ps)
#endif

/* Sums of neighbouring lanes: those of a in the low half, those of b in the high half. */
PRIMITIVE vec vfold(vec a, vec b) {
#if LANES == 16
    __m512i even = _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    __m512i odd = _mm512_set_epi32(31, 29, 27, 25, 23, 21, 19, 17, 15, 13, 11, 9, 7, 5, 3, 1);
    return vadd(_mm512_permutex2var_ps(a, even, b), _mm512_permutex2var_ps(a, odd, b));
#else
    vec sums = vadd(X86(shuffle_ps)(a, b, 0x88), X86(shuffle_ps)(a, b, 0xDD));
#if LANES == 8
    sums = _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(sums), 0xD8));
#endif
    return sums;
#endif
}
#endif

#if defined(_M_ARM64)
#define prefetch(p) __prefetch(p)
#define prefetch_write(p) __prefetch(p)
#elif defined(_MSC_VER)
#define prefetch(p) _mm_prefetch((const char *)(p), _MM_HINT_T0)
#define prefetch_write(p) _m_prefetchw(p)
#else
#define prefetch(p) __builtin_prefetch(p, 0, 3)
#define prefetch_write(p) __builtin_prefetch(p, 1, 3)
#endif

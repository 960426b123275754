/* One vector type, as wide as the instruction set that this unit is compiled for. simd.pxd explains each name. */
#pragma once
#include <stdint.h>

#define PRIMITIVE static CYTHON_INLINE

#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define LANES 4
#define REGISTERS 32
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
#define vfold_blocks vadd /* A vector of four lanes is one block, so this is never called. */
PRIMITIVE vec vrsqrt(vec a) { vec r = vrsqrteq_f32(a); return vmul(r, vrsqrtsq_f32(vmul(a, r), r)); }
#define vand(a, b) FLOATS(vandq_u32(BITS(a), BITS(b)))
#define vor(a, b) FLOATS(vorrq_u32(BITS(a), BITS(b)))
#define vto_exponent(a) FLOATS(vshlq_n_u32(BITS(a), 23))
#define vfrom_exponent(a) vcvtq_f32_u32(vshrq_n_u32(BITS(a), 23))
PRIMITIVE vec vload_part(const float *p, int n) {
    float32x2_t zero = vdup_n_f32(0);
    return vcombine_f32(n & 2 ? vld1_f32(p) : vld1_lane_f32(p, zero, 0), n == 3 ? vld1_lane_f32(p + 2, zero, 0) : zero);
}
PRIMITIVE void vstore_part(float *p, vec v, int n) {
    if (n & 2) vst1_f32(p, vget_low_f32(v));
    if (n & 1) vst1_lane_f32(p + (n & 2), n & 2 ? vget_high_f32(v) : vget_low_f32(v), 0);
}
PRIMITIVE unsigned vat_least(vec a, vec b) {
    static const uint32_t bits[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgeq_f32(a, b), vld1q_u32(bits)));
}

typedef int32x4_t ivec;
#define iload(p) vld1q_s32((const int32_t *)(p))
#define isplat vdupq_n_s32
#define ito_float vcvtq_f32_s32
PRIMITIVE ivec idot4(ivec small, ivec bytes, ivec sums) {
    int8x16_t a = vreinterpretq_s8_s32(small), b = vreinterpretq_s8_s32(bytes);
    return vpadalq_s16(sums, vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
}
PRIMITIVE void vstore_bytes(int8_t *p, vec v) {
    int16x4_t words = vmovn_s32(vcvtnq_s32_f32(v));
    vst1_lane_s32((int32_t *)p, vreinterpret_s32_s8(vmovn_s16(vcombine_s16(words, words))), 0);
}

#else
#include <immintrin.h>
PRIMITIVE void store_under_four(float *p, __m128 v, int n) {
    if (n & 2) _mm_storel_epi64((__m128i *)p, _mm_castps_si128(v));
    if (n & 1) _mm_store_ss(p + (n & 2), n & 2 ? _mm_movehl_ps(v, v) : v);
}
#if defined(__AVX512F__)
#define LANES 16
typedef __m512 vec;
typedef __m512i ivec;
#define vload_part(p, n) _mm512_maskz_loadu_ps((__mmask16)((1 << (n)) - 1), p)
#define vstore_part(p, v, n) _mm512_mask_storeu_ps(p, (__mmask16)((1 << (n)) - 1), v)
#define vat_least(a, b) _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ)
#define idot4(small, bytes, sums) _mm512_dpbusd_epi32(sums, small, bytes)
#define vstore_bytes(p, v) _mm_storeu_si128((__m128i *)(p), _mm512_cvtsepi32_epi8(_mm512_cvtps_epi32(v)))
#define X86(name) _mm512_##name
#define vrsqrt _mm512_rsqrt14_ps
#define BITS _mm512_castps_si512
#define FLOATS _mm512_castsi512_ps
#elif defined(__AVX2__)
#define LANES 8
typedef __m256 vec;
typedef __m256i ivec;
#define vload_part(p, n) \
    _mm256_maskload_ps(p, _mm256_cmpgt_epi32(_mm256_set1_epi32(n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)))
PRIMITIVE void vstore_part(float *p, vec v, int n) { /* AVX2's masked store is slow on many AMD processors. */
    if (n & 4) _mm_storeu_ps(p, _mm256_castps256_ps128(v));
    if (n & 3) store_under_four(p + (n & 4), n & 4 ? _mm256_extractf128_ps(v, 1) : _mm256_castps256_ps128(v), n);
}
#define vat_least(a, b) _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GE_OQ))
PRIMITIVE ivec idot4(ivec small, ivec bytes, ivec sums) {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_maddubs_epi16(small, bytes), _mm256_set1_epi16(1)));
}
PRIMITIVE void vstore_bytes(int8_t *p, vec v) {
    ivec whole = _mm256_cvtps_epi32(v);
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    _mm_storel_epi64((__m128i *)p, _mm_packs_epi16(words, words));
}
#define X86(name) _mm256_##name
#define vrsqrt _mm256_rsqrt_ps
#define BITS _mm256_castps_si256
#define FLOATS _mm256_castsi256_ps
#else
#define LANES 4
typedef __m128 vec;
typedef __m128i ivec;
PRIMITIVE vec vload_part(const float *p, int n) {
    vec low = n & 2 ? _mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)p)) : _mm_load_ss(p);
    return n == 3 ? _mm_movelh_ps(low, _mm_load_ss(p + 2)) : low;
}
#define vstore_part store_under_four
#define vat_least(a, b) _mm_movemask_ps(_mm_cmpge_ps(a, b))
PRIMITIVE ivec idot4(ivec small, ivec bytes, ivec sums) {
    ivec even = _mm_madd_epi16(_mm_and_si128(small, _mm_set1_epi16(255)), _mm_srai_epi16(_mm_slli_epi16(bytes, 8), 8));
    return _mm_add_epi32(_mm_add_epi32(sums, even), _mm_madd_epi16(_mm_srli_epi16(small, 8), _mm_srai_epi16(bytes, 8)));
}
PRIMITIVE void vstore_bytes(int8_t *p, vec v) {
    ivec words = _mm_packs_epi32(_mm_cvtps_epi32(v), _mm_setzero_si128());
    _mm_store_ss((float *)p, _mm_castsi128_ps(_mm_packs_epi16(words, words)));
}
#define X86(name) _mm_##name
#define vrsqrt _mm_rsqrt_ps
#define BITS _mm_castps_si128
#define FLOATS _mm_castsi128_ps
#endif
#define REGISTERS (LANES == 16 ? 32 : 16)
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
#define iload(p) BITS(vload((const float *)(p)))
#define isplat X86(set1_epi32)
#define ito_float X86(cvtepi32_ps)
#if LANES == 4
#define vfma(a, b, c) vadd(vmul(a, b), c)
#else
#define vfma X86(fmadd_ps)
#endif

/* Sums of neighbouring lanes. Each block of four gets two from a, and then two from b. */
PRIMITIVE vec vfold(vec a, vec b) { return vadd(X86(shuffle_ps)(a, b, 0x88), X86(shuffle_ps)(a, b, 0xDD)); }

/* Sums of neighbouring blocks of four lanes: those of a in the low half, those of b in the high half. */
PRIMITIVE vec vfold_blocks(vec a, vec b) {
#if LANES == 16
    return vadd(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
#elif LANES == 8
    return vadd(_mm256_permute2f128_ps(a, b, 0x20), _mm256_permute2f128_ps(a, b, 0x31));
#else
    return vadd(a, b); /* A vector of four lanes is one block, so this is never called. */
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

/* Operations on the bits and bytes of simd.h's integer vectors. codes/scan.pxi explains each name. */
#pragma once
#include "simd.h"

#if defined(__aarch64__) || defined(_M_ARM64)
#define istore(p, a) vst1q_s32((int32_t *)(p), a)
#define iand vandq_s32
#define iadd vaddq_s32
#define isub vsubq_s32
#define ishift_up vshlq_n_s32
#define ishift_down(a, n) vreinterpretq_s32_u32(vshrq_n_u32(vreinterpretq_u32_s32(a), n))
#define ihigh_bytes(a) vreinterpretq_s32_u16(vshrq_n_u16(vreinterpretq_u16_s32(a), 8))
#define ilookup(table, places) vreinterpretq_s32_u8(vqtbl1q_u8(vld1q_u8(table), vreinterpretq_u8_s32(places)))
PRIMITIVE vec vload_quads(const uint8_t *p, int apart) {
    uint8x8_t bytes = vreinterpret_u8_u32(vld1_dup_u32((const uint32_t *)p));
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(bytes))));
}

#else
#define istore(p, a) vstore((float *)(p), FLOATS(a))
#define iadd X86(add_epi32)
#define isub X86(sub_epi32)
#define ishift_up X86(slli_epi32)
#define ishift_down X86(srli_epi32)
#define ihigh_bytes(a) X86(srli_epi16)(a, 8)
#define QUAD(p) _mm_castps_si128(_mm_load_ss((const float *)(p)))
#if LANES == 8
#define iand _mm256_and_si256
#define ilookup(table, places) \
    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table))), places)
PRIMITIVE vec vload_quads(const uint8_t *p, int apart) {
    return ito_float(_mm256_cvtepu8_epi32(_mm_unpacklo_epi32(QUAD(p), QUAD(p + apart))));
}
#else
#define iand _mm_and_si128
PRIMITIVE vec vload_quads(const uint8_t *p, int apart) {
    return ito_float(_mm_unpacklo_epi16(_mm_unpacklo_epi8(QUAD(p), _mm_setzero_si128()), _mm_setzero_si128()));
}
PRIMITIVE ivec ilookup(const uint8_t *table, ivec places) { /* SSE2 has no instruction for this. */
    uint8_t bytes[16];
    _mm_storeu_si128((__m128i *)bytes, places);
    for (int i = 0; i < 16; i++) bytes[i] = table[bytes[i]];
    return _mm_loadu_si128((const __m128i *)bytes);
}
#endif
#endif

/* Operations on the bits and bytes of simd.h's integer vectors. codes/scan.pxi explains each name. */
#pragma once
#include "simd.h"

#if defined(__aarch64__) || defined(_M_ARM64)
#define iand vandq_s32
#define iadd vaddq_s32
#define isub vsubq_s32
#define ishift_up vshlq_n_s32
#define ishift_down(a, n) vreinterpretq_s32_u32(vshrq_n_u32(vreinterpretq_u32_s32(a), n))
#define ihigh_bytes(a) vreinterpretq_s32_u16(vshrq_n_u16(vreinterpretq_u16_s32(a), 8))
#define ilookup(table, places) vreinterpretq_s32_u8(vqtbl1q_u8(vld1q_u8(table), vreinterpretq_u8_s32(places)))

#else
#define iadd X86(add_epi32)
#define isub X86(sub_epi32)
#define ishift_up X86(slli_epi32)
#define ishift_down X86(srli_epi32)
#define ihigh_bytes(a) X86(srli_epi16)(a, 8)
#if LANES == 8
#define iand _mm256_and_si256
#define ilookup(table, places) \
    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table))), places)
#else
#define iand _mm_and_si128
PRIMITIVE ivec ilookup(const uint8_t *table, ivec places) { /* SSE2 has no instruction for this. */
    uint8_t bytes[16];
    _mm_storeu_si128((__m128i *)bytes, places);
    for (int i = 0; i < 16; i++) bytes[i] = table[bytes[i]];
    return _mm_loadu_si128((const __m128i *)bytes);
}
#endif
#endif

"""What the processor and the operating system allow. Built without any vector flags."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    #define HAS_AVX512 (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512dq") \
        && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
    #elif defined(_M_X64)
    #include <intrin.h>
    #include <windows.h>
    #define HAS_AVX2 IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)
    static int has_vnni(void) { int r[4]; __cpuidex(r, 7, 0); return r[2] >> 11 & 1; }
    #define HAS_AVX512 (IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE) && has_vnni())
    #else
    #define HAS_AVX2 0
    #define HAS_AVX512 0
    #endif
    """
    bint HAS_AVX2
    bint HAS_AVX512


def supported():
    """The kernel builds that can run here, fastest first."""
    return ["avx512"] * bool(HAS_AVX512) + ["avx2"] * bool(HAS_AVX2) + ["baseline"]

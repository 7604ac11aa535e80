#include "worker/ceilings/cpu_kernels.h"

#include <stdbool.h>

/* A sanitizer's checks would be all that these loops measure. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define INLINED UNCHECKED __attribute__((always_inline)) static inline
#define UNROLLED _Pragma("GCC unroll 32")
#define JOIN(a, b) a##_##b
#define NAMED(set, name) JOIN(set, name)

enum {
    LINE_BYTES = 64,
    PREFETCH_BYTES = 2048
};

/* A step multiplies by 1 + swing, so a chain neither fades nor overflows. */
static const volatile double swing = -1.99999;

typedef float f32x4 __attribute__((vector_size(16), may_alias));
typedef double f64x2 __attribute__((vector_size(16), may_alias));

#ifdef __x86_64__
#include <immintrin.h>
#define FINISH_STREAMING() _mm_sfence()
#else
#define FINISH_STREAMING() ((void)0)
#endif

#define SET portable
#define TARGET
#define F32 f32x4
#define F64 f64x2
#define FMA_F32(a, b, c) ((a) * (b) + (c))
#define FMA_F64 FMA_F32
#ifdef __x86_64__
#define CHAINS 14
#define STREAM _mm_stream_ps
#else
#define CHAINS 24
#define STREAM(address, value) (*(volatile f32x4 *)(address) = (value))
#endif
#include "worker/ceilings/cpu_loops.h"

#ifdef __x86_64__
#define SET avx2
#define TARGET __attribute__((target("avx2,fma")))
#define F32 __m256
#define F64 __m256d
#define FMA_F32 _mm256_fmadd_ps
#define FMA_F64 _mm256_fmadd_pd
#define CHAINS 12
#define STREAM _mm256_stream_ps
#include "worker/ceilings/cpu_loops.h"

#define SET avx512
#define TARGET __attribute__((target("avx512f")))
#define F32 __m512
#define F64 __m512d
#define FMA_F32 _mm512_fmadd_ps
#define FMA_F64 _mm512_fmadd_pd
#define CHAINS 16
#define STREAM _mm512_stream_ps
#include "worker/ceilings/cpu_loops.h"
#endif

const struct cpu_kernels *cpu_kernels_for(perflab_simd simd)
{
    switch (simd) {
#ifdef __x86_64__
    case PERFLAB_AVX512:
        return &avx512_kernels;
    case PERFLAB_AVX2:
        return &avx2_kernels;
#endif
    default:
        return &portable_kernels;
    }
}

#include "simd.h"

#include "fast.h"

/* Minimax fits of sin(pi r) and cos(pi r) for |r| <= 1/2, with w = r * r. They are within 6e-7 and
 * 6e-8. Squaring cos + i sin then gives the phasor of r turns, with no quadrant to sort out. */
#define SIN_PI(r, w)                                                                               \
    ((r) * (3.14158202F + (w) * (-5.16714267F + (w) * (2.54189779F + (w) * -0.554632851F))))
#define COS_PI(w)                                                                                  \
    (1.0F + (w) * (-4.93479552F + (w) * (4.05845129F + (w) * (-1.33209347F + (w)*0.220079703F))))

enum {
    HALF_ANGLE_FLOPS = 19, /* FRACTION, w, SIN_PI and COS_PI */
    POLYNOMIAL_TERM_FLOPS = PHASE_FLOPS + HALF_ANGLE_FLOPS + 4
};

enum {
    STAGE = 64 /* elements between two carries; their phasors stay in the L1 cache */
};

#define NAMED(name) portable_##name
#define LANES 4
#define TARGET
#include "simd_kernel.inc"

#ifdef __x86_64__
#define NAMED(name) avx2_##name
#define LANES 8
#define TARGET __attribute__((target("avx2,fma")))
#include "simd_kernel.inc"

#define NAMED(name) avx512_##name
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq,avx512vl,fma")))
#include "simd_kernel.inc"
#endif

const struct simd_kernel *simd_kernel(perflab_simd level)
{
#ifdef __x86_64__
    if (level >= PERFLAB_AVX2)
        return level == PERFLAB_AVX2 ? &avx2_kernel : &avx512_kernel;
#endif
    (void)level;
    return &portable_kernel;
}

double simd_flops(uint32_t pairs)
{
    if (pairs == 0)
        return POLYNOMIAL_TERM_FLOPS;
    const int doubling_angles = 3 + 4, factors_again = 2 * ((int)pairs - 2);
    return 2 * (PHASE_FLOPS + HALF_ANGLE_FLOPS) + doubling_angles + band_flops(pairs) +
           factors_again;
}

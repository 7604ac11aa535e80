/* The arithmetic and the shapes of the fast variants. The macros take floats or vectors. */
#ifndef ARRAY_BEAM_FAST_H
#define ARRAY_BEAM_FAST_H

#include "sky.h"

/* x less the nearest whole number, for |x| < 2^22: adding 1.5 * 2^23 rounds the fraction away. */
#define FRACTION(x) ((x) - (((x) + 12582912.0F) - 12582912.0F))

/* Minimax fits of sin(pi r) and cos(pi r) for |r| <= 1/2, with w = r * r. They are within 6e-7 and
 * 6e-8. Squaring cos + i sin then gives the phasor of r turns, with no quadrant to sort out. */
#define SIN_PI(r, w)                                                                               \
    ((r) * (3.14158202F + (w) * (-5.16714267F + (w) * (2.54189779F + (w) * -0.554632851F))))
#define COS_PI(w)                                                                                  \
    (1.0F + (w) * (-4.93479552F + (w) * (4.05845129F + (w) * (-1.33209347F + (w)*0.220079703F))))

/* factor[j] = 2 cos(jb), from those before it. */
#define NEXT_FACTOR(factor, j) ((factor)[(j) / 2] * (factor)[(j) - (j) / 2] - (factor)[(j) % 2])

enum {
    PHASE_FLOPS = 5,       /* a wave times an offset */
    HALF_ANGLE_FLOPS = 19, /* FRACTION, w, SIN_PI and COS_PI */
    POLYNOMIAL_TERM_FLOPS = PHASE_FLOPS + HALF_ANGLE_FLOPS + 4,
    MIN_PAIRS = 2,
    MAX_PAIRS = 8
};

/* gpu/tuned: a thread has a few sights, and its inner loop takes a group of elements. Measure any
 * change: through the register banks, the compiler's choices alone move the speed by a tenth. */
enum {
    TUNED_BLOCK = 128,
    BAND_SIGHTS = 2,
    BAND_GROUP = 4,
    CHANNEL_SIGHTS = 2,
    /* With single channels a group is couples of elements, some of which take a polynomial. */
    GROUP_COUPLES = 5,
    POLYNOMIAL_COUPLES = 2,
    REDUCE_BLOCK = 32
};

/* What a band does with an element once it has one phasor, cos b and sin b: the second phasor,
 * 2 cos b, the other factors, and the sums. */
BEAM_INLINE double band_flops(uint32_t pairs)
{
    return 6 + 1 + 2 * (pairs - 2) + 4 + 8 * (pairs - 1);
}

#endif

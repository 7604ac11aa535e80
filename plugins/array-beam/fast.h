/* The arithmetic and the shapes of cpu/simd and gpu/tuned. The macros take floats or vectors.
 *
 * From one evenly spaced channel to the next, an element's phase advances by a constant b. If z
 * is its phasor in channel m, then 2 cos(j b) z is the sum of its phasors in channels m - j and
 * m + j. So a band of 2 P channels needs only the phasors of its two middle channels, and P - 1
 * real factors that follow from cos b. After the sum over the elements, the channels are
 * recovered from the middle outwards. Ten channels take about four instructions per term.
 *
 * A band has 4 to 16 channels, whichever divides the work best, and the last band may overhang.
 * Bands are used from three channels up, if moving the channels onto an even grid hardly changes
 * any phase. Other channels are summed one by one, as simd.c and tuned.cu describe.
 *
 * Both variants pack the sources that are above the horizon into whole vectors or warps. Near
 * the pointing every term is close to 1, and a running f32 sum would round them all the same
 * way. So they add short partial sums, and carry the rounding error on. */
#ifndef ARRAY_BEAM_FAST_H
#define ARRAY_BEAM_FAST_H

#include "sky.h"

/* x less the nearest whole number, for |x| < 2^22: adding 1.5 * 2^23 rounds the fraction away. */
#define FRACTION(x) ((x) - (((x) + 12582912.0F) - 12582912.0F))

/* factor[j] = 2 cos(jb), from those before it. */
#define NEXT_FACTOR(factor, j) ((factor)[(j) / 2] * (factor)[(j) - (j) / 2] - (factor)[(j) % 2])

enum {
    PHASE_FLOPS = 5, /* a wave times an offset */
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
    CHANNEL_GROUP = 2 * GROUP_COUPLES,
    REDUCE_BLOCK = 32
};

/* What a band does with an element once it has one phasor, cos b and sin b: the second phasor,
 * 2 cos b, the other factors, and the sums. */
BEAM_INLINE double band_flops(uint32_t pairs)
{
    return 6 + 1 + 2 * (pairs - 2) + 4 + 8 * (pairs - 1);
}

#endif

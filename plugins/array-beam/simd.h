/* The vector kernels of cpu/simd. Each lane takes a sight, so nothing is summed across lanes. */
#ifndef ARRAY_BEAM_SIMD_H
#define ARRAY_BEAM_SIMD_H

#include "sky.h"

#include <perflab/plugin.h>

enum {
    MAX_LANES = 16
};

/* Rays to one station, by axis and lane. Lanes from `count` on hold any finite values. */
struct bundle {
    float base[3][MAX_LANES], slope[3][MAX_LANES];
    uint64_t sights[MAX_LANES];
    uint64_t station;
    int count;
};

struct simd_kernel {
    int lanes;
    void (*sum)(const struct job *job, const struct bundle *bundle); /* stores every channel */
};

const struct simd_kernel *simd_kernel(perflab_simd level);

/* For one element in one pass: over a band with that many pairs, or with 0 over one channel. */
double simd_flops(uint32_t pairs);

#endif

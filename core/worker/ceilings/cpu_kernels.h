/* Loops that each keep one resource of a core as busy as it can be. */
#ifndef PERFLAB_WORKER_CEILINGS_CPU_KERNELS_H
#define PERFLAB_WORKER_CEILINGS_CPU_KERNELS_H

#include <perflab/plugin.h>

/* Each moves every byte of two arrays once, except that an update reads and writes both.
 * STREAM means non-temporal stores, and AHEAD means four fronts, each with software prefetch. */
enum mix {
    MIX_READ,
    MIX_COPY,
    MIX_UPDATE,
    MIX_READ_AHEAD,
    MIX_UPDATE_AHEAD,
    MIX_STREAM_COPY,
    MIX_STREAM_COPY_AHEAD,
    MIX_STREAM_WRITE,
    MIX_COUNT
};

enum {
    TRAFFIC_GRAIN = 256 /* the arrays' alignment, and what their size is a multiple of */
};

struct cpu_kernels {
    /* Each does `turns` turns of multiply-adds and returns the flops that that came to. */
    double (*f32)(int turns);
    double (*f64)(int turns);
    /* The same with additions, which no processor does more slowly than multiplications. */
    double (*i32)(int turns);
    /* Goes over two arrays of `bytes` each, and returns the bytes read plus written. */
    double (*traffic)(enum mix mix, char *first, char *second, size_t bytes, size_t passes);
};

const struct cpu_kernels *cpu_kernels_for(perflab_simd simd);

#endif

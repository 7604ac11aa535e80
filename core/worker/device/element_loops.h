/* What the OpenMP loops over a buffer's elements share. */
#ifndef PERFLAB_WORKER_DEVICE_ELEMENT_LOOPS_H
#define PERFLAB_WORKER_DEVICE_ELEMENT_LOOPS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    WORTH_THREADS = 1 << 14 /* elements in a loop */
};

#if defined __x86_64__ && !defined __clang__ && __GNUC__ >= 12
#define FOR_EACH_VECTOR_WIDTH                                                                      \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

/* A NaN is the worst of all. */
static inline bool is_worse(double error, double than)
{
    return error > than || (isnan(error) && !isnan(than));
}

struct miss {
    double error;
    uint64_t index;
};

static inline struct miss worse_miss(struct miss a, struct miss b)
{
    return is_worse(a.error, b.error) || (!is_worse(b.error, a.error) && a.index < b.index) ? a : b;
}

#pragma omp declare reduction(worse : struct miss : omp_out = worse_miss(omp_out, omp_in))

#endif

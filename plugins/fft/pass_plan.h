/* Cuts a transform into as few passes through global memory as a chip allows. */
#ifndef FFT_PASS_PLAN_H
#define FFT_PASS_PLAN_H

#include "problem.h"
#include "tile_plan.h"

enum {
    MAX_PASSES = 24
};

enum array {
    ARRAY_INPUT,
    ARRAY_OUTPUT,
    ARRAY_WORK, /* the filter's response starts here */
    ARRAY_OTHER_WORK,
    ARRAY_FILTER,
    ARRAY_TABLE,
    ARRAY_COUNTS,
    ARRAYS
};

struct plan {
    struct budget budget;
    struct pass passes[MAX_PASSES];
    struct tile_request requests[MAX_PASSES];
    enum array sources[MAX_PASSES], targets[MAX_PASSES];
    int pass_count;
    int filter_passes;         /* the first so many run only once */
    number convolution_length; /* 0 unless n has a large prime factor */
    number convolution_bins;
    number generator;        /* of the integers modulo n, if the convolution is Rader's; else 0 */
    number elements[ARRAYS]; /* complex ones */
};

static inline number tiles_of(const struct pass *pass)
{
    return (pass->lines + pass->tile.lines - 1) / pass->tile.lines;
}

static inline int passes_in_kernel(const struct pass *first)
{
    return first->lead ? 2 : 1;
}

/* Needs only the problem's shape. False for a size that no GPU could hold. */
bool plan_passes(const struct problem *p, number shared_bytes, struct plan *plan);

#endif

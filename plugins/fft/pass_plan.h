/* Cuts a transform into as few passes through global memory as a chip allows. */
#ifndef FFT_PASS_PLAN_H
#define FFT_PASS_PLAN_H

#include "convolution_plan.h"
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

struct chip {
    number shared_bytes;    /* for one block */
    number largest_cluster; /* 0 if it has none */
};

struct plan {
    struct budget budget;
    number largest_cluster;
    struct pass passes[MAX_PASSES];
    struct tile_request requests[MAX_PASSES];
    enum array sources[MAX_PASSES], targets[MAX_PASSES];
    int pass_count;
    int filter_passes; /* the first so many run only once */
    struct convolution convolution;
    number elements[ARRAYS]; /* complex ones */
};

static inline number lines_in_tile(const struct pass *pass)
{
    return pass->tile.lines << pass->pairs;
}

static inline number tiles_of(const struct pass *pass)
{
    return (pass->lines + lines_in_tile(pass) - 1) / lines_in_tile(pass);
}

static inline number array_elements(const struct pass *pass, number axis_length)
{
    return pass->lines / pass->across * axis_length;
}

static inline int passes_in_kernel(const struct pass *first)
{
    return first->leads ? 2 : 1;
}

/* Needs only the problem's shape. False for a size that no GPU could hold. */
bool plan_passes(const struct problem *p, struct chip chip, struct plan *plan);

#endif

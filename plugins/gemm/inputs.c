#include "inputs.h"

#include <math.h>

/* Four times the least normal f32. Sums of products this small still round to f32's precision. */
#define NEAR_LEAST 0x1p-124
#define NEAR_LEAST_ROOT 0x1p-62

enum inputs inputs_of(perflab_case *c)
{
    static const char *const names[] = {"signed",  "positive", "scaled", "wide",
                                        "crossed", "tiny",     "huge",   "apart"};
    enum inputs inputs = INPUTS_APART;
    while (inputs > INPUTS_SIGNED && !perflab_is(c, "inputs", names[inputs]))
        inputs--;
    return inputs;
}

/* 2^-20 to 2^20. Steps of 25 in 41 reach both ends early, and then every exponent between.
 * Balancing A against B halves the range of crossed inputs' exponents, so they get twice as much.
 */
static double spread(const struct problem *p, int64_t step)
{
    const double scale = 0x1p-20 * (double)(1ULL << step % 41 * 25 % 41);
    return p->inputs == INPUTS_CROSSED ? scale * scale : scale;
}

double b_scale(const struct problem *p, int64_t step)
{
    switch (p->inputs) {
    case INPUTS_WIDE:
    case INPUTS_CROSSED:
        return 1 / spread(p, step);
    case INPUTS_TINY:
        return NEAR_LEAST_ROOT;
    case INPUTS_APART:
        return NEAR_LEAST;
    default:
        return 1;
    }
}

static double a_row_scale(const struct problem *p, int64_t row)
{
    switch (p->inputs) {
    case INPUTS_SCALED: {
        const double scale = p->m > 1 ? pow(10, 24.0 * (double)row / (double)(p->m - 1) - 12) : 1;
        return p->type == PERFLAB_F32 ? (float)scale : scale;
    }
    case INPUTS_TINY:
        return NEAR_LEAST_ROOT;
    case INPUTS_HUGE: /* no sum of k products can overflow, in any order */
        return ldexp(1, 126 - ilogb((double)p->k));
    case INPUTS_APART:
        return 1 / NEAR_LEAST;
    default:
        return 1;
    }
}

static double a_column_scale(const struct problem *p, int64_t row, int64_t step)
{
    if (p->inputs != INPUTS_WIDE && p->inputs != INPUTS_CROSSED)
        return 1;
    return p->inputs == INPUTS_CROSSED && row % 2 ? 1 / spread(p, step) : spread(p, step);
}

static void scale_inputs(const struct problem *p)
{
#pragma omp parallel for
    for (int64_t row = 0; row < p->m; row++) {
        const double scale = a_row_scale(p, row);
        for (int64_t step = 0, i = row * p->k; step < p->k; step++, i++)
            perflab_set(p->a, i, perflab_get(p->a, i) * scale * a_column_scale(p, row, step));
    }
#pragma omp parallel for
    for (int64_t step = 0; step < p->k; step++) {
        const double scale = b_scale(p, step);
        for (int64_t i = step * p->n; scale != 1 && i < (step + 1) * p->n; i++)
            perflab_set(p->b, i, perflab_get(p->b, i) * scale);
    }
}

/* Libraries differ in how they break ties when rounding to TF32, and verify must predict it.
 * Moving those few values by one unit in the last place leaves no tie to break. */
static void avoid_tf32_ties(const perflab_buffer *buffer)
{
    float *values = buffer->host;
#pragma omp parallel for
    for (uint64_t i = 0; i < buffer->count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        bits |= (bits & 0x1fff) == 0x1000;
        memcpy(&values[i], &bits, sizeof bits);
    }
}

void fill_inputs(perflab_case *c, const struct problem *p)
{
    const double low = p->inputs == INPUTS_POSITIVE ? 0 : -1;
    perflab_fill(c, p->a, low, 1);
    perflab_fill(c, p->b, low, 1);
    if (p->inputs != INPUTS_SIGNED && p->inputs != INPUTS_POSITIVE)
        scale_inputs(p);
    if (p->type == PERFLAB_F32) {
        avoid_tf32_ties(p->a);
        avoid_tf32_ties(p->b);
    }
}

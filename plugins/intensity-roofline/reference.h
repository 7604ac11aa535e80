/* The inputs, and the check of the outputs against the chain's closed form. */
#ifndef INTENSITY_REFERENCE_H
#define INTENSITY_REFERENCE_H

#include <perflab/plugin.h>

/* The inputs repeat after PERIOD elements, which keeps the reference small. It is prime, so that
 * an index that is off by a tile, or wraps at 2^32, meets a different input. */
#define PERIOD 65521

/* One missing step changes a long chain's result by about 16 / ops or more. At this limit that
 * is eight times the f32 tolerance. The margin falls with the square of ops, so at twice the
 * limit rounding could hide the step. */
#define MAX_OPS 4096

struct reference {
    const long double *y; /* the first period */
    double tolerance;
};

/* Fills `x`. The result lasts until teardown. */
struct reference reference_make(perflab_case *c, perflab_buffer *x, int ops);

/* The largest relative error of any element. */
double reference_error(const struct reference *reference, const perflab_buffer *y);

#endif

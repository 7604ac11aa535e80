/* The services that make and compare data. */
#ifndef PERFLAB_WORKER_PROBLEM_NUMBERS_H
#define PERFLAB_WORKER_PROBLEM_NUMBERS_H

#include "worker/device/element_loops.h"

#include <perflab/plugin.h>

void numbers_fill(perflab_case *c, perflab_buffer *buffer, double low, double high);
double numbers_random(const perflab_case *c, uint32_t sequence, uint64_t index);
double numbers_error(const perflab_buffer *out, const double *ref, perflab_norm norm);
void numbers_note_worst(const perflab_buffer *out, uint64_t index, double reference, double error);
void numbers_judge(const perflab_buffer *out, double error, double tolerance);

typedef bool element_test(const void *context, uint64_t index);
/* Of the first `count` elements that are finite and that `skips`, if given, does not name; NaN if
 * there are none. Each is divided by `scale` before it is squared, which can prevent overflow. */
double numbers_rms(const perflab_buffer *values, uint64_t count, double scale, element_test *skips,
                   const void *context);

/* Whether the values are those of the input, in another order. */
bool is_rearrangement_of(const perflab_buffer *values, const perflab_buffer *input);

/* Equal infinities agree. */
static inline double distance_between(double value, double reference)
{
    return value == reference ? 0 : fabs(value - reference);
}

/* The error of a complex number, from those of its parts. It is laid on the part that is further
 * off, so the other gets 0. A part that is no number is judged by itself. */
static inline double modulus_at_larger(double own, double other)
{
    return !isfinite(own + other) ? own : own < other ? 0 : hypot(own, other);
}

#endif

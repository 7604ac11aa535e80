/* The tolerance of a floating-point output whose workload gives none. docs/kernel-files.md states
 * the rule, and default_tolerance.c derives its constants. */
#ifndef PERFLAB_WORKER_ENGINES_DEFAULT_TOLERANCE_H
#define PERFLAB_WORKER_ENGINES_DEFAULT_TOLERANCE_H

#include "protocol/elements.h"
#include <stdbool.h>

struct tolerance_model {
    /* The caller sets these. */
    const perflab_buffer *expected;
    const unsigned char *mask; /* NULL, or a byte for each element: not 0 if it is passed over */
    uint64_t count;
    bool is_complex; /* its elements are pairs, whose parts share their size */
    double rms;      /* of the expected values */
    bool can_measure_sensitivity;

    /* tolerance_fit sets these. */
    perflab_buffer
        base;          /* the input that the output updates or nearly copies; or its host is NULL */
    double *typical;   /* for each block: the median size of the kernel's contribution */
    double at_ends[2]; /* the same for the first and the last few elements, where a scan begins */
    double floor;      /* that every element is allowed */
    double least_size; /* that an updated value is taken to have, for its rounding */
    double input_count;
    bool is_wider_than_inputs;

    /* The caller may measure these later, by running the reference on perturbed inputs. */
    double *sensitivity; /* of each contribution, to a relative change of all inputs; or NULL */
    double fan_out;      /* how many elements of the output one element of an input changes */
};

enum tolerance_rule {
    RULE_ELEMENT,
    RULE_RMS,
    RULE_BIAS
};

struct tolerance_result {
    enum tolerance_rule rule; /* that comes nearest to failing, or the first that fails */
    double share;             /* of what that rule allows; the output passes at 1 or less */
    uint64_t index;           /* of the worst element */
    double bias;              /* the mean error, as a share of the contribution */
    double terms;             /* that are taken to make up an element */
};

/* The relative tolerance of an element of that type. */
static inline double type_tolerance(perflab_type type)
{
    return element_type(type)->tolerance;
}

/* Once `expected` is filled. The inputs hold the values that a call starts from. */
void tolerance_fit(struct tolerance_model *model, const perflab_buffer *inputs, size_t input_count);
void tolerance_free(struct tolerance_model *model);

/* Takes the sensitivity into account only if the output fails without it. */
struct tolerance_result tolerance_judge(const struct tolerance_model *model,
                                        const perflab_buffer *output);

/* Raises each element's sensitivity to the median of its neighbours'. One that is estimated from a
 * few runs is now and then far too small. */
void smooth_sensitivity(double *sensitivity, uint64_t count);

#endif

/* A..B, A..B step S, A..B times M and A..B log COUNT. */
#ifndef PERFLAB_PLAN_RANGE_H
#define PERFLAB_PLAN_RANGE_H

#include "plan/values.h"

enum spacing {
    BY_STEP,
    BY_FACTOR,
    BY_COUNT
};

struct range {
    bool whole;
    enum spacing spacing;
    union value first, last, step;
    double factor;
    uint64_t count; /* before rounding makes any equal; UINT64_MAX if past counting */
};

/* False if it added a diagnostic. */
bool read_range(const struct value_reader *reader, const struct param_info *param, const char *text,
                struct range *range);

/* Never outside the range's ends, and never below an earlier one. */
union value range_value(const struct range *range, uint64_t index);

#endif

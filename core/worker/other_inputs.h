/* Gives a problem's inputs other values for a while, at the same addresses. Resident ones stay, and
 * so do integers that look like sizes, offsets or indices. */
#ifndef PERFLAB_WORKER_OTHER_INPUTS_H
#define PERFLAB_WORKER_OTHER_INPUTS_H

#include "worker/problem.h"

struct other_inputs {
    struct changed_buffer *items;
    size_t count;
    uint64_t resampled_count; /* of elements */
};

/* Draw 0 halves floating-point values and mirrors integers within their range, which keeps most
 * structure and needs no copy. Later draws replace plain data with random picks from itself. */
bool inputs_change(struct problem *problem, unsigned draw, struct other_inputs *other);
/* Must follow, whatever has happened since. */
bool inputs_put_back(struct problem *problem, struct other_inputs *other);

#endif

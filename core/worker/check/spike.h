/* One element of a floating-point input, made so large that it shows in a sum of them all. */
#ifndef PERFLAB_WORKER_CHECK_SPIKE_H
#define PERFLAB_WORKER_CHECK_SPIKE_H

#include "worker/problem/problem.h"

struct spike {
    struct buffer *input;
    uint64_t index;
    unsigned char saved[sizeof(double)];
};

enum spike_kind {
    SPIKE_UP,
    SPIKE_DOWN,
    /* These two stay within the range of the input's values, and take no `factor`. */
    SPIKE_TO_LARGEST,
    SPIKE_TO_LEAST
};

bool spike_set(struct problem *problem, struct spike *spike, enum spike_kind kind, double factor);
/* Must follow, whatever has happened since. */
bool spike_remove(struct problem *problem, const struct spike *spike);

#endif

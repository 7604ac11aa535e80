/* One element of a floating-point input, made so large that it shows in a sum of them all. */
#ifndef PERFLAB_WORKER_SPIKE_H
#define PERFLAB_WORKER_SPIKE_H

#include "worker/problem.h"

struct spike {
    struct buffer *input;
    uint64_t index;
    unsigned char saved[sizeof(double)];
};

bool spike_set(struct problem *problem, struct spike *spike, double factor);
/* Must follow, whatever has happened since. */
bool spike_remove(struct problem *problem, const struct spike *spike);

#endif

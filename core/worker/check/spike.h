/* One element of a floating-point input, made so large that it shows in a sum of them all. */
#ifndef PERFLAB_WORKER_CHECK_SPIKE_H
#define PERFLAB_WORKER_CHECK_SPIKE_H

#include "worker/problem/problem.h"

enum {
    /* The two ends; and where there are so few outputs that luck may hide a fault, six more. */
    SPIKE_ENDS = 2,
    SPIKE_PLACES = 8,
    FEW_OUTPUTS = 64
};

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

uint64_t spike_index(const struct buffer *input, int place);

bool spike_set(struct problem *problem, struct spike *spike, enum spike_kind kind, double factor);
/* Exchanges two elements of one input, of any type. */
bool spikes_swap(struct problem *problem, struct spike spikes[2]);
/* Must follow either, whatever has happened since. */
bool spike_remove(struct problem *problem, const struct spike *spike);

#endif

/* The rule of a live comparison: how many pairs to take, and what they show. */
#ifndef PERFLAB_RUN_PAIRED_RULE_H
#define PERFLAB_RUN_PAIRED_RULE_H

#include "util/stats.h"

#include <stdbool.h>

enum pairs_verdict {
    PAIRS_WITHIN, /* not slower by more than the threshold */
    PAIRS_SLOWER,
    PAIRS_FASTER,
    PAIRS_INCONCLUSIVE
};

struct pairs {
    enum pairs_verdict verdict;
    struct interval ratio; /* new time over old */
    double old_seconds, new_seconds;
    size_t count;
};

/* Gives one pair of times, or false. */
typedef bool (*pair_source)(void *context, double *old_seconds, double *new_seconds);

/* False if the source failed. */
bool pairs_take(pair_source source, void *context, double threshold, struct pairs *pairs);

#endif

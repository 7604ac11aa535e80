/* Geometric means of several series, over the problems on which each has a positive value. Means
 * over different problems could not be compared. */
#ifndef PERFLAB_QUERY_GEOMEAN_H
#define PERFLAB_QUERY_GEOMEAN_H

#include "util/arena.h"
#include "util/stats.h"

struct geomean_term {
    size_t series, problem; /* both count from 0 */
    struct interval value;
};

struct geomeans {
    struct interval *means; /* by series; meaningless if no problem is shared */
    bool *is_shared;        /* by problem */
    size_t shared_count;
};

/* The terms are in the order of their series. A series that has no terms is ignored. */
struct geomeans geomeans_of(const struct geomean_term *terms, size_t count, size_t problem_count,
                            struct arena *arena);

#endif

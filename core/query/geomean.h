/* Geometric means of several series, over the problems on which each has a positive value. Means
 * over different problems could not be compared. Each workload has the same weight, which its
 * problems share. */
#ifndef PERFLAB_QUERY_GEOMEAN_H
#define PERFLAB_QUERY_GEOMEAN_H

#include "query/view.h"

struct geomean_term {
    size_t series, problem; /* both count from 0 */
    struct interval value;
    const char *workload;
};

struct geomeans {
    struct interval *means; /* by series; meaningless if no problem is shared */
    bool *is_shared;        /* by problem */
    size_t shared_count;
    bool is_weighted; /* some workloads have more problems than others */
};

/* The terms are in the order of their series. A series that has no terms is ignored. */
struct geomeans geomeans_of(const struct geomean_term *terms, size_t count, size_t problem_count,
                            struct arena *arena);

/* Whether a mean of the shown cases would not mix baselines or machines. If it would, the caption
 * says so. */
bool allows_geomean(struct view *view, bool of_ratios);
/* Adds to the caption what the means leave out, and how they are weighted. */
void note_geomeans(struct view *view, const struct geomeans *all, size_t problem_count);

/* "cpu/mine threads=1"; "" for the default. It is equal for experiments whose speed-ups are
 * comparable, so it names another experiment only if that has another workload, or if `outline`
 * is NULL. */
const char *baseline_name(const struct outline_experiment *experiment,
                          const struct outline *outline, struct arena *arena);

#endif

/* An experiment's correct results grouped by problem: those that may be ranked against each other.
 */
#ifndef PERFLAB_PRESENT_PROBLEM_GROUPS_H
#define PERFLAB_PRESENT_PROBLEM_GROUPS_H

#include "query/keys.h"
#include "util/strbuf.h"

/* The same parameters, cache and machine. */
struct problem_group {
    const struct outcome **results;
    size_t count;
    double work, bytes;
    size_t place; /* in the plan's order */
};

struct problem_groups {
    const struct varying_keys *varying;
    struct problem_group **items; /* the smallest first */
    size_t count;
    bool lacks_some; /* that have no correct result, or have not been run yet */
};

struct problem_groups problems_of(const struct varying_keys *varying);
void problems_free(struct problem_groups *problems);

typedef bool outcome_filter(const struct outcome *outcome);

/* The faster, unless only it has reduced precision. */
bool ranks_before(const struct outcome *a, const struct outcome *b);
/* The first in rank that `filter` lets through (NULL lets all), or NULL. */
const struct outcome *problem_best(const struct problem_group *problem, outcome_filter *filter);

/* The variant's first in rank, or NULL. Pinned memory comes before pageable, since the two differ
 * only in their transfers. */
const struct outcome *problem_best_of(const struct problem_group *problem, const char *variant);

bool is_on_cpu(const struct outcome *outcome);
bool is_on_gpu(const struct outcome *outcome);
/* Runs on the GPU, and has a baseline that runs on the CPU. */
bool is_gpu_against_cpu(const struct outcome *outcome);

/* Whether it has more data than `other`, and not only another precision or more work on it. */
bool is_larger(const struct problem_group *problem, const struct problem_group *other);

/* Adds "n=4096, precision=f32": the keys that vary, or only those among `only` if it is given. */
void add_problem(struct strbuf *to, const struct varying_keys *varying,
                 const struct problem_group *problem, const struct strings *only);

#endif

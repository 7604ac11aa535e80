/* An experiment's results grouped by problem: those that may be ranked against each other. */
#ifndef PERFLAB_PRESENT_PROBLEM_GROUPS_H
#define PERFLAB_PRESENT_PROBLEM_GROUPS_H

#include "present/varying_keys.h"

/* The same parameters, cache and machine. */
struct problem {
    const struct outcome **results;
    size_t count;
    double work, bytes;
    size_t place; /* in the plan's order */
};

struct problems {
    const struct layout *layout;
    struct problem **items; /* the smallest first */
    size_t count;
};

struct problems problems_of(const struct layout *layout);
void problems_free(struct problems *problems);

typedef bool outcome_filter(const struct outcome *outcome);

/* The fastest that `filter` lets through (NULL lets all), or NULL. One of reduced precision is
 * chosen only if there is no other. */
const struct outcome *problem_best(const struct problem *problem, outcome_filter *filter);

/* Runs on the GPU, and has a baseline that runs on the CPU. */
bool is_gpu_against_cpu(const struct outcome *outcome);

/* Adds "n=4096, precision=f32": the keys that vary, or only those among `only` if it is given. */
void add_problem(struct phrase *phrase, const struct layout *layout, const struct problem *problem,
                 const struct names *only);

/* Adds a sentence on the size from which the GPU wins, along the sweep through `through`; or
 * nothing, if no size was swept. */
void add_break_even(struct phrase *phrase, const struct problems *problems,
                    const struct problem *through);

#endif

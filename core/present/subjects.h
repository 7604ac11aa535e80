/* The cases whose limits a verdict speaks of, and which a run therefore profiles by default. */
#ifndef PERFLAB_PRESENT_SUBJECTS_H
#define PERFLAB_PRESENT_SUBJECTS_H

#include "present/problem_groups.h"

enum {
    MOST_SUBJECTS = 4 /* on each device */
};

struct subjects {
    struct subject {
        const struct outcome *outcome;
        const struct problem_group *problem;
    } items[MOST_SUBJECTS];
    size_t count;
};

/* Whether the experiment file defines the variant, other than as its reference. */
bool is_users_own(const struct outcome *outcome);

/* The best case of each of a few variants, on the device's largest problem: first those of the
 * user's own, and then the others, by rank. A CPU variant that is too slow there to be sampled is
 * taken on a smaller problem, if it has one. */
struct subjects subjects_on(const struct problem_groups *problems, bool gpu);

/* Those on the GPU, and then those on the CPU. The caller frees `items`. */
struct outcome_list verdict_subjects(const struct study_part *part);

#endif

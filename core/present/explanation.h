/* A GPU case's diagnosis, kernels and counters, for `explain` and the report to format. */
#ifndef PERFLAB_PRESENT_EXPLANATION_H
#define PERFLAB_PRESENT_EXPLANATION_H

#include "present/grid.h"
#include "results/study.h"

struct explanation {
    char *heading;
    struct strings remarks; /* the diagnosis, and why anything is missing */
    struct grid kernels, counters;
    struct strings kernel_names; /* for each row of `kernels` */
};

extern const char kernels_legend[];

/* The cases that are explained by default: the verdict's, and any other that has counters. The
 * caller frees `items`. */
struct outcome_list explained_cases(const struct study_part *part);

struct explanation explanation_of(const struct outcome *outcome);
void explanation_free(struct explanation *explanation);
void print_explanation(FILE *to, const struct outcome *outcome);

#endif

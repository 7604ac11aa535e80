/* A case's diagnosis, hot lines, kernels and counters, for `explain` and the report to format. */
#ifndef PERFLAB_PRESENT_EXPLANATION_H
#define PERFLAB_PRESENT_EXPLANATION_H

#include "present/grid.h"
#include "results/study.h"

struct explanation {
    char *heading;
    struct strings remarks; /* the diagnosis, and why anything is missing */
    struct grid lines, kernels, counters;
    struct strings culprits;     /* the instructions that are at fault */
    struct strings kernel_names; /* for each row of `kernels` */
};

extern const char kernels_legend[];

/* The cases that are explained by default: the verdict's, and any other that has counters. The
 * caller frees `items`. */
struct outcome_list explained_cases(const struct study_part *part);

struct explanation explanation_of(const struct outcome *outcome);
void explanation_free(struct explanation *explanation);
void print_explanation(FILE *to, const struct outcome *outcome);

struct short_text counter_text(const struct metric *metric, double value);
const char *counter_label(const struct metric *metric, struct arena *arena);

#endif

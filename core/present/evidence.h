/* The figures by which a case is diagnosed: its metrics, relative to its time and ceilings. */
#ifndef PERFLAB_PRESENT_EVIDENCE_H
#define PERFLAB_PRESENT_EVIDENCE_H

#include "ini/expression.h"
#include "results/study.h"

enum {
    MOST_FIGURES = 80
};

struct evidence {
    const struct outcome *outcome;
    const struct kernel_facts *kernel; /* if the figures are of one kernel of its call */
    struct {
        const char *name;
        struct operand value;
    } figures[MOST_FIGURES];
    size_t count;
};

struct evidence evidence_of(const struct outcome *outcome);
struct evidence kernel_evidence_of(const struct outcome *outcome,
                                   const struct kernel_facts *kernel);
/* Whether its kernels are known to run one after another. */
bool runs_in_series(const struct outcome *outcome);
/* A name_lookup for a figure, or else a metric. False if it is unknown. */
bool evidence_find(const void *evidence, const char *name, struct operand *value);

#endif

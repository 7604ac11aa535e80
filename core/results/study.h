/* Records gathered into cases: rounds pooled, searches resolved, baselines matched, roofs applied.
 * Every table, chart and export starts here, so that they all tell the same numbers. */
#ifndef PERFLAB_RESULTS_STUDY_H
#define PERFLAB_RESULTS_STUDY_H

#include "results/results.h"

struct outcome {
    /* A round that failed, if any did; otherwise the round nearest the median. For a search, the
     * winner. Nothing from `seconds` on holds unless its status is STATUS_OK. */
    const struct record *record;
    const struct outline_experiment *experiment; /* never NULL */
    const char *key;                             /* what matches this case across runs */
    const struct record **rounds;
    size_t round_count;
    const struct record **trials; /* a search's records, one for each configuration tried */
    size_t trial_count;

    struct interval seconds, with_transfers; /* between rounds if there are several */
    const json_t *ceiling;                   /* NULL if none was measured */
    struct roof roof;
    const struct outcome *baseline; /* an ok case, perhaps this one; NULL if there is none */
    struct interval speedup, speedup_with_transfers;
};

struct study {
    const struct results *results;
    struct outcome *outcomes; /* in the plan's order */
    size_t outcome_count;
    struct study_storage *storage;
};

struct study *study_new(const struct results *results);
void study_free(struct study *study);

/* "cpu/blas, 16 threads" or "gpu/cublas". The caller frees it. */
char *outcome_label(const struct outcome *outcome);

#endif

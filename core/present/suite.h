/* A suite is two or more workloads that share variants, a baseline and a machine. Each variant gets
 * one speed-up for the suite: the geometric mean, over the workloads, of its geometric mean over
 * each workload's problems. So a workload counts once, however many sizes it has.
 *
 * All the means of a suite are over the same problems, so that they can be compared. A problem on
 * which one variant has no result is left out for all, and that variant's `gaps` say why. */
#ifndef PERFLAB_PRESENT_SUITE_H
#define PERFLAB_PRESENT_SUITE_H

#include "results/study.h"

enum gap {
    GAP_FAILED,
    GAP_SUSPECT,
    GAP_SKIPPED,
    GAP_NOT_RUN,
    GAP_COUNT
};

/* One variant on one workload. */
struct suite_term {
    const struct outcome *largest; /* its case on the largest problem that counts */
    struct interval speedup, with_transfers;
    struct interval roof_share; /* without bounds */
};

struct suite_variant {
    const char *name;
    struct suite_term *terms;                  /* for each of `counted`; NULL if it has no mean */
    struct interval mean, mean_with_transfers; /* the second is NaN unless every case has one */
    struct interval mean_roof_share;           /* likewise */
    bool is_baseline, is_reference, is_users_own, is_reduced, has_reduced_baseline;
    bool is_unranked;               /* against the baseline, on some problem */
    bool has_weak_baseline;         /* so its share of the roof is given, and not its speed-up */
    struct strings gaps[GAP_COUNT]; /* workloads */
};

struct suite {
    const char *baseline; /* with what else the rule names: "cpu/mine threads=1" */
    size_t machine;
    struct strings workloads; /* all of them */
    struct strings counted;   /* those in the means */
    struct strings partial;   /* those of `counted` that lack some of their problems */
    size_t problem_count;     /* in the means */
    bool has_settings;        /* some variant has several cases on a problem, and its best counts */
    struct suite_variant *variants; /* those with a mean come first, in order of interest */
    size_t variant_count;
};

struct suites {
    struct suite *items; /* the one with the most workloads first */
    size_t count;
    struct strings others; /* workloads that are in none */
    bool has_several_machines;
    struct arena arena; /* holds all the rest, the lists of strings too */
};

/* Whether it failed or is suspect on some workload. */
bool has_fault(const struct suite_variant *variant);

struct suites suites_of(const struct study *study);
void suites_free(struct suites *suites);

/* The summary that opens a study; empty if it has no suite. The caller frees it. */
struct strings suite_sentences(const struct study *study);
/* "Left out of every mean: lu.", or "". */
const char *suite_omissions(const struct suite *suite, struct arena *arena);
/* The sentences and their numbers; null if there is no suite. */
json_t *suites_json(const struct study *study);

#endif

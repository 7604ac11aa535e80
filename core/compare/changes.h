/* The cases of two studies, matched and judged. */
#ifndef PERFLAB_COMPARE_CHANGES_H
#define PERFLAB_COMPARE_CHANGES_H

#include "compare/format.h"
#include "results/study.h"
#include "util/strbuf.h"

#include <stdio.h>

struct thresholds {
    double threshold;
    /* How far two processes may differ by chance. It is assumed if a side has one round. */
    double cpu_floor, gpu_floor;
    bool allow_missing;
};

extern const struct thresholds default_thresholds;

double noise_floor_of(const struct thresholds *thresholds, const struct outcome *outcome);

enum change_kind {
    CHANGE_SLOWER,  /* the interval lies wholly beyond the threshold */
    CHANGE_BROKEN,  /* was ok, and is now anything else; or its reference gives another answer */
    CHANGE_SUSPECT, /* was not suspect, and the same method now finds it suspect */
    CHANGE_MISSING, /* was ok, and has no record now */
    CHANGE_UNCLEAR, /* the change is beyond the threshold, but not all of its interval */
    CHANGE_FASTER,
    CHANGE_SAME,
    CHANGE_ADDED,   /* is ok, and was not or was not there */
    CHANGE_MENDED,  /* was suspect, so its old time says nothing, and no longer is */
    CHANGE_FAILING, /* fails, and was not ok before */
    CHANGE_KINDS
};

struct change {
    const struct outcome *before, *after; /* one may be NULL */
    enum change_kind kind;
    struct interval ratio; /* new time over old; NaN unless both are ok */
    bool uses_floor;
};

struct comparison {
    const struct study *before, *after;
    struct thresholds thresholds;
    struct change *changes; /* by experiment */
    size_t count;
    size_t totals[CHANGE_KINDS];
    size_t timed; /* ok on both sides */
};

struct comparison compare_studies(const struct study *before, const struct study *after,
                                  struct thresholds thresholds);
void comparison_free(struct comparison *comparison);

bool comparison_passes(const struct comparison *comparison);

/* How the machines, libraries and work of the two sides differ. The caller frees the list. */
struct strings comparison_warnings(const struct comparison *comparison);
/* Those, and what is doubtful about the runs themselves. */
struct strings all_warnings(const struct comparison *comparison);

/* Adds "FAILED: " or "Passed: ", the counts, which may be empty, and the threshold. */
void add_gate_result(struct strbuf *to, bool passes, const struct strbuf *counts, double threshold);
void print_comparison(struct listing to, const struct comparison *comparison);
/* Only the tables, and in them only the cases that the new run has measured itself. */
void print_measured_changes(FILE *to, const struct comparison *comparison);
void write_comparison_json(FILE *to, const struct comparison *comparison);

#endif

/* Records gathered into cases: rounds pooled, searches resolved, baselines matched, roofs applied.
 * Every table, chart and export starts here, so that they all tell the same numbers. */
#ifndef PERFLAB_RESULTS_STUDY_H
#define PERFLAB_RESULTS_STUDY_H

#include "results/results.h"
#include "util/number_text.h"

struct outcome {
    /* A round that failed, if any did; otherwise the round nearest the median. For a search, the
     * winner, or a `skipped` stand-in if it never ended. Unless its status is STATUS_OK, the
     * numbers from `seconds` on are NaN. */
    const struct record *record;
    const struct outline_experiment *experiment; /* never NULL */
    const char *key;                             /* what matches this case across runs */
    const struct record **rounds;
    size_t round_count;
    size_t rounds_elsewhere;      /* left out, since they were measured on another machine */
    const struct record **trials; /* a search's records, one for each configuration tried */
    size_t trial_count;
    const struct record **suspect_trials;
    size_t suspect_trial_count;

    struct interval seconds, with_transfers; /* between rounds if there are several */
    double mean_seconds;
    bool shares_count; /* its `threads = all` came to a count that the file sets too */
    bool suspect; /* some round is. It is then listed, but never ranked or taken as a baseline */
    const struct ceiling *ceiling; /* of an ok case; perhaps `no_ceiling` */
    struct roof roof;
    struct fields metrics; /* pooled over the rounds */
    /* An ok case, perhaps this one; NULL if there is none. When `baseline` names one tuning of a
     * search, it is made from that trial and is not among the study's outcomes. */
    const struct outcome *baseline;
    struct interval speedup, speedup_with_transfers;
};

struct outcome_list {
    const struct outcome **items;
    size_t count;
};

/* By default a CPU case is sampled only if a call takes no longer, since that takes two calls. */
#define LONGEST_SAMPLED_SECONDS 0.3

enum {
    /* A verdict speaks of the limits of this many variants on each device, besides the best. */
    DIAGNOSED_SUBJECTS = 2
};

bool outcome_is_among(const struct outcome *outcome, const struct outcome_list *list);

/* An experiment that has records. Its outcomes are neighbours in the study's. */
struct study_part {
    const struct outline_experiment *experiment;
    struct outcome *outcomes;
    size_t outcome_count;
};

struct study {
    const struct results *results;
    struct outcome *outcomes; /* in the plan's order */
    size_t outcome_count;
    struct study_part *parts;
    size_t part_count;
    size_t missing_records; /* how many more a finished run holds */
    struct study_storage *storage;
};

struct study *study_new(const struct results *results);
void study_free(struct study *study);

/* NULL if the experiment has no records. */
const struct study_part *study_part(const struct study *study, const char *experiment);

/* A copy of the part with other baselines, from `source`: those that the rule names, or each case's
 * own twin there. */
const struct study_part *part_against(const struct study_part *part, struct baseline rule,
                                      const struct study *source, bool across_folders,
                                      struct arena *arena);
const struct study_part *part_against_twins(const struct study_part *part,
                                            const struct study *source, struct arena *arena);

/* A copy of the case with another baseline. */
const struct outcome *outcome_against(const struct outcome *outcome, const struct outcome *baseline,
                                      struct arena *arena);

bool outcome_is_ok(const struct outcome *outcome);
/* Ok, and not suspect. */
bool outcome_is_sound(const struct outcome *outcome);
/* Whether a trial of this search is suspect, by its own record, a later one, or the winner's. */
bool trial_is_suspect(const struct outcome *search, const struct record *trial);
/* Whether it has a baseline other than itself. */
bool outcome_is_compared(const struct outcome *outcome);

/* The median first call of the rounds that had no warm start; NaN if there is none. */
double outcome_first_call(const struct outcome *outcome);

/* Of those same rounds, the part that went on planning and compiling; NaN if it is unknown. */
double outcome_first_preparation(const struct outcome *outcome);

/* What the host spends in a GPU call: the median of the rounds. NaN if it is unknown. */
double outcome_host_seconds(const struct outcome *outcome);

/* Of the round that knows most about them. */
const struct kernel_list *outcome_kernels(const struct outcome *outcome);
/* The record that holds its `lines`, if it has any. */
const struct record *outcome_sampled_round(const struct outcome *outcome);
/* From a GPU's counters, or from sampling a CPU. */
bool outcome_has_counters(const struct outcome *outcome);
/* Whether it has those, or hot lines. */
bool outcome_is_profiled(const struct outcome *outcome);

/* The warnings of all of a case's rounds, each once. The caller frees the list. */
struct strings outcome_warnings(const struct outcome *outcome);

/* "16", or "1 of 16" if only so many worked; after "best: " or, where needed, "all: ". */
struct short_text threads_text(const struct outcome *outcome);
/* The library, or else the choice, that a tunable's `best` came to; "" if there is none. */
struct short_text pick_text(const struct record *record);
/* "MKL, 16 threads", or "". */
struct short_text manner_text(const struct outcome *outcome);
/* "cpu/blas, 16 threads" or "gpu/cublas". The caller frees it. */
char *outcome_label(const struct outcome *outcome);
/* The same without what `best` came to, which changes along a sweep. */
char *outcome_line_label(const struct outcome *outcome);

/* The label of an outcome's baseline, with what else its experiment's `baseline` names:
 * "vendor:gpu/reduce, block=32". The caller frees it. */
char *outcome_baseline_label(const struct outcome *outcome);
char *outcome_baseline_line_label(const struct outcome *outcome);

#endif

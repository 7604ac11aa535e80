/* A results folder in memory. It may be someone else's: every string is cleaned as it is read,
 * no string is NULL, and a number that is absent is NaN. */
#ifndef PERFLAB_RESULTS_RESULTS_H
#define PERFLAB_RESULTS_RESULTS_H

#include "plan/outline.h"
#include "results/roof.h"
#include "util/stats.h"

enum case_status {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_SKIPPED
};

enum search_phase {
    PHASE_NONE,
    PHASE_SEARCH,
    PHASE_FINAL
};

/* A parameter, tunable or derived value. */
struct field {
    const char *name;
    const char *text; /* always there, for labels */
    double number;    /* NaN for a choice or a path */
    bool is_set;      /* the experiment file gave it, other than by tune.KEY */
};

struct fields {
    struct field *items;
    size_t count;
};

struct record {
    const char *experiment, *plugin, *variant;
    bool gpu;
    struct fields params, tuning, derived;
    int threads;                 /* as run; 0 on a GPU */
    const char *threads_setting; /* as written: "all" or a count */
    const char *cache;
    int round;
    const json_t *host; /* its entry of `hosts`, or NULL */
    enum case_status status;
    enum search_phase phase;
    const char *message;
    struct names warnings;
    double error, tolerance;
    const char *coverage;

    struct interval seconds, with_transfers;
    double min_seconds;
    double samples;
    double *sample_seconds;
    size_t sample_count;
    double flops, items;
    const char *item_name;
    struct work work;
    double first_call_seconds;
    bool warm_start;
    double joules;
};

struct results {
    char *folder;
    char *label;  /* tells overlaid folders apart */
    char *config; /* the text of config.ini */
    struct outline *outline;
    json_t *run; /* run.json */
    struct record *records;
    size_t record_count;
    struct results_storage *storage;
};

/* `label` may be NULL. Complains and returns NULL if the folder cannot be read. */
struct results *results_read(const char *folder, const char *label);
/* The same for a [LABEL=]DIR operand. */
struct results *results_read_operand(const char *operand);
void results_free(struct results *results);

const char *status_name(enum case_status status);

/* A parameter, tunable or derived value by name; NULL if the record has none. */
const struct field *record_field(const struct record *record, const char *name);

/* The name of the processor or GPU that a record ran on. */
const char *record_device_name(const struct record *record);

/* A sentence on what a warning means and what to do; NULL for a plugin's own warning. */
const char *warning_explanation(const char *warning);

#endif

/* A results folder in memory. It may be someone else's: every string is cleaned as it is read,
 * no string is NULL, and a number that is absent is NaN. */
#ifndef PERFLAB_RESULTS_RESULTS_H
#define PERFLAB_RESULTS_RESULTS_H

#include "ini/outline.h"
#include "protocol/fingerprint.h"
#include "protocol/hot_lines.h"
#include "protocol/kernel_list.h"
#include "protocol/metrics.h"
#include "protocol/status.h"
#include "results/cases_file.h"
#include "results/run_file.h"
#include "util/stats.h"

/* What the final record of a search says about it. */
struct search_summary {
    const char *strategy, *objective;
    double space, tried, seconds;
    struct fields *ties; /* tunings that could not be told from the winner */
    size_t tie_count;
};

struct output_verdict {
    const char *name;
    double error, tolerance;
};

struct record {
    int line; /* in cases.jsonl */
    const char *experiment, *plugin, *variant;
    bool gpu;
    struct fields params, tuning, derived;
    const char *precision;       /* the parameter of that name, or "" */
    int threads;                 /* as run; 0 on a GPU */
    int threads_worked;          /* of those; 0 if unknown */
    const char *threads_setting; /* as written: "all", "best" or a count */
    const char *cache;
    const char *transfer_memory; /* as written; "" on a CPU */
    const char *library;         /* with its version; "" if the variant named none */
    struct fields picked;        /* what a tunable's `best` turned out to be */
    double place, seed;          /* `place` is the field `case` */
    int round;
    const struct host *host; /* never NULL; its `json` is, if run.json has no such entry */
    size_t machine;          /* equal for entries of `hosts` that are one computer */
    enum case_status status;
    bool suspect; /* it is ok, but its time or its check cannot be believed */
    int method;   /* of measuring */
    enum search_phase phase;
    const char *message;
    struct strings warnings;
    double error, tolerance;
    const char *coverage;
    bool is_reference;              /* others are verified against it, and it against nothing */
    struct output_verdict *outputs; /* if they were judged apart */
    size_t output_count;
    double checksum, inputs_checksum;
    struct fingerprint reference_answer, rejected_answer; /* of a file's own workload */

    struct interval seconds, with_transfers, upload, download;
    double min_seconds, mean_seconds;
    double samples;
    const char *imported_as; /* which benchmark it is, whatever else its file has; or "" */
    const char *kept_from; /* the folder of the run of --watch that measured it; "" for this one */
    bool is_from_turns;    /* `seconds` is, and not from one measurement */
    double *sample_seconds;
    size_t sample_count;
    double flops, items;
    const char *item_name;
    struct work work;
    double first_call_seconds, prepare_seconds;
    bool warm_start;
    struct fields metrics;
    struct kernel_list kernels;
    struct hot_lines lines;
    const char *lines_problem; /* why an attempt to find them has failed; or "" */
    double transfer_bytes, clock_hz, enqueue_seconds;
    const struct search_summary *search; /* NULL unless the record has one */
};

struct results {
    char *folder; /* as given, so not cleaned */
    char *label;  /* tells overlaid folders apart */
    char *config; /* config.ini as it is, so not cleaned */
    struct outline *outline;
    struct run_file run;
    bool has_torn_line; /* the last line of cases.jsonl was cut short, and is left out */
    struct record *records;
    size_t record_count;
    struct results_storage *storage;
};

/* `label` may be NULL. Complains and returns NULL if the folder cannot be read. */
struct results *results_read(const char *folder, const char *label);
/* The same for a [LABEL=]DIR operand. */
struct results *results_read_operand(const char *operand);
void results_free(struct results *results);

/* A parameter, tunable or derived value by name; NULL if the record has none. */
const struct field *record_field(const struct record *record, const char *name);

/* The name of the processor or GPU that a record ran on. */
const char *record_device_name(const struct record *record);
/* "CPU", "GPU" or "OpenCL device". */
const char *record_device_noun(const struct record *record);

/* As asked for, or since pinning failed. */
bool record_is_pageable(const struct record *record);
/* Whether its transfer-memory is not the default, and so is a part of its name. */
bool record_names_transfers(const struct record *record);
/* The threads that did some of the work, as far as is known; 0 on a GPU. */
int record_working_threads(const struct record *record);
/* The thread count whose ceilings apply: `best` had all the cores to choose from. */
int record_roof_threads(const struct record *record);

/* Whether the record's unit keeps fewer digits than its problem's `precision`, as tf32 for f32. */
bool record_is_reduced_precision(const struct record *record);

#endif

/* A [workload] section as a plugin: its data, its answers and its verdicts. */
#ifndef PERFLAB_WORKER_ENGINES_WORKLOAD_H
#define PERFLAB_WORKER_ENGINES_WORKLOAD_H

#include "protocol/fingerprint.h"
#include "spec/binding.h"
#include "worker/engines/default_tolerance.h"
#include "worker/problem/problem.h"

/* The values in a mask, beside 0 for an element that is compared. */
enum {
    MASK_UNWRITTEN = 1, /* the reference leaves it alone, and so must a variant */
    MASK_IGNORED        /* the reference gives a NaN, and a variant may give anything */
};

/* What an output should hold. */
struct answer {
    const struct bound_data *data;
    perflab_buffer *output, *expected;
    perflab_buffer *mask;   /* a byte for each element if it is partly written; or NULL */
    uint64_t count;         /* of the numbers that are checked; a complex element has two */
    bool is_left_to_verify; /* the workload's statements judge it */
    bool is_read_by_verify; /* they mention `expected` */
    double rms;
    struct output_fingerprint fingerprint;
    struct tolerance_model model; /* its `expected` is NULL unless the default tolerance applies */
    bool is_rearrangement;        /* of an input, so that by default it must be exact */
    unsigned char used_places;    /* as in dropped_terms.h */
};

/* It is c->problem. */
struct workload {
    struct diagnostics diagnostics;
    struct scope scope;
    struct bound_workload bound;
    struct answer *answers;
    size_t answer_count;   /* 0 if there is only a verify */
    struct ini_code *code; /* of init and verify; or NULL */
    bool has_failed_own_verify;
    bool verify_made_nan;      /* in its last run */
    uint64_t inputs_sum;       /* after init, which may not give the same inputs in every process */
    bool has_answers;          /* until then, as for the reference itself, verify passes anything */
    bool can_repeat_reference; /* on other inputs */
    int studies;               /* the bits of enum reference_study that have been made */
};

#define EXPECTED_SUFFIX "_expected"

/* A plugin that has a setup, a verify and a teardown. */
perflab_plugin workload_plugin(const char *name);

/* NULL if the problem is a plugin's. */
static inline struct workload *workload_of(const struct problem *problem)
{
    return problem->loaded->variant_count ? NULL : problem->c.problem;
}

/* Once `expected` and `mask` are filled. `origin` names where from. */
perflab_status workload_accept_answers(perflab_case *c, const char *origin);

#endif

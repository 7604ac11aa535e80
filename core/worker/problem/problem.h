/* A problem that a plugin has set up, and the variant that is prepared on it. */
#ifndef PERFLAB_WORKER_PROBLEM_PROBLEM_H
#define PERFLAB_WORKER_PROBLEM_PROBLEM_H

#include "protocol/status.h"
#include "worker/device/compiler.h"
#include "worker/engines/loader.h"
#include "worker/problem/guarded.h"

/* The element of an output that the last verify found furthest from its reference. */
struct worst_element {
    uint64_t index;
    double value, reference;
    double error; /* 0 if verify did not say */
};

struct buffer {
    perflab_buffer seen; /* by the plugin; first, so that one converts to the other */
    char *name;
    uint32_t role, flags;
    struct guarded host, mirror;
    struct guarded initial, initial_mirror; /* of in-out data */
    /* The host's end of timed transfers, where a back end pins only memory of its own. */
    struct staging {
        const struct device *device;
        void *to_upload, *downloaded;
    } staging;
    uint64_t checksum;        /* of an input, as setup left it */
    bool is_random;           /* perflab_fill has filled it */
    uint64_t filled_checksum; /* as that left it; 0 for a large one */

    /* Of an output. */
    uint64_t answer_count;      /* its first elements; the rest may hold anything */
    const perflab_buffer *mask; /* if not NULL, a byte that is not 0 marks a further one */
    char *explanation;          /* of the last verdict that failed; or NULL */
    bool is_zeroed_for_variant;
    struct worst_element worst;
    /* By the last verify, and the worst of this case. The coverage is 0 if there is none. */
    perflab_verdict verdict, worst_verdict;
};

struct symbol_copy {
    void *to;
    const struct buffer *from;
};

/* What the core holds for a variant from its prepare to its release. */
struct preparation {
    bool needs_release, has_own_threads;
    unsigned denormal_mode; /* as in device/cpu_state.h */
    char library[128];      /* the last that it has named, with its version */
    char second_unit[16];
    double second_ops;
    struct guest *guest; /* NULL for a plugin's variant */
    struct module *module;
    struct compiled compiled; /* for its names */
    struct guarded *scratch;
    size_t scratch_count;
    struct span *zeroed; /* scratch */
    size_t zeroed_count;
    struct symbol_copy *symbols;
    size_t symbol_count;
    struct spans kept;
    struct spans footprint; /* what it holds on the host besides buffers and scratch */
};

/* A variant with all that the core holds for it, while another has the problem's case. */
struct bystander {
    perflab_case c; /* its `variant` is NULL if there is none */
    const struct device *device;
    struct preparation prepared;
};

enum stage {
    STAGE_SETUP,
    STAGE_IDLE,
    STAGE_PREPARE,
    STAGE_RUN
};

struct problem {
    perflab_case c; /* first, so that one converts to the other */
    const struct loaded_plugin *loaded;
    enum stage stage;
    json_t *params, *derived, *setup_warnings;
    uint64_t max_memory;
    struct buffer **buffers;
    size_t buffer_count;
    bool allocated, mirrored, needs_teardown;
    bool wants_pageable, cannot_pin; /* of the host's side of the buffers */
    bool stops_at_allocate;          /* setup is to end at perflab_allocate */
    bool has_usual_unit;
    struct spans kept;
    struct spans footprint; /* the memory that a plugin's setup has allocated */
    bool may_hold_answer; /* a variant has written to the plugin's own state for it, or may have */
    perflab_case as_set_up;
    struct {
        const perflab_variant *variant; /* NULL if there is none */
        uint64_t sum;
    } verified; /* the last answer that was */

    /* The current case. */
    const struct device *device;
    json_t *tuning, *warnings;
    bool searching;
    int spills_below;
    int fill_pattern;           /* the byte that scratch starts with, or 0 */
    bool may_suit_fresh_worker; /* it was skipped for what earlier cases may have left behind */
    bool can_be_moved; /* to a fresh worker, which would hold less foreign code than this one */
    bool has_missed_tolerance;
    bool has_mistaken_call; /* which does not fit its callee */
    int wanted_studies;     /* the bits of enum reference_study that might change its result */
    double setup_seconds;   /* to make it, and to verify a first answer */
    uint64_t calls;         /* so far */
    struct preparation prepared;
    struct bystander judge; /* the plugin's variant that an INI variant is verified as */
    enum case_status status;
    char *message;
};

struct problem_spec {
    json_t *params;
    uint64_t seed;
    uint64_t max_memory; /* 0: whatever is free */
};

struct variant_choice {
    const perflab_variant *variant;
    json_t *tuning;
    int threads;
    struct gpu_address gpu;
    bool searching;   /* a tuning that exceeds the device is then skipped, not an error */
    int spills_below; /* as in the request */
    int fill_pattern;
};

/* A function here that returns false has set `status` and `message`. */

struct problem *problem_new(const struct loaded_plugin *loaded, const struct problem_spec *spec);
void problem_free(struct problem *problem);
bool problem_matches(const struct problem *problem, const struct problem_spec *spec);

void problem_clear_status(struct problem *problem);
/* Begins a case, running setup unless that has been done. */
bool problem_enter(struct problem *problem, const struct device *device);
/* Also does what is no part of a first call: it compiles an INI variant, and prepares its judge. */
bool problem_choose(struct problem *problem, const struct variant_choice *spec);
/* Sets up only as far as the declaration of the buffers, which get no memory. */
bool problem_declare(struct problem *problem);
bool problem_prepare(struct problem *problem);
bool problem_run(struct problem *problem);
bool problem_verify(struct problem *problem, perflab_verdict *verdict);
void problem_release(struct problem *problem);

/* Puts the threads as the prepared variant needs them, after other work has used all cores. */
void problem_restore_threads(const struct problem *problem);

/* The first reason stands. Both return false. */
bool problem_stop(struct problem *problem, enum case_status status, const char *format, ...)
    PRINTF_LIKE(3);
bool problem_device_failed(struct problem *problem);

/* Judges what one of a plugin's functions returned. */
bool problem_check_status(struct problem *problem, perflab_status status, const char *function);

void problem_warn(struct problem *problem, const char *warning);

/* Whether `a` uses more of its tolerance than `b` does. */
bool verdict_is_worse(const perflab_verdict *a, const perflab_verdict *b);

static inline struct problem *problem_of(perflab_case *c)
{
    return (struct problem *)c;
}

#endif

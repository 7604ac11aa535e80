/* A problem that a plugin has set up, and the case that is running on it. problem.c has its stages.
 */
#ifndef PERFLAB_WORKER_PROBLEM_PROBLEM_H
#define PERFLAB_WORKER_PROBLEM_PROBLEM_H

#include "protocol/elements.h"
#include "protocol/status.h"
#include "worker/problem/instance.h"
#include "worker/problem/loaded_plugin.h"

#include <math.h>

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
    uint32_t rank; /* 0 unless perflab_shape has been called */
    uint64_t sizes[MAX_RANK];
    struct guarded host, mirror;
    struct guarded initial, initial_mirror; /* of in-out data */
    /* The host's end of timed transfers, where a back end pins only memory of its own. */
    struct staging {
        const struct device *device;
        void *to_upload, *downloaded;
    } staging;
    uint64_t checksum;        /* of an input, as setup left it */
    bool is_random;           /* perflab_fill has filled it */
    bool is_structured;       /* a workload's init has written it */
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

/* How the current case has gone so far. */
struct case_result {
    enum case_status status;
    char *message;
    json_t *warnings;
    bool may_suit_fresh_worker; /* it was skipped for what earlier cases may have left behind */
    bool has_missed_tolerance;
    bool has_mistaken_call;     /* which does not fit its callee */
    bool has_faulty_statements; /* which do not compile */
    bool has_unknown_name;      /* in the variant's section */
    int wanted_studies;         /* the bits of enum reference_study that might change the result */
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
    bool is_signed_draw;             /* as in the request */
    bool checks_only_syntax;         /* of a Python variant, so no framework need be imported */
    bool compiles_only;              /* for a request to compile, whose setup ends there too */
    bool has_usual_unit;
    struct spans kept;
    struct spans footprint; /* the memory that a plugin's setup has allocated */
    bool may_hold_answer; /* a variant has written to the plugin's own state for it, or may have */
    perflab_case as_set_up;
    struct {
        const perflab_variant *variant; /* NULL if there is none */
        uint64_t sum;
    } verified; /* the last answer that was */

    double setup_seconds; /* to make it, and to verify a first answer */
    uint64_t calls;       /* so far */

    /* The current case. */
    struct instance variant, oracle;
    struct instance *instance;   /* the active one of those two */
    const struct device *device; /* of the active instance, as `c` is */
    bool can_be_moved; /* to a fresh worker, which would hold less foreign code than this one */
    struct case_result result;
};

struct problem_spec {
    json_t *params;
    uint64_t seed;
    bool is_signed_draw;
    uint64_t max_memory; /* 0: whatever is free */
};

/* A function here that returns false has set the result's status and message. */

struct problem *problem_new(const struct loaded_plugin *loaded, const struct problem_spec *spec);
void problem_free(struct problem *problem);
bool problem_matches(const struct problem *problem, const struct problem_spec *spec);

/* Sets up only as far as the declaration of the buffers, which get no memory. */
bool problem_declare(struct problem *problem);
/* Begins a case, running setup unless that has been done. */
bool problem_enter(struct problem *problem, const struct device *device);
bool problem_verify(struct problem *problem, perflab_verdict *verdict);

/* In instance.c. */

/* Opens a variant without choosing it, as for a GPU that is not there. */
bool problem_open(struct problem *problem, const struct variant_choice *choice,
                  const perflab_gpu *gpu, enum open_depth depth);
/* Prepares the variant's oracle, if it has one, and loads the variant. */
bool problem_choose(struct problem *problem, const struct variant_choice *choice);
bool problem_prepare(struct problem *problem);
bool problem_run(struct problem *problem);
/* The same, as the `call` of a struct timed_work. */
bool problem_call(void *problem);
void problem_release(struct problem *problem);
void problem_activate(struct problem *problem, struct instance *instance);
/* Puts the threads as the prepared variant needs them, after other work has used all cores. */
void problem_restore_threads(const struct problem *problem);

/* In staging.c. */

/* Runs the engine's `stage`, if it has one, and waits for it. */
bool problem_stage(struct problem *problem);
/* Runs the engine's `collect` if the last call has not had it yet. Every call gets one. */
bool problem_collect(struct problem *problem);
/* Waits until the last call's answer is in the buffers, on the variant's device. */
bool problem_finish_call(struct problem *problem);

/* In case_result.c. */

/* The first reason stands. Both return false. */
bool problem_stop(struct problem *problem, enum case_status status, const char *format, ...)
    PRINTF_LIKE(3);
bool problem_device_failed(struct problem *problem);
/* Waits for the device, and stops the case if that has failed. */
bool problem_wait(struct problem *problem);
/* Ends the case here, to be run again in a new process. Returns false. */
bool problem_needs_fresh_worker(struct problem *problem, const char *why);
/* Replaces the message, which may be among the arguments. */
void problem_reword(struct problem *problem, const char *format, ...) PRINTF_LIKE(2);
/* Stops the case unless one of a plugin's or an engine's functions has returned PERFLAB_OK. */
bool problem_check_status(struct problem *problem, perflab_status status, const char *function);
void problem_warn(struct problem *problem, const char *warning);
void problem_clear_result(struct problem *problem);

/* Whether `a` uses more of its tolerance than `b` does. */
bool verdict_is_worse(const perflab_verdict *a, const perflab_verdict *b);

static inline struct problem *problem_of(perflab_case *c)
{
    return (struct problem *)c;
}

/* Of the active instance. */
static inline bool is_plugins_variant(const struct problem *problem)
{
    return problem->instance->choice.engine->is_in_plugin;
}

/* An input or an in-out buffer, with the values that a call starts from. */
static inline perflab_buffer starting_values(const perflab_buffer *buffer)
{
    perflab_buffer values = *buffer;
    values.host = buffer->initial ? (void *)buffer->initial : buffer->host;
    return values;
}

/* Whether the active instance moves data before and after its calls. */
static inline bool is_staged(const struct problem *problem)
{
    return problem->instance->is_prepared && problem->instance->choice.engine->stage;
}

/* The parts of each of its elements: 2 for complex numbers, and else 1. */
static inline uint64_t lanes_of(const perflab_buffer *buffer)
{
    return ((const struct buffer *)buffer)->flags & PERFLAB_COMPLEX ? 2 : 1;
}

static inline bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

#endif

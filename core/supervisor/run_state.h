/* A run in progress, and the two steps that its loops and searches share: measuring a case, and
 * storing its record. */
#ifndef PERFLAB_SUPERVISOR_RUN_STATE_H
#define PERFLAB_SUPERVISOR_RUN_STATE_H

#include "results/folder_writer.h"
#include "results/results.h"
#include "supervisor/machine.h"
#include "supervisor/perturbation.h"
#include "supervisor/progress.h"
#include "supervisor/selection.h"

/* The record of a case of one round, until its problem's leaders have taken their turns. */
struct open_record {
    json_t *json; /* NULL if there is none, or it is from another machine */
    bool has_changed;
};

struct run {
    const struct plan *plan;

    struct host *host;
    struct folder folder;
    struct worker worker;
    const struct plan_case *last_measured;
    struct test_history tests;
    struct selection selection;
    struct progress progress;

    struct open_record *records; /* for each case */
    int *remeasured;             /* for each thread count, how often its ceiling has been */
    bool any_failed, cannot_write;
};

/* Frees the request. Gives the worker's reply, or NULL if the run must stop. */
json_t *run_measure(struct run *run, const struct plan_case *one, struct request request);
/* A step of run_measure: notes which code a reply is of. False, after a complaint, if that has
 * changed or the disk has failed, so that the run must stop. */
bool run_accepts(struct run *run, const struct plan_case *one, const json_t *reply);
void run_stop_worker(struct run *run);
/* Before a case: stops the worker, if another variant has used it and a new one is cheap. */
void run_isolate(struct run *run, const struct plan_case *one);
/* A step of run_measure: sets a case that is ok against its device's limits. */
void run_warn_by_ceilings(struct run *run, const struct plan_case *one, json_t *reply);

/* Makes a record of a reply, which it takes over.  False if the run must stop. */
bool run_store(struct run *run, const struct plan_case *one, const union value *values, int round,
               enum search_phase phase, json_t *reply);
/* Two steps of that. */
void run_announce_failure(struct run *run, const struct plan_case *one, const union value *values,
                          const json_t *record);
void run_keep_open(struct run *run, const struct plan_case *one, enum search_phase phase,
                   json_t *record);

/* For the profilers, which run a stored case again. A resumed run may hold the records of another
 * machine, and figures of an edited kernel must not join the times of the old one. */
bool run_can_repeat(const struct run *run, const struct record *record);
struct request run_request_again(const struct run *run, enum request_kind kind,
                                 const struct case_line *line);
bool run_has_same_code(struct run *run, const struct plan_case *one, const json_t *reply);

#endif

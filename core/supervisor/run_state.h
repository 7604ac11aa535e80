/* A run in progress, and the two steps that its loops and searches share: measuring a case, and
 * storing its record. */
#ifndef PERFLAB_SUPERVISOR_RUN_STATE_H
#define PERFLAB_SUPERVISOR_RUN_STATE_H

#include "results/folder_writer.h"
#include "supervisor/host.h"
#include "supervisor/progress.h"
#include "supervisor/worker_process.h"
#include "util/number_text.h"

struct run {
    const struct plan *plan;
    const struct run_options *options;
    json_t *host;
    struct folder folder;
    struct worker worker;
    const struct plan_case *last_measured;
    struct progress progress;
    bool *is_ours;
    size_t *first_slot; /* for each case, where its rounds begin in `stored` */
    bool *stored;
    json_t *trials;     /* of unfinished searches: case number to a list of records */
    json_t *winners;    /* case number to the `tuning` that won, and its `search` */
    json_t *remeasured; /* thread count to how often its ceiling has been */
    bool any_failed, cannot_write;
};

/* The worker's reply, or NULL if the run must stop. */
json_t *run_measure(struct run *run, const struct plan_case *one, json_t *request);
void run_stop_worker(struct run *run);

/* Makes a record of a reply, which it takes over. `phase` may be NULL. False if the run must
 * stop. */
bool run_store(struct run *run, const struct plan_case *one, const union value *values, int round,
               const char *phase, json_t *reply);

/* A case's number as a key of `trials` and `winners`. */
struct short_text run_key(const struct run *run, const struct plan_case *one);

#endif

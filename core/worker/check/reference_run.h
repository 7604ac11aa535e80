/* Runs a workload's reference: for its answers, and on other inputs to learn more about them. */
#ifndef PERFLAB_WORKER_CHECK_REFERENCE_RUN_H
#define PERFLAB_WORKER_CHECK_REFERENCE_RUN_H

#include "worker/engines/reference_cache.h"
#include "worker/problem/problem.h"

struct reference_run {
    struct problem *problem; /* has been entered, and is left so */
    struct gpu_address gpu;
    bool has_run; /* the reference is a variant, and has run in this process */
};

/* Fills the workload's answers, unless it has them or is a plugin. */
bool reference_provide(struct reference_run *run);

/* Fills `data` as an earlier worker left it, or else by `compute`. */
bool reference_compute_once(struct reference_run *run, const struct cached_data *data,
                            bool (*compute)(struct reference_run *run));
/* For `compute`: leaves the reference's answer to the inputs, as they now are, in the host's side
 * of the outputs. */
bool reference_call(struct reference_run *run);

#endif

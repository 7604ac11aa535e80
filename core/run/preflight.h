/* Compiles each of a file's own variants once, side by side, before anything is measured. */
#ifndef PERFLAB_RUN_PREFLIGHT_H
#define PERFLAB_RUN_PREFLIGHT_H

#include "plan/plan.h"
#include "results/host.h"
#include "supervisor/worker_process.h"

/* Notes their code, and each plugin's libraries, in `host`, for a resume to check. False, after a
 * complaint, if a call does not fit its callee. Any other failure is left to the variant's cases.
 * `on_gpu` is NULL, or a worker that measures the GPU's ceilings meanwhile. */
bool preflight(const struct plan *plan, const bool *is_chosen, struct host *host,
               struct worker *on_gpu);

#endif

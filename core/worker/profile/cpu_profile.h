/* Finds where a CPU variant's time goes, and why, without the processor's counters. */
#ifndef PERFLAB_WORKER_PROFILE_CPU_PROFILE_H
#define PERFLAB_WORKER_PROFILE_CPU_PROFILE_H

#include "protocol/request.h"
#include "worker/problem/problem.h"

/* Repeats the call of the prepared variant as it was timed, and adds `lines` and metrics to
 * `figures`. Where the samples cannot be trusted, it skips the case and says why. */
bool profile_on_cpu(struct problem *problem, const struct case_request *request, json_t *figures);
/* The same calls for a second, with the perf that has started this worker on only during them. */
bool show_to_perf(struct problem *problem, const struct case_request *request, double call_seconds);

#endif

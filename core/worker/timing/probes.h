/* What is measured of a case once it has been timed, and so cannot change its time. */
#ifndef PERFLAB_WORKER_TIMING_PROBES_H
#define PERFLAB_WORKER_TIMING_PROBES_H

#include "protocol/request.h"
#include "worker/timing/stopwatch.h"

/* Adds to `figures` the metrics of each probe that the request wants. False if the variant failed.
 */
bool probes_take(struct stopwatch *watch, const struct case_request *request, json_t *figures);

#endif

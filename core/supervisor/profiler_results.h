/* Adds what a later request has found about a GPU case to its reply, or to its record. */
#ifndef PERFLAB_SUPERVISOR_PROFILER_RESULTS_H
#define PERFLAB_SUPERVISOR_PROFILER_RESULTS_H

#include <jansson.h>

/* Each does nothing if `found` has none. */
void adopt_kernels(json_t *record, const json_t *found);
void adopt_counters(json_t *record, const json_t *found);

#endif

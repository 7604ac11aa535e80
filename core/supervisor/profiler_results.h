/* Adds what a later request has found about a case to its reply, or to its record. */
#ifndef PERFLAB_SUPERVISOR_PROFILER_RESULTS_H
#define PERFLAB_SUPERVISOR_PROFILER_RESULTS_H

#include <jansson.h>

/* Each does nothing if `found` has none. */
void adopt_kernels(json_t *record, const json_t *found);
void adopt_counters(json_t *record, const json_t *found);
/* Their paths become relative to the experiment file. */
void adopt_lines(json_t *record, const json_t *found, const char *config_path);
void note_lack_of_lines(json_t *record, const char *why);

#endif

/* Whether a GPU case's events have timed all its work. These read only its reply. */
#ifndef PERFLAB_SUPERVISOR_STREAM_RULES_H
#define PERFLAB_SUPERVISOR_STREAM_RULES_H

#include <jansson.h>
#include <stdbool.h>

bool is_host_clock_fair(const json_t *reply);
/* Whether only a trace of one call can tell. */
bool needs_trace(const json_t *reply);
/* Sets the warnings that follow from the host's time for a call of that many launches and copies,
 * which is NaN if it is not known. */
void weigh_host_time(json_t *reply, double operations, bool is_python);

#endif

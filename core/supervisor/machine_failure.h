/* A failure of the machine that stops a run, and is not stored. */
#ifndef PERFLAB_SUPERVISOR_MACHINE_FAILURE_H
#define PERFLAB_SUPERVISOR_MACHINE_FAILURE_H

#include <jansson.h>
#include <stdbool.h>

/* A file could not be written or read, so the cases that follow would fail too. */
bool failed_for_storage(const json_t *reply);

#endif
